"""A formula apart from the cell it stands in, so that its filled copies are known as one."""

import re
from functools import cached_property
from itertools import repeat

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

    def texts_at(self, rows: list[int], columns: list[int]) -> list[str]:
        """`text_at` for many cells of one column or one row. Past the sheet's edge the text is nonsense."""
        slots: dict[tuple[bool, int], object] = {}
        for vertical, step in set(self._moves):
            lines = rows if vertical else columns
            spell = str if vertical else _letters_or_nothing
            if lines[0] == lines[-1]:
                slots[vertical, step] = [spell(lines[0] + step)] * len(lines)
            else:
                slots[vertical, step] = [spell(line + step) for line in lines]
        fillings = zip(*(slots[move] for move in self._moves)) if slots else repeat((), len(rows))  # type: ignore[call-overload]
        return list(map(self._template.__mod__, fillings))

    @cached_property
    def parsed(self) -> Node | FormulaSyntaxError:
        try:
            return parse(*self._origin)
        except FormulaSyntaxError as error:
            return error.with_traceback(None)


def _letters_or_nothing(column: int) -> str:
    return column_letters(column) if column > 0 else ""
