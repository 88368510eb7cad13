"""`wherry session list`, `show` and `resume`."""

import os
from typing import Annotated

import attrs
import trio

from wherry.api import Arg, BadInput, Call, operation, table
from wherry_plugins.accounts.api import local_time
from wherry_plugins.panes.api import Card, Open, Profile, Resume, show_opened, start_pane
from wherry_plugins.projects.api import Projects
from wherry_plugins.sessions.budget import dollars
from wherry_plugins.sessions.finding import Session, named, refuse_if_live, saved
from wherry_plugins.sessions.messages import read_messages
from wherry_plugins.sessions.records import Message, Speaker
from wherry_plugins.sessions.restoring import Resuming

SHORTEST_ID = 8


def _show_list(sessions: list[Session]) -> str:
    ids = sorted(each.id for each in sessions)
    short = {}
    for before, name, after in zip(["", *ids], ids, [*ids[1:], ""], strict=False):
        starts = (os.path.commonprefix([name, other]) for other in (before, after))  # noqa: RUF071
        shared = max(map(len, starts))
        short[name] = name[: max(SHORTEST_ID, shared + 1)]
    rows = [
        (
            *(short[each.id], each.agent, local_time(each.updated), each.branch),
            *(f"{each.tokens:,}", None if each.cost is None else dollars(each.cost)),
            *(each.pane or (each.pid and f"process {each.pid}"), each.title),
        )
        for each in sessions
    ]
    header = ("ID", "AGENT", "WHEN", "BRANCH", "TOKENS", "COST", "LIVE IN", "TITLE")
    spare = ("TOKENS", "BRANCH")
    return table(header, rows, spare=spare) if rows else "This project has no saved conversations."


@attrs.frozen
class Listing:
    limit: Annotated[int | None, Arg("only the newest N", "N")] = None


@operation("session.list", show=_show_list, reads=True)
async def list_sessions(call: Call, request: Listing) -> list[Session]:
    """List this project's saved conversations, newest first, those begun outside wherry too."""
    if request.limit is not None and request.limit < 1:
        raise BadInput(f"--limit must be 1 or more, not {request.limit}.")
    return (await saved(call))[: request.limit]


@attrs.frozen
class OneSession:
    id: Annotated[str, Arg("the conversation's id, or its start", "ID")]


def _show_messages(messages: list[Message]) -> str:
    marks = {Speaker.USER: "> ", Speaker.AGENT: "", Speaker.TOOL: "  * "}
    return "\n\n".join(
        "\n".join(marks[each.speaker] + line for line in each.text.splitlines())
        for each in messages
    )


@operation("session.show", show=_show_messages, reads=True)
async def show(call: Call, request: OneSession) -> list[Message]:
    """Print a saved conversation: prompts, answers and tool calls, with secrets removed."""
    session = await named(call, request.id)
    return await read_messages(call.context, session.agent, session.transcript, session.id)


@attrs.frozen
class Again(OneSession):
    name: Annotated[str | None, Arg("what to call the pane")] = None
    chat: Annotated[bool, Arg("in a chat pane")] = False
    sandbox: Annotated[bool | None, Arg("confine its commands (default: if it ever was)")] = None
    profile: Annotated[Profile, Arg("autonomous turns the agent's own prompts off")] = (
        Profile.STANDARD
    )


@operation("session.resume", show=show_opened)
async def resume(call: Call, request: Again) -> Card:
    """Carry a saved conversation on in a new pane, in its own folder and account."""
    session = await named(call, request.id)
    opening = Open(
        agent=session.agent,
        name=request.name,
        profile=request.profile,
        account=session.account,
        chat=request.chat,
    )
    query = "SELECT 1 FROM sandboxed WHERE conversation = ?"
    was_confined = bool(await call.context.store.execute(query, session.id))
    opening = attrs.evolve(
        opening, sandbox=was_confined if request.sandbox is None else request.sandbox
    )
    at_home = await trio.Path(session.dir).is_dir()
    if at_home:
        opening = attrs.evolve(opening, dir=str(session.dir), worktree=False)
    else:
        place = await call.context.get(Projects).locate(call)
        opening = attrs.evolve(opening, dir=str(place.checkout))
    async with call.context.get(Resuming).lock:
        await refuse_if_live(call, session.id, session.pid)
        card = await start_pane(call, opening, resume=Resume(session.id, str(session.transcript)))
    if not at_home:
        branch = f" It was on branch {session.branch}." * bool(session.branch)
        call.notices.append(
            f"its folder {session.dir} is gone, so it goes on in {card.dir}.{branch}"
        )
    return card


OPERATIONS = (list_sessions, show, resume)
