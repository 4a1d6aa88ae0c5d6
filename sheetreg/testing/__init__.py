"""Assertions that compare Python with a spreadsheet, and explain themselves when they fail."""

from .cells import assert_matches
from .workbooks import assert_no_findings, assert_workbook_consistent

__all__ = ["assert_matches", "assert_no_findings", "assert_workbook_consistent"]
