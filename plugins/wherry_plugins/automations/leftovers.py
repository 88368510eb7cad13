"""What becomes of a run's worktree."""

from contextlib import suppress

import attrs
import trio

from wherry.api import BadInput, Context
from wherry_plugins.automations.records import Run
from wherry_plugins.snapshots.api import Snapshots
from wherry_plugins.worktrees.api import Progress, Worktree, Worktrees, surveyed

MOST_FILES = 200
RETRY_SECONDS = (0.1, 0.3, 1)


async def with_work(context: Context, run: Run) -> Run:
    """With the changes in its worktree, or without the worktree if there are none."""
    worktrees = context.get(Worktrees)
    if (worktree := worktrees.at(run.worktree)) is None:
        return attrs.evolve(run, worktree=None)
    found = await surveyed(context, worktree)
    if found.work in (Progress.UNCHANGED, Progress.LANDED):
        if not worktree.holder:  # it was kept for ignored files, such as caches
            await put_away(worktrees, worktree)
        return attrs.evolve(run, worktree=None)
    async with context.get(Snapshots).tracking(worktree.dir) as tracker:
        work = await worktrees.work(worktree, tracker)
    files = tuple(sorted(work.changes | work.nested)[:MOST_FILES])
    return attrs.evolve(run, files=files, added=found.added or 0, removed=found.removed or 0)


async def put_away(worktrees: Worktrees, worktree: Worktree) -> None:
    """So that it can be restored. It is in use for a moment whenever wherry runs git in it."""
    for seconds in RETRY_SECONDS:
        with suppress(BadInput):
            await worktrees.remove(worktree)
            return
        await trio.sleep(seconds)
    await worktrees.remove(worktree)
