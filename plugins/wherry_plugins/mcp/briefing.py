"""What every agent is told about its place in the fleet. Each word costs every agent context."""

import logging

import trio

from wherry.api import Caller, Context
from wherry_plugins.mcp.api import wherry_briefing_section
from wherry_plugins.panes.api import PORTS_EACH, Pane, Panes, State

log = logging.getLogger(__name__)

SECTION_SECONDS = 2.0
MOST_NAMED = 6

_TURNS = (
    "A message headed `[wherry turn tN from ...]` comes from the sender that it names. Your final"
    " message is the answer, and goes back by itself. Only the person answers permission prompts."
)
_TOOLS = (
    "To work with other agents, use the wherry MCP tools: pane_list, pane_open (give `agent`),"
    " pane_send (`wait: true` returns the answer), pane_read, pane_fork, and agent_spawn for a"
    " headless teammate. pane_close the panes that you opened once they are done. Where a result"
    " says `wherry NOUN VERB`, use the tool NOUN_VERB, or else the tool `operation`."
)


async def briefing(context: Context, caller: Caller, pane: Pane | None) -> str:
    if pane is None:
        sections = [f"You work in the project {caller.scope}, outside wherry's panes.", _TOOLS]
    else:
        sections = [_place(context.get(Panes), pane), _TURNS, _TOOLS]
    for section in context.extensions(wherry_briefing_section):
        try:
            with trio.fail_after(SECTION_SECONDS):
                sections.append(await section(caller, pane) or "")
        except Exception:  # no plugin may keep an agent from starting
            log.exception("a briefing section failed")
    return "\n\n".join(filter(None, sections))


def _place(panes: Panes, pane: Pane) -> str:
    branch = panes.refresh(pane).branch
    lines = [
        f"You run in wherry pane {pane.id} ({pane.name}), in the project {pane.project}."
        " This replaces any earlier wherry briefing.",
        f"Your checkout is {pane.checkout}" + f", on branch {branch}" * bool(branch) + ".",
        f"Ports {pane.port} to {pane.port + PORTS_EACH - 1} are yours, for your servers.",
    ]
    if pane.opened_by:
        lines.append(f"Agent {pane.opened_by} opened your pane.")
    others = [
        f"{other.name} ({other.id})"
        for other in panes
        if other.id != pane.id and other.agent and other.checkout == pane.checkout
        if panes.refresh(other).state is not State.EXITED
    ]
    if others:
        named = ", ".join(others[:MOST_NAMED]) + " and more" * (len(others) > MOST_NAMED)
        lines.append(f"You share your checkout with {named}: leave edits that are not yours alone.")
    if branch:
        lines.append("Do not use `git stash`: every worktree shares the one stash.")
    return " ".join(lines)
