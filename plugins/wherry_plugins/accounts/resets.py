"""Reset times in words. Pure functions."""

import re
from datetime import datetime, timedelta

LATE = timedelta(hours=1)
"""A time of day that passed more recently than this is today's, and not tomorrow's."""

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_RESET = rf"""(?ix) \b(?:resets?|try\s+again) \s+ (?:(?:at|on)\s+)?
    (?: (?P<month>{"|".join(_MONTHS)})[a-z]* \s+ (?P<day>\d\d?)(?:st|nd|rd|th)? ,? \s+
        (?:(?P<year>20\d\d) ,? \s+)? (?:at\s+)? )?
    (?P<hour>\d\d?) (?::(?P<minute>\d\d))? \s* (?P<half>[ap])m\b
    (?: \s* \( (?P<zone>[\w/+-]+) \) )?"""


def parse_reset(message: str, now: float) -> float | None:
    """From a limit's message, for when there is no timestamp. Without a zone, it is local time."""
    from zoneinfo import ZoneInfo

    if (found := re.search(_RESET, message)) is None:
        return None
    hour = int(found["hour"]) % 12 + 12 * (found["half"].lower() == "p")
    try:
        here = datetime.fromtimestamp(now, ZoneInfo(found["zone"]) if found["zone"] else None)
        time = here.replace(hour=hour, minute=int(found["minute"] or 0), second=0, microsecond=0)
        if not found["month"]:
            days = (time + timedelta(days=shift) for shift in (-1, 0, 1))
            return next(day for day in days if day >= here - LATE).timestamp()
        month = _MONTHS.index(found["month"].lower()) + 1
        # Without a year it is the nearest, on either side of New Year.
        year = int(found["year"] or here.year + round((here.month - month) / 12))
        return time.replace(year, month, int(found["day"])).timestamp()
    except (ValueError, KeyError, OSError):  # no such day, or no such zone
        return None


def local_time(when: float) -> str:
    """In the machine's zone, with the date unless it is today."""
    moment = datetime.fromtimestamp(when)
    return (
        f"{moment:%H:%M}" if moment.date() == datetime.now().date() else f"{moment:%Y-%m-%d %H:%M}"
    )
