"""Provides `Worktrees`, and `wherry worktree`."""

import attrs

from wherry.api import Access, Call, Context, Nothing, Plugin, Verdict, hookimpl, operation, table
from wherry_plugins.git.api import Git
from wherry_plugins.projects.api import Projects
from wherry_plugins.worktrees.records import SCHEMA, Records, State
from wherry_plugins.worktrees.service import Worktrees


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(
        summary="Gives agents checkouts of their own.",
        requires=[Projects, Git],
        provides=[Worktrees],
        operations=[worktree_list],
        migrations=[SCHEMA],
        start=_start,
    )


async def _start(context: Context) -> None:
    folder, storage = context.folder().resolve(), context.get(Projects).storage
    worktrees = Worktrees(context.get(Git), Records(context.store), folder, storage)
    context.provide(Worktrees, worktrees)
    context.nursery.start_soon(worktrees.tidy)


@attrs.frozen
class Listed:
    name: str
    state: State
    holder: str | None
    branch: str
    dir: str
    reason: str | None
    """Why it was kept."""


def _show(listed: list[Listed]) -> str:
    if not listed:
        return "wherry has no worktrees in this project."
    rows = [
        (each.branch, each.dir, f"held by {each.holder}" if each.holder else f"kept: {each.reason}")
        for each in listed
    ]
    return table(("BRANCH", "DIR", "STATE"), rows)


@operation("worktree.list", access=Access.always(Verdict.ALLOW), show=_show, reads=True)
async def worktree_list(call: Call, request: Nothing) -> list[Listed]:
    """List the worktrees that wherry made for this project, and why any were kept."""
    place = await call.context.get(Projects).locate(call)
    return [
        Listed(each.name, each.state, each.holder, each.branch, str(each.dir), each.reason)
        for each in await call.context.get(Worktrees).of_project(place.project.root)
    ]
