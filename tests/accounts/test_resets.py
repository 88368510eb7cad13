from datetime import UTC, datetime

import pytest

from wherry_plugins.accounts.resets import parse_reset


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("now", "words", "reset"),
    [
        ("2027-03-04 09:00", "resets 8pm (Asia/Tokyo)", "2027-03-04 11:00"),
        ("2027-03-04 11:03", "resets 8pm (Asia/Tokyo)", "2027-03-04 11:00"),
        ("2027-03-04 16:00", "resets 8pm (Asia/Tokyo)", "2027-03-05 11:00"),
        ("2027-03-05 00:02", "resets 11:59pm (UTC)", "2027-03-04 23:59"),
        ("2027-03-04 22:00", "resets 12am (UTC)", "2027-03-05 00:00"),
        ("2027-03-04 09:00", "weekly limit · resets Mar 9, 8:30am (UTC)", "2027-03-09 08:30"),
        ("2027-12-30 09:00", "resets Jan 2 at 12pm (UTC)", "2028-01-02 12:00"),
        ("2027-03-14 03:00", "resets 9am (America/New_York)", "2027-03-14 13:00"),  # clocks change
    ],
)
def test_i2_a_reset_in_words(now, words, reset):
    assert parse_reset(words, at(now)) == at(reset)


def test_i2_without_a_zone_it_is_local_time():
    found = parse_reset("Try again at Mar 9th, 2027 9:58 AM.", at("2027-03-04 09:00"))
    assert datetime.fromtimestamp(found) == datetime(2027, 3, 9, 9, 58)


@pytest.mark.parametrize(
    "words", ["try later", "resets 8pm (Nowhere/Land)", "resets Feb 30, 8pm", "resets 8:99pm"]
)
def test_no_time_is_guessed(words):
    assert parse_reset(words, at("2027-03-04 09:00")) is None
