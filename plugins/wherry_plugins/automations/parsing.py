"""Schedules, times and zones, as people type them."""

import calendar
import os
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo, available_timezones

from wherry.api import BadInput
from wherry_plugins.automations.schedule import When, following, is_skipped

LONGEST = 200
LAST_YEAR = 3000

_SHORTHANDS = {
    "hourly": "0 * * * *",
    "daily": "0 0 * * *",
    "midnight": "0 0 * * *",
    "weekly": "0 0 * * sun",
    "monthly": "0 0 1 * *",
    "yearly": "0 0 1 1 *",
    "annually": "0 0 1 1 *",
}
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = tuple(name.lower() for name in calendar.month_name[1:])
_RANGES = {
    "minute": "0 to 59",
    "hour": "0 to 23",
    "day-of-month": "1 to 31, and must be a day that the month has",
    "month": "1 to 12, or a name",
    "day-of-week": "0 to 7, or a name",
}
_UNITS = {"seconds": 1, "secs": 1, "minutes": 60, "mins": 60, "hours": 3600, "hrs": 3600}
_AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?([a-z]+) ?"
_DAY = r"[a-z]+|\d{4}-\d\d-\d\d"
_CLOCK = rf"(?:({_DAY}),? )?(?:at )?(\d\d?)(?:[:.](\d\d)(?::(\d\d))?)? ?(am|pm)?(?: ({_DAY}))?"
_SPANS = {"an hour": 60, "a day": 24, "a month": 31, "a year": 12, "a week": 7}
"""How many values each of cron's fields has."""


def _tidied(text: str, what: str) -> str:
    if len(text) > LONGEST:
        raise BadInput(f"{what} is over the limit of {LONGEST} characters.")
    return " ".join(text.strip().strip("\ufeff'\"").lower().split())


def _named(word: str, names: tuple[str, ...]) -> str | None:
    return next((name for name in names if len(word) > 2 and name.startswith(word)), None)


def parse_cron(text: str, zone: str, now: float) -> str:
    from cronsim import CronSimError

    tidy = re.sub(r" ?, ?", ",", _tidied(text, "the schedule")).replace("?", "*")
    tidy = _SHORTHANDS.get(tidy.removeprefix("@"), tidy)
    tidy = re.sub("weekends?", "sat,sun", re.sub("weekdays?", "mon-fri", tidy))
    tidy = re.sub(r"[a-z]{4,}", lambda m: m[0][:3] if _named(m[0], _DAYS + _MONTHS) else m[0], tidy)
    tidy = re.sub(r"(?<!sun)-sun", "-7", tidy)
    if len(tidy.split()) != 5:
        raise BadInput(
            f"bad schedule {text!r}: give five fields (minute, hour, day of month, month, day of"
            " week), as in '30 2 * * mon-fri', or @hourly, @daily, @weekly, @monthly or @yearly."
        )
    try:
        first = following(When(zone, cron=tidy), now)
    except CronSimError as error:
        field = str(error).removeprefix("Bad ")
        raise BadInput(
            f"bad schedule {text!r}: its {field.replace('-', ' ')} is wrong. That can be"
            f" {_RANGES[field]}, with *, lists, rising ranges and /steps."
        ) from None
    for field, (span, size) in zip(tidy.split(), _SPANS.items(), strict=True):
        if any(int(step) > size for step in re.findall(r"/(\d+)", field)):
            raise BadInput(
                f"bad schedule {text!r}: {field} steps by more than {span}, and cron starts"
                " counting afresh in each. List the times instead."
            )
    if first is None:
        raise BadInput(f"the schedule {text!r} would never run: no date fits it.")
    return tidy


def parse_duration(text: str, option: str) -> float:
    """In seconds. A bare number is minutes."""
    tidy, units = _tidied(text, option), {**_UNITS, "days": 86400}
    tidy += "m" * bool(re.fullmatch(r"[\d.]+", tidy))
    parts = [
        (float(number), next((size for name, size in units.items() if name.startswith(unit)), 0))
        for number, unit in re.findall(_AMOUNT, tidy)
    ]
    seconds = sum(number * size for number, size in parts)
    if re.sub(_AMOUNT, "", tidy) or seconds < 1 or not all(size for _, size in parts):
        raise BadInput(f"bad {option} {text!r}: give a length of time, such as 45m or 1h30m.")
    return seconds


def parse_time(text: str, zone: str, now: float, option: str, *, exact: bool = True) -> float:
    """Unless it must be `exact`, a date alone and a time that is repeated or skipped will do."""
    tidy = _tidied(text, option)
    if tidy == "now":
        return now
    if "midnight" in tidy and tidy.removeprefix("at ") != "midnight":
        raise BadInput(f"{text!r} could be the start or the end of that day. Give 00:00 or 23:59.")
    try:
        if span := re.fullmatch(r"(?:in |(?:now ?)?\+ ?)(.*)|(\d+ ?[smhd].*)", tidy):
            seconds = parse_duration(span[1] or span[2] or "", option)
            moment = datetime.fromtimestamp(now + seconds, ZoneInfo(zone))
            return _in_range(moment).timestamp()
        moment = _in_range(_wall_time(tidy, datetime.fromtimestamp(now, ZoneInfo(zone))))
    except (ValueError, OverflowError):
        raise BadInput(
            f"bad {option} {text!r}: give a time such as 14:30, 'friday 9am', 'in 2h' or"
            " 2030-06-01T14:30."
        ) from None
    if moment.tzinfo:
        return moment.timestamp()
    first, second = (moment.replace(tzinfo=ZoneInfo(zone), fold=fold) for fold in (0, 1))
    if exact and re.fullmatch(r"\d{4}-?(\d\d-?\d\d|w\d\d-?\d?)", tidy):
        raise BadInput(f"{text} has no time of day. Add one, as in {first:%Y-%m-%d}T09:00.")
    if exact and is_skipped(first):
        raise BadInput(f"there is no {first:%H:%M on %Y-%m-%d} in {zone}: the clocks go forward.")
    if exact and first.timestamp() != second.timestamp():
        raise BadInput(
            f"{first:%H:%M on %Y-%m-%d} comes twice in {zone}, as the clocks go back. Give"
            f" {first.isoformat(timespec='minutes')} or {second.isoformat(timespec='minutes')}."
        )
    return first.timestamp()


def _in_range(moment: datetime) -> datetime:
    if not 1970 <= moment.year < LAST_YEAR:
        raise ValueError
    return moment


def _wall_time(tidy: str, now: datetime) -> datetime:
    """A time of day is the next such time."""
    tidy = tidy.replace("noon", "12pm").replace("midnight", "12am").removeprefix("at ")
    tidy = re.sub(r"([ap])\.m\.?", r"\1m", tidy).replace(" utc", "+00:00")
    if not (match := re.fullmatch(_CLOCK, tidy)):
        return datetime.fromisoformat(tidy.upper())
    before, hour, minute, second, half, after = match.groups()
    day = before or after
    if (before and after) or not (1 <= int(hour) <= 12 if half else minute):
        raise ValueError
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    today = datetime.combine(now, time(hours, int(minute or 0), int(second or 0)))
    if day and day[0].isdigit():
        return datetime.combine(datetime.fromisoformat(day), today.time())
    if day in ("today", "tomorrow"):
        return today + timedelta(days=day == "tomorrow")
    weekday = _DAYS.index(_named(day, _DAYS) or "") if day else None
    days = (today + timedelta(days=ahead) for ahead in range(8))
    return next(e for e in days if e > now.replace(tzinfo=None) and weekday in (None, e.weekday()))


def parse_zone(text: str | None, env: Mapping[str, str]) -> str:
    """An IANA name, or its city. By default it is the caller's own. It blocks."""
    import tzlocal

    names = {name.lower(): name for name in available_timezones() - {"localtime"}}
    if text is None:
        if own := names.get(env.get("TZ", "").removeprefix(":").lower()):
            return own
        with suppress(LookupError, ValueError):
            tzlocal.reload_localzone()  # the machine may have travelled
            if name := tzlocal.get_localzone_name():
                return name
        if os.path.exists("/etc/localtime"):
            raise BadInput("cannot tell this machine's time zone. Name it with --tz.")
        return "UTC"
    wanted = unicodedata.normalize("NFKD", _tidied(text, "--tz")).replace(" ", "_")
    wanted = "".join(each for each in wanted if not unicodedata.combining(each))
    if offset := re.fullmatch(r"(?:gmt|utc)?([+-])0?(\d\d?)(?::?00)?", wanted):
        wanted = f"etc/gmt{'-' if offset[1] == '+' else '+'}{offset[2]}"  # IANA's signs are POSIX's
    cities = sorted(name for key, name in names.items() if key.endswith(f"/{wanted}"))
    if wanted in names or len(cities) == 1:
        return names.get(wanted) or cities[0]
    import difflib

    near = cities or [names[key] for key in difflib.get_close_matches(wanted, names, 3, 0.8)]
    hint = f"Did you mean {' or '.join(near)}?" if near else "Give one such as Europe/Vienna."
    raise BadInput(f"there is no time zone {text!r}. {hint}")
