"""A formula's text as tokens."""

import re
from typing import NamedTuple

from ..errors import FormulaSyntaxError
from ..values import CellError

COLUMN = r"\$?(?:[A-Wa-w][A-Za-z]{2}|[Xx][A-Ea-e][A-Za-z]|[Xx][Ff][A-Da-d]|[A-Za-z]{1,2})"
ROW = r"\$?(?:10[0-3][0-9]{4}|104[0-7][0-9]{3}|1048[0-4][0-9]{2}|10485[0-6][0-9]|104857[0-6]|[1-9][0-9]{0,5})"
_LETTER = r"[^\x00-\x2d/:-@\[\]^`{-\x7f\xa0]"  # a letter, a digit, `.`, `_`, `\` or anything beyond ASCII
WORD = rf"(?![0-9.]){_LETTER}(?:{_LETTER}|\?)*+"
_END = rf"(?!{_LETTER}|[(\[!?])"
AREA = rf"(?:{COLUMN}{ROW}(?::{COLUMN}{ROW})?|{COLUMN}:{COLUMN}|{ROW}:{ROW}){_END}"
STRING = r'"(?:[^"]++|"")*+"'
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_INSIDE = r"(?:'.|[^\[\]'])"
BRACKETED = rf"\[(?:{_INSIDE}|\[{_INSIDE}*+\])*+\]"
SHEET = (
    rf"(?:'(?:[^']++|'')++'|\[[^\[\]]++\]{_LETTER}*+(?::{_LETTER}++)?"
    rf"|(?:(?!{COLUMN}{ROW}:){_LETTER}++:)?{_LETTER}++|#REF)!"
)
_ERROR = "|".join(re.escape(error.value) for error in CellError)

_TOKEN = re.compile(
    rf"(?P<space>\s*)(?:(?P<symbol><>|<=|>=|[-+*/^&=<>%(),:;{{}}@])|(?P<string>{STRING})"
    rf"|(?P<sheet>{SHEET})?(?:(?P<area>{AREA})|(?P<call>{WORD})\(|(?P<table>(?:{WORD})?{BRACKETED})"
    rf"|(?P<name>{WORD})|(?P<error>(?i:{_ERROR})))|(?P<number>{NUMBER})|(?P<spill>#)|(?P<end>$))",
    re.DOTALL,
)


class Token(NamedTuple):
    kind: str
    text: str
    sheet: str | None
    """What came before it, with the `!`."""
    spaced: bool
    position: int


def tokens(text: str) -> list[Token]:
    """All the tokens, the last being of the kind `end`."""
    found, position, kind = [], 0, ""
    while kind != "end":
        match = _TOKEN.match(text, position)
        if not match:
            rest = text[position:].lstrip()
            raise FormulaSyntaxError(f"cannot read {rest[:20]!r} at character {len(text) - len(rest) + 1}")
        kind = match.lastgroup or ""
        found.append(Token(kind, match[kind], match["sheet"], bool(match["space"]), match.end("space")))
        position = match.end()
    return found
