"""Looks for any reason to keep a worktree. A check that cannot be made raises."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

import trio

from wherry_plugins.git.api import Git
from wherry_plugins.worktrees import fingerprints, index
from wherry_plugins.worktrees.records import Baseline, Record

# Only what a tool writes for itself. People patch node_modules and .venv, so those are not here.
_CACHE = re.compile(
    r"(.*/)?(__pycache__/[^/]+\.pyc|\.(pytest|mypy|ruff)_cache/.+"
    r"|\.DS_Store|\.eslintcache|[^/]+\.tsbuildinfo)"
)

_MEANINGS = {
    r"locked": "is locked",
    r"rebase-.*": "has a rebase in progress",
    r"MERGE_HEAD|CHERRY_PICK_HEAD|REVERT_HEAD|BISECT_.*": "has a git operation in progress",
    r"COMMIT_EDITMSG": "has had commits made in it",
    r"HEAD|logs/HEAD": "has been on another commit or branch",
    r"modules/.*": "has a submodule that was filled later",
}


async def objection(git: Git, record: Record, baseline: Baseline) -> str | None:
    """Why the worktree must be kept, or None if it is exactly as it was handed over."""
    if not await trio.to_thread.run_sync(_is_real_folder, record.dir):
        return "its folder was deleted or moved, so it could not be checked"
    if user := await trio.to_thread.run_sync(_user, record.dir):
        return f"{user} is still running in it"
    if await _has_commits(git, record):
        return "it has new commits"
    return await _difference(git, record.dir, record.git_dir, baseline, "")


def objection_to_half_made(record: Record) -> str | None:
    """It has no baseline, so each of its bytes must be found in its source. Blocks."""
    if os.path.lexists(record.git_dir / "COMMIT_EDITMSG"):
        return "it has had commits made in it"
    if not record.dir.exists():
        return None
    for path in fingerprints.walk(record.dir):
        if ".git" in path.split("/"):
            if path.endswith("/COMMIT_EDITMSG"):
                return "a repository in it has had commits made in it"
        elif not _is_start_of(record.dir / path, record.source / path):
            return f"{path} is not as it is in {record.source}"
    return None


def _is_start_of(copy: Path, original: Path) -> bool:
    if copy.is_symlink():
        return original.is_symlink() and copy.readlink() == original.readlink()
    if not (copy.is_file() and original.is_file()):
        return False
    with copy.open("rb") as part, original.open("rb") as whole:
        chunks = iter(lambda: part.read(fingerprints.CHUNK), b"")
        return all(chunk == whole.read(len(chunk)) for chunk in chunks)


async def _has_commits(git: Git, record: Record) -> bool:
    """Whether its branch is, or ever was, anywhere but where it began."""
    tip = await git.run(record.root, "rev-parse", "--verify", record.branch_ref)
    past = await git.run(record.root, "rev-list", "--walk-reflogs", record.branch_ref, "--")
    return {tip.text, *past.text.split()} != {record.commit}


def _user(folder: Path) -> str | None:
    import psutil

    for process in psutil.process_iter():
        try:
            if Path(process.cwd()).is_relative_to(folder):
                return f"{process.name()} (process {process.pid})"
        except psutil.Error:  # it has ended, or is another user's and cannot get in
            continue
    return None


async def _difference(
    git: Git, top: Path, git_dir: Path, baseline: Baseline, prefix: str
) -> str | None:
    subject = f"the repository {prefix.rstrip('/')} in it" if prefix else "it"
    found = await trio.to_thread.run_sync(fingerprints.of_git_dir, git_dir)
    if meaning := _meaning(baseline.git_files, found):
        return f"{subject} {meaning}"
    if await index.digest(git, top) != baseline.index:
        return f"{subject} has staged changes"
    for path, inner in baseline.nested.items():
        folder = top / path
        if not await trio.to_thread.run_sync(_is_real_folder, folder / ".git"):
            return f"the repository {prefix}{path} in it was deleted or moved"
        if reason := await _difference(git, folder, folder / ".git", inner, f"{prefix}{path}/"):
            return reason
    change = await trio.to_thread.run_sync(_changed_file, top, baseline)
    return change and prefix + change


def _meaning(before: Mapping[str, str], after: Mapping[str, str]) -> str | None:
    changed = sorted({path for path, _ in before.items() ^ after.items()})
    for pattern, meaning in _MEANINGS.items():
        if any(re.fullmatch(pattern, path) for path in changed):
            return meaning
    return f"has a change in git's own files ({changed[0]})" if changed else None


def _is_real_folder(path: Path) -> bool:
    return path.is_dir() and os.path.realpath(path) == str(path)


def _changed_file(top: Path, baseline: Baseline) -> str | None:
    seen = set()
    for path in fingerprints.walk(top, skip={".git", *baseline.nested}):
        if path in baseline.files:
            seen.add(path)
        elif not _CACHE.fullmatch(path):
            return f"{path} is new"
    for path, expected in baseline.files.items():
        if path not in seen:
            return f"{path} was deleted"
        if fingerprints.fingerprint(f"{top}/{path}", baseline.algorithm) != expected:
            return f"{path} was changed"
    return None
