"""What the pane's own program asks of the engine, for the person who types there.

These are on no surface, so no tool reaches them. Nor does anything that the program has started.
"""

import hashlib
import uuid
from pathlib import Path

import attrs

from wherry.api import UNGOVERNED, BadInput, Call, Nothing, Refused, Setting, Target, operation
from wherry_plugins.builtin.endpoints import Endpoint, Link, checked_key
from wherry_plugins.builtin.seats import LAST_CHOICE, NAME, Mode, Seat, Seats
from wherry_plugins.checkpoints import api as checkpoints
from wherry_plugins.mcp.api import Offered, offered
from wherry_plugins.panes.api import Pane, Panes
from wherry_plugins.terminals.api import Terminals


def _check_positive(count: int) -> None:
    if count < 1:
        raise ValueError(f"expected 1 or more, not {count}")


COMPACT_AT = Setting(
    "builtin.compact_at", int, 150_000, "Tokens at which it compacts its chat.", _check_positive
)
MOST_STEPS = Setting(
    "builtin.most_steps", int, 200, "Requests to its model in one turn.", _check_positive
)


def own_pane(call: Call) -> Pane:
    pane = call.context.get(Panes).get(call.caller.id)
    terminal = call.context.get(Terminals).get(call.caller.id)
    is_running = terminal and terminal.exit_code is None and terminal.pid == call.origin.pid
    if not (pane and pane.agent == NAME and is_running):
        raise Refused("only the built-in agent's own program can do that.")
    return pane


def _own_seat(call: Call) -> Seat:
    return call.context.get(Seats).by_pane[own_pane(call).id]


@attrs.frozen
class Standing:
    seat: Seat
    folder: Path
    """Of saved conversations."""
    branch: str | None
    checkpoint: int | None
    """The time of the current turn's. Unlike its number, that is never another's too."""
    compact_at: int
    most_steps: int


@operation("builtin.standing", access=UNGOVERNED, surfaces=(), reads=True)
async def standing(call: Call, request: Nothing) -> Standing:
    """Tell the calling built-in agent how things stand."""
    context, pane = call.context, own_pane(call)
    service = context.find(checkpoints.Checkpoints)
    current = service.in_progress(pane) if service else None
    return Standing(
        seat=_own_seat(call),
        folder=context.folder(),
        branch=context.get(Panes).refresh(pane).branch,
        checkpoint=current.time if current else None,
        compact_at=context.settings[COMPACT_AT],
        most_steps=context.settings[MOST_STEPS],
    )


@operation("builtin.tools", access=UNGOVERNED, surfaces=(), reads=True)
async def tools(call: Call, request: Nothing) -> list[Offered]:
    """List the operations that the calling built-in agent can offer its model."""
    own_pane(call)
    return offered(call.context)


@operation("builtin.key", access=UNGOVERNED, surfaces=(), reads=True)
async def key(call: Call, request: Nothing) -> str | None:
    """Give the calling built-in agent the saved key of its endpoint."""
    link = _own_seat(call).link
    name = link.endpoint.secret if link else None
    return await call.context.vault.get(name) if name else None


@attrs.frozen
class Choice:
    mode: Mode | None = None
    model: str | None = None
    endpoint: Endpoint | None = None
    key: str | None = attrs.field(default=None, repr=False)
    clear: bool = False


@operation("builtin.choose", access=UNGOVERNED, surfaces=())
async def choose(call: Call, request: Choice) -> None:
    """Take the person's choice of mode, model or endpoint for the calling built-in agent."""
    seats, seat, endpoint = call.context.get(Seats), _own_seat(call), request.endpoint
    if endpoint and request.key is not None:
        secret = checked_key(request.key)
        name = f"model-{hashlib.sha256(f'{endpoint.url} {secret}'.encode()).hexdigest()[:16]}"
        await call.context.vault.set(name, secret)
        endpoint = attrs.evolve(endpoint, secret=name)
    if request.model and (endpoint := endpoint or (seat.link.endpoint if seat.link else None)):
        seat = attrs.evolve(seat, link=(link := Link(endpoint, request.model)))
        for name in (LAST_CHOICE, endpoint.url):
            await seats.remember(name, link)
    conversation = str(uuid.uuid4()) if request.clear else seat.conversation
    await seats.save(
        call.caller.id, Seat(request.mode or seat.mode, conversation, seat.link, seat.role)
    )


@attrs.frozen
class Address:
    url: str


@operation("builtin.recall", access=UNGOVERNED, surfaces=(), reads=True)
async def recall(call: Call, request: Address) -> Link | None:
    """Tell the calling built-in agent how the person last used an endpoint."""
    own_pane(call)
    return await call.context.get(Seats).recall(request.url)


@attrs.frozen
class Back:
    checkpoint: int


@operation("builtin.rewind", access=UNGOVERNED, surfaces=(), show=checkpoints.rewind.show)
async def rewind(call: Call, request: Back) -> checkpoints.Rewound:
    """Rewind the calling built-in agent's files, at the person's word."""
    pane = own_pane(call)
    for each in await call.context.get(checkpoints.Checkpoints).of(pane):
        if each.time == request.checkpoint:
            judged = attrs.evolve(call, target=Target(pane.id, "rewind its own files"))
            return await checkpoints.rewind.handler(
                judged, checkpoints.Rewind(pane.id, each.number)
            )
    raise BadInput("this pane has no checkpoint of that turn.", missing=True)


OPERATIONS = (standing, tools, key, choose, recall, rewind)
