"""Remake the workbooks in this folder from their data: python workbooks/make.py"""

import csv
from pathlib import Path

import sheetreg
from sheetreg.teach.quartet import quartet_workbook

HERE = Path(__file__).parent


def columns(name):
    with open(HERE / name, newline="", encoding="utf-8") as file:
        return {header: cells for header, *cells in zip(*csv.reader(file))}


def numbers(cells):
    return [float(cell) for cell in cells]


def main(folder=HERE):
    data = columns("adspend.csv")
    sheetreg.write_worksheet(
        folder / "adspend.xlsx",
        numbers(data["sales"]),
        numbers(data["adspend"]),
        at=[5],
        labels=data["store"],
        label_name="Store",
        y_name="sales",
        x_name="ad spend",
        y_unit="$ thousands",
        x_unit="$ thousands",
        force=True,
    )
    data = columns("floor-area.csv")
    sheetreg.write_worksheet(
        folder / "floor-area.xlsx",
        numbers(data["sales"]),
        numbers(data["floor_area"]),
        at=[1500, 1000, 1900, 400, 5000],
        labels=data["store"],
        label_name="Store",
        y_name="daily sales",
        x_name="floor area",
        y_unit="€ thousands",
        x_unit="m²",
        note="The eight rows are constructed to give the lesson's sums.",
        force=True,
    )
    data = columns("anscombe.csv")
    (folder / "anscombe.xlsx").write_bytes(
        quartet_workbook([(numbers(data[f"y{n}"]), numbers(data[f"x{n}"])) for n in range(1, 5)])
    )


if __name__ == "__main__":
    main()
