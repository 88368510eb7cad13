"""From a folder to its project. It blocks, and runs no program."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path

import attrs

from wherry.api import BadInput, Refused
from wherry_plugins.projects.repositories import Checkout, bare_at, checkout_at


@attrs.frozen
class Project:
    root: Path
    """The same for every worktree of a repository."""
    name: str
    git_dir: Path | None
    """git's common directory."""


@attrs.frozen
class Place:
    """A folder in a project. All of its paths are real ones."""

    project: Project
    checkout: Path
    """The top of the working tree that holds `folder`, or without git the project's root."""
    folder: Path


def real_folder(path: Path) -> Path:
    """`path` without links. Raises `BadInput` unless it is a folder."""
    try:
        folder = Path(os.path.realpath(path, strict=True))
        is_folder = stat.S_ISDIR(folder.stat().st_mode)
    except FileNotFoundError:
        raise BadInput(f"there is no folder {path}. Check the path.") from None
    except OSError as error:
        raise BadInput(f"cannot open {path}: {error.strerror}. Check the path.") from None
    except ValueError:
        raise BadInput(f"{str(path)!r} cannot be a folder's name. Check the path.") from None
    if not is_folder:
        raise BadInput(f"{path} is a file. Name a folder, such as {folder.parent}.")
    return folder


def discover(folder: Path, storage: Sequence[Path]) -> tuple[Place, Checkout | None]:
    """The place that the real path `folder` is, and the checkout that holds it."""
    lineage = (folder, *folder.parents)
    if stored := [each for each in lineage if is_beneath(each, storage)]:
        checkout: Checkout | None = _managed_worktree(stored, storage)
    else:
        checkout = _nearest_checkout(lineage)
    marked = next((each for each in lineage if _is_marked(each, storage)), None)
    if checkout is None:
        root = marked or folder
        return Place(_project(root, None), root, folder), None
    root = checkout.root
    if marked and marked.is_relative_to(checkout.top) and root != checkout.common_dir:
        twin = root / marked.relative_to(checkout.top)
        if twin != root and os.path.isdir(twin) and os.path.realpath(twin) == str(twin):
            root = root if os.path.lexists(marked / ".git") else twin
    return Place(_project(root, checkout.common_dir), checkout.top, folder), checkout


def is_beneath(path: Path, folders: Sequence[Path]) -> bool:
    """Whether `path` is one of `folders`, or inside one."""
    parts = path.parts
    return any(parts[: len(each.parts)] == each.parts for each in folders)


def _nearest_checkout(lineage: Sequence[Path]) -> Checkout | None:
    for each in lineage:
        if os.path.lexists(f"{each}/.git"):
            return checkout_at(each)
        if os.path.lexists(f"{each}/HEAD") and (bare := bare_at(each)):
            return bare
    return None


def _managed_worktree(stored: Sequence[Path], storage: Sequence[Path]) -> Checkout:
    """The outermost one, so that its submodules belong to the same project."""
    for each in reversed(stored):
        checkout = checkout_at(each) if os.path.lexists(f"{each}/.git") else None
        if checkout and checkout.is_linked and not is_beneath(checkout.root, storage):
            return checkout
    raise Refused(f"{stored[0]} is wherry's own storage, not a project. Choose another folder.")


def _is_marked(folder: Path, storage: Sequence[Path]) -> bool:
    if os.path.lexists(f"{folder}/.git") or os.path.isfile(f"{folder}/WHERRY.md"):
        return True
    # WHERRY_HOME=~/.wherry must not turn the home folder into one project.
    return os.path.isdir(f"{folder}/.wherry") and (folder / ".wherry").resolve() not in storage


def _project(root: Path, git_dir: Path | None) -> Project:
    name = root.name.removesuffix(".git") if root == git_dir else root.name
    return Project(root, name or str(root), git_dir)
