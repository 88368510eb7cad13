"""What can be asked for when a pane is opened."""

import re
from typing import Annotated

import attrs

from wherry.api import Arg, BadInput
from wherry_plugins.panes.records import Profile
from wherry_plugins.terminals.api import MOST_CELLS, Size


@attrs.frozen
class Open:
    agent: Annotated[
        str | None,
        Arg(
            "as `agent list` names it, or wherry:NAME for a named agent",
            "NAME",
            complete="agent.list",
        ),
    ] = None
    dir: Annotated[str, Arg("where it starts (default: here)")] = "."
    worktree: Annotated[
        bool | None, Arg("a checkout of its own (default: if another agent works here)")
    ] = None
    name: Annotated[str | None, Arg("what to call the pane")] = None
    chat: Annotated[bool, Arg("as a chat, in place of the agent's own terminal interface")] = False
    model: Annotated[str | None, Arg("the agent's model", "M")] = None
    prompt: Annotated[str | None, Arg("the agent's first turn", "TEXT", stdin=True)] = None
    profile: Annotated[Profile, Arg("autonomous turns the agent's own prompts off")] = (
        Profile.STANDARD
    )
    account: Annotated[str | None, Arg("which sign-in", "A", complete="account.list")] = None
    base_url: Annotated[
        str | None, Arg("the built-in agent's model server", "URL", for_people=True)
    ] = None
    api_key_env: Annotated[
        str | None, Arg("the variable that holds its key", "VAR", for_people=True)
    ] = None
    sandbox: Annotated[bool, Arg("confine its commands", for_people=True)] = False
    allow_tool: Annotated[
        tuple[str, ...], Arg("a tool that it need not ask about", "T", for_people=True)
    ] = ()
    add_dir: Annotated[
        tuple[str, ...], Arg("another folder that it may work in", "DIR", for_people=True)
    ] = ()
    size: Annotated[
        str, Arg("until someone attaches (default 120x40)", "COLSxROWS", for_people=True)
    ] = "120x40"
    greeting: Annotated[
        str, Arg("a note to show above the pane's own output", "TEXT", for_people=True)
    ] = ""
    command: Annotated[
        tuple[str, ...], Arg("what to run; with --agent, arguments for it", "COMMAND", rest=True)
    ] = ()


def parse_size(text: str) -> Size:
    match = re.fullmatch(r"(\d{1,9})[xX×](\d{1,9})", text.strip())
    if not match or not all(2 <= int(cells) <= MOST_CELLS for cells in match.groups()):
        raise BadInput(f"bad size {text!r}: give COLSxROWS, each from 2 to {MOST_CELLS}.")
    return Size(int(match[1]), int(match[2]))
