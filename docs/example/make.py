"""Remake the example's workbook. LibreOffice calculates it, so its saved values owe nothing to sheetreg."""

import io
from pathlib import Path

import openpyxl
from openpyxl.workbook.defined_name import DefinedName

from sheetreg.files.libreoffice import convert

STANDARDS = [(0, 0.004), (2, 0.126), (4, 0.243), (6, 0.371), (8, 0.486), (10, 0.612)]
SAMPLES = [(0.305, 1), (0.478, 10), (0.009, 1), (0.151, 2.5)]
RESULTS = {
    "slope": "=SLOPE(absorbances,concentrations)",
    "intercept": "=INTERCEPT(absorbances,concentrations)",
    "detection_limit": "=3.3*STEYX(absorbances,concentrations)/slope",
}

book = openpyxl.Workbook()
curve, samples = book.active, book.create_sheet("Samples")
curve.title = "Curve"
for row in [("Concentration", "Absorbance"), *STANDARDS]:
    curve.append(row)
names = {"concentrations": "$A$2:$A$7", "absorbances": "$B$2:$B$7"}
for row, (name, formula) in enumerate(RESULTS.items(), 2):
    curve.cell(row, 4, name.replace("_", " ").capitalize())
    curve.cell(row, 5, formula).number_format = "0.0000"
    names[name] = f"$E${row}"
for name, cells in names.items():
    book.defined_names[name] = DefinedName(name, attr_text=f"Curve!{cells}")

samples.append(("Absorbance", "Dilution", "Result"))
for row, sample in enumerate(SAMPLES, 2):
    found = f"(A{row}-intercept)/slope"
    samples.append((*sample, f'=IF({found}<detection_limit,"not detected",{found}*B{row})'))
for sheet in book:
    for letter in "ABCDE":
        sheet.column_dimensions[letter].width = 15

book.save(draft := io.BytesIO())
Path(__file__).with_name("calibration.xlsx").write_bytes(convert(draft.getvalue(), "draft.xlsx", recalculate=True))
