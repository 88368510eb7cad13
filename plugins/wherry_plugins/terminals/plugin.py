"""Connects the engine to the terminal host."""

from wherry.api import Context, Plugin, SettingsChanged, hookimpl
from wherry_plugins.terminals.link import Link
from wherry_plugins.terminals.records import (
    HISTORY,
    KEEP_RUNNING,
    Bell,
    CommandFinished,
    TerminalChanged,
)
from wherry_plugins.terminals.service import Terminals


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(
        summary="Real terminals that outlive the engine.",
        provides=[Terminals],
        settings=[KEEP_RUNNING, HISTORY],
        events=[TerminalChanged, Bell, CommandFinished],
        start=_start,
        tasks=[_follow_host, _follow_settings],
        stop=_stop,
    )


async def _start(context: Context) -> None:
    link = await Link.open(context.folders)
    context.cleanup.callback(link.close)
    context.callers.keeper = link.greeting["pid"]
    context.provide(Terminals, Terminals(context, link))


async def _follow_host(context: Context) -> None:
    await context.get(Terminals).follow()


async def _follow_settings(context: Context) -> None:
    with context.bus.subscribe(SettingsChanged) as changes:
        while True:
            await context.get(Terminals).configure()
            await anext(changes)


async def _stop(context: Context, end_everything: bool) -> None:
    await context.get(Terminals).say_goodbye()
