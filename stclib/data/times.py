"""When each row was written: dates in people's own spellings, and the column that holds them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from stclib.data.formats.names import name_list, words_of
from stclib.data.strings import arrow_strings
from stclib.errors import StclibError
from stclib.wording import quoted

# Of several dates, the first is when the text arrived. Earlier words win.
_TIME_WORDS = name_list("""
    created creation opened submitted received sent posted published start recorded reported erstellt
    创建时间 发布时间 timestamp datetime date time datum fecha data 日期 时间 日時 日付 날짜 дата
""")
_AFTERWARDS = name_list("updated modified closed resolved solved last end finished edited")
_OTHER_DATES = name_list("""
    birth birthday birthdate dob born due deadline expiry expires expiration renewal signup joined
    registered since exported export retrieved accessed access downloaded scraped crawled imported
    labelled labeled annotated version duration
""")
# How each month's name starts in German, French, Spanish, Italian, Portuguese and Dutch, where English differs.
_MONTHS = {
    "Jan": "jan|jän|ene|gen",
    "Feb": "feb|f[eé]v",
    "Mar": "m[aä]r|mrz|maa|mrt",
    "Apr": "a[pvb]r",
    "May": "ma[yig]|mei",
    "Jun": "jun|juin|giu",
    "Jul": "jul|juil|lug",
    "Aug": "aug|ao[uû]|ago",
    "Sep": "se[pt]",
    "Oct": "o[ckut]t",
    "Nov": "nov",
    "Dec": "d[eéi][cz]",
}
_MONTH = rf"(?:{'|'.join(_MONTHS.values())})\pL*\.?"
_WEEKDAY = r"(?:\pL{2,10}\.?,? )?"
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_CLOCK = r"(?:(?:[T ]|, | at )\s*(?P<clock>\d\d?:\d\d.{0,24}))?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_ISO = r"\d{4}-\d\d(?:-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[-+][\d:]+)?)?)?"
# In a date of numbers alone with the year last, `month` and `day` stand for the first and the second.
_YEAR_LAST = rf"{_WEEKDAY}(?P<month>\d\d?)[-/.] ?(?P<day>\d\d?)[-/.] ?{_YEAR}{_CLOCK}"
_SPELLINGS = (
    rf"(?P<year>\d{{4}})[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?(?P<day>\d\d?)(?:[日일.] ?)?{_CLOCK}",
    rf"{_WEEKDAY}(?P<day>{_DAY})[-/ ]?(?:de |of )?(?P<month>{_MONTH}),?[-/ ]?(?:de )?{_YEAR}{_CLOCK}",
    rf"{_WEEKDAY}(?P<month>{_MONTH})[- ]+(?P<day>{_DAY}),?[- ]{_YEAR}{_CLOCK}",
    rf"{_WEEKDAY}(?P<month>{_MONTH}) +(?P<day>\d\d?) (?P<clock>\d\d:\d\d.{{0,12}}) (?P<year>\d{{4}})",
    rf"(?P<month>{_MONTH})[- ](?P<year>\d{{4}})",
)
_DAY_SECONDS = 86_400
_SHEET_EPOCH = 25_569  # 1970, in the days that spreadsheets count
_SAMPLE_CELLS = 200
_LEAST_DATED = 0.8
_FEWEST_TIMES = 5


class AmbiguousDates(StclibError):
    """Nothing tells the day from the month."""


class TimeGuess(NamedTuple):
    column: str | None
    note: str | None = None  # why a column of dates was passed over


def read_times(cells: pd.Series) -> np.ndarray:
    """Seconds since 1970, or NaN for a cell that is no time. Plain numbers, such as years, keep their order."""
    times = _times(cells)
    if np.fmin.reduce(times, initial=np.inf) >= np.fmax.reduce(times, initial=-np.inf):
        raise StclibError(
            f"The time column {quoted(str(cells.name))} does not hold two different dates. Write them like "
            "2024-03-31, or choose another column or none."
        )
    return times


def guess_time_column(frame: pd.DataFrame, free: Iterable[str]) -> TimeGuess:
    """The column of dates that best says when a text was written. Numbers count only under a name that says so."""
    ranks = {name: rank for name in free if (rank := _rank(name)) is not None}
    for name in sorted(ranks, key=ranks.__getitem__):
        cells = frame[name]
        is_named = ranks[name][1] < len(_TIME_WORDS)
        if not _look_like_dates(cells, is_named=is_named):
            continue
        try:
            times = _times(cells)
        except AmbiguousDates as error:
            return TimeGuess(None, f"{error} Until then, the test documents are not chosen by time.")
        counts = np.unique(times[~np.isnan(times)], return_counts=True)[1]
        if len(counts) >= _FEWEST_TIMES and 2 * counts.max() <= len(times):  # or it is the day of the export
            return TimeGuess(name)
    return TimeGuess(None)


def are_dates(cells: pd.Series, *, is_named: bool) -> bool:
    """Numbers such as Unix time count only in a column that `is_named` as a time."""
    return _look_like_dates(cells[cells != ""], is_named=is_named)


def _rank(name: str) -> tuple[bool, int] | None:
    """Whether the name is of a later event, and its place among `_TIME_WORDS`. None for a date such as a birthday."""
    words = words_of(name)
    if any(word in _OTHER_DATES for word in words):
        return None
    known = [_TIME_WORDS.index(word) for word in words if word in _TIME_WORDS]
    return any(word in _AFTERWARDS for word in words), min(known, default=len(_TIME_WORDS))


def _look_like_dates(cells: pd.Series, *, is_named: bool) -> bool:
    sample = cells.iloc[:: 1 + len(cells) // _SAMPLE_CELLS].str.strip()
    if sample.str.len().mean() > 60:
        return False
    spellings = [re.sub(r"\?P<\w+>", "?:", spelling) for spelling in (_ISO, _YEAR_LAST, *_SPELLINGS)]
    if is_named:  # Unix time, 20240331, and a spreadsheet's days from 1995 to 2036
        spellings += [r"1\d{9}(?:\d{3}|\.\d+)?", r"(?:19|20)\d\d[01]\d[0-3]\d", r"(?:3[5-9]|4\d)\d{3}(?:\.\d+)?"]
    is_date = sample.str.fullmatch(f"(?:{'|'.join(spellings)})", case=False)
    if not is_named:
        is_date &= ~sample.str.fullmatch(r"\d\d?[-.]\d\d?[-.]\d\d|\d{4}-\d\d")  # a version or a code
    return bool(is_date.mean() >= _LEAST_DATED)


def _times(cells: pd.Series) -> np.ndarray:
    codes, distinct = pd.factorize(cells)
    values = pd.Series(distinct, dtype="str").str.strip()
    is_number = values.str.fullmatch(r"\d{1,15}(?:\.\d+)?")
    if is_number.sum() > (values != "").sum() / 2:
        return _from_numbers(values.where(is_number).astype(float))[codes]

    is_iso = values.str.fullmatch(_ISO)
    times = _seconds(values.where(is_iso))
    rest = values[~is_iso]
    for spelling in (*_SPELLINGS, _YEAR_LAST):
        matching = rest[rest.str.fullmatch(spelling, case=False)]
        if matching.empty:
            continue
        rest = rest.drop(matching.index)
        parts = _parts(matching, spelling)
        if spelling == _YEAR_LAST:
            times[matching.index] = _from_either_order(parts, matching, str(cells.name))
        else:
            times[matching.index] = _from_parts(parts)
    return times[codes]


def _parts(values: pd.Series, spelling: str) -> pd.DataFrame:
    found = pc.extract_regex(arrow_strings(values), f"(?i)^{spelling}$")
    parts = {field.name: pd.Series(found.field(field.name), dtype="str") for field in found.type}
    return pd.DataFrame({"day": "1", "clock": ""} | parts)


def _from_parts(parts: pd.DataFrame) -> np.ndarray:
    year = parts["year"].astype(int)
    year = year.where(year >= 100, 1900 + year + 100 * (year < 70))
    month = parts["month"]
    for number, starts in enumerate(_MONTHS.values(), 1):
        month = month.mask(month.str.match(f"(?:{starts})", case=False), str(number))
    day = parts["day"].str.replace(r"\D", "", regex=True)
    dates = year.astype("str") + "-" + month.str.zfill(2) + "-" + day.str.zfill(2)
    return _seconds(dates) + _clock_seconds(parts["clock"])


def _clock_seconds(clocks: pd.Series) -> np.ndarray:
    """Since midnight in UTC, from a time such as "3:45 PM" or "15:45:10 +0100"."""
    pattern = r"(?:(?P<hour>\d+):(?P<minute>\d\d)(?::(?P<second>\d\d))?[\d.]* ?(?P<half>[ap]\.?m\.?)?"
    pattern += r" ?(?:GMT|UTC)?(?:(?P<sign>[-+])(?P<zone>\d\d):?(?P<zone_minute>\d\d))?.*)?"
    parts = _parts(clocks, pattern)
    hour, minute, second, zone, zone_minute = (
        ("0" + parts[name]).astype(int).to_numpy() for name in ("hour", "minute", "second", "zone", "zone_minute")
    )
    half = parts["half"].str.lower().str[:1].to_numpy()
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "p"))
    ahead = np.where(parts["sign"] == "-", -1, 1) * (60 * zone + zone_minute)
    return 3600 * hour + 60 * (minute - ahead) + second


def _from_either_order(parts: pd.DataFrame, values: pd.Series, column: str) -> np.ndarray:
    """Whichever of day first and month first reads the dates."""
    month_first = _from_parts(parts)
    day_first = _from_parts(parts.rename(columns={"day": "month", "month": "day"}))
    only_month_first = np.flatnonzero(~np.isnan(month_first) & np.isnan(day_first))
    only_day_first = np.flatnonzero(np.isnan(month_first) & ~np.isnan(day_first))
    advice = "Write them with the year first, like 2024-03-31."
    if len(only_month_first) and len(only_day_first):
        examples = quoted(values.iloc[only_day_first[0]], values.iloc[only_month_first[0]])
        raise AmbiguousDates(f"The dates in {quoted(column)} have the day both first and second: {examples}. {advice}")
    if len(only_month_first):
        return month_first
    has_dots = values.str.match(r"\D*\d\d?\.").all()  # nobody writes the month first with dots
    if len(only_day_first) or has_dots or np.array_equal(month_first, day_first, equal_nan=True):
        return day_first
    example = values.iloc[np.flatnonzero(~np.isnan(day_first) & (month_first != day_first))[0]]
    raise AmbiguousDates(
        f"The dates in {quoted(column)} are ambiguous: {quoted(example)} may have the day or the month first. {advice}"
    )


def _from_numbers(numbers: pd.Series) -> np.ndarray:
    middle = numbers.median()
    if 1900 <= middle < 2100 or 19_000_000 <= middle < 21_000_000:  # 2024, and 20240331
        return _seconds(numbers.floordiv(1).astype("Int64").astype("str"))
    if 35_000 <= middle < 50_000:
        return (numbers.to_numpy() - _SHEET_EPOCH) * _DAY_SECONDS
    return numbers.to_numpy() / (1000 if middle >= 1e12 else 1)


def _seconds(iso_dates: pd.Series) -> np.ndarray:
    dates = pd.to_datetime(iso_dates, format="ISO8601", utc=True, errors="coerce")
    return (dates.dt.as_unit("ms") - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds().to_numpy(copy=True)
