"""A user service that starts the engine at login, so that schedules run with no frontend open."""

import enum
import os
import sys
import sysconfig
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import attrs
import trio

from wherry.api import Arg, BadInput, Call, Failed, operation, write_private
from wherry.runtime import chosen_home

MARK = "Made by wherry automation service"
_PLACES = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")


class System(enum.StrEnum):
    SYSTEMD = "systemd"
    LAUNCHD = "launchd"


def systemd_unit(program: str, env: Mapping[str, str]) -> str:
    def quoted(text: str) -> str:
        for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("%", "%%"), ("\n", "\\n")):
            text = text.replace(plain, escaped)
        return f'"{text}"'

    lines = [
        f"# {MARK}",
        "[Unit]",
        "Description=wherry's engine, which runs automations",
        "",
        "[Service]",
        "Type=oneshot",
        "RemainAfterExit=yes",
        f"ExecStart={quoted(program)} engine start",
        "# Stopping the unit must not end your agents.",
        "KillMode=process",
        *(f"Environment={quoted(f'{name}={value}')}" for name, value in env.items()),
        "",
        "[Install]",
        "WantedBy=default.target",
    ]
    return "\n".join(lines) + "\n"


def launchd_agent(program: str, env: Mapping[str, str], label: str) -> str:
    import plistlib

    job = {
        "Label": label,
        "ProgramArguments": [program, "engine", "start"],
        "EnvironmentVariables": dict(env),
        "RunAtLoad": True,
        "AbandonProcessGroup": True,
    }
    return plistlib.dumps(job).decode().replace("<plist", f"<!-- {MARK} -->\n<plist", 1)


@attrs.frozen
class Request:
    install: Annotated[bool, Arg("write it, and have it start at each login")] = False
    remove: Annotated[bool, Arg("take it away again")] = False
    system: Annotated[System | None, Arg("default: this machine's")] = None


@attrs.frozen
class Service:
    path: Path
    text: str
    installed: bool
    done: str | None


def _service(system: System) -> tuple[Path, str, Path | None]:
    """Its file and text, and the link that enables it."""
    import hashlib

    program = os.path.join(sysconfig.get_path("scripts"), "wherry")
    if not os.path.exists(program):
        import shutil

        program = shutil.which("wherry") or program
    env, name = {key: os.environ[key] for key in _PLACES if key in os.environ}, "wherry"
    if home := chosen_home():
        env["WHERRY_HOME"] = home
        name += f"-{hashlib.sha256(os.fsencode(home)).hexdigest()[:8]}"
    if system is System.LAUNCHD:
        label = f"local.{name}"
        path = Path.home() / "Library/LaunchAgents" / f"{label}.plist"
        return path, launchd_agent(program, env, label), None
    units = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd/user")
    path = units / f"{name}.service"
    return path, systemd_unit(program, env), units / "default.target.wants" / path.name


def _carry_out(request: Request) -> Service:
    own = System.LAUNCHD if sys.platform == "darwin" else System.SYSTEMD
    path, text, link = _service(request.system or own)
    is_there = path.exists()
    if not (request.install or request.remove):
        return Service(path, text, is_there, None)
    if is_there and MARK.encode() not in path.read_bytes():
        raise BadInput(f"wherry did not write {path}, so it has left it alone. Move it first.")
    if link:
        link.unlink(missing_ok=True)
    if request.remove:
        path.unlink(missing_ok=True)
        return Service(path, text, False, f"Removed {path}." if is_there else "None is installed.")
    (link or path).parent.mkdir(parents=True, exist_ok=True)
    write_private(path, os.fsencode(text))
    if link:
        link.symlink_to(path)  # all that `systemctl --user enable` does
    return Service(path, text, True, f"Installed {path}. It starts the engine at each login.")


@operation("automation.service", show=lambda service: service.done or service.text.rstrip())
async def service(call: Call, request: Request) -> Service:
    """Print, install or remove a user service that starts the engine when you log in."""
    if request.install and request.remove:
        raise BadInput("give --install or --remove, and not both.")
    try:
        found = await trio.to_thread.run_sync(_carry_out, request)
    except OSError as error:
        raise Failed(f"cannot change {error.filename}: {error.strerror}.") from error
    if found.done is None and not found.installed:
        call.notices.append(f"--install writes this to {found.path}.")
    return found
