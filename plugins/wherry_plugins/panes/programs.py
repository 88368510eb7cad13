"""Finding the program of a shell or command pane."""

import os
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress

import trio

from wherry.api import BadInput
from wherry_plugins.panes.hooks import Command, Starter
from wherry_plugins.panes.records import Pane


def plain_starter(argv: tuple[str, ...]) -> Starter:
    async def start(pane: Pane, env: Mapping[str, str], task: str | None) -> Command:
        folders = [str(pane.dir / each) for each in os.get_exec_path(env)]
        wanted = str(pane.dir / argv[0]) if os.sep in argv[0] else argv[0]
        if program := shutil.which(wanted, path=os.pathsep.join(folders)):
            await trio.to_thread.run_sync(_check_script, program)
            return Command([program, *argv[1:]], env)
        if os.sep not in wanted:
            hint = " To run a shell line, use `-- sh -c '...'`." if " " in wanted else ""
            raise BadInput(f"cannot run {wanted!r}: there is no such program on your PATH.{hint}")
        exists = await trio.Path(wanted).exists()
        cause = "it is not an executable file" if exists else "there is no such file"
        raise BadInput(f"cannot run {wanted}: {cause}.")

    return start


def _check_script(program: str) -> None:
    """The system's own error would say that the script itself is missing."""
    with suppress(OSError), open(program, "rb") as file:
        line = file.readline(256)
        if line.startswith(b"#!") and line.endswith(b"\r\n"):
            raise BadInput(f"cannot run {program}: its #! line ends in CRLF. Save it with LF.")
        if (named := re.match(rb"#![ \t]*(/\S+)", line)) and not os.path.exists(named[1]):
            raise BadInput(f"cannot run {program}: there is no {os.fsdecode(named[1])}.")
