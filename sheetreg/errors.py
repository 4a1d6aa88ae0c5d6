"""The exceptions that sheetreg raises on purpose."""

from collections.abc import Iterable


class SheetregError(Exception):
    """The base of every error that sheetreg raises on purpose."""


class InputError(SheetregError, ValueError):
    """A file, an option or an argument cannot be used. The message says where and why."""


class UnknownName(SheetregError, LookupError):
    """A sheet, a defined name, a column or a rule does not exist."""

    @classmethod
    def among(cls, what: str, name: str, known: Iterable[str], where: str = "") -> "UnknownName":
        from difflib import get_close_matches

        spellings = {option.casefold(): option for option in known}
        message = f"{where}{': ' if where else ''}there is no {what} {name!r}."
        if nearest := get_close_matches(name.casefold(), spellings, n=1, cutoff=0.5):
            message += f" Did you mean {spellings[nearest[0]]!r}?"
        if spellings:
            listed = [repr(option) for option in spellings.values()]
            message += f" There are: {', '.join(listed[:30])}{', …' if len(listed) > 30 else ''}."
        return cls(message)


class NotCalculated(SheetregError):
    """A formula has no value that sheetreg can vouch for."""


class FormulaSyntaxError(SheetregError, ValueError):
    """A formula cannot be parsed."""
