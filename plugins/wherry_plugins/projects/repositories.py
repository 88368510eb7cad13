"""Recognises git's checkouts from their files alone. It blocks, and runs no program.

A folder may have been downloaded, so nothing that it says about another folder is believed
unless that one says so too.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import attrs

ROOT_NOTE = "wherry-root"
"""A file in a worktree's own git directory that names the main checkout. git keeps no such
record for a repository made with `--separate-git-dir`."""

_LONGEST_POINTER = 8192


@attrs.frozen
class Checkout:
    top: Path
    git_dir: Path
    """Holds this checkout's HEAD and index."""
    common_dir: Path
    """Holds the objects and branches that all worktrees share."""
    root: Path
    """The main checkout, or for a bare repository the folder that stands for it."""

    @property
    def is_linked(self) -> bool:
        return self.git_dir != self.common_dir


def checkout_at(folder: Path) -> Checkout | None:
    """The checkout whose top is the real path `folder`, if there is one."""
    git_dir = _git_dir(folder)
    if git_dir is None or not os.path.lexists(git_dir / "HEAD"):
        return None
    if not os.path.lexists(git_dir / "commondir"):
        is_anothers = git_dir.name == ".git" and git_dir.parent != folder
        return None if is_anothers else Checkout(folder, git_dir, git_dir, folder)
    common = _follow(git_dir / "commondir")
    if common is None or git_dir.parent != common / "worktrees":
        return None
    if _follow(git_dir / "gitdir") != folder / ".git":
        return None
    return Checkout(folder, git_dir, common, _root(common, git_dir))


def bare_at(folder: Path) -> Checkout | None:
    """The repository whose git directory is `folder`, seen from its root."""
    if not all(os.path.lexists(folder / name) for name in ("HEAD", "objects", "refs")):
        return None
    root = _root(folder, folder)
    return Checkout(root, folder, folder, root)


def _root(common: Path, git_dir: Path) -> Path:
    claims = _claimed_roots(common, git_dir)
    return next((root for root in claims if root and _git_dir(root) == common), common)


def _claimed_roots(common: Path, git_dir: Path) -> Iterator[Path | None]:
    yield common.parent
    yield _follow(git_dir / ROOT_NOTE)
    if os.path.isfile(common / "config"):  # a submodule's names its checkout
        from dulwich.config import ConfigFile

        try:
            config = ConfigFile.from_path(common / "config", expand_includes=False)
            yield _real(common / os.fsdecode(config.get("core", "worktree")))
        except (OSError, KeyError, ValueError):
            return


def _git_dir(folder: Path) -> Path | None:
    marker = folder / ".git"
    return _real(marker) if os.path.isdir(marker) else _follow(marker, b"gitdir: ")


def _follow(pointer: Path, prefix: bytes = b"") -> Path | None:
    """The path that a one-line file names."""
    if not os.path.isfile(pointer):
        return None
    try:
        with pointer.open("rb") as file:
            line = file.read(_LONGEST_POINTER).rstrip(b"\r\n")
        named = os.fsdecode(line.removeprefix(prefix))
        return _real(pointer.parent / named) if line.startswith(prefix) else None
    except (OSError, ValueError):
        return None


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
