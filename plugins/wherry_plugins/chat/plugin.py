"""`wherry chat`."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

import attrs
import trio

from wherry.api import (
    Arg,
    BadInput,
    Call,
    Context,
    Failed,
    Plugin,
    Surface,
    decode,
    hookimpl,
    operation,
)
from wherry_plugins.agents.api import Adapter, Agents
from wherry_plugins.chat.acp.declaring import AGENTS, declared
from wherry_plugins.chat.adapting import for_chat
from wherry_plugins.chat.link import REPLY_SECONDS, START_SECONDS, asking, order
from wherry_plugins.chat.model import Item, Update
from wherry_plugins.chat.waiting import Asks
from wherry_plugins.inbox.api import Tray
from wherry_plugins.panes.api import Card, OnePane, Panes, the_pane
from wherry_plugins.turns.api import cleaned


@attrs.frozen
class Readers:
    panes: list[str] = attrs.Factory(list)
    """Once for each frontend that follows it, which counts as being attached."""


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(
        summary="Runs agents in chat panes.",
        requires=[Agents, Panes],
        provides=[Asks, Readers],
        operations=[show, follow, command],
        settings=[AGENTS],
        start=_start,
        tasks=[lambda context: context.get(Asks).follow_panes()],
    )


async def _start(context: Context) -> None:
    context.provide(Asks, Asks(context))
    context.provide(Readers, Readers())


@hookimpl
def wherry_pane_card(context: Context) -> Callable[[Card], Card]:
    readers = context.get(Readers).panes
    return lambda card: attrs.evolve(card, viewers=card.viewers + readers.count(card.id))


@hookimpl
def wherry_agent_adapter(context: Context) -> list[Adapter]:
    return [declared(*each) for each in context.settings[AGENTS].items()]


@hookimpl
def wherry_agent_chat(context: Context) -> Callable[[Adapter], Adapter]:
    return partial(for_chat, context)


@hookimpl
def wherry_inbox_tray(context: Context) -> Tray:
    return context.get(Asks)


def _show(items: list[Item]) -> str:
    parts = ((each.title, each.diff, each.text, each.outcome) for each in items)
    texts = ("\n".join(filter(None, each)) for each in parts)
    return "\n\n".join(f"[{each.kind}] {text}" for each, text in zip(items, texts, strict=True))


@operation("chat.show", target=the_pane("read"), show=_show, reads=True)
async def show(call: Call, request: OnePane) -> list[Item]:
    """Print a chat pane's turns, with nothing folded."""
    pane, items = call.context.get(Panes).judged(call), []
    with trio.move_on_after(START_SECONDS + REPLY_SECONDS):
        async with asking(call.context, pane, {"follow": "all"}) as lines:
            while True:
                update = decode(await lines.receive(), Update, "a chat", extra_ok=True)
                items += update.items
                if update.is_whole:
                    return items
    raise Failed(f"{pane.name} does not answer.")


@operation("chat.follow", target=the_pane("read"), yields=Update, surfaces=(Surface.UI,))
async def follow(call: Call, request: OnePane) -> None:
    """Get a chat pane's turns, and then each change to them."""
    panes, readers = call.context.get(Panes), call.context.get(Readers).panes
    readers.append((pane := panes.judged(call)).id)
    try:
        panes.refresh(pane)
        async with asking(call.context, pane, {"follow": "all"}) as lines:
            while True:
                await call.emit(decode(await lines.receive(), Update, "a chat", extra_ok=True))
    finally:
        readers.remove(pane.id)
        panes.refresh(pane)


@attrs.frozen
class Command(OnePane):
    text: Annotated[str, Arg("with its slash, as in '/model opus'", "TEXT", stdin=True)]


@operation("chat.command", target=the_pane("command"))
async def command(call: Call, request: Command) -> None:
    """Give a chat pane a slash command. It runs after the current turn, and answers in the chat."""
    if not (text := cleaned(request.text)).startswith("/"):
        raise BadInput("a command starts with a slash. `wherry pane send` gives a prompt.")
    await order(call.context, call.context.get(Panes).judged(call), submit=text)
