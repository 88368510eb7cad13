"""What each model API is given, and gives back."""

import enum
import re
import secrets
from collections.abc import AsyncIterable, Callable, Mapping, Sequence
from typing import Any, Protocol

import attrs

from wherry_plugins.builtin.conversation import Entry, ToolCall
from wherry_plugins.chat.api import Kind
from wherry_plugins.sessions.api import Tokens

Json = dict[str, Any]
Show = Callable[[Kind, str], None]


@attrs.frozen
class Request:
    system: str
    entries: Sequence[Entry]
    tools: Sequence[Mapping[str, Any]] = ()
    """In MCP's form."""


class Stop(enum.Enum):
    FINISHED = enum.auto()
    CUT_OFF = enum.auto()
    REFUSED = enum.auto()


@attrs.define
class Reply:
    """Filled in as it streams, so that what was said and spent outlasts an interrupt."""

    text: str = ""
    calls: list[ToolCall] = attrs.Factory(list)
    stop: Stop | None = None
    tokens: Tokens = attrs.Factory(Tokens)
    reasoning: Any = None
    """What only this model can read, and wants back with the results of its calls."""


class Wire(Protocol):
    """A module that speaks one API. Importing it loads that SDK."""

    MODELS_ROUTE: str

    def client(self, url: str, key: str) -> Any: ...

    def body(self, request: Request, reasoning: Mapping[str, Any]) -> Json:
        """`reasoning` is by the id of a reply's first call."""

    async def post(self, client: Any, body: Json) -> Any: ...

    async def read(self, events: AsyncIterable[Any], reply: Reply, show: Show) -> None: ...


def tool_call(name: object, tool: object, arguments: str) -> ToolCall:
    """With an id and a name that both APIs take back, whatever a server made up."""
    is_sound = isinstance(name, str) and re.fullmatch(r"[\w-]{9,40}", name, re.ASCII)
    return ToolCall(
        str(name) if is_sound else f"call_{secrets.token_hex(8)}",
        re.sub(r"[^A-Za-z0-9_-]", "_", str(tool or "unnamed"))[:64],
        arguments.encode(errors="replace").decode(),
    )
