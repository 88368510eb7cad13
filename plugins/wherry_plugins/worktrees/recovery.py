"""Recovery refs: the files that a removed worktree began with may by now exist nowhere else.

The newest `ALWAYS_KEPT` stay. An older one goes only when a newer one is the same, or when the
person's branches hold both its commit and every change that it adds.
"""

import time
from pathlib import Path

import trio

from wherry.api import Failed
from wherry_plugins.git.api import Git
from wherry_plugins.projects.api import checkout_at
from wherry_plugins.worktrees.nested import LOCAL_ONLY
from wherry_plugins.worktrees.records import Baseline, Record
from wherry_plugins.worktrees.seeding import head

PREFIX = "refs/wherry/recovery"
ALWAYS_KEPT = 20
COMMITS_SEARCHED = 1000

_PERSONS_BRANCHES = ("--exclude=wherry/*", "--branches")
_RAW = ("-z", "-r", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")


def _ref_for(record: Record) -> str:
    return f"{PREFIX}/{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{record.name}"


async def save(git: Git, record: Record, baseline: Baseline) -> list[Path]:
    """Write a ref in the repository, and in each nested one that needs it. Returns where."""
    ref = _ref_for(record)
    written = await _save_nested(git, record.dir, baseline, ref)
    await git.run(record.root, "update-ref", ref, baseline.snapshot)
    return [record.root, *written]


async def retire_baseline(git: Git, record: Record) -> None:
    """Turn the baseline of a worktree that the person removed into a recovery ref."""
    if (await git.run(record.root, "for-each-ref", record.baseline_ref)).data:
        await git.run(record.root, "update-ref", _ref_for(record), record.baseline_ref)
        await git.run(record.root, "update-ref", "-d", record.baseline_ref)


async def _save_nested(git: Git, top: Path, outer: Baseline, ref: str) -> list[Path]:
    written = []
    for path, inner in outer.nested.items():
        if not await trio.to_thread.run_sync(checkout_at, inner.source):
            raise Failed(f"{inner.source} is gone, so its copy may be the only one.")
        if inner.is_dirty or await head(git, inner.source) != inner.commit:
            await git.run(
                inner.source,
                *("fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head"),
                *("--no-recurse-submodules", "--", top / path, f"{inner.snapshot}:{ref}"),
                config=LOCAL_ONLY,
            )
            await git.run(inner.source, "rev-parse", "--verify", ref)
            written.append(inner.source)
        written += await _save_nested(git, top / path, inner, ref)
    return written


async def prune(git: Git, root: Path) -> None:
    fields = "--format=%(refname) %(objectname) %(tree) %(parent)"
    listed = await git.run(root, "for-each-ref", "--sort=-refname", fields, PREFIX)
    rows = [line.split(" ", 3) for line in listed.text.split("\n") if line]
    seen = {(tree, parent) for _, _, tree, parent in rows[:ALWAYS_KEPT]}
    spare, distinct = [], []
    for ref, commit, tree, parent in rows[ALWAYS_KEPT:]:
        if (tree, parent) in seen:
            spare.append((ref, commit))
        elif parent:
            distinct.append((ref, commit, parent))
        seen.add((tree, parent))
    if distinct:
        spare += await _on_branches(git, root, distinct)
    if spare:
        orders = "".join(f"delete {ref} {commit}\n" for ref, commit in spare)
        await git.run(root, "update-ref", "--stdin", stdin=orders.encode())


async def _on_branches(
    git: Git, root: Path, refs: list[tuple[str, str, str]]
) -> list[tuple[str, str]]:
    """The same few commands, however many `refs` there are."""
    commits = "".join(f"{commit}\n" for _, commit, _ in refs).encode()
    outside = await git.run(root, "rev-list", "--stdin", "--not", *_PERSONS_BRANCHES, stdin=commits)
    recent = await git.run(root, "rev-list", f"--max-count={COMMITS_SEARCHED}", *_PERSONS_BRANCHES)
    landed = set().union(*(await _changes(git, root, recent.data)).values())
    saved, unreachable = await _changes(git, root, commits), set(outside.text.split())
    return [
        (ref, commit)
        for ref, commit, parent in refs
        if parent not in unreachable and saved[commit] <= landed
    ]


async def _changes(git: Git, root: Path, commits: bytes) -> dict[str, set[tuple[str, str, str]]]:
    """For each commit, the mode, id and path of what it changes."""
    listed = await git.run(root, "diff-tree", "--stdin", "--always", *_RAW, stdin=commits)
    found: dict[str, set[tuple[str, str, str]]] = {}
    fields, commit = iter(listed.fields), ""
    for field in fields:
        if field.startswith(":"):
            _, mode, _, blob, _ = field.split()
            found[commit].add((mode, blob, next(fields)))
        else:
            commit = field
            found[commit] = set()
    return found
