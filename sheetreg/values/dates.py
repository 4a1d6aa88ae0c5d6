"""Dates as serial numbers, with Excel's belief that 1900 was a leap year."""

import re
from datetime import date, datetime, time, timedelta

DAYS_TO_1904 = 1462
LAST_DAY = 2_958_465
_EPOCH = date(1899, 12, 30).toordinal()
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_CLOCK = r"(?:^|[ T])(\d{1,4})(?::(\d{1,4})(?::(\d{1,4}))?(\.\d+)?|(?= ?[ap]m?$)) ?(?:([ap])m?)?$"


def serial_of_day(year: int, month: int, day: int) -> int:
    """The serial number in the 1900 system. Months and days past their range carry over."""
    years, month = divmod(month - 1, 12)
    first = date(year + years, month + 1, 1).toordinal() - _EPOCH
    return first - (first < 61) + day - 1


def day_of_serial(serial: int) -> tuple[int, int, int]:
    if serial in (0, 60):
        return (1900, 2, 29) if serial else (1900, 1, 0)
    day = date.fromordinal(_EPOCH + serial + (serial < 60))
    return day.year, day.month, day.day


def serial_of(moment: date | time | timedelta, date1904: bool = False) -> float:
    if isinstance(moment, timedelta):
        return moment / timedelta(days=1)
    if isinstance(moment, time):
        return (moment.hour * 3600 + moment.minute * 60 + moment.second + moment.microsecond / 1e6) / 86400
    day = serial_of_day(moment.year, moment.month, 1) + moment.day - 1 - DAYS_TO_1904 * date1904
    return day + (serial_of(moment.time()) if isinstance(moment, datetime) else 0.0)


def parse_moment(text: str, date1904: bool = False, day_first: bool = False) -> float | None:
    """The serial number of a date, a time or both, as they are typed into a cell."""
    text, fraction = " ".join(text.split()), 0.0
    if clock := re.search(_CLOCK, text, re.IGNORECASE):
        if (parsed := _clock_fraction(*clock.groups())) is None:
            return None
        text, fraction = text[: clock.start()], parsed
        if not text:
            return fraction
    day = _parse_day(text.lower(), day_first)
    if day is None or day < DAYS_TO_1904 * date1904:
        return None
    return day - DAYS_TO_1904 * date1904 + fraction


def _clock_fraction(
    first: str, second: str | None, third: str | None, decimals: str | None, half: str | None
) -> float | None:
    hours, minutes, seconds = int(first), int(second or 0), int(third or 0)
    if decimals and not third:
        hours, minutes, seconds = 0, hours, minutes
    if (hours > 23) + (minutes > 59) + (seconds > 59) > 1 or (half and hours > 12):
        return None
    if half:
        hours = hours % 12 + 12 * (half.lower() == "p")
    return (hours * 3600 + minutes * 60 + seconds + float(decimals or 0)) / 86400


def _parse_day(text: str, day_first: bool) -> int | None:
    if not re.fullmatch(r"[a-z0-9]{1,9}(?:(?: ?[-/] ?|,? )[a-z0-9]{1,9}){1,2}", text):
        return None
    parts = re.findall(r"[a-z0-9]+", text)
    digits = [part for part in parts if part.isdigit()]
    words = [part for part in parts if not part.isdigit()]
    if len(words) == 1:
        months = [n for n, name in enumerate(_MONTHS, 1) if len(words[0]) > 2 and name.startswith(words[0])]
        if not months or (len(digits) == 1 and len(digits[0]) != 4):
            return None
        day, year = digits if len(digits) == 2 else ("1", digits[0])
        if len(day) == 4:
            day, year = year, day
        month = str(months[0])
    elif len(digits) == 3 and re.fullmatch(r"\d+( ?[-/] ?\d+){2}", text):
        month, day, year = digits
        if len(month) == 4:
            year, month, day = digits
        elif day_first or int(month) > 12:
            day, month = month, day
    else:
        return None
    full_year = int(year) + (0 if len(year) > 2 else 2000 if int(year) < 30 else 1900)
    if not (1900 <= full_year <= 9999 and 1 <= int(month) <= 12 and 1 <= int(day) <= 31):
        return None
    serial = serial_of_day(full_year, int(month), int(day))
    return serial if day_of_serial(serial)[1] == int(month) else None
