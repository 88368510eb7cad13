"""Takes away a worktree that is known to hold nothing. Each step can be done again."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import trio

from wherry_plugins.git.api import Git
from wherry_plugins.worktrees.records import Record


async def unregister(git: Git, record: Record) -> None:
    """Remove what git knows of it. `git worktree prune` would take the person's stale ones too."""
    await trio.to_thread.run_sync(delete, record.git_dir)
    if not await trio.to_thread.run_sync(os.path.lexists, record.common_dir):
        return
    fields = "--format=%(objectname)%(worktreepath)"
    branch = await git.run(record.root, "for-each-ref", fields, record.branch_ref)
    if branch.text == record.commit:  # where it began, and checked out nowhere else
        await git.run(record.root, "update-ref", "-d", record.branch_ref, record.commit)
    await git.run(record.root, "update-ref", "-d", record.baseline_ref)


def delete(folder: Path) -> None:
    """Follows no link. Blocks."""
    with suppress(FileNotFoundError):
        shutil.rmtree(folder)
