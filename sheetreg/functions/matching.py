"""Finding values in a row or a column. Each table is indexed once."""

import re
from bisect import bisect_left, bisect_right
from functools import lru_cache
from typing import Any

import numpy as np

from ..values import LOGICAL, NUMBER, TEXT, Array, Values
from .operators import collation_key, sort_key

MISSING = -1


@lru_cache(maxsize=1024)
def wildcards(pattern: str) -> re.Pattern[str]:
    """`*`, `?` and `~` as a regular expression that does not backtrack."""
    pieces = [""]
    for token in re.findall(r"~[*?~]|.", pattern, re.DOTALL):
        if token == "*":
            pieces.append("")
        else:
            pieces[-1] += "." if token == "?" else re.escape(token[-1])
    middle = "".join(f"(?>.*?{piece})" for piece in pieces[1:-1])
    return re.compile(pieces[0] + middle + (f".*{pieces[-1]}" if len(pieces) > 1 else ""), re.IGNORECASE | re.DOTALL)


def has_wildcards(text: str) -> bool:
    return "*" in text or "?" in text or "~" in text


def keys_of(values: Values) -> list[Any]:
    """Hashable keys that are equal where an exact lookup finds the values equal."""
    items: list[Any] = values.reshape(-1).tolist()
    if values.tag is None:
        return items
    return [item.lower() if type(item) is str else (item,) if type(item) is bool else item for item in items]


def find_exact(sought: Values, line: Values, patterns: bool = True, last: bool = False) -> Array:
    """The position of each sought value, or MISSING."""

    def build() -> dict[Any, int]:
        keys = keys_of(line)
        return dict(zip(keys, range(len(keys))) if last else zip(keys[::-1], range(len(keys))[::-1]))

    index, keys = line.remember(("exact", last), build), keys_of(sought)
    if patterns and sought.text is not None:
        found = {}
        for pattern in {key for key in set(keys) if type(key) is str and has_wildcards(key)}:
            matches = (at for key, at in index.items() if type(key) is str and wildcards(pattern).fullmatch(key))
            found[pattern] = (max if last else min)(matches, default=MISSING)
        index = index | found if found else index
    return np.array([index.get(key, MISSING) for key in keys]).reshape(sought.shape)


def _of_type(values: Values, tag: int) -> tuple[Array, list[Any]]:
    """The positions of the values of one type, and keys that order them."""
    flat = values.reshape(-1)
    positions = np.flatnonzero(flat.tags == tag)
    keys = list(map(collation_key, flat.text_array[positions])) if tag == TEXT else flat.num[positions].tolist()
    return positions, keys


def _typed(line: Values, tag: int) -> tuple[Array, list[Any], bool]:
    def build() -> tuple[Array, list[Any], bool]:
        positions, keys = _of_type(line, tag)
        return positions, keys, keys == sorted(keys)

    return line.remember(("typed", tag), build)  # type: ignore[no-any-return]


def find_sorted(sought: Values, line: Values, descending: bool = False) -> Array:
    """As in MATCH: the last value of the same type that is not past the sought one."""
    found = np.full(sought.size, MISSING)
    for tag in {NUMBER, TEXT, LOGICAL} & set(sought.tags.tobytes()):
        positions, keys, ascending = _typed(line, tag)
        places, wanted = _of_type(sought, tag)
        if descending:
            steps = [_scan_down(keys, key) for key in wanted]
        elif ascending:
            steps = [bisect_right(keys, key) - 1 for key in wanted]
        else:
            steps = [_probe(positions, keys, key, line.size) for key in wanted]
        found[places] = np.append(positions, MISSING)[steps]
    return found.reshape(sought.shape)


def _scan_down(keys: list[Any], key: Any) -> int:
    return next((step - (other < key) for step, other in enumerate(keys) if other <= key), len(keys) - 1)


def _probe(positions: Array, keys: list[Any], key: Any, size: int) -> int:
    """The spreadsheet's own binary search, whose probes decide the answer when the data is not sorted."""
    low, high, best = 0, size - 1, MISSING
    while low <= high:
        middle = (low + high) // 2
        step = int(positions.searchsorted(middle))
        if step == len(keys) or positions[step] > high or keys[step] > key:
            high = middle - 1
        elif keys[step] < key:
            low, best = int(positions[step]) + 1, step
        else:
            while step + 1 < len(keys) and keys[step + 1] == key:
                step += 1
            return step
    return best


def _ranked(values: Values) -> list[tuple[int, Any]]:
    return list(map(sort_key, values.tags.ravel().tolist(), values.reshape(-1).tolist()))


def find_by_halving(sought: Values, line: Values, side: float, descending: bool) -> Array:
    """XLOOKUP's binary search. Without a match, `side` -1 takes the next smaller value and 1 the next larger."""
    keys = line.remember(("ranked", descending), lambda: _ranked(line)[:: -1 if descending else 1])
    found = []
    for key in _ranked(sought):
        step = bisect_left(keys, key)
        if step == len(keys) or keys[step] != key:
            step = step - 1 if side < 0 else step if side > 0 else MISSING
        found.append(MISSING if not 0 <= step < len(keys) else len(keys) - 1 - step if descending else step)
    return np.array(found).reshape(sought.shape)


def find_nearest(sought: Values, line: Values, larger: bool, last: bool) -> Array:
    """As in XLOOKUP: the sought value, or else the next smaller or larger, in data that need not be sorted."""

    def build() -> tuple[list[Any], list[int]]:
        entries = [(key, at) for at, key in enumerate(_ranked(line)) if key[0] != 3]
        index = dict(entries if last else entries[::-1])
        return (keys := sorted(index)), [*(index[key] for key in keys), MISSING]

    keys, positions = line.remember(("nearest", last), build)
    steps = (bisect_left(keys, key) if larger else bisect_right(keys, key) - 1 for key in _ranked(sought))
    return np.array([positions[step] for step in steps]).reshape(sought.shape)
