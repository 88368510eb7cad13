"""A conversation in no provider's form, so that it can go on with any."""

import enum
import json
from collections.abc import Iterator, Sequence
from typing import Any

import attrs

NO_ANSWER = "(That turn ended before I answered.)"
NO_RESULT = "It was cut short, and may have partly happened. Check before you try it again."


class Role(enum.StrEnum):
    PROMPT = "prompt"
    """It begins a turn."""
    NUDGE = "nudge"
    """The loop's own words, in the user's place."""
    SUMMARY = "summary"
    """It stands for all that came before."""
    REPLY = "reply"
    RESULT = "result"


@attrs.frozen
class ToolCall:
    id: str
    name: str
    arguments: str
    """As the model wrote them, which should be a JSON object."""

    def parsed(self) -> dict[str, Any] | None:
        try:
            found = json.loads(self.arguments.strip() or "{}", parse_constant=str)
        except (ValueError, RecursionError):
            return None
        return found if isinstance(found, dict) else None

    @property
    def title(self) -> str:
        given = self.parsed() or {}
        subjects = ("command", "query", "path", "url", "text", "prompt", "pane", "name")
        subject = next((given[each] for each in subjects if given.get(each)), "")
        words = " ".join(map(str, subject)) if isinstance(subject, list) else str(subject)
        return " ".join(f"{self.name}: {words[:300]}".split()).removesuffix(":")


@attrs.frozen
class Entry:
    role: Role
    text: str
    calls: tuple[ToolCall, ...] = ()
    answers: str = ""
    """The id of the call that a result is for."""
    failed: bool = False
    checkpoint: int | None = None
    """A prompt's, by its time."""


def in_view(entries: Sequence[Entry]) -> list[Entry]:
    """What a model is sent. Every call has its result, and the two sides take turns."""
    start = max((n for n, each in enumerate(entries) if each.role is Role.SUMMARY), default=0)
    return list(_mended(entries[start:]))


def _mended(entries: Sequence[Entry]) -> Iterator[Entry]:
    owed: list[str] = []
    last = Role.REPLY
    for each in (*entries, None):
        if each and each.role is Role.RESULT:
            if each.answers not in owed:
                continue
            owed.remove(each.answers)
        else:
            for name in owed:
                yield Entry(last := Role.RESULT, NO_RESULT, answers=name, failed=True)
            if each is None:
                return
            owed = [call.id for call in each.calls]
            if Role.REPLY not in (last, each.role):
                yield Entry(Role.REPLY, NO_ANSWER)
        last = each.role
        yield each


def clipped(text: str, most: int) -> str:
    """Its start and its end, and nothing that UTF-8 cannot hold."""
    if (over := len(text) - most) > 0:
        start = most // 4
        text = f"{text[:start]}\n[{over:,} characters are left out]\n{text[start + over :]}"
    return text.encode(errors="replace").decode()
