"""What an adapter reads from its CLI's transcripts."""

import enum
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import attrs

from wherry.api import Context, hookspec
from wherry_plugins.panes.api import Pane


@attrs.frozen
class Tokens:
    """No token is in two of these."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    hour_cache_write: int = 0

    def __iter__(self) -> Iterator[int]:
        return iter(
            (self.input, self.output, self.cache_read, self.cache_write, self.hour_cache_write)
        )

    def plus(self, other: Self, times: int = 1) -> Self:
        return type(self)(*(own + more * times for own, more in zip(self, other, strict=True)))


@attrs.define
class Summary:
    """What a transcript has said so far. It is stored, and reading goes on from it."""

    folder: str | None = None
    """Where the conversation was held."""
    title: str | None = None
    """As written: wherry removes secrets and shortens it. Without one it is not listed."""
    branch: str | None = None
    began: float = 0.0
    """When it first used tokens."""
    updated: float = 0.0
    tokens: dict[str, Tokens] = attrs.Factory(dict)
    """By model, without those of a history that was inherited."""
    cost: float | None = None
    """The CLI's own figure, if it covers all of `tokens`."""
    notes: dict[str, Any] = attrs.Factory(dict)
    """For the adapter's own use: JSON data, with no text from the conversation."""

    def spend(self, model: str, tokens: Tokens, time: float) -> None:
        if any(tokens):
            self.tokens[model] = self.tokens.get(model, Tokens()).plus(tokens)
            self.began, self.cost = self.began or time, None


class Speaker(enum.StrEnum):
    USER = "user"
    AGENT = "agent"
    TOOL = "tool"


@attrs.frozen
class Message:
    speaker: Speaker
    text: str


@attrs.frozen(kw_only=True)
class Transcripts:
    """How one CLI saves conversations: a JSON Lines file each. The functions run in a thread."""

    agent: str
    find: Callable[[Path], Iterable[Path]]
    """The transcripts in an account's folder."""
    id_of: Callable[[Path], str]
    markers: bytes
    """A pattern that each line which matters to `take` holds. Others are never parsed."""
    take: Callable[[Summary, Mapping[str, Any], Path], None]
    """Adds one record of a transcript to its summary."""
    messages: Callable[[Path], Iterable[Message]]
    running: Callable[[Path], Mapping[str, int]]
    """The process that has each of an account's conversations open."""
    subagents: Callable[[Path], Iterable[Path]] = lambda transcript: ()
    """Other transcripts, whose tokens belong to this one."""
    live_cost: Callable[[Pane, str], float | None] = lambda pane, conversation: None
    """The running CLI's own figure for a conversation."""


@hookspec
def wherry_transcripts(context: Context) -> Transcripts:  # type: ignore[empty-body]
    """Return how one agent CLI saves conversations, so that they can be listed and costed."""
