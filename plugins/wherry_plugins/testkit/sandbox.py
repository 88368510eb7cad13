"""A clean environment, built from nothing."""

import os
import shlex
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import psutil

from wherry_plugins.testkit import processes
from wherry_plugins.testkit.network import PrivateNetwork
from wherry_plugins.testkit.programs import ordinary_programs
from wherry_plugins.testkit.terminal import UserTerminal

Word = str | os.PathLike[str]
EnvChanges = Mapping[str, str | None]

_FIXED_ENV = {
    "LANG": "C.UTF-8",
    "TERM": "xterm-256color",
    "GIT_CONFIG_NOSYSTEM": "1",
    "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
    "ANTHROPIC_API_KEY": "sk-ant-dummy-key-of-the-test-kit",
    "OPENAI_API_KEY": "sk-dummy-key-of-the-test-kit",
    "GEMINI_API_KEY": "dummy-key-of-the-test-kit",
    "DO_NOT_TRACK": "1",
    "DISABLE_TELEMETRY": "1",
    "DISABLE_AUTOUPDATER": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}

_GIT_CONFIG = """\
[user]
    name = Test
    email = test@example.invalid
[init]
    defaultBranch = main
[maintenance]
    auto = false
"""


class Sandbox:
    """A home, a PATH and an environment that hold nothing of this machine's user.

    With `isolated`, on Linux, all that it runs shares one network that has only loopback.
    Closing it ends every process that it started and removes its folder.
    """

    def __init__(self, *, isolated: bool = False) -> None:
        with ExitStack() as cleanup:
            self.isolated = isolated
            self._network = PrivateNetwork() if isolated and sys.platform == "linux" else None
            if self._network:
                cleanup.callback(self._network.close)
            # Not pytest's tmp_path: the address of a Unix socket holds about 100 bytes.
            folder = tempfile.TemporaryDirectory(prefix="wk-", dir="/tmp")
            self.root = Path(cleanup.enter_context(folder)).resolve()
            self.home = self.root / "home"
            self.bin = self.root / "bin"
            self.site = self.root / "site"
            self.wherry_home = self.root / "wherry"
            self.env = self._furnish()
            self._terminals = cleanup.enter_context(ExitStack())
            cleanup.callback(processes.end_all, self.root)
            self._cleanup = cleanup.pop_all()

    def _furnish(self) -> dict[str, str]:
        tools, temp = self.root / "tools", self.root / "tmp"
        for folder in (self.home, self.bin, self.site, tools, temp):
            folder.mkdir()
        wherry = os.path.join(sysconfig.get_path("scripts"), "wherry")
        for name, program in {**ordinary_programs(), "wherry": wherry}.items():
            (tools / name).symlink_to(program)
        for name in ("python", "python3"):  # through a link, Python would miss its virtualenv
            _write_script(tools / name, f'exec {shlex.quote(sys.executable)} "$@"\n')
        path = f"{self.bin}:{tools}"
        # The system's start-up files run first, and set a PATH and a prompt of their own.
        for name in (".profile", ".bashrc", ".zprofile", ".zshrc"):
            (self.home / name).write_text(f"export PATH={path}\nPS1='$ '\nunset PROMPT_COMMAND\n")
        (self.home / ".hushlogin").touch()
        (self.home / ".gitconfig").write_text(_GIT_CONFIG)
        return _FIXED_ENV | {
            "HOME": str(self.home),
            "WHERRY_HOME": str(self.wherry_home),
            "TMPDIR": str(temp),
            "TMUX_TMPDIR": str(temp),
            "PATH": path,
            "PYTHONPATH": str(self.site),
            "SHELL": str(tools / "bash"),
        }

    def script(self, name: str, text: str) -> Path:
        """Put a program on the PATH. Text with no `#!` line is for sh."""
        return _write_script(self.bin / name, text)

    def environment(self, changes: EnvChanges | None = None) -> dict[str, str]:
        """A copy of `env` with these changes, where None removes a variable."""
        merged = {**self.env, **(changes or {})}
        return {name: value for name, value in merged.items() if value is not None}

    def command(self, argv: Sequence[Word]) -> list[str]:
        """The command that runs `argv` from the sandbox's PATH and inside its network."""
        program, *arguments = (os.fspath(word) for word in argv)
        found = program if os.sep in program else shutil.which(program, path=self.env["PATH"])
        if not found:
            raise FileNotFoundError(f"{program} is not on the sandbox's PATH")
        return [*(self._network.enter if self._network else ()), found, *arguments]

    def run(
        self,
        argv: Sequence[Word],
        *,
        cwd: Word | None = None,
        env: EnvChanges | None = None,
        input: str | bytes | None = None,  # noqa: A002 - the name that subprocess uses
        timeout: float = 90,
    ) -> subprocess.CompletedProcess[str]:
        """Run a program to its end, by default in the home folder. Line ends are kept as sent."""
        done = subprocess.run(
            self.command(argv),
            cwd=cwd or self.home,
            env=self.environment(env),
            input=input.encode() if isinstance(input, str) else input,
            stdin=subprocess.DEVNULL if input is None else None,
            capture_output=True,
            timeout=timeout,
            start_new_session=True,  # away from the terminal of whoever runs the tests
        )
        stdout, stderr = (each.decode(errors="replace") for each in (done.stdout, done.stderr))
        return subprocess.CompletedProcess(argv, done.returncode, stdout, stderr)

    def terminal(
        self,
        argv: Sequence[Word],
        *,
        size: tuple[int, int] = (120, 40),
        cwd: Word | None = None,
        env: EnvChanges | None = None,
    ) -> UserTerminal:
        """Start a program in a terminal of `size` columns and rows."""
        folder = Path(cwd or self.home)
        terminal = UserTerminal(self.command(argv), size, folder, self.environment(env))
        return self._terminals.enter_context(terminal)

    def listen(self) -> socket.socket:
        """A listening socket that the sandbox's programs reach on 127.0.0.1. Close it yourself."""
        return self._network.listen() if self._network else socket.create_server(("127.0.0.1", 0))

    def processes(self) -> list[psutil.Process]:
        """All that the sandbox started and that still runs, daemons included."""
        return processes.living_in(self.root)

    def close(self) -> None:
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _write_script(path: Path, text: str) -> Path:
    path.unlink(missing_ok=True)  # never write through a link to an installed program
    path.write_text(text if text.startswith("#!") else f"#!/bin/sh\n{text}")
    path.chmod(0o755)
    return path
