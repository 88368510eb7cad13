"""Joins agents to panes."""

from collections.abc import Callable

from wherry.api import Call, Context, Nothing, Plugin, PluginChanged, SettingsChanged, hookimpl
from wherry_plugins.agents.adapter import (
    wherry_agent_adapter,
    wherry_agent_chat,
    wherry_agent_launch,
)
from wherry_plugins.agents.control import fork_pane, interrupt_pane
from wherry_plugins.agents.finding import PATHS
from wherry_plugins.agents.launching import AgentLauncher, write_hook
from wherry_plugins.agents.memory import MIGRATIONS, AgentSpoke, Memory
from wherry_plugins.agents.moments import wherry_agent_listener
from wherry_plugins.agents.operations import OPERATIONS, list_agents
from wherry_plugins.agents.reporting import report, settle
from wherry_plugins.agents.screens import RULES
from wherry_plugins.agents.service import Agents
from wherry_plugins.agents.versions import CHECK_VERSIONS
from wherry_plugins.doctor.api import Check, Finding, Health
from wherry_plugins.panes.api import Card, Launcher, PaneChanged, PaneClosed, Panes
from wherry_plugins.terminals.api import Terminals


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(
        summary="Starts agent CLIs, and knows what each is doing.",
        requires=[Panes, Terminals],
        provides=[Agents],
        operations=[*OPERATIONS, report, settle, interrupt_pane, fork_pane],
        settings=[PATHS, RULES, CHECK_VERSIONS],
        events=[AgentSpoke],
        hooks=[wherry_agent_adapter, wherry_agent_chat, wherry_agent_launch, wherry_agent_listener],
        migrations=MIGRATIONS,
        start=_start,
        tasks=[_follow_panes, lambda context: context.get(Agents).rejudge_when_due()],
    )


@hookimpl
def wherry_pane_launcher(context: Context) -> Launcher:
    return AgentLauncher(context, context.get(Agents))


@hookimpl
def wherry_pane_card(context: Context) -> Callable[[Card], Card]:
    return context.get(Agents).fill


@hookimpl
def wherry_doctor_check(context: Context) -> Check:
    async def check(call: Call) -> list[Finding]:
        own = Call(context, call.caller, call.origin)
        return [
            Finding(each.name, Health.OK, str(each.path))
            if each.installed
            else Finding(each.name, Health.WARNING, f"not found. To use it: {each.install}")
            for each in await list_agents.handler(own, Nothing())
        ]

    return check


async def _start(context: Context) -> None:
    agents = Agents(context, await Memory.load(context))
    context.provide(Agents, agents)
    write_hook(context)
    await _review(context)


async def _follow_panes(context: Context) -> None:
    with context.bus.subscribe(PaneChanged, PaneClosed, PluginChanged, SettingsChanged) as changes:
        await _review(context)
        async for change in changes:
            card = change.event.card if isinstance(change.event, PaneChanged) else None
            if card and card.agent and (pane := context.get(Panes).get(card.id)):
                context.get(Agents).moments.see(pane, card)
            # A hook that found no engine may have spooled its event just after the review.
            await _review(context, card.id if card else None)


async def _review(context: Context, only: str | None = None) -> None:
    panes, agents = context.get(Panes), context.get(Agents)
    for pane in panes:
        if only in (None, pane.id) and (adapter := agents.adapter_of(pane)):
            caught_up = await agents.memory.catch_up(pane.id, adapter)
            if caught_up or only is None:
                panes.refresh(pane)
    for name in [name for name in agents.memory.known if panes.get(name) is None]:
        await agents.forget(name)
