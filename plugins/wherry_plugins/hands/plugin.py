"""Edits and commands that wherry carries out for agents."""

from pathlib import Path

import trio

from wherry.api import PERSON, Caller, CallerRetired, Context, Plugin, hookimpl
from wherry_plugins.agents.api import Agents
from wherry_plugins.commands.api import Commands
from wherry_plugins.files.api import Files
from wherry_plugins.hands.api import wherry_free_hand
from wherry_plugins.hands.editing import edit
from wherry_plugins.hands.history import SCHEMA, ActionChanged, History
from wherry_plugins.hands.reviewing import list_all, show
from wherry_plugins.hands.runner import Runner
from wherry_plugins.hands.running import run, stop, wait
from wherry_plugins.jail.api import Jail
from wherry_plugins.mcp.api import Section
from wherry_plugins.panes.api import Pane, Panes
from wherry_plugins.projects.api import Projects
from wherry_plugins.views.api import Action, Column, Format, Panel, View

VIEW = View(
    name="actions",
    title="Edits and commands",
    operation="action.list",
    columns=(
        Column("When", "started", Format.TIME),
        Column("By", "by_name"),
        Column("Kind", "kind"),
        Column("Jailed", "jailed"),
        Column("Result", "ending"),
        Column("What", "subject"),
    ),
    actions=(
        Action("enter", "show", "action.show", {"id": "id"}),
        Action("x", "stop", "run.stop", {"id": "id"}),
    ),
    events=("action.*",),
    empty="Nothing has been edited or run through wherry.",
)
PANEL = Panel(
    name="actions",
    title="Edits and commands",
    module=Path(__file__).with_name("static") / "panel.js",
    icon="M4 4h16v16H4zM8 9l3 3-3 3M13 15h3",
    order=36,
    replaces=("actions", "jail"),
)


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(
        summary="Makes the edits and runs the commands that you approve.",
        requires=[Agents, Commands, Files, Panes, Projects],
        provides=[History, Runner],
        operations=[edit, run, wait, stop, list_all, show],
        events=[ActionChanged],
        hooks=[wherry_free_hand],
        migrations=[SCHEMA],
        start=_start,
        tasks=[_end_with_their_agents],
        stop=_stop,
    )


async def _start(context: Context) -> None:
    context.provide(History, History(context))
    context.provide(Runner, runner := Runner(context))
    await runner.take_over()


async def _end_with_their_agents(context: Context) -> None:
    with context.bus.subscribe(CallerRetired) as retirements:
        while True:
            for each in context.get(Runner).under_way():
                if each.action.by != PERSON.id and not context.callers.agent(each.action.by):
                    each.stop("was stopped, as its pane was closed")
            await anext(retirements)


async def _stop(context: Context, ends_all: bool) -> None:
    with trio.move_on_after(10):
        for each in context.get(Runner).under_way() if ends_all else ():
            each.stop("was stopped with the engine")
            await each.done.wait()


@hookimpl
def wherry_briefing_section(context: Context) -> Section:
    async def section(caller: Caller, pane: Pane | None) -> str | None:
        jail = context.find(Jail)
        if not (jail and Path(caller.scope or "") in jail.roots):
            return None
        return (
            "The jail is on: wherry's `run` needs no approval, but has no network, and its file"
            " changes are thrown away. Use it for tests and builds."
        )

    return section


@hookimpl
def wherry_views(context: Context) -> list[View]:
    return [VIEW]


@hookimpl
def wherry_panels(context: Context) -> list[Panel]:
    return [PANEL]
