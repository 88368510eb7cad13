"""What a jailed command did to its view of a folder. It blocks, and follows no link."""

import filecmp
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Copied(NamedTuple):
    """When a copy was made, in nanoseconds by the disk's clock."""

    begun: int
    ended: int


def differences(view: Path, real: Path, copied: Copied | None) -> Iterator[tuple[str, str]]:
    """`added`, `changed` or `deleted`, and a path. A whole folder is one, and ends in a slash.

    An overlay's `view` holds only what was written, and a copy holds everything. So a copy also
    differs where someone else has changed the real folder meanwhile, and that is left out.
    """
    pending = [("", copied is not None)]
    while pending:
        folder, is_whole = pending.pop()
        with suppress(OSError):  # it was made unreadable, or the real one has just gone
            is_whole = is_whole or _is_opaque(view / folder)
            ours, theirs = _entries(view / folder), _entries(real / folder)
            for name in sorted(ours.keys() | theirs.keys() if is_whole else ours):
                new, old, path = ours.get(name), theirs.get(name), folder + name
                if new and old and all(e.is_dir(follow_symlinks=False) for e in (new, old)):
                    pending.append((f"{path}/", is_whole))
                elif copied and _is_anothers(real / folder, new, old, copied):
                    continue
                elif new is None or _is_whiteout(new):
                    yield from [("deleted", _shown(path, old))] if old else ()
                elif old is None:
                    yield "added", _shown(path, new)
                elif not _is_same(new, old):
                    yield "changed", path


def _is_anothers(
    folder: Path, new: os.DirEntry[str] | None, old: os.DirEntry[str] | None, copied: Copied
) -> bool:
    """The real one has changed since the copy, and nothing shows that the command touched it."""
    real = old.stat(follow_symlinks=False) if old else folder.stat()
    is_touched = new and new.stat(follow_symlinks=False).st_ctime_ns >= copied.ended
    return real.st_ctime_ns > copied.begun and not is_touched


def _entries(folder: Path) -> dict[str, os.DirEntry[str]]:
    return {each.name: each for each in os.scandir(folder)}


def _shown(path: str, entry: os.DirEntry[str]) -> str:
    return path + "/" * entry.is_dir(follow_symlinks=False)


def _is_whiteout(entry: os.DirEntry[str]) -> bool:
    return stat.S_ISCHR(entry.stat(follow_symlinks=False).st_mode)


def _is_opaque(folder: Path) -> bool:
    """It was deleted and made again, so nothing of the real one shows through."""
    return sys.platform == "linux" and "user.overlay.opaque" in os.listxattr(folder)


def _is_same(new: os.DirEntry[str], old: os.DirEntry[str]) -> bool:
    if new.stat(follow_symlinks=False).st_mode != old.stat(follow_symlinks=False).st_mode:
        return False
    if new.is_symlink():
        return os.readlink(new) == os.readlink(old)
    return not new.is_file() or filecmp.cmp(new.path, old.path)
