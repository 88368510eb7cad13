"""Finding an agent CLI as the user's shell would."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

import attrs

from wherry.api import Failed, Setting, Settings
from wherry_plugins.agents.adapter import Adapter
from wherry_plugins.panes.api import login_environment

PATHS = Setting[dict[str, str]](
    "agents.paths", dict[str, str], {}, "An agent's program by name, in place of searching for it."
)


@attrs.frozen
class Found:
    program: Path | None
    looked: tuple[str, ...]
    more_path: tuple[str, ...] = ()
    """Folders that the pane's PATH lacks. A script found in them needs its interpreter too."""


class Finder:
    """Asks the shell at most once, and only if the caller's own PATH will not do."""

    def __init__(self, settings: Settings, env: Mapping[str, str] | None) -> None:
        self._paths = settings[PATHS]
        self._env = env or {}
        self._shell: list[str] | Failed | None = None

    async def find(self, adapter: Adapter) -> Found:
        if not adapter.program:  # it needs none, but has yet to be set up
            return Found(None, ())
        if chosen := self._paths.get(adapter.name):
            program = self._executable(chosen)
            return Found(program, (f"{chosen}, as {PATHS.key}.{adapter.name} says",))
        own = _folders(self._env)
        looked = [f"your PATH ({os.pathsep.join(own)})"]
        if program := _which(adapter, own):
            return Found(program, tuple(looked))
        if self._shell is None:
            try:
                self._shell = _folders(await login_environment(self._env or os.environ))
            except Failed as error:
                self._shell = error
        more = [] if isinstance(self._shell, Failed) else [f for f in self._shell if f not in own]
        if isinstance(self._shell, Failed):
            looked.append(f"not your shell's PATH: {self._shell}")
        else:
            looked.append(f"what your shell adds to it ({os.pathsep.join(more) or 'nothing'})")
        if (program := _which(adapter, more)) is None:
            looked += adapter.places
            program = next(filter(None, map(self._executable, adapter.places)), None)
        return Found(program, tuple(looked), tuple(more))

    def _executable(self, text: str) -> Path | None:
        path = Path(os.path.expanduser(text))
        return path if path.is_absolute() and shutil.which(path) else None


def _folders(env: Mapping[str, str]) -> list[str]:
    # A relative entry would let a project's own file pass for the agent.
    return [each for each in env.get("PATH", "").split(os.pathsep) if os.path.isabs(each)]


def _which(adapter: Adapter, folders: list[str]) -> Path | None:
    found = shutil.which(adapter.program, path=os.pathsep.join(folders))
    return Path(found) if found else None
