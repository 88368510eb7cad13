"""The steps that make a worktree."""

import os
from pathlib import Path

import trio

from wherry.api import BadInput
from wherry_plugins.git.api import Git
from wherry_plugins.projects.api import ROOT_NOTE, Checkout, Place, checkout_at
from wherry_plugins.worktrees.names import fleet_name
from wherry_plugins.worktrees.records import Record, State
from wherry_plugins.worktrees.seeding import head

# An existing reflog is always added to, so a commit that is reset away will still show.
_REFLOGS = {"core.logAllRefUpdates": "true"}


async def source_of(git: Git, place: Place) -> tuple[Checkout, str]:
    """The checkout to copy and its commit. Raises `BadInput` if it cannot have a worktree."""

    def refusal(cause: str, step: str) -> BadInput:
        name = place.project.name
        return BadInput(f"cannot make a worktree: {name} {cause}. {step}, or pass --no-worktree.")

    if place.project.git_dir is None:
        raise refusal("is not a git repository", "Run `git init` and commit once")
    source = await trio.to_thread.run_sync(checkout_at, place.checkout)
    is_bare = await git.run(place.checkout, "rev-parse", "--is-bare-repository")
    if source is None or is_bare.text == "true":
        raise refusal("is a bare repository, with no files to copy", "Open one of its worktrees")
    if (commit := await head(git, source.top)) is None:
        raise refusal("has no commits yet", "Commit once")
    return source, commit


async def plan(
    git: Git, place: Place, source: Checkout, commit: str, folder: Path, label: str, holder: str
) -> Record:
    """A record whose names are all unused, so that undoing it cannot take what is another's."""
    while True:
        name = fleet_name(label)
        record = Record(
            name=name,
            state=State.CREATING,
            holder=holder,
            project=place.project.root,
            source=source.top,
            root=source.root,
            common_dir=source.common_dir,
            dir=folder / name,
            branch=f"wherry/{name}",
            commit=commit,
        )
        refs = await git.run(source.top, "for-each-ref", record.branch_ref, record.baseline_ref)
        paths = (record.dir, record.trash, record.git_dir)
        if not refs.data and not await trio.to_thread.run_sync(any, map(os.path.lexists, paths)):
            return record


async def register(git: Git, source: Checkout, record: Record) -> None:
    """Make an empty worktree. git gives it the sparse patterns of the checkout that it runs in."""
    await trio.to_thread.run_sync(record.dir.mkdir, 0o700)
    await git.run(
        source.top,
        *("worktree", "add", "--quiet", "--no-checkout", "--detach", record.dir, record.commit),
        config=_REFLOGS,
    )
    await trio.Path(record.git_dir / ROOT_NOTE).write_bytes(os.fsencode(source.root))


async def start_branch(git: Git, record: Record) -> None:
    """With no upstream, so that a bare `git push` cannot move the person's branch."""
    await git.run(record.dir, "update-ref", record.branch_ref, record.commit, "", config=_REFLOGS)
    await git.run(record.dir, "symbolic-ref", "HEAD", record.branch_ref)
