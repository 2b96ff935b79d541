"""A column of dates as people spell them. A day and month that could be either way round are asked about."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

from dateutil import parser

from targetscope.errors import TargetscopeError

ORDERS = ("dmy", "mdy", "ymd")
_CLOCK = re.compile(
    r"(?i)(?:(?<=\d)T|,? (?:at )?)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\b\.?)?"
    r"(?: ?(?:Z|UTC|GMT|[A-Z]{1,2}[SDE]T)\b)?(?: ?[-+]\d\d:?(?:\d\d)?)?(?:\[[^]]*\])?"
)
_THREE_NUMBERS = re.compile(r"(\d{1,4}) ?[-/. 年] ?(\d\d?) ?[-/. 月] ?(\d{1,4})[.日]?")
_YEAR_AND_MONTH = re.compile(r"(?P<y>\d{4})(?:[-/.](?P<m>\d\d?))?|(?P<m2>\d\d?)[-/.](?P<y2>\d{4})")
_NUMBER = re.compile(r"(\d{5,13})(?:[.,]\d+)?")
_EXCEL_EPOCH = date(1899, 12, 30)
_YEARS = range(1900, 2101)
_LONGEST = 100


def without_clock(value: object) -> str:
    """The day as it is written, in the writer's own time zone."""
    return _CLOCK.sub("", str(value)[:_LONGEST]).strip()


def parse_dates(spellings: Iterable[str], order: str | None, column: str) -> dict[str, date | None]:
    """Each spelling's date, or None. One `order` holds for all the dates that are three bare numbers."""
    if order not in (None, *ORDERS):
        raise TargetscopeError(f"unknown date order {order!r}; choose from {', '.join(ORDERS)}")
    dates: dict[str, date | None] = {}
    open_ended: dict[str, tuple[str, ...]] = {}
    for spelling in dict.fromkeys(spellings):
        numbers = _THREE_NUMBERS.fullmatch(spelling)
        if numbers and len(numbers[1]) <= 2:
            open_ended[spelling] = numbers.groups()
        else:
            dates[spelling] = _in_order(numbers.groups(), "ymd") if numbers else _spelled(spelling)
    readings = {
        candidate: {spelling: _in_order(parts, candidate) for spelling, parts in open_ended.items()}
        for candidate in ([order] if order else ORDERS)
    }
    return dates | _only_reading(readings, column)


def _only_reading(readings: dict[str, dict[str, date | None]], column: str) -> dict[str, date | None]:
    possible = {spelling for reading in readings.values() for spelling, day in reading.items() if day}
    fitting = {order: r for order, r in readings.items() if all(r[spelling] for spelling in possible)}
    if not fitting:
        first, second = (next(s for s in sorted(possible) if not readings[o][s]) for o in ("dmy", "mdy"))
        raise TargetscopeError(
            f"column {column!r} mixes orders of day and month, as in {first!r} and {second!r}; "
            "write them one way, or pass --date-order to leave the others out"
        )
    # A short year is put first only with dashes; elsewhere that order is the last resort.
    if len(fitting) > 1 and not any("-" in spelling for spelling in possible):
        fitting.pop("ymd", None)
    chosen, *others = fitting.values()
    for spelling in chosen:
        if any(other[spelling] != chosen[spelling] for other in others):
            choices = " or ".join(f"{order} ({reading[spelling]})" for order, reading in fitting.items())
            raise TargetscopeError(
                f"column {column!r}: which day is {spelling!r}? Pass --date-order {choices}"
            )
    return chosen


def _in_order(parts: tuple[str, ...], order: str) -> date | None:
    year, month, day = (int(parts[order.index(letter)]) for letter in "ymd")
    if year < 100:
        year += 2000 if year < 69 else 1900
    try:
        return date(year, month, day) if year in _YEARS else None
    except ValueError:
        return None


def _spelled(spelling: str) -> date | None:
    if match := _YEAR_AND_MONTH.fullmatch(spelling):
        return _in_order((match["y"] or match["y2"], match["m"] or match["m2"] or "1", "1"), "ymd")
    if match := _NUMBER.fullmatch(spelling):
        return _counted(match[1])
    try:
        # Parsed twice, to notice a year or month that the parser would silently fill in.
        first, second = (
            parser.parse(spelling, default=datetime(2000 + 4 * n, 1 + 2 * n, 1), ignoretz=True)
            for n in (0, 1)
        )
    except ValueError, ArithmeticError:
        return None
    return first.date() if first == second and first.year in _YEARS else None


def _counted(digits: str) -> date | None:
    """An Excel day number, 20240131, or Unix time in seconds or milliseconds."""
    match len(digits):
        case 5:
            return _EXCEL_EPOCH + timedelta(int(digits)) if int(digits) < 73_000 else None
        case 8:
            return _in_order((digits[:4], digits[4:6], digits[6:]), "ymd")
        case 9 | 10 | 12 | 13:
            return datetime.fromtimestamp(int(digits[:-3] if len(digits) > 10 else digits), UTC).date()
    return None
