"""Cell values and errors, typed arrays of them, and coercion between their types."""

from .array import BLANK, ERROR, LOGICAL, NUMBER, TAG_OF, TEXT, Array, Values
from .scalar import CellError, Dialect, FormulaError, Value

__all__ = [
    "BLANK",
    "ERROR",
    "LOGICAL",
    "NUMBER",
    "TAG_OF",
    "TEXT",
    "Array",
    "CellError",
    "Dialect",
    "FormulaError",
    "Value",
    "Values",
]
