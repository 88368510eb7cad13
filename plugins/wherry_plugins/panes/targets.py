"""Finding the pane that a caller means, and how far it is from them."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated

import attrs

from wherry.api import Arg, BadInput, Call, Caller, Reach, Refused, Target
from wherry_plugins.panes.records import Pane
from wherry_plugins.panes.service import Panes
from wherry_plugins.panes.terms import added_dir
from wherry_plugins.projects.api import Place, Projects

PaneWord = Annotated[str, Arg("the pane's id or name", "ID", complete="pane.list")]


@attrs.frozen
class OnePane:
    """The base of a request that names a pane."""

    pane: PaneWord


def the_pane(verb: str) -> Callable[[Call, OnePane], Awaitable[Target]]:
    """An operation's `target`. `verb` completes "may this agent ... pane api?"."""

    async def resolve(call: Call, request: OnePane) -> Target:
        pane = await _find(call, request.pane)
        return Target(pane.id, f"{verb} pane {pane.name} in {pane.project}", _reach(call, pane))

    return resolve


def the_callers_project(verb: str) -> Callable[[Call, object], Awaitable[Target]]:
    """An operation's `target`, whose id is the root. `verb` is as for `the_pane`."""

    async def resolve(call: Call, request: object) -> Target:
        root = (await call.context.get(Projects).locate(call)).project.root
        return Target(str(root), f"{verb} {root}", project_reach(call.caller, root))

    return resolve


async def own_place(call: Call, folder: str = ".") -> Place:
    """`folder`, with the caller's own checkout as its top. It is `Refused` outside an agent's."""
    projects, caller = call.context.get(Projects), call.caller
    place = await projects.enter(call, folder)
    if caller.is_person:
        return place
    if pane := call.context.get(Panes).get(caller.id):
        top = await added_dir(call, folder) or pane.checkout or pane.dir
    else:
        top = (
            place.checkout if caller.scope == str(place.project.root) else Path(caller.scope or "")
        )
    if not place.folder.is_relative_to(top):
        raise Refused(f"{place.folder} is outside your checkout, {top}. Work in that.")
    if place.checkout != top:  # as in a submodule, or without git
        place = attrs.evolve(await projects.enter(call, str(top)), folder=place.folder)
    return attrs.evolve(place, checkout=top)


def callers_name(call: Call) -> str:
    """An agent's has its id, since a pane can be given any name."""
    if pane := call.context.get(Panes).get(call.caller.id):
        return f"{pane.name} ({pane.id})"
    return "the person" if call.caller.is_person else call.caller.id


def project_reach(caller: Caller, project: Path) -> Reach:
    return Reach.PEER if caller.scope == str(project) else Reach.FOREIGN


async def visible(call: Call) -> list[Pane]:
    """Every project's panes, unless `WHERRY_PROJECT_ROOT` pins the caller to one."""
    panes = list(call.context.get(Panes))
    if pin := (call.origin.env or {}).get("WHERRY_PROJECT_ROOT"):
        root = (await call.context.get(Projects).locate(call, pin)).project.root
        return [pane for pane in panes if pane.project == root]
    return panes


async def _find(call: Call, word: str) -> Pane:
    """An id works from anywhere. A name is this project's, so that `pane close claude` can never
    reach another project's agent by accident."""
    panes = await visible(call)
    if by_id := [pane for pane in panes if pane.id == word]:
        return by_id[0]
    matches = [pane for pane in panes if pane.name == word]
    if not matches:
        raise BadInput(f"there is no pane {word}. `wherry pane list` shows them.")
    root = (await call.context.get(Projects).locate(call)).project.root
    if here := [pane for pane in matches if pane.project == root]:
        return here[0]
    elsewhere = ", ".join(f"{pane.id} in {pane.project}" for pane in matches)
    raise BadInput(f"{root} has no pane {word}. For another project's, use its id: {elsewhere}.")


def _reach(call: Call, pane: Pane) -> Reach:
    if call.caller.id in (pane.id, pane.opened_by):
        return Reach.OWN
    if call.context.callers.agent(pane.id) is None:
        return Reach.FOREIGN  # the person's own shell or command
    return project_reach(call.caller, pane.project)
