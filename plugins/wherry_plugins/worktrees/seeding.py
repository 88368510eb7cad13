"""Fills a new worktree with a checkout's files, and takes its baseline.

Files are copied and never checked out, so no filter or line-ending rule can alter them.
"""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

import attrs
import trio

from wherry_plugins.git.api import Git
from wherry_plugins.projects.api import Checkout, checkout_at
from wherry_plugins.worktrees import fingerprints, index, nested, snapshots
from wherry_plugins.worktrees.copying import TICK_SECONDS, Copy
from wherry_plugins.worktrees.records import Baseline

PASSES = 8
"""Then a file that is still being written is taken as it is."""


@attrs.frozen
class Copied:
    source: Checkout
    target: Path
    commit: str | None
    index: index.Index
    copy: Copy


async def head(git: Git, checkout: Path) -> str | None:
    found = await git.run(checkout, "rev-parse", "--quiet", "--verify", "HEAD^{commit}", ok=(0, 1))
    return found.text or None


@attrs.frozen
class Seeder:
    git: Git
    storage: Sequence[Path]
    """wherry's own folders, which are never copied."""
    baseline_ref: str
    notices: list[str]

    async def copy(self, source: Checkout, target: Path) -> Copied:
        """Go over the source until a whole pass finds it as it was copied."""
        copy, before = Copy(source.top, target), None
        for number in range(PASSES):
            commit = await head(self.git, source.top)
            staged = await index.read(self.git, source.top)
            paths = [*staged.entries, *await self._untracked(source.top)]
            changed = await trio.to_thread.run_sync(copy.update, paths)
            if number and not changed and commit == before:
                break
            before = commit
            await trio.sleep(TICK_SECONDS if None in copy.files.values() else 0)
        else:
            busy = _some(changed or ["HEAD"])
            self.notices.append(f"{busy} kept changing, so the worktree's copy may be incomplete.")
        if staged.has_conflicts:
            self.notices.append(
                f"{source.top} has unresolved conflicts. The worktree has those files as they are,"
                " and no merge in progress."
            )
        if copy.pointers:
            self.notices.append(
                f"the worktree has only Git LFS pointers for {_some(copy.pointers)}, as"
                f" {source.top} does. Run `git lfs pull` in it."
            )
        return Copied(source, target, commit, staged, copy)

    async def finish(self, copied: Copied, git_dir: Path) -> Baseline:
        """Make the copied files a working checkout, whose HEAD is `copied.commit` already."""
        git, target = self.git, copied.target
        inner = {}
        for path in copied.copy.folders:
            if baseline := await self._nested(copied, path):
                inner[path] = baseline
        algorithm = (await git.run(target, "rev-parse", "--show-object-format")).text
        files: dict[str, str] = {}
        try:
            async with trio.open_nursery() as nursery:  # each reads every byte, on its own core
                nursery.start_soon(
                    trio.to_thread.run_sync,
                    lambda: files.update(_fingerprints(target, inner, algorithm)),
                )
                committed = await index.build(git, target, copied.commit)
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        present = {*files, *copied.copy.folders, *copied.index.skipped}
        changes: dict[str, str | None] = {
            path: None
            for path, entry in committed.entries.items()
            if path not in present
            or (path in copied.copy.folders and not entry.startswith(index.GITLINK))
        }
        copies = {path: files[path] for path in files if path != ".git"}
        changes |= await snapshots.changed_files(git, target, copies, committed)
        for path, baseline in inner.items():
            entry = f"{index.GITLINK} {baseline.commit}"
            if baseline.commit and path in copied.index.entries:
                changes |= {} if entry == committed.entries.get(path) else {path: entry}
        await index.inherit_marks(git, target, committed, copied.index)
        return Baseline(
            source=copied.source.top,
            commit=copied.commit,
            snapshot=await snapshots.write(git, target, self.baseline_ref, copied.commit, changes),
            is_dirty=bool(changes),
            algorithm=algorithm,
            files=files,
            index=await index.digest(git, target),
            git_files=await trio.to_thread.run_sync(fingerprints.of_git_dir, git_dir),
            nested=inner,
        )

    async def _untracked(self, top: Path) -> list[str]:
        listed = await self.git.run(top, "ls-files", "-z", "--others", "--exclude-standard")
        own = tuple(f"{each.relative_to(top)}/" for each in self.storage if top in each.parents)
        return [path.removesuffix("/") for path in listed.fields if not path.startswith(own)]

    async def _nested(self, outer: Copied, path: str) -> Baseline | None:
        folder, target = outer.source.top / path, outer.target / path
        source = await trio.to_thread.run_sync(checkout_at, folder)
        if source and source.common_dir != outer.source.common_dir:
            await trio.to_thread.run_sync(outer.copy.make_folder, path)
            copied = await self.copy(source, target)
            await nested.clone(self.git, source, target, copied.commit)
            return await self.finish(copied, target / ".git")
        if outer.index.entries.get(path, "").startswith(index.GITLINK):
            await trio.to_thread.run_sync(outer.copy.make_folder, path)
            self.notices.append(
                f"the submodule {path} is empty in the worktree: it is not checked out in"
                f" {outer.source.top}. Run `git submodule update --init` where you need it."
            )
        elif await trio.to_thread.run_sync(os.path.lexists, folder / ".git"):
            self.notices.append(f"{folder} was not copied: it is a git worktree itself.")
        return None


def _fingerprints(top: Path, inner: Collection[str], algorithm: str) -> dict[str, str]:
    paths = fingerprints.walk(top, skip={".git", *inner})
    return {path: fingerprints.fingerprint(f"{top}/{path}", algorithm) for path in paths}


def _some(paths: Collection[str]) -> str:
    return min(paths) + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")
