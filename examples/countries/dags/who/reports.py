"""The rows of the WHO's file."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple

from who.columns import read_columns

COLUMNS = ["Date_reported", "Country_code", "Country", "New_deaths", "Cumulative_deaths"]
YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ T].*)?")
YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?: .*)?")
NAMED_MONTHS = ["%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"]
COUNT = re.compile(r"(\d+|\d{1,3}(?:[,.\s]\d{3})+)(?:[.,]00?)?")
NEGATIVE = re.compile(r"[-\u2212](.+)|(.+)-|\((.+)\)")


class Report(NamedTuple):
    day: date
    # Namibia's is NA, and that of "Other" is empty.
    code: str
    country: str
    # None where the country reported nothing, and negative where it corrected itself.
    new_deaths: int | None
    all_deaths: int | None


def read_reports(data: bytes, file: str) -> list[Report]:
    rows = read_columns(data, file, COLUMNS)
    is_day_first = day_comes_first({cells[0] for _, cells in rows}, file)
    reports = []
    for line, (day, code, country, new, total) in rows:
        try:
            reports.append(
                Report(day_of(day, is_day_first), code_of(code), country, count(new), count(total))
            )
        except ValueError as error:
            raise ValueError(f"{file}:{line}: {error}") from None
    return reports


def day_comes_first(days: set[str], file: str) -> bool:
    """The whole column decides, since 05/01/2020 alone does not."""
    matches = [match for match in map(YEAR_LAST.fullmatch, days) if match]
    day_first, month_first = (any(int(match[part]) > 12 for match in matches) for part in (1, 2))
    if matches and day_first == month_first:
        raise ValueError(
            f"{file}: its dates could have the day or the month first. Write them as 2020-01-31."
        )
    return day_first


def day_of(text: str, is_day_first: bool) -> date:
    if match := YEAR_FIRST.fullmatch(text):
        return date(*map(int, match.groups()))
    if match := YEAR_LAST.fullmatch(text):
        first, second, year = map(int, match.groups())
        return date(year, second, first) if is_day_first else date(year, first, second)
    for spelling in NAMED_MONTHS:
        with suppress(ValueError):
            return datetime.strptime(re.sub(r"\W+", " ", text), spelling).date()
    raise ValueError(f'"{text}" is not a date such as 2020-01-31')


def code_of(text: str) -> str:
    """It becomes part of a file's name."""
    if not re.fullmatch("[A-Za-z0-9]{0,3}", text):
        raise ValueError(f'"{text}" is not a country code')
    return text.upper()


def count(text: str) -> int | None:
    if text == "":
        return None
    negative = NEGATIVE.fullmatch(text)
    if match := COUNT.fullmatch("".join(negative.groups("")) if negative else text):
        return int(re.sub(r"\D", "", match[1])) * (-1 if negative else 1)
    raise ValueError(f'"{text}" is not a whole number')
