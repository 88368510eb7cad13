"""What the server needs from a wire format."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from typing import Any, Protocol

import attrs

from wherry_plugins.testkit.model.steps import Failure, Say, ToolStep

Json = dict[str, Any]

# What every reply claims to have used.
INPUT_TOKENS = 100
OUTPUT_TOKENS = 10


@attrs.frozen
class Turn:
    """Where a conversation stands: the latest prompt, and what tools have returned since."""

    prompt: str = ""
    results: tuple[str, ...] = ()

    def after(self, result: str) -> "Turn":
        return Turn(self.prompt, (*self.results, result))


@attrs.frozen
class Request:
    """A request as it arrived. `turn` is None for a side request, such as one for a title."""

    path: str
    headers: Mapping[str, str]  # with lower-case names
    body: Json
    turn: Turn | None


@attrs.frozen
class Refusal:
    status: int
    body: Json
    headers: Mapping[str, str] = attrs.Factory(dict)


class Wire(Protocol):
    """A module that speaks one API."""

    def serves(self, path: str) -> bool: ...

    def read_turn(self, body: Json) -> Turn | None: ...

    def refuse(self, failure: Failure) -> Refusal: ...

    def stream(self, body: Json, steps: Iterator[Say | ToolStep]) -> Iterator[bytes]:
        """The reply's events. Taking a step may block, so send each before taking the next."""


def event(kind: str, **fields: object) -> bytes:
    """A server-sent event that names its type twice, as both vendors' do."""
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()


def chunk(**fields: object) -> bytes:
    """A server-sent event that has no type."""
    return f"data: {json.dumps(fields)}\n\n".encode()


def words(say: Say) -> Iterator[str]:
    """The pieces of the text, at its pace."""
    for word in re.findall(r"\S+\s*|\s+", say.text):
        yield word
        if say.delay:
            time.sleep(say.delay)


def text_of(content: str | list[Json] | None) -> str:
    """The text of content that is either a string or a list of blocks."""
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text", "") for block in content or ())
