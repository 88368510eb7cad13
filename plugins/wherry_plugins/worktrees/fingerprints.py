"""Reads what is really on disk, whatever git would say of it. It runs in a worker thread."""

import hashlib
import os
import re
import stat
from collections.abc import Container, Iterator
from pathlib import Path

import trio

CHUNK = 1 << 20
READ = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
LINK_MODE = "120000"

# Commands that only look rewrite these. What is staged is compared through git.
_RESTLESS = re.compile(r"index|sharedindex\.\w+|FETCH_HEAD|fsmonitor--daemon[./].*")


def walk(top: Path, skip: Container[str] = ()) -> Iterator[str]:
    """The path from `top` of everything but folders. No link is followed, and no error hidden."""
    pending = [""]
    while pending:
        prefix = pending.pop()
        with os.scandir(f"{top}/{prefix}") as entries:
            for entry in entries:
                trio.from_thread.check_cancelled()
                path = prefix + entry.name
                if not entry.is_dir(follow_symlinks=False):
                    yield path
                elif path not in skip:
                    pending.append(f"{path}/")


def fingerprint(path: str, algorithm: str) -> str:
    """`MODE ID`: the type and permissions, and the id that git gives to exactly these bytes."""
    found = os.lstat(path)
    if stat.S_ISLNK(found.st_mode):
        target = os.fsencode(os.readlink(path))
        return f"{LINK_MODE} {hashlib.new(algorithm, _header(len(target)) + target).hexdigest()}"
    digest = hashlib.new(algorithm, _header(found.st_size))
    if stat.S_ISREG(found.st_mode):
        file = os.open(path, READ)
        try:
            while chunk := os.read(file, min(found.st_size + 1, CHUNK)):
                trio.from_thread.check_cancelled()
                digest.update(chunk)
        finally:
            os.close(file)
    return f"{found.st_mode:o} {digest.hexdigest()}"


def as_git_entry(found: str) -> str:
    """A fingerprint with the mode that git would store, which has one bit of the permissions."""
    mode, _, blob = found.partition(" ")
    if mode != LINK_MODE:
        mode = "100755" if int(mode, 8) & stat.S_IXUSR else "100644"
    return f"{mode} {blob}"


def of_git_dir(git_dir: Path) -> dict[str, str]:
    """Any commit, checkout, lock, rebase or bisection shows here, known to wherry or not."""
    paths = (path for path in walk(git_dir) if not _RESTLESS.fullmatch(path))
    return {path: _of_git_file(git_dir, path) for path in paths}


def _of_git_file(git_dir: Path, path: str) -> str:
    if path.startswith("objects/"):  # named by their content
        return ""
    if path.startswith("logs/"):  # `git gc` rewrites a reflog, so only its commits count
        commits = re.findall(rb"^\w+ (\w+) ", (git_dir / path).read_bytes(), re.MULTILINE)
        return hashlib.sha256(b" ".join(sorted(set(commits)))).hexdigest()
    return fingerprint(f"{git_dir}/{path}", "sha256")


def _header(size: int) -> bytes:
    return b"blob %d\0" % size
