"""Reads a checkout's index, and builds that of its copy."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

import attrs

from wherry_plugins.git.api import Git

GITLINK = "160000"
LONG_SECONDS = 1800
"""For commands that may read every byte of a repository."""


@attrs.frozen
class Index:
    entries: dict[str, str]
    """`MODE ID` by path."""
    skipped: set[str]
    """Marked skip-worktree, as those outside a sparse checkout are."""
    assumed: set[str]
    """Marked assume-unchanged."""
    has_conflicts: bool


async def read(git: Git, checkout: Path) -> Index:
    entries, skipped, assumed, has_conflicts = {}, set(), set(), False
    for line in (await git.run(checkout, "ls-files", "-z", "--stage", "-v")).fields:
        facts, _, path = line.partition("\t")
        tag, entries[path], stage = facts[0], facts[2:-2], facts[-1]
        has_conflicts |= stage != "0"
        if tag in "Ss":
            skipped.add(path)
        if tag.islower():
            assumed.add(path)
    return Index(entries, skipped, assumed, has_conflicts)


async def digest(git: Git, checkout: Path) -> str:
    """Changes with what is staged, but not when git merely refreshes the index."""
    listed = await git.run(checkout, "ls-files", "-z", "--stage")
    return hashlib.sha256(listed.data).hexdigest()


async def build(git: Git, checkout: Path, commit: str | None) -> Index:
    """Stage `commit` and nothing more, so that an agent's first commit holds only what it adds."""
    await git.run(checkout, "read-tree", commit or "--empty")
    refresh = ("update-index", "-q", "--ignore-submodules", "--refresh")
    await git.run(checkout, *refresh, seconds=LONG_SECONDS)
    return await read(git, checkout)


async def inherit_marks(git: Git, checkout: Path, own: Index, source: Index) -> None:
    for option, paths in (
        ("--skip-worktree", source.skipped),
        ("--assume-unchanged", source.assumed),
    ):
        if marked := paths & own.entries.keys():
            await git.run(checkout, "update-index", option, "-z", "--stdin", stdin=joined(marked))


def joined(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)
