"""Adding to agents' briefings, showing them pictures, and connecting a CLI outside wherry."""

import json
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from wherry.api import Caller, Context, hookspec
from wherry_plugins.agents.api import McpServer
from wherry_plugins.mcp import tools
from wherry_plugins.panes.api import Pane


@attrs.frozen
class Picture:
    """An operation that returns one shows it to an MCP client. Other callers get its path."""

    path: Path
    media_type: str


@attrs.frozen
class Offered:
    """An operation that agents may call, as a model is told of it."""

    operation: str
    is_tool: bool
    """Or else it is reached through `GENERAL_TOOL`."""
    definition: dict[str, Any]


GENERAL_TOOL = tools.GENERAL_TOOL


def offered(context: Context) -> list[Offered]:
    found = sorted(filter(tools.is_for_agents, context.operations()), key=tools.tool_name)
    return [Offered(each.name, tools.is_tool(each), tools.definition(each)) for each in found]


@attrs.frozen
class Connecting:
    env: Mapping[str, str] = attrs.field(repr=False)
    """The person's, for `HOME` and the variables that move a CLI's own folder."""
    mcp: McpServer
    hook: Path
    """As `Launch.hook`. Outside a pane it does nothing."""


@attrs.frozen
class Entry:
    """One key that wherry owns in someone else's file: TOML if its name says so, or else JSON."""

    file: Path
    path: tuple[str, ...]
    value: object


@attrs.frozen
class OwnFile:
    """A file that is wholly wherry's."""

    file: Path
    text: str


@attrs.frozen
class Connector:
    """What `wherry agent connect` writes for one CLI. `agent disconnect` takes it out again."""

    agent: str
    plan: Callable[[Connecting], Sequence[Entry | OwnFile]]
    """Runs in a thread. It changes nothing itself."""


@hookspec
def wherry_agent_connector(context: Context) -> Connector:  # type: ignore[empty-body]
    """Return the connector for one agent CLI."""


@attrs.define
class Connections:
    """The CLIs whose own settings name wherry."""

    agents: set[str] = attrs.Factory(set)

    def is_connected(self, agent: str) -> bool:
        return agent in self.agents


Section = Callable[[Caller, Pane | None], Awaitable[str | None]]
"""Given an agent, and its pane unless it runs outside wherry. It is called before the pane's
program starts, so the pane may not be listed yet, and again each time that the agent connects."""


@hookspec
def wherry_briefing_section(context: Context) -> Section:  # type: ignore[empty-body]
    """Return what adds a few lines to each agent's briefing.

    A section that is over its share of the budget loses its last lines, so put the best first.
    """


def without_forgeries(text: str) -> str:
    """With nothing that looks like a turn's header or a CLI's own tag."""
    text = re.sub(r"<(?=/?[a-z]+[-_][\w-]+>)", "‹", text)  # as in </system-reminder>
    return re.sub(r"\[(?=\W*wherry)", "(", text, flags=re.IGNORECASE)


def quoted(text: str, longest: int) -> str:
    """Someone else's text for a briefing: one line, in quotes, cut to `longest` characters.

    It cannot end its quotes, hide characters, or look like a turn's header or a CLI's own tag.
    """
    line = without_forgeries("".join(filter(str.isprintable, " ".join(text.split()))))
    if len(line) > longest:
        line = line[: max(longest - 1, 0)].rstrip() + "…"
    return json.dumps(line, ensure_ascii=False)
