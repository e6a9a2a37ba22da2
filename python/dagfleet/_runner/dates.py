"""The context's dates: pendulum's where it is installed, and otherwise ones with its usual methods."""

from __future__ import annotations

import re
from _frozen_importlib_external import PathFinder
from datetime import datetime, timedelta, timezone, tzinfo

from . import startup

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
FIELDS = ("year", "month", "day", "hour", "minute", "second", "microsecond")
TOKENS = re.compile(
    r"\[([^\]]*)\]|YYYY|YY|Q|M{1,4}|DDDD|DDD|Do|DD?|dddd|ddd|d|E|HH?|hh?|mm?|ss?|S{1,6}|A|ZZ?|zz?|X|x"
)
STRFTIME = {
    "YYYY": "%Y",
    "YY": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "DDDD": "%j",
    "dddd": "%A",
    "ddd": "%a",
    "A": "%p",
}
ORDINALS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}

_has_pendulum = PathFinder.find_spec("pendulum") is not None


def moment(ms: float) -> object:
    instant = EPOCH + timedelta(milliseconds=ms)
    if not _has_pendulum:
        return DateTime.of(instant)
    startup.finish()
    return __import__("pendulum").instance(instant, tz="UTC").in_timezone("UTC")


class DateTime(datetime):
    @classmethod
    def of(cls, plain: datetime) -> DateTime:
        return cls(*plain.timetuple()[:6], plain.microsecond, plain.tzinfo, fold=plain.fold)

    def add(
        self,
        years: int = 0,
        months: int = 0,
        weeks: int = 0,
        days: int = 0,
        hours: float = 0,
        minutes: float = 0,
        seconds: float = 0,
        microseconds: int = 0,
    ) -> DateTime:
        """Calendar units move the wall clock; on their own, the smaller ones are elapsed time."""
        span = timedelta(days, seconds, microseconds, 0, minutes, hours, weeks)
        if not (years or months or weeks or days):
            return DateTime.of((self.astimezone(timezone.utc) + span).astimezone(self.tzinfo))
        year, month = divmod(self.year * 12 + self.month - 1 + years * 12 + months, 12)
        day = min(self.day, _days_in(year, month + 1))
        return _settled(self.replace(year=year, month=month + 1, day=day) + span)

    def subtract(self, *amounts: int, **named: int) -> DateTime:
        return self.add(*(-amount for amount in amounts), **{unit: -amount for unit, amount in named.items()})

    def set(self, **fields: int) -> DateTime:
        values = [fields.pop(name, getattr(self, name)) for name in FIELDS]
        if fields:
            raise TypeError(f"set() takes no {', '.join(fields)}")
        year, month, day, hour, minute, second, microsecond = values
        return _settled(datetime(year, month, day, hour, minute, second, microsecond, self.tzinfo))

    def start_of(self, unit: str) -> DateTime:
        if unit == "week":
            return self.subtract(days=self.weekday()).start_of("day")
        return self.set(**{name: int(name in ("month", "day")) for name in _finer_than(unit)})

    def end_of(self, unit: str) -> DateTime:
        if unit == "week":
            return self.add(days=6 - self.weekday()).end_of("day")
        last_day = 31 if unit == "year" else self.days_in_month
        last = dict(zip(FIELDS[1:], (12, last_day, 23, 59, 59, 999_999)))
        return self.set(**{name: last[name] for name in _finer_than(unit)})

    def in_timezone(self, zone: str | tzinfo) -> DateTime:
        if isinstance(zone, str):
            from zoneinfo import ZoneInfo

            zone = timezone.utc if zone == "UTC" else ZoneInfo(zone)
        return DateTime.of(self.astimezone(zone))

    in_tz = in_timezone

    def naive(self) -> DateTime:
        return DateTime.of(self.replace(tzinfo=None))

    def format(self, pattern: str) -> str:
        return TOKENS.sub(lambda match: self._token(match[0]) if match[1] is None else match[1], pattern)

    def _token(self, token: str) -> str:
        if token in STRFTIME:
            return self.strftime(STRFTIME[token])
        if token[0] == "S":
            return f"{self.microsecond:06}"[: len(token)]
        if token[0] == "Z":
            offset = self.strftime("%z")
            return offset if token == "ZZ" else f"{offset[:3]}:{offset[3:]}"
        if token[0] == "z":
            return self.strftime("%Z") if token == "zz" else self.timezone_name
        if token == "Do":
            return f"{self.day}{ORDINALS.get(self.day, 'th')}"
        if token == "DDD":
            return str(self.day_of_year)
        numbers = {"Q": self.quarter, "M": self.month, "D": self.day, "d": self.isoweekday() % 7}
        numbers.update(E=self.isoweekday(), H=self.hour, h=self.hour % 12 or 12, m=self.minute, s=self.second)
        numbers.update(X=self.int_timestamp, x=self.int_timestamp * 1000 + self.microsecond // 1000)
        return f"{numbers[token[0]]:0{len(token)}}"

    def to_date_string(self) -> str:
        return self.strftime("%Y-%m-%d")

    def to_time_string(self) -> str:
        return self.strftime("%H:%M:%S")

    def to_datetime_string(self) -> str:
        return self.strftime("%Y-%m-%d %H:%M:%S")

    def to_iso8601_string(self) -> str:
        return self.isoformat().replace("+00:00", "Z") if self.timezone_name == "UTC" else self.isoformat()

    def to_rfc3339_string(self) -> str:
        return self.isoformat()

    int_timestamp = property(lambda self: int(self.timestamp() // 1))
    day_of_week = property(lambda self: self.weekday())
    day_of_year = property(lambda self: self.timetuple().tm_yday)
    week_of_year = property(lambda self: self.isocalendar()[1])
    quarter = property(lambda self: (self.month + 2) // 3)
    days_in_month = property(lambda self: _days_in(self.year, self.month))
    timezone_name = property(lambda self: str(self.tzinfo))


def _finer_than(unit: str) -> tuple[str, ...]:
    if unit not in FIELDS[:-1]:
        raise ValueError(f'Invalid unit "{unit}"')
    return FIELDS[FIELDS.index(unit) + 1 :]


def _days_in(year: int, month: int) -> int:
    return (datetime(year + month // 12, month % 12 + 1, 1) - timedelta(days=1)).day


def _settled(wall: datetime) -> DateTime:
    """As in pendulum, a time that the clocks skipped moves forward, and a repeated one is the second."""
    if wall.tzinfo is None:
        return DateTime.of(wall)
    latest = max(wall.replace(fold=fold).astimezone(timezone.utc) for fold in (0, 1))
    return DateTime.of(latest.astimezone(wall.tzinfo))
