"""Which checkout a new pane works in."""

import attrs
import trio

from wherry.api import Call, Failed
from wherry_plugins.panes.records import Pane, State
from wherry_plugins.panes.request import Open
from wherry_plugins.panes.service import Panes
from wherry_plugins.projects.api import Place
from wherry_plugins.worktrees.api import Worktrees


def needs_worktree(call: Call, request: Open, place: Place) -> bool:
    if request.worktree or not request.agent:
        return bool(request.worktree)
    panes = call.context.get(Panes)
    others = ", ".join(
        pane.name
        for pane in panes
        if pane.agent
        and pane.checkout == place.checkout
        and panes.refresh(pane).state is not State.EXITED
    )
    if others and (request.worktree is False or place.project.git_dir is None):
        why = "" if place.project.git_dir else " Without git there can be no worktree."
        call.notices.append(f"this agent shares {place.checkout} with {others}.{why}")
        return False
    return bool(others)


async def move_to_worktree(call: Call, pane: Pane, place: Place) -> Pane:
    if (worktrees := call.context.find(Worktrees)) is None:
        raise Failed(
            "cannot make a worktree: that plugin is not running."
            " See `wherry plugin list`, or pass --no-worktree."
        )
    made = await worktrees.create_fleet(
        place, label=pane.name, holder=pane.id, notices=call.notices
    )
    folder = made.dir / place.folder.relative_to(place.checkout)
    await trio.Path(folder).mkdir(parents=True, exist_ok=True)  # it may be empty, or ignored
    pane = attrs.evolve(pane, checkout=made.dir, dir=folder)
    await call.context.get(Panes).save(pane)
    return pane
