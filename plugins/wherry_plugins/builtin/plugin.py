"""`--agent wherry`: an agent that needs no vendor's CLI."""

import sys
import sysconfig
from functools import partial
from pathlib import Path

from wherry.api import Context, Plugin, hookimpl
from wherry_plugins.agents.api import Adapter, Chat, Honours, Step
from wherry_plugins.builtin import approvals, launching, modes, operations, project, rules
from wherry_plugins.builtin.seats import NAME, SCHEMA, Seats
from wherry_plugins.builtin.transcripts import transcripts_in
from wherry_plugins.hands.api import FreeHand
from wherry_plugins.panes.api import Panes
from wherry_plugins.sessions.api import Transcripts
from wherry_plugins.terminals.api import Terminals

_SCRIPT = Path(sysconfig.get_path("scripts"), "wherry")
_PROGRAM = str(_SCRIPT) if _SCRIPT.exists() else sys.executable
"""It makes the agent count as installed. Until it has been used, nothing picks it by default, and
so nothing spends a key that merely happens to be set."""


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(
        summary="Runs wherry's own agent, on any model.",
        requires=[Panes, Terminals],
        provides=[Seats],
        operations=[
            *operations.OPERATIONS,
            *approvals.OPERATIONS,
            *project.OPERATIONS,
            *rules.OPERATIONS,
        ],
        settings=[operations.COMPACT_AT, operations.MOST_STEPS, rules.SERVERS],
        migrations=[SCHEMA],
        start=_start,
        restrict=modes.restrict,
        grant=rules.grant,
    )


async def _start(context: Context) -> None:
    context.provide(Seats, await Seats.load(context))


@hookimpl
def wherry_agent_adapter(context: Context) -> Adapter:
    return Adapter(
        name=NAME,
        title="Built-in agent",
        program=_PROGRAM if context.get(Seats).has_had_a_model else "",
        install=f"wherry pane open --agent {NAME}",
        undo_environment=launching.without_keys,
        speaks_mcp=False,
        resumes=True,
        forks=True,
        headless=True,
        reports_writes=True,
        honours=Honours(sandbox=True, allow_tool=True, add_dir=True, any_key=True, roles=True),
        setup=partial(launching.setup, context),
        chat=Chat("wherry_plugins.builtin.program.driver:BuiltinDriver", is_only=True),
    )


@hookimpl
def wherry_agent_launch(context: Context) -> Step:
    return partial(launching.seat, context)


@hookimpl
def wherry_free_hand(context: Context) -> FreeHand:
    return partial(modes.has_free_hand, context.get(Seats))


@hookimpl
def wherry_transcripts(context: Context) -> Transcripts:
    return transcripts_in(context.folder())
