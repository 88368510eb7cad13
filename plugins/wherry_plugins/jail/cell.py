"""One command's view of the disk, as bubblewrap's arguments."""

import functools
import glob
import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import attrs
import trio

from wherry.api import Failed
from wherry_plugins.jail.differences import Copied, differences

HOME = "/tmp/home"
TMP_BYTES = 2 << 30
TICK_SECONDS = 0.01
"""Of the clock that dates files, which tells the copying from the command's own writes."""
_SYSTEM = (
    "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store /etc/alternatives /etc/ld.so.cache"
    " /etc/passwd /etc/group /etc/hosts /etc/nsswitch.conf /etc/localtime /etc/os-release"
    " /etc/protocols /etc/services /etc/mime.types /etc/fonts /etc/ssl/certs /etc/ssl/openssl.cnf"
    " /etc/java* /etc/perl /etc/python3*"
)
_WALLS = (
    "--unshare-all --unshare-user --cap-drop ALL --new-session --die-with-parent --hostname jail"
    f" --proc /proc --dev /dev --size {TMP_BYTES} --tmpfs /tmp --dir {HOME}"
    f" --size {TMP_BYTES} --tmpfs /dev/shm --remount-ro /dev"
)
_PASSED = ("PATH", "LANG", "LANGUAGE", "LC_*", "TZ", "VIRTUAL_ENV", "JAVA_HOME", "WHERRY_PORT")


def environment(env: Mapping[str, str]) -> dict[str, str]:
    """Start bubblewrap itself with this, since a jailed process can read that one's too."""
    kept = {k: v for k, v in env.items() if any(fnmatchcase(k, each) for each in _PASSED)}
    for role in ("AUTHOR", "COMMITTER"):
        kept |= {f"GIT_{role}_NAME": "jail", f"GIT_{role}_EMAIL": "jail@localhost"}
    path = ":".join(filter(None, [env.get("PATH"), "/usr/local/bin:/usr/bin:/bin"]))
    return kept | {"HOME": HOME, "PATH": path}  # the user's own programs may be out of sight


@attrs.frozen
class Cell:
    """It is plain data, so that the next engine can clear up after a command."""

    program: str
    scratch: Path
    tops: tuple[Path, ...]
    """The checkout, and git's folder if that is elsewhere."""
    readable: tuple[Path, ...]
    private: tuple[Path, ...]
    """Never shown, even where a system keeps them under `/usr`."""
    is_overlay: bool
    kept: tuple[Path, ...] = ()
    """In a sandbox, the folders that it really writes. It then has no `tops`."""
    guarded: tuple[Path, ...] = ()
    """Read-only parts of those, since what is written there would later run unconfined."""

    async def build(self, *, empty: bool = False) -> None:
        os.makedirs(self.scratch / "begun", 0o700)
        for number, top in enumerate(self.tops):
            os.mkdir(self._view(number), 0o700)
            os.mkdir(self.scratch / f"work-{number}")
            if not (self.is_overlay or empty):
                copy = ["cp", "-a", "--reflink=auto", f"{top}/.", str(self._view(number))]
                done = await trio.run_process(copy, capture_stderr=True, check=False)
                if done.returncode:
                    cause = done.stderr.decode(errors="replace").partition("\n")[0]
                    raise Failed(f"cannot copy {top} for the jail: {cause}. Nothing was run.")
        if not (self.is_overlay or empty):
            await trio.sleep(TICK_SECONDS)
        os.mkdir(self.scratch / "built")

    def around(self, argv: Sequence[str], folder: Path) -> list[str]:
        words: list[object] = [self.program, *_WALLS.split(), *_system()]
        for each in self.private:
            if each.is_dir() and any(each.is_relative_to(shown) for shown in _SYSTEM.split()):
                words += ["--size", TMP_BYTES, "--tmpfs", each]
        for each in self.readable:
            words += ["--ro-bind-try", each, each]
        for each in self.kept:
            words += ["--bind", each, each]
        for each in self.guarded:
            words += ["--ro-bind-try", each, each]
        for number, top in enumerate(self.tops):
            view, work = self._view(number), self.scratch / f"work-{number}"
            overlay = ["--overlay-src", top, "--overlay", view, work]
            words += [*(overlay if self.is_overlay else ["--bind", view]), top]
        return [*map(str, words), "--remount-ro", "/", "--chdir", str(folder), "--", *argv]

    def changes(self) -> list[str]:
        """As in `added src/a.py`. It blocks."""
        try:
            times = [os.stat(self.scratch / each).st_ctime_ns for each in ("begun", "built")]
        except FileNotFoundError:  # so the command never began
            return []
        copied = None if self.is_overlay else Copied(*times)
        found = [
            (kind, ".git/" * number + path)
            for number, top in enumerate(self.tops)
            for kind, path in differences(self._view(number), top, copied)
        ]
        shown: dict[str, None] = {}
        for kind, path in found:
            if not (gits := re.match(r"((?:.*?/)??\.git/)(.+)", path)):
                shown[f"{kind} {path}"] = None
            elif gits[2].rpartition("/")[2] != "index":  # which even `git status` writes
                shown[f"changed {gits[1]}"] = None
        return list(shown)

    async def discard(self) -> None:
        """Unlike `shutil.rmtree`, these manage any depth, and folders that were made unreadable."""
        for words in (["rm", "-rf"], ["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            if os.path.lexists(self.scratch):  # noqa: ASYNC240 - one stat
                await trio.run_process(
                    [*words, self.scratch], stderr=subprocess.DEVNULL, check=False
                )

    def _view(self, number: int) -> Path:
        return self.scratch / f"view-{number}"


@functools.cache
def _system() -> list[str]:
    words: list[str] = []
    for path in (path for pattern in _SYSTEM.split() for path in sorted(glob.glob(pattern))):
        # A link costs nothing, and each mount a third of a millisecond.
        is_merged = os.path.islink(path) and os.path.realpath(path).startswith("/usr/")
        words += (
            ["--symlink", os.path.realpath(path), path]
            if is_merged
            else ["--ro-bind-try", *[path] * 2]
        )
    return words
