"""Stores a checkout's files as a commit, with no filter or line-ending rule in the way."""

import os
import re
import shutil
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import IO

import trio

from wherry_plugins.git.api import Git
from wherry_plugins.worktrees.fingerprints import LINK_MODE, as_git_entry
from wherry_plugins.worktrees.index import GITLINK, LONG_SECONDS, Index, joined

Changes = Mapping[str, str | None]
"""`MODE ID` by path, or None for a path that is deleted."""

_MESSAGE = b"The files that a wherry worktree began with\n"


async def changed_files(
    git: Git, checkout: Path, files: Mapping[str, str], committed: Index
) -> dict[str, str]:
    """The entries for those `files` that the commit does not hold."""
    entries = ((path, as_git_entry(found)) for path, found in files.items())
    changed = {path: entry for path, entry in entries if entry != committed.entries.get(path)}
    if not (tracked := changed.keys() & committed.entries.keys()):
        return changed
    # A file that a filter keeps out of the repository (LFS, git-crypt) stays out, unless edited.
    answer = await git.run(checkout, "check-attr", "-z", "--stdin", "filter", stdin=joined(tracked))
    filters = zip(answer.fields[::3], answer.fields[2::3], strict=True)
    if filtered := {path for path, name in filters if name not in ("unspecified", "unset")}:
        edited = await git.run(checkout, "diff-files", "-z", "--name-only", "--ignore-submodules")
        filtered.difference_update(edited.fields)
    return {path: entry for path, entry in changed.items() if path not in filtered}


async def write(git: Git, checkout: Path, ref: str, parent: str | None, changes: Changes) -> str:
    """Point `ref` at a new commit of `changes` on `parent`, and return its id."""
    with tempfile.TemporaryFile(dir=checkout.parent) as stream:
        await trio.to_thread.run_sync(_describe, stream, checkout, ref, parent, changes)
        done = await git.run(
            checkout,
            *("fast-import", "--quiet", "--done", "--force"),
            stdin=stream,
            seconds=LONG_SECONDS,
            config={"core.compression": "1", "core.ignoreCase": "false"},
        )
    return done.text


def _describe(
    stream: IO[bytes], checkout: Path, ref: str, parent: str | None, changes: Changes
) -> None:
    stream.write(b"commit %s\nmark :1\n" % os.fsencode(ref))
    stream.write(b"committer wherry <wherry@localhost> %d +0000\n" % time.time())
    stream.write(b"data %d\n%s" % (len(_MESSAGE), _MESSAGE))
    if parent:
        stream.write(f"from {parent}\n".encode())
    for path, entry in sorted(changes.items(), key=lambda change: change[1] is not None):
        trio.from_thread.check_cancelled()
        name = re.sub(rb'["\\\n]', lambda odd: b"\\%03o" % ord(odd[0]), os.fsencode(path))
        if entry is None:
            stream.write(b'D "%s"\n' % name)
        elif entry.startswith(GITLINK):
            stream.write(b'M %s "%s"\n' % (entry.encode(), name))
        else:
            mode = entry.partition(" ")[0]
            stream.write(b'M %s inline "%s"\n' % (mode.encode(), name))
            _write_data(stream, checkout / path, is_link=mode == LINK_MODE)
    stream.write(b"\nget-mark :1\ndone\n")
    stream.seek(0)


def _write_data(stream: IO[bytes], path: Path, *, is_link: bool) -> None:
    stream.write(b"data %d\n" % path.lstat().st_size)
    if is_link:
        stream.write(os.fsencode(os.readlink(path)))
    else:
        with path.open("rb") as file:
            shutil.copyfileobj(file, stream)
    stream.write(b"\n")
