"""What the browser's operations return, and its settings."""

from pathlib import Path
from typing import NamedTuple

import attrs

from wherry.api import Event, Setting


def _check_hosts(pairs: list[str]) -> None:
    for pair in pairs:
        if not all(pair.partition("=")):
            raise ValueError(f"expected NAME=ADDRESS, not {pair!r}")


def _check_seconds(seconds: float) -> None:
    if seconds <= 0:
        raise ValueError(f"expected more than 0, not {seconds:g}")


PROGRAM = Setting(
    "browser.program", str, "", "The Chromium-family browser for agents. Empty finds one."
)
ARGUMENTS: Setting[list[str]] = Setting(
    "browser.arguments", list[str], [], "More arguments for it, from its next start."
)
HOSTS: Setting[list[str]] = Setting(
    "browser.hosts",
    list[str],
    [],
    "Names that it looks up here and not in DNS, each as NAME=ADDRESS.",
    _check_hosts,
)
IDLE_SECONDS = Setting(
    "browser.idle_seconds",
    float,
    900.0,
    "It stops, and its pages close, when nobody has used or watched it for this long.",
    _check_seconds,
)


class Seat(NamedTuple):
    """Who browses, and for which project."""

    project: Path
    owner: str
    """A caller's id."""


@attrs.frozen
class BrowserChanged(Event):
    """A page opened, closed or changed, or so did what is allowed."""

    kind = "browser.changed"


@attrs.frozen
class PageCard:
    id: str
    owner: str
    owner_name: str
    url: str
    title: str
    errors: int
    """In its console, since it last loaded."""
    held: tuple[str, ...]
    """The sites that it was not let reach."""
    taken_over: bool
    dialog: str | None
    """A question of the page's, which waits for the person who took it over."""


@attrs.frozen
class Report:
    """A page after an action. In `snapshot` and `console`, what the page wrote is in quotes."""

    page: str
    url: str
    title: str
    snapshot: tuple[str, ...]
    is_change: bool
    """`snapshot` has only the lines that came (+) and went (-)."""
    console: tuple[str, ...]
    """What is new there."""
    notes: tuple[str, ...]


@attrs.frozen
class Permit:
    id: str
    site: str
    agent: str | None
    """None if the person listed it for the whole project."""
    whom: str
    since: float


@attrs.frozen
class Frame:
    jpeg: str
    """In base 64."""
    width: int
    height: int
