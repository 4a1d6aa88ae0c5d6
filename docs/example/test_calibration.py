from pathlib import Path

import pytest
from calibration import Curve
from hypothesis import given, settings
from hypothesis import strategies as st

from sheetreg.testing import assert_matches, assert_no_findings, assert_workbook_consistent


@pytest.fixture(scope="module")
def book(workbook):
    return workbook("calibration.xlsx")


@pytest.fixture(scope="module")
def curve(book):
    return Curve(book["concentrations"].array.ravel(), book["absorbances"].array.ravel())


def test_the_curve(book, curve):
    assert_matches(book["slope"], curve.slope)
    assert_matches(book["detection_limit"], curve.detection_limit, digits=10)
    assert_matches(book["intercept"], 0.0036, digits="displayed")


@pytest.mark.workbook_cases("calibration.xlsx", "Samples!A1:C5")
def test_each_sample(curve, absorbance, dilution, result):
    assert curve.result(absorbance, dilution) == (result if result == "not detected" else pytest.approx(result))


@settings(deadline=None, derandomize=True)
@given(noise=st.lists(st.floats(-0.02, 0.02), min_size=6, max_size=6), absorbance=st.floats(0.2, 0.6))
def test_any_standards(book, noise, absorbance):
    concentrations = [0, 2, 4, 6, 8, 10]
    absorbances = [0.06 * c + error for c, error in zip(concentrations, noise)]
    changed = book.with_inputs({"absorbances": absorbances, "Samples!A2": absorbance})
    assert_matches(changed["Samples!C2"], Curve(concentrations, absorbances).result(absorbance, 1))


def test_the_workbook_itself():
    path = Path(__file__).with_name("calibration.xlsx")
    assert_workbook_consistent(path)
    assert_no_findings(path)
