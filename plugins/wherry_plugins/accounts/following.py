"""When to read an agent's files again, with no polling."""

from collections.abc import Awaitable, Callable

import trio

from wherry.api import Context, PluginChanged, SettingsChanged
from wherry_plugins.agents.api import AgentSpoke
from wherry_plugins.panes.api import Card, PaneChanged, PaneClosed, Panes

PAUSES = (0.5, 1.0, 3.0)
"""Between the looks that follow an event: a CLI writes its files a little after it signals."""


async def follow_agents(context: Context, look: Callable[[str], Awaitable[None]]) -> None:
    """Call `look` with a pane's id at the start, and after news of that pane or its closing.

    Looks at one pane never overlap.
    """
    pauses: dict[str, list[float]] = {}

    async def keep_looking(name: str) -> None:
        await look(name)
        while pauses[name]:
            await trio.sleep(pauses[name].pop(0))
            await look(name)
        del pauses[name]

    def wake(name: str) -> None:
        if name not in pauses:
            context.nursery.start_soon(keep_looking, name)
        pauses[name] = list(PAUSES)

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
