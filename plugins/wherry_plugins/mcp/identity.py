"""Whose connection it is. The key plays no part, so it is never the person's."""

import hashlib
import os
import re

import attrs
import trio

from wherry.api import PERSON, Call, Caller, Context, Origin, Refused, Role, WherryError
from wherry.lineage import Lineage
from wherry_plugins.panes.api import Panes
from wherry_plugins.projects.api import Projects

_enrolling = trio.Lock()


@attrs.frozen
class Hello:
    """The relay's first line."""

    token: str | None = attrs.field(repr=False)
    cwd: str | None


@attrs.frozen
class Peer:
    agent: str | None
    origin: Origin
    refusal: str = "your pane has been closed."

    def caller(self, context: Context) -> Caller:
        if self.agent is None or (caller := context.callers.agent(self.agent)) is None:
            raise Refused(f"wherry cannot serve you: {self.refusal}")
        return caller


async def identify(context: Context, lineage: Lineage, hello: Hello) -> Peer:
    panes, origin = context.get(Panes), Origin(hello.cwd)
    if (caller := context.callers.identify(lineage, None, hello.token)).role is Role.AGENT:
        pane = panes.get(caller.id)
        return Peer(caller.id, Origin(str(pane.dir)) if pane else origin)
    in_persons_pane = any(context.callers.mark(pane.id) == lineage.mark for pane in panes)
    if lineage.kept and not (lineage.mark and in_persons_pane):
        return Peer(None, origin, "this program was started by wherry, but is in no open pane.")
    try:
        return Peer(await _outsider(context, origin), origin)
    except WherryError as error:
        return Peer(None, origin, str(error))


async def _outsider(context: Context, origin: Origin) -> str:
    """One agent for each project: anything finer would let a client shed its limits."""
    root = (await context.get(Projects).locate(Call(context, PERSON, origin))).project.root
    stem = re.sub(r"[^\w-]", "", root.name, flags=re.ASCII)[:20]
    name = f"outside-{stem}-{hashlib.sha256(os.fsencode(root)).hexdigest()[:10]}"
    async with _enrolling:
        if context.callers.agent(name) is None:
            await context.callers.enrol(name, is_agent=True, parent=None, scope=str(root))
    return name
