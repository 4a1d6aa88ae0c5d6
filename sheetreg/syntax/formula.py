"""A formula apart from the cell it stands in, so that its filled copies are known as one."""

import re
from functools import cached_property, lru_cache

from ..errors import FormulaSyntaxError
from .address import MAX_COLUMN, MAX_ROW, column_letters, column_number
from .lexer import AREA, BRACKETED, NUMBER, SHEET, STRING, WORD
from .parser import parse
from .tree import Node

_PIECE = re.compile(rf"{STRING}|{SHEET}|({AREA})|{WORD}|{NUMBER}|{BRACKETED}", re.DOTALL)
_RELATIVE = re.compile(r"(?<![$A-Za-z])([A-Za-z]+)|(?<![$0-9])([0-9]+)")


class Formula:
    """Two formulas are equal when one is the other filled to another cell."""

    def __init__(self, text: str, row: int = 1, column: int = 1) -> None:
        self._origin = text, row, column
        moves: list[tuple[bool, int]] = []

        def hollow(match: re.Match[str]) -> str:
            letters, digits = match.groups()
            moves.append((True, int(digits) - row) if digits else (False, column_number(letters) - column))
            return "%s"

        self._template = _PIECE.sub(
            lambda match: _RELATIVE.sub(hollow, match[1]) if match[1] else match[0], text.replace("%", "%%")
        )
        self._moves = tuple(moves)
        self._key = self._template, self._moves

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def text_at(self, row: int, column: int) -> str:
        """As it is written in a cell, without `=`."""
        return self._template % tuple(
            [
                (row + step - 1) % MAX_ROW + 1 if vertical else column_letters((column + step - 1) % MAX_COLUMN + 1)
                for vertical, step in self._moves
            ]
        )

    def copies_among(self, texts: list[str], rows: range, columns: range) -> int:
        """How many of some texts, from the first on, are this formula as filled to a run of cells.

        The cells run down one column or along one row, so one of the ranges has a single number.
        """
        literals = [piece.replace("\0", "%") for piece in self._template.replace("%%", "\0").split("%s")]
        width = 2 * len(literals)
        pieces = [piece for literal in literals for piece in (literal, "\0")] * len(texts)
        for slot, (vertical, step) in enumerate(self._moves):
            lines = rows if vertical else columns
            spelled = _spelled(vertical, lines.start + step, lines.stop + step)
            pieces[2 * slot + 1 :: width] = spelled if len(lines) > 1 else spelled * len(texts)
        if (copies := "".join(pieces)) == "\0".join([*texts, ""]):
            return len(texts)
        return next((index for index, (a, b) in enumerate(zip(copies.split("\0"), texts)) if a != b), 0)

    @cached_property
    def parsed(self) -> Node | FormulaSyntaxError:
        try:
            return parse(*self._origin)
        except FormulaSyntaxError as error:
            return error.with_traceback(None)


@lru_cache(maxsize=16)
def _spelled(vertical: bool, start: int, stop: int) -> list[str]:
    """Past the sheet's edge the text is nonsense, which no cell has."""
    numbers = range(start, stop)
    return list(map(str, numbers)) if vertical else [column_letters(max(n, 1)) + "!" * (n < 1) for n in numbers]
