"""Adding to what waits for the person."""

import enum
from datetime import UTC, datetime
from typing import Any, Protocol

import attrs

from wherry.api import ApprovalStatus, Call, Context, Event, hookspec


class Kind(enum.StrEnum):
    REQUEST = "request"
    QUESTION = "question"
    """It is approved with an answer."""
    STEP = "step"
    """Something for the person to do. Approving says that it is done."""
    ARMING = "arming"
    """Approving lets it run again and again, and not just once."""


@attrs.frozen
class Item:
    id: str
    pane: str
    """The agent that asks."""
    summary: str
    detail: str
    """The exact request, command or diff."""
    dir: str | None
    asked: str
    status: ApprovalStatus
    outcome: Any = None
    kind: Kind = Kind.REQUEST
    choices: tuple[str, ...] = ()
    """For a question, which can also be answered in other words."""
    is_secret: bool = False
    """Hide the answer as it is typed."""


def asked_at(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


@attrs.frozen
class WaitingChanged(Event):
    """Something other than an approval now waits for the person, or no longer does."""

    kind = "waiting.changed"
    pane: str
    summary: str | None
    """Only when it begins to wait."""


class Tray(Protocol):
    """Its ids start with a letter of its own, and have no hyphen. It publishes `WaitingChanged`."""

    def waiting(self) -> list[Item]: ...

    async def answer(self, call: Call, name: str, *, approve: bool, reason: str) -> None:
        """With `approve`, the `reason` is the answer to a question."""


@hookspec
def wherry_inbox_tray(context: Context) -> Tray:  # type: ignore[empty-body]
    """Return what adds items to `approval list`."""
