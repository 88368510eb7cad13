from datetime import UTC, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
import trio
from trio.testing import MockClock

from wherry.api import BadInput
from wherry_plugins.automations import parsing
from wherry_plugins.automations.clock import Clock
from wherry_plugins.automations.schedule import When, passed, upcoming

YORK, VIENNA, HOWE = "America/New_York", "Europe/Vienna", "Australia/Lord_Howe"


def at(text):
    return datetime.fromisoformat(text).timestamp()


NOW = at("2026-06-10T15:00+02:00")  # a Wednesday


@pytest.mark.parametrize(
    ("zone", "cron", "after", "expected"),
    [
        (YORK, "30 1 * * *", "2026-10-31T12:00Z", "11-01T01:30-04:00 11-02T01:30-05:00"),
        (YORK, "30 1 * * *", "2026-11-01T01:10-05:00", "11-02T01:30-05:00"),
        (YORK, "30 2 * * *", "2027-03-13T12:00Z", "03-14T03:00-04:00 03-15T02:30-04:00"),
        (YORK, "0,30 2,3 * * *", "2027-03-13T12:00Z", "03-14T03:00-04:00 03-14T03:30-04:00"),
        (YORK, "15 * * * *", "2026-11-01T01:20-04:00", "11-01T01:15-05:00 11-01T02:15-05:00"),
        (YORK, "15 * * * *", "2027-03-14T01:20-05:00", "03-14T03:15-04:00"),
        (VIENNA, "30 2 * * *", "2026-10-24T12:00Z", "10-25T02:30+02:00 10-26T02:30+01:00"),
        (HOWE, "15 2 * * *", "2026-10-03T00:00Z", "10-04T02:30+11:00 10-05T02:15+11:00"),
        (HOWE, "45 1 * * *", "2026-04-04T00:00Z", "04-05T01:45+11:00 04-06T01:45+10:30"),
        ("America/Havana", "0 0 * * *", "2026-03-07T12:00Z", "03-08T01:00-04:00"),
    ],
)
def test_the_daylight_saving_rule(zone, cron, after, expected):
    when, expected = When(zone, cron), expected.split()
    times = islice(upcoming(when, at(after)), len(expected))
    assert [when.local(each).isoformat(timespec="minutes")[5:] for each in times] == expected


@pytest.mark.parametrize(
    ("zone", "day"), [(YORK, "2026-11-01"), (HOWE, "2026-04-05"), (HOWE, "2026-10-04")]
)
def test_an_hourly_schedule_matches_a_watch_that_is_read_each_minute(zone, day):
    start = datetime.fromisoformat(day).replace(tzinfo=UTC) - timedelta(days=1)
    minutes = [start + timedelta(minutes=n) for n in range(1, 2881)]
    read = [e.timestamp() for e in minutes if e.astimezone(ZoneInfo(zone)).minute in (5, 40)]
    assert passed(When(zone, "5,40 * * * *"), start.timestamp(), minutes[-1].timestamp()) == read


def test_of_very_many_missed_times_the_last_is_still_found():
    found = passed(When(VIENNA, "* 3 * * *"), NOW - 9 * 365 * 86400, NOW)
    assert (len(found), found[-1]) == (1001, at("2026-06-10T03:59+02:00"))


@pytest.mark.parametrize(
    ("typed", "cron"),
    [
        ("@daily", "0 0 * * *"),
        ("Hourly", "0 * * * *"),
        (" '0  9 * * Monday-Friday'\n", "0 9 * * mon-fri"),
        ("0 9 * * tues, Thurs", "0 9 * * tue,thu"),
        ("0 9 * * SAT-SUN", "0 9 * * sat-7"),
        ("0 9 ? * weekdays", "0 9 * * mon-fri"),
        ("0 0 29 February *", "0 0 29 feb *"),
    ],
)
def test_schedules_as_people_type_them(typed, cron):
    assert parsing.parse_cron(typed, VIENNA, NOW) == cron


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("61 * * * *", "minute is wrong. That can be 0 to 59"),
        ("0 0 30 2 *", "a day that the month has"),
        ("0 0 * * funday", "day of week is wrong"),
        ("*/0 * * * *", "minute is wrong"),
        ("0 0 */20 2 mon#2", "would never run"),
        ("0 0 0 * * *", "five fields"),
        ("*/90 * * * *", "more than an hour"),
        ("0 */36 * * *", "more than a day"),
        ("@reboot", "five fields"),
        ("", "five fields"),
        ("1," * 999, "over the limit"),
    ],
)
def test_a_bad_schedule_is_refused_with_the_reason(typed, why):
    with pytest.raises(BadInput, match=why):
        parsing.parse_cron(typed, VIENNA, NOW)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("16:30", "2026-06-10T16:30+02:00"),
        ("14:30", "2026-06-11T14:30+02:00"),
        ("4:30 PM", "2026-06-10T16:30+02:00"),
        ("12am", "2026-06-11T00:00+02:00"),
        ("tomorrow at 9am", "2026-06-11T09:00+02:00"),
        ("9 a.m. tomorrow", "2026-06-11T09:00+02:00"),
        ("2026-12-01 9pm", "2026-12-01T21:00+01:00"),
        ("2026-12-01 08:00 UTC", "2026-12-01T08:00Z"),
        ("Wed noon", "2026-06-17T12:00+02:00"),
        ("friday 17:00", "2026-06-12T17:00+02:00"),
        ("in 1h 30m", "2026-06-10T16:30+02:00"),
        ("+2 days", "2026-06-12T15:00+02:00"),
        ("2026-12-01 08:00", "2026-12-01T08:00+01:00"),
        ("2026-12-01T08:00:00.5Z", "2026-12-01T08:00:00.5Z"),
        ("2026-10-25T02:30+01:00", "2026-10-25T02:30+01:00"),
    ],
)
def test_times_as_people_type_them(typed, meant):
    assert parsing.parse_time(typed, VIENNA, NOW, "--at") == at(meant)


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("2026-10-25 02:30", r"comes twice.*02:30\+02:00 or 2026-10-25T02:30\+01:00"),
        ("2027-03-28 02:30", "the clocks go forward"),
        ("2026-12-01", "no time of day"),
        ("2030-W01", "no time of day"),
        ("friday midnight", "the start or the end"),
        ("today 9am friday", "such as 14:30"),
        ("in 5 parsecs", "a length of time"),
        *((each, "such as 14:30") for each in ["9", "25:00", "13pm", "1/2/2027", "soon 9:00", ""]),
        *((each, "such as 14:30") for each in ["9999-12-31T23:59", "in 999999999d"]),
    ],
)
def test_a_time_that_is_unclear_is_refused(typed, why):
    with pytest.raises(BadInput, match=why):
        parsing.parse_time(typed, VIENNA, NOW, "--at")


def test_zones():
    typed = ["europe/vienna", "New York", "utc"]
    assert [parsing.parse_zone(each, {}) for each in typed] == [VIENNA, YORK, "UTC"]
    assert parsing.parse_zone("São Paulo", {}) == "America/Sao_Paulo"
    for offset, hours in {"GMT+2": 2, "utc-05:00": -5, "Etc/GMT+2": -2}.items():
        assert When(parsing.parse_zone(offset, {})).local(NOW).utcoffset() == timedelta(hours=hours)
    assert parsing.parse_zone(None, {"TZ": f":{HOWE}"}) == HOWE
    with pytest.raises(BadInput, match="Did you mean Europe/Vienna"):
        parsing.parse_zone("Europe/Viena", {})
    with pytest.raises(BadInput, match="no time zone"):
        parsing.parse_zone("../../etc/passwd", {})


@pytest.mark.parametrize("jump", [86400, -3600])
def test_a_long_wait_notices_a_jump_of_the_clock_within_half_a_minute(jump):
    class Jumping(Clock):
        def now(self):
            return trio.current_time() + jump * (trio.current_time() > 100)

    async def wait():
        await Jumping().sleep_until(50_000)
        return trio.current_time()

    assert 100 < trio.run(wait, clock=MockClock(autojump_threshold=0)) <= 130
