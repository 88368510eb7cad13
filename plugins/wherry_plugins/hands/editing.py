"""`wherry edit`."""

import hashlib
import re
from pathlib import Path

import attrs

from wherry.api import Access, BadInput, Call, Refused, Surface, Target, Verdict, operation
from wherry_plugins.agents.api import Agents, Write
from wherry_plugins.changes.api import Edits
from wherry_plugins.files.api import Files, Spot, admit
from wherry_plugins.hands.api import reach_for
from wherry_plugins.hands.history import History, Kind, new_action
from wherry_plugins.hands.rewriting import Edit, diff, rewritten
from wherry_plugins.panes.api import Panes, added_dir, own_place
from wherry_plugins.projects.api import Place
from wherry_plugins.snapshots.api import in_thread


@attrs.frozen
class Plan:
    place: Place
    spot: Spot
    version: str | None
    text: str = attrs.field(repr=False)
    diff: str = attrs.field(repr=False)

    @property
    def name(self) -> str:
        return str(self.spot.path.relative_to(self.place.checkout))

    @property
    def counts(self) -> str:
        hunks = self.diff.partition("\n@@")[2]
        return " ".join(f"{sign}{hunks.count(chr(10) + sign)}" for sign in "+-")

    @property
    def id(self) -> str:
        """It changes with the file, which voids an approval."""
        digest = hashlib.sha256(f"{self.version}{self.diff}".encode()).hexdigest()[:24]
        return f"{self.spot.path} {digest}"


async def _plan(call: Call, request: Edit) -> Plan:
    folder = str(await added_dir(call, request.path) or ".")
    place, spot = await own_place(call, folder), await admit(call, request.path)
    if not spot.path.is_relative_to(place.checkout):
        raise Refused(f"{request.path} leads outside your checkout, {place.checkout}.")
    if spot.is_gits:
        raise Refused(f"{request.path} is one of git's own files. Change it with git.")
    pane = call.context.get(Panes).get(call.caller.id)
    if pane and pane.sandbox and ".wherry" in spot.path.relative_to(place.checkout).parts:
        raise Refused(f"you are in a sandbox, where {request.path} is read-only.")
    name, before, version = str(spot.path.relative_to(place.checkout)), None, None
    if re.search(r"[\n\r\t]", name):
        raise BadInput(f"{name!r} has a line end or a tab in its name, which a diff cannot show.")
    try:
        document = await call.context.get(Files).read(spot)
        if not document.writable:
            raise Refused(f"{name} is read-only. Change its permissions first.")
        before, version = document.text, document.version
    except BadInput as error:
        if "missing" not in error.details:
            raise
        if file := await in_thread(next, filter(Path.is_file, spot.path.parents), None):
            raise BadInput(f"{file} is a file, so nothing can be made inside it.") from None
    text = await in_thread(rewritten, name, before, request)
    return Plan(place, spot, version, text, await in_thread(diff, name, before, text))


async def _the_edit(call: Call, request: Edit) -> Target:
    plan = await _plan(call, request)
    verb = "create" if plan.version is None else "edit"
    reach = reach_for(call, plan.name)
    name = str(plan.spot.path) if await added_dir(call, request.path) else plan.name
    summary = f"{verb} {name} ({plan.counts})"
    return Target(plan.id, summary, reach, subjects=(name,), detail=plan.diff)


@attrs.frozen
class Edited:
    id: str
    path: Path
    lines: str
    """Added and removed, as in `+2 -1`."""


@operation(
    "edit",
    access=Access(Verdict.ALLOW, Verdict.ASK, Verdict.ASK, Verdict.ASK),
    target=_the_edit,
    show=lambda done: f"Saved {done.path} ({done.lines}).",
    surfaces=tuple(Surface),
)
async def edit(call: Call, request: Edit) -> Edited:
    """Replace text in a file, or write a whole one, once the person approves the diff."""
    context, plan = call.context, await _plan(call, request)
    if call.target is None or plan.id != call.target.id:
        raise Refused(f"{plan.name} has just changed, so nothing was saved. Read it again.")
    pane, edits = context.get(Panes).get(call.caller.id), context.find(Edits)
    author = edits.author(pane) if edits and pane else None
    files, umask = context.get(Files), call.origin.umask
    await files.save(plan.spot, plan.text, plan.version, umask=umask, author=author)
    action = new_action(call, Kind.EDIT, plan.place.project.root, plan.place.checkout, plan.name)
    action = attrs.evolve(action, ending=plan.counts, output=plan.diff)
    await context.get(History).save(action, call.id)
    write = Write((action.id,), (str(plan.spot.path),), is_done=True)
    await context.get(Agents).report(call.caller.id, write)
    return Edited(action.id, plan.spot.path, plan.counts)
