"""Copies files byte for byte from a folder that may be changing. It runs in a worker thread."""

import os
import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import trio

from wherry_plugins.worktrees.fingerprints import CHUNK, READ

TICK_SECONDS = 0.02
"""Two writes closer than this can leave a file with the same timestamps."""

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"

_Stamp = tuple[int, int, int, int]


class Copy:
    def __init__(self, source: Path, target: Path) -> None:
        self.files: dict[str, _Stamp | None] = {}
        """What has been copied, and how its original looked, if that will show a later write."""
        self.folders: list[str] = []
        """Listed paths that are folders in the source."""
        self.pointers: set[str] = set()
        """Files that only stand for content in Git LFS."""
        self._source = source
        self._target = target
        self._made = {""}

    def update(self, paths: Iterable[str]) -> list[str]:
        """Make the target hold those of `paths` that exist, and return the ones that changed."""
        wanted = self._look(paths)
        stale = [path for path, stamp in self.files.items() if stamp != wanted.get(path, ())]
        for path in stale:
            self._remove(path)
        fresh = [path for path in wanted if path not in self.files]
        for path in fresh:
            trio.from_thread.check_cancelled()
            stamp = wanted[path]
            is_recent = abs(time.time_ns() - stamp[-1]) < TICK_SECONDS * 1e9
            try:
                self._copy(path)
            except OSError:
                if self._look_at(path) == stamp:
                    raise
                is_recent = True  # it was replaced or deleted just now
            self.files[path] = None if is_recent else stamp
        return sorted({*stale, *fresh})

    def _look(self, paths: Iterable[str]) -> dict[str, _Stamp]:
        real = {"": True}

        def is_real(folder: str) -> bool:
            """git's index can name files beneath what has since become a link."""
            if folder not in real:
                above = is_real(folder.rpartition("/")[0])
                real[folder] = above and not os.path.islink(f"{self._source}/{folder}")
            return real[folder]

        stamps = {path: self._look_at(path) for path in paths if is_real(path.rpartition("/")[0])}
        kinds = {path: stat.S_IFMT(stamp[0]) for path, stamp in stamps.items()}
        self.folders = [path for path, kind in kinds.items() if kind == stat.S_IFDIR]
        return {path: stamps[path] for path in kinds if kinds[path] in (stat.S_IFREG, stat.S_IFLNK)}

    def _look_at(self, path: str) -> _Stamp:
        try:
            found = os.lstat(f"{self._source}/{path}")
        except (FileNotFoundError, NotADirectoryError):
            return 0, 0, 0, 0
        return found.st_mode, found.st_ino, found.st_size, found.st_ctime_ns

    def make_folder(self, folder: str) -> None:
        """Fails, rather than write through a link."""
        if folder not in self._made:
            self.make_folder(folder.rpartition("/")[0])
            os.mkdir(f"{self._target}/{folder}")
            self._made.add(folder)

    def _copy(self, path: str) -> None:
        source, target = f"{self._source}/{path}", f"{self._target}/{path}"
        self.make_folder(path.rpartition("/")[0])
        if os.path.islink(source):
            os.symlink(os.readlink(source), target)
            return
        with open(os.open(source, READ), "rb", buffering=0) as original:
            found = os.fstat(original.fileno())
            with open(target, "xb", buffering=CHUNK if found.st_size > CHUNK else 4096) as copy:
                left = found.st_size  # a log that grows must not hold the copy up
                while left and (chunk := original.read(min(left, CHUNK))):
                    trio.from_thread.check_cancelled()
                    if len(chunk) == found.st_size < 1024 and chunk.startswith(_LFS_POINTER):
                        self.pointers.add(path)
                    left -= copy.write(chunk)
                copy.flush()
                os.fchmod(copy.fileno(), found.st_mode & 0o777)
                # git reads a file again at every status while it is no older than the index.
                os.utime(copy.fileno(), ns=(found.st_atime_ns, found.st_mtime_ns))

    def _remove(self, path: str) -> None:
        del self.files[path]
        self.pointers.discard(path)
        with suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(f"{self._target}/{path}")
        with suppress(OSError):  # up to the first folder that still holds something
            while path := path.rpartition("/")[0]:
                os.rmdir(f"{self._target}/{path}")
                self._made.discard(path)
