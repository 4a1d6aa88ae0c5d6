"""Marking a class: matching each submission to its key by the stamp in the workbook."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..book import Book
from ..errors import InputError, SheetregError
from ..files.workbooks import open_workbook
from ..values import TEXT
from ..values.coerce import text_of
from .exercise import FORMAT_VERSION, Stamp
from .marking import Marked, mark_steps, named_place


class Key(NamedTuple):
    student: str
    book: Book


class Class(NamedTuple):
    submissions: list[Marked]
    missing: list[Key]


def _stamp(book: Book) -> tuple[Stamp, str]:
    """The stamp, and the sheet that it is on."""
    for name, sheet in book.sheets.items():
        for panel in sheet.saved.panels:
            for text in book.strings.items[panel.num[panel.tag == TEXT].astype(np.intp)]:
                if stamp := Stamp.read(text):
                    if stamp.version > FORMAT_VERSION:
                        raise InputError(f"{book.path}: it is in format {stamp.version}, which needs a newer sheetreg")
                    return stamp, name
    raise InputError(
        f"{book.path}: it is not from `sheetreg assign`, or the line that begins 'sheetreg handout' was removed"
    )


def read_keys(paths: Sequence[str]) -> dict[str, Key]:
    keys = {}
    for path in paths:
        book = open_workbook(path).book
        stamp, place = _stamp(book)[0], named_place(book, "student")
        if stamp.role != "key" or place is None:
            raise InputError(f"{path}: this is a handout and not a key; --keys takes the folder named keys")
        keys[stamp.code] = Key(text_of(book.sheets[place.sheet].saved.read(place.rect).item()), book)
    return keys


def mark_class(paths: Sequence[str], keys: dict[str, Key], progress: Callable[[float], object]) -> Class:
    """A submission that cannot be marked has an `error`, and does not stop the rest."""
    submissions: list[Marked] = []
    by_code: dict[str, list[Marked]] = {}
    for path in paths:
        submissions.append(marked := Marked(path))
        try:
            book = open_workbook(path).book
            stamp, home = _stamp(book)
            if stamp.code not in keys:
                raise InputError(f"{path}: no key has its code {stamp.code}; is it from another assignment?")
            key = keys[stamp.code]
            marked.student, marked.key = key.student, key.book.path
            by_code.setdefault(stamp.code, []).append(marked)
            marked.steps, marked.warnings = mark_steps(book, key.book, home)
        except SheetregError as error:
            marked.error = str(error)
        progress(len(submissions) / len(paths))
    for copies in by_code.values():
        for marked in copies if len(copies) > 1 else ():
            others = ", ".join(other.path for other in copies if other is not marked)
            marked.warnings.append(f"duplicate: the same handout was also submitted as {others}")
    return Class(submissions, [key for code, key in keys.items() if code not in by_code])
