"""Wakes a pane's courier whenever anything about that pane changes."""

from collections.abc import Callable

import attrs

from wherry.api import Context, Plugin, PluginChanged, hookimpl
from wherry_plugins.agents.api import Agents, AgentSpoke
from wherry_plugins.panes.api import Card, PaneChanged, PaneClosed, Panes, Prompter
from wherry_plugins.terminals.api import TerminalChanged, Terminals
from wherry_plugins.turns.operations import HOURLY, OPERATIONS
from wherry_plugins.turns.overseeing import wherry_task_collector
from wherry_plugins.turns.queues import MIGRATIONS, Queues
from wherry_plugins.turns.records import TurnChanged
from wherry_plugins.turns.service import Turns
from wherry_plugins.turns.stopping import stop_all, wherry_fleet_stopper
from wherry_plugins.turns.teammates import spawn
from wherry_plugins.turns.view import wherry_views  # noqa: F401 - a hook
from wherry_plugins.turns.waiting import Waits


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(
        summary="Delivers turns to agents, and brings their answers back.",
        requires=[Agents, Panes, Terminals],
        provides=[Turns, Queues, Waits],
        operations=[*OPERATIONS, spawn, stop_all],
        settings=[HOURLY],
        events=[TurnChanged],
        hooks=[wherry_task_collector, wherry_fleet_stopper],
        migrations=MIGRATIONS,
        start=_start,
        tasks=[_follow],
    )


@hookimpl
def wherry_pane_prompter(context: Context) -> Prompter:
    return context.get(Turns).first_prompt


@hookimpl
def wherry_pane_card(context: Context) -> Callable[[Card], Card]:
    queues = context.get(Queues)

    def fill(card: Card) -> Card:
        queued = sum(not each.begun for each in queues.unfinished(card.id))
        takes_turns = card.id not in queues.closed_doors
        unchanged = (queued, takes_turns) == (card.queued, card.takes_turns)
        return card if unchanged else attrs.evolve(card, queued=queued, takes_turns=takes_turns)

    return fill


async def _start(context: Context) -> None:
    queues = await Queues.load(context)
    context.provide(Queues, queues)
    context.provide(Waits, Waits())
    context.provide(Turns, Turns(context, queues))


async def _follow(context: Context) -> None:
    turns, queues, panes = context.get(Turns), context.get(Queues), context.get(Panes)

    def wake_all() -> None:
        for each in queues.unfinished():
            turns.wake(each.turn.pane)

    kinds = (TurnChanged, PaneChanged, PaneClosed, TerminalChanged, AgentSpoke, PluginChanged)
    with context.bus.subscribe(*kinds) as changes:
        wake_all()
        async for change in changes:
            match change.event:
                case TurnChanged(pane=name):
                    turns.wake(name)
                    if pane := panes.get(name):
                        panes.refresh(pane)
                case PaneChanged(card=Card(id=name)) | TerminalChanged(id=name) | AgentSpoke(name):
                    turns.wake(name)
                case PaneClosed(id=name):
                    turns.wake(name)
                    if name in queues.closed_doors:
                        await queues.set_door(name, closed=False)
                case _:
                    wake_all()
