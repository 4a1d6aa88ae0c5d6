import numpy as np
import pandas as pd
import pytest
from support import column

import sheetreg
from sheetreg import CellError, load_workbook
from sheetreg.testing import assert_matches, assert_no_findings, assert_workbook_consistent

CELLS = column("A", [1, 2, 3, 4]) | column("B", [1, "3.5", 5, 8])
CELLS |= {
    "C1": ("=SLOPE(B1:B4,A1:A4)", 16 / 7),
    "C2": ("=A1*2", 3),
    "C3": "=A2*2",
    "C4": ("=MACRO()", 5),
    "C5": ("=1/0", "#DIV/0!"),
    "C6": ("=A1/8", 0.125),
}


@pytest.fixture
def book(book_file):
    return load_workbook(book_file(CELLS, formats={"C6": "0%"}))


def test_what_matches(book):
    assert_matches(book["C1"], 16 / 7)
    assert_matches(book["C1"], 2.286, digits=4)
    assert_matches(book["C2"], 3, source="saved")
    assert_matches(book["C2"], 2, source="calculated")
    assert_matches(book["C3"], 4)
    assert_matches(book["C4"], 5, source="saved")
    assert_matches(book["C5"], CellError("#DIV/0!"))
    assert_matches(book["C6"], 0.134, digits="displayed")
    assert_matches(book["A1:A4"], pd.Series([1, 2, 3, 4]))
    assert_matches(book["A1:B2"], [[1, 1], [2, "3.5"]])
    assert_matches(book.with_inputs({"A1": 4})["C6"], 0.5)


@pytest.mark.parametrize(
    ("cell", "expected", "options", "says"),
    [
        (
            "C1",
            2.25,
            {},
            ["=SLOPE(B1:B4,A1:A4)", "2.25", "2.2857142857142856", "digits that agree: 2", "dropped B2 and A2"],
        ),
        ("C1", 16 / 37, {}, ["y and x are swapped"]),
        ("C1", 2.286, {}, ["rounding", "digits=4"]),
        ("C1", 2.285, {"digits": 4}, ["to 4 digits"]),
        ("C1", 16 / 7 + 1e-10, {}, ["to 12 digits"]),
        ("C2", 2, {}, ["stale saved value"]),
        ("C3", 4, {"source": "saved"}, ["no saved value"]),
        ("C4", 5, {}, ["MACRO"]),
        ("C6", 0.14, {"digits": "displayed"}, ["as displayed"]),
        ("A1", True, {}, ["TRUE"]),
        ("B2", 3.5, {}, ['"3.5"']),
        ("Z9", 0, {}, ["blank"]),
        ("C5", np.nan, {}, ["#DIV/0!"]),
        ("A1:A4", [1, 2, 3], {}, ["4 by 1"]),
        ("A1:A4", 1, {}, ["4 by 1"]),
        ("A1:A4", [1, 2, 0, 4], {}, ["1 of 4 cells", "S!A3"]),
    ],
)
def test_a_failure_explains_itself(book, cell, expected, options, says):
    with pytest.raises(AssertionError) as caught:
        assert_matches(book[cell], expected, **options)
    assert [part for part in says if part not in str(caught.value)] == []


def test_a_saved_value_is_not_compared_after_its_inputs_change(book):
    with pytest.raises(AssertionError, match="inputs have changed"):
        assert_matches(book.with_inputs({"A1": 4})["C6"], 0.125, source="saved")


def test_whole_workbooks(book_file, adspend):
    sheetreg.testing.assert_workbook_consistent(adspend)
    assert_no_findings(adspend)
    partly = book_file({"A1": ("=RAND()", 0.5), "B1": ("=A1*2", 1)})
    for assertion in (assert_workbook_consistent, assert_no_findings):
        assertion(partly, allow_unchecked=True)
        with pytest.raises(AssertionError, match="volatile"):
            assertion(partly)
    with pytest.raises(AssertionError, match="unsaved"):
        assert_workbook_consistent(book_file({"A1": "=1+1"}), allow_unchecked=True)
    with pytest.raises(AssertionError, match="text-number"):
        assert_no_findings(book_file(CELLS), allow_unchecked=True)
