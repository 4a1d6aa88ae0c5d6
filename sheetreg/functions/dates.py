"""Dates and times."""

import calendar
import math

from ..values import CellError, FormulaError, Value
from ..values.dates import DAYS_TO_1904, LAST_DAY, day_of_serial, parse_moment, serial_of_day
from .registry import Kind, scalar

N, STRICT = Kind.NUMBER, Kind.STRICT_NUMBER


def _require(valid: bool) -> None:
    if not valid:
        raise FormulaError(CellError.NUM)


def _whole_day(serial: float, date1904: bool) -> int:
    """In the 1900 system. The last half second of a day belongs to the next."""
    day = math.floor(serial + 0.5 / 86400) + DAYS_TO_1904 * date1904
    _require(serial >= 0 and day <= LAST_DAY)
    return day


def _day(serial: float, date1904: bool) -> tuple[int, int, int]:
    return day_of_serial(_whole_day(serial, date1904))


def _serial(year: int, month: int, day: int, date1904: bool) -> int:
    _require(1899 <= year + (month - 1) // 12 <= 9999)
    serial = serial_of_day(year, month, day)
    _require(DAYS_TO_1904 * date1904 <= serial <= LAST_DAY)
    return serial - DAYS_TO_1904 * date1904


@scalar("DATE", N, N, N, needs="date1904")
def date(year: float, month: float, day: float, *, date1904: bool) -> int:
    _require(0 <= year < 10_000)
    whole_day = math.floor(day) if -32_768 <= day < 32_768 else 32_767
    return _serial(int(year) + 1900 * (year < 1900), math.floor(month), whole_day, date1904)


scalar("YEAR", N, needs="date1904")(lambda serial, *, date1904: _day(serial, date1904)[0])
scalar("MONTH", N, needs="date1904")(lambda serial, *, date1904: _day(serial, date1904)[1])
scalar("DAY", N, needs="date1904")(lambda serial, *, date1904: _day(serial, date1904)[2])


@scalar("WEEKDAY", N, N, needs="date1904")
def weekday(serial: float, system: float = 1, *, date1904: bool) -> int:
    kind = int(system)
    _require(kind in (1, 2, 3) or 11 <= kind <= 17)
    first_day = 1 if kind == 1 else 2 if kind < 11 else kind - 9
    return (_whole_day(serial, date1904) - first_day) % 7 + (kind != 3)


@scalar("EOMONTH", STRICT, STRICT, needs="date1904")
def end_of_month(serial: float, months: float, *, date1904: bool) -> int:
    year, month, _ = _day(math.floor(serial), date1904)
    first = _serial(year, month + int(months), 1, date1904)
    year, month, _ = _day(first, date1904)
    return first + calendar.monthrange(year, month)[1] - 1


@scalar("EDATE", STRICT, STRICT, needs="date1904")
def months_later(serial: float, months: float, *, date1904: bool) -> int:
    last = end_of_month(serial, months, date1904=date1904)
    return last - max(0, _day(last, date1904)[2] - _day(math.floor(serial), date1904)[2])


@scalar("_xlfn.DAYS", N, N)
def days(end: float, start: float) -> int:
    return _whole_day(math.floor(end), False) - _whole_day(math.floor(start), False)


@scalar("YEARFRAC", STRICT, STRICT, STRICT, needs="date1904")
def year_fraction(start: float, end: float, basis: float = 0, *, date1904: bool) -> float:
    _require(0 <= basis < 5)
    start, end = sorted((math.floor(start), math.floor(end)))
    (y1, m1, d1), (y2, m2, d2) = _day(start, date1904), _day(end, date1904)
    if int(basis) in (2, 3):
        return (end - start) / (360 if basis < 3 else 365)
    if int(basis) == 1:
        if (y2, m2, d2) > (y1 + 1, m1, d1):
            return (end - start) / (365 + calendar.leapdays(y1, y2 + 1) / (y2 - y1 + 1))
        leap = any(calendar.isleap(y) and (y1 == y2 or (y1, m1, d1) <= (y, 2, 29) <= (y2, m2, d2)) for y in (y1, y2))
        return (end - start) / (365 + leap)
    if int(basis) == 4:
        d1, d2 = min(d1, 30), min(d2, 30)
    elif (m1, d1) == (2, 28 + calendar.isleap(y1)):
        d1, d2 = 30, 30 if (m2, d2) == (2, 28 + calendar.isleap(y2)) else d2
    elif d1 >= 30:
        d1, d2 = 30, min(d2, 30)
    return ((y2 - y1) * 360 + (m2 - m1) * 30 + d2 - d1) / 360


@scalar("TIME", N, N, N)
def time(hours: float, minutes: float, seconds: float) -> float:
    total = int(hours) * 3600 + int(minutes) * 60 + int(seconds)
    _require(total >= 0 and max(hours, minutes, seconds) < 32_768)
    return total % 86400 / 86400


def _seconds(serial: float) -> int:
    _require(0 <= serial < LAST_DAY + 1)
    return math.floor(serial % 1 * 86400 + 0.5) % 86400


scalar("HOUR", N)(lambda serial: _seconds(serial) // 3600)
scalar("MINUTE", N)(lambda serial: _seconds(serial) // 60 % 60)
scalar("SECOND", N)(lambda serial: _seconds(serial) % 60)


def _moment(text: Value, date1904: bool) -> float:
    if not isinstance(text, str) or (serial := parse_moment(text[:60], date1904)) is None:
        raise FormulaError(CellError.VALUE)
    return serial


scalar("DATEVALUE", Kind.VALUE, needs="date1904")(lambda text, *, date1904: int(_moment(text, date1904)))
scalar("TIMEVALUE", Kind.VALUE)(lambda text: _moment(text, False) % 1)
