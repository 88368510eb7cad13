"""When something is due. The runner, `automation next` and every view use this one calculation.

The daylight-saving rule: a time of day that the clocks skip runs as they jump, and one that they
repeat runs the first time. A schedule for every hour follows the hours as they really pass.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from functools import lru_cache
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

import attrs

MOST_COUNTED = 1000
"""Occurrences that were missed in a row. A year of minutes would take seconds to count."""


@attrs.frozen
class When:
    """It has one of `cron`, `at` and `away`."""

    zone: str
    cron: str | None = None
    at: float | None = None
    away: float | None = None
    """Seconds without input."""

    def local(self, moment: float) -> datetime:
        return datetime.fromtimestamp(moment, ZoneInfo(self.zone))

    def day(self, moment: float) -> tuple[float, float]:
        """The start and end of the calendar day, in this zone."""
        start = datetime.combine(self.local(moment), time(), ZoneInfo(self.zone))
        return start.timestamp(), (start + timedelta(days=1)).timestamp()


@lru_cache(maxsize=4096)
def following(when: When, after: float) -> float | None:
    """The first occurrence later than `after`."""
    if when.cron is None:
        return when.at if when.at is not None and when.at > after else None
    from cronsim import CronSim

    local, is_hourly = when.local(after), when.cron.split()[1] in ("*", "*/1", "0-23")
    # In the first pass of a repeated hour, earlier wall times are still to come again.
    repeated = local.replace(fold=1).timestamp() - local.timestamp()
    found: list[float] = []
    # cronsim gets wall times only: its own handling of zones assumes shifts of a whole hour.
    for wall in CronSim(when.cron, local.replace(tzinfo=None) - timedelta(seconds=repeated)):
        moments = _moments(wall.replace(tzinfo=local.tzinfo), is_hourly)
        found += [each for each in moments if each > after]
        if moments and moments[0] > after:
            break
    return min(found, default=None)


def _moments(wall: datetime, is_hourly: bool) -> list[float]:
    if is_skipped(wall) and is_hourly:
        return []
    while is_skipped(wall):
        wall += timedelta(minutes=1)
    return [wall.replace(fold=fold).timestamp() for fold in range(1 + is_hourly)]


def is_skipped(wall: datetime) -> bool:
    return wall.astimezone(UTC).astimezone(wall.tzinfo) != wall


def upcoming(when: When, after: float) -> Iterator[float]:
    while (moment := following(when, after)) is not None:
        yield (after := moment)


def passed(when: When, after: float, now: float) -> list[float]:
    """Those after `after` and up to `now`. Of very many, the first `MOST_COUNTED` and the last."""

    def since(start: float) -> Iterator[float]:
        return takewhile(lambda each: each <= now, upcoming(when, start))

    found = list(islice(since(after), MOST_COUNTED))
    if len(found) < MOST_COUNTED:
        return found
    reach = 60.0
    while not (last := list(since(max(now - reach, found[-1])))) and now - reach > found[-1]:
        reach *= 2
    return found + last[-1:]
