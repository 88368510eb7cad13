"""Keeps each pane's card current, and closes panes when the engine is told to."""

from contextlib import suppress

import trio

from wherry.api import Context, Plugin, WherryError, hookimpl
from wherry_plugins.panes.autonomy import MOST_AGENTS, MOST_DEPTH
from wherry_plugins.panes.hooks import (
    wherry_pane_card,
    wherry_pane_launcher,
    wherry_pane_prompter,
    wherry_pane_shell,
)
from wherry_plugins.panes.labels import pin, rename
from wherry_plugins.panes.named import create_worktree, worktree_order
from wherry_plugins.panes.operations import OPERATIONS, show_closed
from wherry_plugins.panes.records import Pane, PaneChanged, PaneClosed
from wherry_plugins.panes.service import MIGRATIONS, Panes
from wherry_plugins.panes.terms import restrict
from wherry_plugins.projects.api import Projects
from wherry_plugins.terminals.api import KEEP_RUNNING, TerminalChanged, Terminals
from wherry_plugins.worktrees.api import Orderer, Worktrees


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(
        summary="Shells, commands and agents, each in a pane.",
        requires=[Terminals, Projects],
        provides=[Panes],
        operations=[*OPERATIONS, rename, pin, create_worktree],
        settings=[MOST_AGENTS, MOST_DEPTH],
        events=[PaneChanged, PaneClosed],
        hooks=[wherry_pane_launcher, wherry_pane_card, wherry_pane_prompter, wherry_pane_shell],
        migrations=MIGRATIONS,
        start=_start,
        tasks=[_follow_terminals, _release_strays],
        stop=_stop,
        restrict=restrict,
    )


@hookimpl
def wherry_worktree_orderer(context: Context) -> Orderer:
    return worktree_order


async def _start(context: Context) -> None:
    context.provide(Panes, await Panes.load(context))


async def _follow_terminals(context: Context) -> None:
    panes = context.get(Panes)
    with context.bus.subscribe(TerminalChanged) as changes:
        async for change in changes:
            if not isinstance(change.event, TerminalChanged):
                for each in panes:
                    panes.refresh(each)
            elif pane := panes.get(change.event.id):
                panes.refresh(pane)


async def _release_strays(context: Context) -> None:
    """Panes that a crash left half open, and worktrees whose panes were closed without them."""
    panes = context.get(Panes)
    for pane in panes:
        if pane.id not in panes.opening and context.callers.mark(pane.id) is None:
            with suppress(WherryError):
                await panes.close(pane)
    if worktrees := context.find(Worktrees):
        for each in worktrees.all():
            if each.holder and context.get(Panes).get(each.holder) is None:
                await worktrees.release(each.holder)


async def _stop(context: Context, end_everything: bool) -> list[str]:
    panes, remarks = context.get(Panes), []

    async def close(pane: Pane) -> None:
        try:
            if (closed := await panes.close(pane)).kept or closed.survivors:
                remarks.append(show_closed(closed))
        except WherryError as error:
            remarks.append(str(error))

    if end_everything or not context.settings[KEEP_RUNNING]:
        async with trio.open_nursery() as nursery:
            for pane in panes:
                nursery.start_soon(close, pane)
    return remarks
