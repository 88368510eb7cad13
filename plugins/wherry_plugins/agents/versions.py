"""Each CLI's version, and whether a newer one is out. Both are found in the background."""

import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import attrs
import trio

from wherry.api import BadInput, Call, Setting, decode, encode, write_private
from wherry_plugins.agents.adapter import Adapter
from wherry_plugins.agents.finding import Found

CHECK_VERSIONS = Setting(
    "agents.check_versions",
    bool,
    True,
    "Whether `agent list` asks npm or pip, once a day, for each CLI's newest version.",
)
DAY = 24 * 3600
ANSWER_SECONDS = 30

_VERSION = r"\d+(?:\.\d+)+(?:-[\w.]+)?"
_under_way: set[Path] = set()


@attrs.frozen
class Versions:
    installed: str | None = None
    program: str = ""
    """The path, size and time of the file that said so."""
    latest: str | None = None
    asked_at: float = 0.0

    @property
    def is_behind(self) -> bool | None:
        return (
            _rank(self.latest) > _rank(self.installed) if self.latest and self.installed else None
        )


def _rank(version: str) -> tuple[list[int], bool]:
    numbers, _, preview = version.partition("-")
    return [int(each) for each in re.sub(r"(\.0)+\Z", "", numbers).split(".")], not preview


def latest_command(install: str) -> list[str] | None:
    """Asks the tool that installs it, so that the user's own registry settings apply."""
    if found := re.fullmatch(
        r"npm (?:install|i) (?:-g|--global) (@?\w[\w./-]*)(?:@latest)?", install
    ):
        return ["npm", "view", "--no-update-notifier", found[1], "version"]
    if found := re.fullmatch(
        r"(?:pipx?|uv tool) install (?:\S+ )*(\w[\w.-]*)(?:@latest)?", install
    ):
        quietly = ("--disable-pip-version-check", "--no-input", "--ignore-requires-python")
        return ["pip", "index", "versions", *quietly, found[1]]
    return None


async def versions_of(call: Call, adapter: Adapter, found: Found) -> tuple[Versions, bool]:
    """What is known, and whether more is being found out. Only the person's call starts that."""
    if found.program is None:
        return Versions(), False
    file, env = call.context.folder() / f"version-{adapter.name}.json", call.origin.env
    known, program = await trio.to_thread.run_sync(_recall, file, found.program)
    opted_out = (env or os.environ).get("DO_NOT_TRACK", "").lower() not in ("", "0", "false")
    command = latest_command(adapter.install)
    may_ask = call.context.settings[CHECK_VERSIONS] and not opted_out
    ask = command if may_ask and not 0 <= time.time() - known.asked_at < DAY else None

    async def refresh(env: Mapping[str, str], fresh: Versions) -> None:
        try:
            if fresh.program != program:
                installed = await _version_from([str(found.program), "--version"], env, file.parent)
                fresh = attrs.evolve(fresh, installed=installed, program=program)
                await _keep(file, fresh)
            if ask:
                latest = await _version_from(ask, env, file.parent) or fresh.latest
                await _keep(file, attrs.evolve(fresh, latest=latest, asked_at=time.time()))
        finally:
            _under_way.discard(file)

    if (
        (ask or known.program != program)
        and call.caller.is_person
        and env
        and file not in _under_way
    ):
        _under_way.add(file)
        folders = [*env.get("PATH", "").split(os.pathsep), *found.more_path]
        path = os.pathsep.join(filter(os.path.isabs, folders))
        call.context.nursery.start_soon(refresh, {**env, "PATH": path}, known)
    installed = known.installed if known.program == program else None
    return Versions(installed, latest=known.latest if may_ask else None), file in _under_way


def _recall(file: Path, program: Path) -> tuple[Versions, str]:
    known, stamp = Versions(), ""
    with suppress(OSError, ValueError, BadInput):  # it is only a cache
        known = decode(json.loads(file.read_bytes()), Versions, file.name)
    with suppress(OSError):
        stat = program.stat()  # npm gives every file the same modification time
        stamp = f"{program.resolve()} {stat.st_size} {stat.st_ctime_ns}"
    return known, stamp


async def _keep(file: Path, versions: Versions) -> None:
    with suppress(OSError, BadInput):
        await trio.to_thread.run_sync(write_private, file, json.dumps(encode(versions)).encode())


async def _version_from(command: Sequence[str], env: Mapping[str, str], folder: Path) -> str | None:
    """It runs in wherry's own folder: a project's .npmrc must not choose whom npm asks."""
    names = (command[0], f"{command[0]}3")  # as pip often is
    program = next(filter(None, (shutil.which(name, path=env["PATH"]) for name in names)), None)
    if program is None:
        return None
    with trio.move_on_after(ANSWER_SECONDS), suppress(OSError, subprocess.CalledProcessError):
        done = await trio.run_process(
            [program, *command[1:]],
            capture_stdout=True,
            stderr=subprocess.DEVNULL,
            env=env,
            cwd=folder,
        )
        if version := re.search(_VERSION, done.stdout[:1000].decode(errors="replace")):
            return version[0]
    return None
