"""A pane's environment: that of whoever asked, and never the engine's."""

import fnmatch
import functools
import os
import pwd
import re
import shutil
import signal
import subprocess
import sysconfig
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import trio

from wherry.api import Failed
from wherry.runtime import chosen_home

SHELL_SECONDS = 10

# These describe the terminal or the pane that the caller is in, which the new pane is not.
_CALLERS_TERMINAL = (
    *("WHERRY_PANE", "WHERRY_TOKEN", "WHERRY_PORT", "WHERRY_MARK"),
    *("COLUMNS", "LINES", "OLDPWD", "SHLVL", "_", "SSH_TTY", "GPG_TTY", "WINDOWID"),
    *("TERM_PROGRAM*", "TERM_SESSION_ID", "TERMINFO", "TERMCAP", "LC_TERMINAL*", "VTE_VERSION"),
    *("TMUX", "TMUX_PANE", "STY", "ZELLIJ*"),
    *("KITTY_*", "WEZTERM_*", "GHOSTTY_*", "ITERM_*", "WT_SESSION"),
)
# A git hook sets these. In a worktree they would point git back at the person's checkout.
_CALLERS_REPOSITORY = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"]
_AT_LOGIN = [
    "HOME",
    "USER",
    "LOGNAME",
    "SHELL",
    "LANG",
    "LC_ALL",
    "TMPDIR",
    "ZDOTDIR",
    "XDG_CONFIG_HOME",
]

# A login shell reads the profile, and the interactive one that it becomes reads the rc file.
# The answer goes to a file, since rc files print banners. sh, bash, zsh and fish all accept this.
_PROBE = """exec "$WHERRY_SHELL" -i -c '/usr/bin/env -0 > "$WHERRY_PROBE"'"""


def user_shell(env: Mapping[str, str]) -> str:
    with suppress(KeyError):
        return env.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh"
    return "/bin/sh"


@functools.lru_cache(8)
def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)")


def inherited(env: Mapping[str, str], identity_variables: Sequence[str]) -> dict[str, str]:
    dropped = _any_of(*_CALLERS_TERMINAL, *_CALLERS_REPOSITORY, *identity_variables)
    from_agent = any(map(_any_of(*identity_variables).match, env))
    for_its_tools = [each for each in identity_variables if "=" in each and from_agent]
    kept = {
        name: value
        for name, value in env.items()
        if not (dropped.match(name) or f"{name}={value}" in for_its_tools)
    }
    if home := chosen_home():
        kept["WHERRY_HOME"] = home  # the caller's may be relative to another folder
    return kept | {"TERM": "xterm-256color"}


def with_wherry(env: Mapping[str, str], folder: Path) -> dict[str, str]:
    """Let the pane call `wherry`, without putting the rest of its virtualenv on the PATH."""
    path = env.get("PATH", os.defpath)
    program = Path(sysconfig.get_path("scripts"), "wherry")
    if shutil.which("wherry", path=path) or not program.exists():
        return dict(env)
    link = folder / "wherry"
    if link.resolve() != program.resolve():
        link.unlink(missing_ok=True)
        link.symlink_to(program)
    return {**env, "PATH": f"{path}{os.pathsep}{folder}"}


async def login_environment(like: Mapping[str, str] = os.environ) -> dict[str, str]:
    """What a new terminal of the user's would have. `like` says who the user is."""
    shell = user_shell(like)
    with tempfile.NamedTemporaryFile() as answer:
        env = {name: like[name] for name in _AT_LOGIN if name in like}
        env |= {"PATH": os.defpath, "TERM": "dumb", "WHERRY_SHELL": shell}
        try:
            probe = await trio.lowlevel.open_process(
                [shell, "-l", "-c", _PROBE],
                cwd=env.get("HOME", "/"),
                env=env | {"WHERRY_PROBE": answer.name},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError as error:
            raise Failed(f"your shell, {shell}, did not start: {error.strerror}.") from error
        try:
            with trio.move_on_after(SHELL_SECONDS):
                await probe.wait()
        finally:
            if probe.returncode is None:
                os.killpg(probe.pid, signal.SIGKILL)
        pairs = [os.fsdecode(entry).partition("=") for entry in answer.read().split(b"\0")]
    found = {name: value for name, _, value in pairs if name and not name.startswith("WHERRY_")}
    if not found:
        raise Failed(f"your shell, {shell}, did not reach a prompt within {SHELL_SECONDS} seconds.")
    return found
