"""An operation is one action, declared once. Every surface derives from the declaration."""

from __future__ import annotations

import enum
import inspect
import secrets
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar, get_type_hints

import attrs

from wherry.core.callers import Caller
from wherry.core.policy import Access, Target
from wherry.errors import BadInput

if TYPE_CHECKING:
    from wherry.core.plugin import Context

Request = TypeVar("Request")
Response = TypeVar("Response")


class Shape(enum.StrEnum):
    CALL = "call"
    SUBSCRIPTION = "subscription"
    STREAM = "stream"


class Surface(enum.StrEnum):
    """Where an operation is offered. The socket reaches all of them."""

    CLI = "cli"
    MCP = "mcp"
    UI = "ui"


@attrs.frozen
class Arg:
    """Describes a request's field: `pane: Annotated[str, Arg("its id or name", "ID")]`.

    A field with no default is positional, unless `option` is set.
    """

    help: str
    metavar: str | None = None
    option: bool = False
    positional: bool = False
    """Makes a field that has a default an optional positional."""
    rest: bool = False
    """Takes the words after `--`."""
    stdin: bool = False
    """A `-` is replaced by standard input."""
    for_people: bool = False
    """Left out of the operation's MCP tool."""
    complete: str | None = None
    """An operation whose results have the `name`s to offer in shell completion."""


@attrs.frozen
class Nothing:
    """The request of an operation that takes no arguments."""


@attrs.frozen
class Stream:
    """A byte stream's response. The bytes flow at `address`, never through the engine."""

    address: str
    ticket: str
    """Works once, and not for long."""
    label: str


@attrs.frozen
class Offer:
    """A question for the person. After a yes, run `operation` and try the refused call again."""

    question: str
    accept: str
    default: bool
    operation: str
    arguments: dict[str, Any]


@attrs.frozen
class Origin:
    """Where a call came from. An approved or scheduled call has no environment."""

    cwd: str | None = None
    env: dict[str, str] | None = attrs.field(default=None, repr=False)
    umask: int | None = None
    pid: int | None = None


async def _nobody_listens(item: object) -> None:
    raise BadInput("this operation is a subscription, and needs a connection of its own.")


@attrs.define
class Call:
    """One run of an operation."""

    context: Context
    """That of the plugin which declared the operation."""
    caller: Caller
    origin: Origin
    emit: Callable[[object], Awaitable[None]] = _nobody_listens
    """Sends one item of a subscription."""
    notices: list[str] = attrs.Factory(list)
    """Remarks for the caller, shown beside the result."""
    target: Target | None = None
    """What policy judged. Act on this, rather than looking a name up again."""
    id: str = attrs.Factory(lambda: secrets.token_hex(8))
    """The same when a client sends a `repeatable` call again."""
    approved: bool = False
    """It runs inside the person's approval, so it must not wait for long."""
    held: bool = False
    """Policy leaves it to the person, and its target `holds_back`."""

    def path(self, text: str = ".") -> Path:
        """A path as the caller meant it: from their folder, with `~` expanded."""
        try:
            path = Path(text).expanduser()
        except RuntimeError as error:
            raise BadInput(f"cannot expand {text}: there is no such user.") from error
        if not path.is_absolute() and self.origin.cwd is None:
            raise BadInput("the current folder no longer exists. Change to one that does.")
        return Path(self.origin.cwd or "", path)


@attrs.frozen
class Operation(Generic[Request, Response]):
    name: str
    summary: str
    description: str
    handler: Callable[[Call, Request], Awaitable[Response]]
    request: type[Request]
    response: Any
    shape: Shape
    capability: str
    access: Access | None
    target: Callable[[Call, Request], Awaitable[Target]] | None
    show: Callable[[Any], str] | None
    passed: Callable[[Any], bool] | None
    surfaces: frozenset[Surface]
    reads: bool
    repeatable: bool
    rescue: bool
    viewer: str | None


def operation(
    name: str,
    *,
    access: Access | None = None,
    capability: str | None = None,
    target: Callable[[Call, Any], Awaitable[Target]] | None = None,
    show: Callable[[Any], str] | None = None,
    passed: Callable[[Any], bool] | None = None,
    surfaces: tuple[Surface, ...] = (Surface.CLI, Surface.UI),
    reads: bool = False,
    repeatable: bool = False,
    rescue: bool = False,
    yields: type | None = None,
    viewer: str | None = None,
) -> Callable[[Callable[[Call, Request], Awaitable[Response]]], Operation[Request, Response]]:
    """Declare `async def handler(call: Call, request: SomeRecord) -> Result` as an operation.

    The first line of the handler's docstring is the summary, and the rest is longer help.

    name: `noun.verb`, which is `wherry noun verb` in the CLI.
    access: what agents get by default. Without it the operation is the person's alone.
    capability: the name that policy rules match, if not `name`.
    target: resolves what is acted on, before policy is asked.
    show: the result, or one item of a subscription, as text for people.
    passed: whether a result means success. If not, the CLI exits with 1, after putting the
        result's `offer` to the person if it has one.
    surfaces: add `Surface.MCP` only for what agents use often: each tool costs them context.
    reads: it changes nothing, so it is repeatable, and is not logged when it is allowed.
    repeatable: running it again with the same `call.id` does nothing twice. So it is cancelled
        when the caller hangs up, and clients send it again after an engine restart.
    rescue: it works even while config.toml has a mistake.
    yields: makes it a subscription to records of this type, which it sends with `call.emit`.
    viewer: makes it a byte stream. Names the `module:function` that the CLI hands the `Stream`.
    """

    def declare(
        handler: Callable[[Call, Request], Awaitable[Response]],
    ) -> Operation[Request, Response]:
        hints = get_type_hints(handler)
        summary, _, description = (inspect.getdoc(handler) or "").partition("\n")
        if not summary:
            raise TypeError(f"operation {name} needs a docstring: its first line is the summary")
        return Operation(
            name=name,
            summary=summary,
            description=description.strip(),
            handler=handler,
            request=hints[list(inspect.signature(handler).parameters)[1]],
            response=yields or hints["return"],
            shape=Shape.SUBSCRIPTION if yields else Shape.STREAM if viewer else Shape.CALL,
            capability=capability or name,
            access=access,
            target=target,
            show=show,
            passed=passed,
            surfaces=frozenset(surfaces),
            reads=reads or yields is not None,
            repeatable=repeatable or reads,
            rescue=rescue,
            viewer=viewer,
        )

    return declare
