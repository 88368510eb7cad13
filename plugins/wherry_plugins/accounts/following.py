"""When to read an agent's files again, with no polling."""

from collections.abc import Awaitable, Callable

import trio

from wherry.api import Context, PluginChanged, SettingsChanged
from wherry_plugins.agents.api import AgentSpoke
from wherry_plugins.panes.api import Card, PaneChanged, PaneClosed, Panes

TICK_SECONDS = 0.5
LOOKS = (1, 3, 9)
"""In ticks after the latest event: a CLI writes its files a little after it signals."""


async def follow_agents(context: Context, look: Callable[[str], Awaitable[None]]) -> None:
    """Call `look` with a pane's id at the start, and after news of that pane or its closing.

    Looks at one pane never overlap.
    """
    ticks: dict[str, int] = {}

    async def keep_looking(name: str) -> None:
        await look(name)
        while ticks[name] < LOOKS[-1]:
            await trio.sleep(TICK_SECONDS)
            ticks[name] += 1
            if ticks[name] in LOOKS:
                await look(name)
        del ticks[name]

    def wake(name: str) -> None:
        if name not in ticks:
            context.nursery.start_soon(keep_looking, name)
        ticks[name] = 0

    def wake_all() -> None:
        for pane in context.get(Panes):
            if pane.agent:
                wake(pane.id)

    kinds = (AgentSpoke, PaneChanged, PaneClosed, PluginChanged, SettingsChanged)
    with context.bus.subscribe(*kinds) as changes:
        wake_all()
        async for change in changes:
            match change.event:
                case PaneChanged(Card(agent=None)):
                    pass
                case AgentSpoke(name) | PaneChanged(Card(id=name)) | PaneClosed(name):
                    wake(name)
                case _:
                    wake_all()
