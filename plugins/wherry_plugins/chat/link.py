"""The engine's end of a chat's socket."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import trio

from wherry.api import BadInput, Context, Failed, JsonLines
from wherry_plugins.chat.program.serving import address
from wherry_plugins.panes.api import Pane, Panes, State

START_SECONDS = 30
REPLY_SECONDS = 10


@asynccontextmanager
async def asking(context: Context, pane: Pane, request: object) -> AsyncIterator[JsonLines]:
    """The replies. Raises `Failed` once the chat's program has ended."""
    try:
        async with await _connect(context, pane) as stream:
            await (lines := JsonLines(stream)).send(request)
            yield lines
    except (EOFError, trio.BrokenResourceError):
        raise _ended(pane) from None


async def order(context: Context, pane: Pane, **request: Any) -> None:
    with trio.move_on_after(START_SECONDS + REPLY_SECONDS):
        async with asking(context, pane, request) as lines:
            if problem := (await lines.receive()).get("error"):
                raise BadInput(problem)
        return
    raise Failed(f"{pane.name} does not answer. `wherry pane attach {pane.id}` shows it.")


async def _connect(context: Context, pane: Pane) -> trio.SocketStream:
    with trio.move_on_after(START_SECONDS):
        while (card := context.get(Panes).refresh(pane)).state is not State.EXITED:
            if not (card.chat or card.state is State.STARTING):
                raise BadInput(f"{pane.name} is not a chat pane. `wherry pane read` shows it.")
            try:
                return await trio.open_unix_socket(address(context.folders.run, pane.id))
            except OSError:
                await trio.sleep(0.05)
    raise _ended(pane)


def _ended(pane: Pane) -> Failed:
    return Failed(
        f"the chat in {pane.name} has ended. `wherry pane read {pane.id}` shows its screen."
    )
