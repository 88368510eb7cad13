"""Which projects have the jail on, and what this machine can give them."""

import os
import secrets
import shutil
import sys
from pathlib import Path
from typing import Self

import attrs
import trio

from wherry.api import Context, Event, Setting
from wherry_plugins.jail.cell import Cell, environment
from wherry_plugins.projects.api import Place, Projects

SCHEMA = "CREATE TABLE jailed (root BLOB PRIMARY KEY)"
PROBE_SECONDS = 10
GUARDED = (".git", ".wherry")
# Not the PATH, which may name a folder that an agent can write.
PLACES = "/usr/local/bin:/usr/bin:/bin:/run/current-system/sw/bin"


def _check_paths(paths: list[str]) -> None:
    for each in paths:
        if not os.path.isabs(os.path.expanduser(each)):
            raise ValueError(f"expected a full path, not {each}")


PROGRAM = Setting(
    "jail.program",
    str,
    "",
    "The full path of `bwrap`, if it is not among the system's programs.",
    lambda path: _check_paths([path] * bool(path)),
)
READABLE = Setting[list[str]](
    "jail.readable",
    list[str],
    [],
    "More folders that jailed commands can read, such as `~/.pyenv`.",
    _check_paths,
)


class Unavailable(Exception):
    """The message says why, as a clause."""


@attrs.frozen
class JailSwitched(Event):
    """A project's jail was turned on or off."""

    kind = "jail.switched"
    project: Path


class Jail:
    def __init__(self, context: Context, roots: set[Path]) -> None:
        self.roots = roots
        self._context, self._folder = context, context.folder()
        self._overlays: dict[tuple[str, tuple[Path, ...]], bool] = {}

    @classmethod
    async def load(cls, context: Context) -> Self:
        rows = await context.store.execute("SELECT root FROM jailed")
        return cls(context, {Path(os.fsdecode(root)) for (root,) in rows})

    async def switch(self, root: Path, *, on: bool) -> None:
        query = "REPLACE INTO jailed VALUES (?)" if on else "DELETE FROM jailed WHERE root = ?"
        await self._context.store.execute(query, os.fsencode(root))
        (self.roots.add if on else self.roots.discard)(root)
        self._overlays.clear()
        self._context.bus.publish(JailSwitched(root))

    async def cell(self, place: Place) -> Cell:
        """One for `place`, yet to be built. Raises `Unavailable`."""
        top, git_dir = place.checkout, place.project.git_dir
        tops = (top, git_dir) if git_dir and not git_dir.is_relative_to(top) else (top,)
        readable = _expanded(self._context.settings[READABLE])
        private = (*self._context.get(Projects).storage, Path.home().resolve())
        for shown in (*tops, *readable):
            if any(each.is_relative_to(shown.resolve()) for each in private):
                raise Unavailable(f"{shown} holds your home folder, or wherry's own files")
        scratch = self._folder / secrets.token_hex(6)
        cell = Cell(self._program(), scratch, tops, readable, tuple(sorted(private)), True)
        if (key := (cell.program, tops)) not in self._overlays:
            works = await _failure(cell) is None
            if not works and (cause := await _failure(attrs.evolve(cell, is_overlay=False))):
                raise Unavailable(f"bubblewrap does not work here ({cause})")
            self._overlays[key] = works
        return attrs.evolve(cell, is_overlay=self._overlays[key])

    async def sandbox(self, place: Place, more: tuple[Path, ...]) -> Cell:
        """The same walls, but the checkout and `more` are the real ones. git's files are not."""
        cell = await self.cell(place)
        for shown in more:
            if any(each.is_relative_to(shown) for each in cell.private):
                raise Unavailable(f"{shown} holds your home folder, or wherry's own files")
        readable, kept = (*cell.readable, *cell.tops[1:]), (place.checkout, *more)
        guarded = await trio.to_thread.run_sync(_guarded, place, kept)
        return attrs.evolve(
            cell, tops=(), readable=readable, kept=kept, guarded=guarded, is_overlay=True
        )

    def _program(self) -> str:
        if sys.platform != "linux":
            raise Unavailable("the jail needs Linux, or WSL 2")
        wanted = os.path.expanduser(self._context.settings[PROGRAM])
        if program := shutil.which(wanted or "bwrap", path=PLACES):
            return program
        raise Unavailable(
            f"there is no program {wanted}" if wanted else "bubblewrap is not installed"
        )


def _guarded(place: Place, kept: tuple[Path, ...]) -> tuple[Path, ...]:
    """An added folder may hold this project, or be a folder of repositories."""
    inner = (each.parent for top in kept for each in top.glob("*/.git"))
    found = [top / name for top in (*kept, place.project.root, *inner) for name in GUARDED]
    found += filter(None, [place.project.git_dir])
    real = dict.fromkeys(Path(os.path.realpath(each)) for each in found)
    return tuple(each for each in real if any(each.is_relative_to(top) for top in kept))


def _expanded(paths: list[str]) -> tuple[Path, ...]:
    return tuple(Path(os.path.expanduser(each)) for each in paths)


async def _failure(cell: Cell) -> str | None:
    try:
        with trio.move_on_after(PROBE_SECONDS):
            await cell.build(empty=True)
            argv = cell.around(["/bin/sh", "-c", ":"], Path("/"))
            done = await trio.run_process(
                argv, env=environment({}), capture_stderr=True, check=False
            )
            said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            return (said or f"it exited with {done.returncode}") if done.returncode else None
        return f"it did not start in {PROBE_SECONDS} seconds"
    except OSError as error:
        return str(error)
    finally:
        with trio.CancelScope(shield=True):
            await cell.discard()
