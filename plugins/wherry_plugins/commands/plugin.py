"""A command can run code that an agent wrote, so it gets a terminal and no rights in wherry."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import attrs
import trio

from wherry.api import Context, Failed, Plugin, Setting, hookimpl
from wherry.lineage import Mark, new_mark
from wherry_plugins.terminals.api import Inheritance, Size, TerminalChanged, Terminals

SECONDS = Setting("commands.seconds", int, 1800, "How long a setup or check command may run.")
LAST_LINES = 60
_SCHEMA = "CREATE TABLE running (mark INTEGER PRIMARY KEY)"


@attrs.frozen
class Outcome:
    command: str
    passed: bool
    ending: str
    """As a clause: `exited with 1`."""
    output: str
    """Its last lines."""
    seconds: float


class Commands:
    def __init__(self, context: Context) -> None:
        self._context = context

    async def run(self, command: str, folder: Path, env: Mapping[str, str]) -> Outcome:
        """With `sh`, and no input. Whatever it leaves running is ended."""
        context, mark, began = self._context, new_mark(sealed=True), time.monotonic()
        seconds, code = context.settings[SECONDS], None
        await context.store.execute("INSERT INTO running VALUES (?)", mark.number)
        try:
            argv = ["/bin/sh", "-c", 'exec /bin/sh -c "$0" </dev/null', command]
            await self.start(mark, argv, folder, env)
            with trio.move_on_after(seconds):
                code = await self.exit_code(mark)
            output = await context.get(Terminals).read(_name(mark), LAST_LINES)
        finally:
            with trio.move_on_after(30, shield=True):
                await self.end(mark)
        late = f"ran for over {seconds} seconds ({SECONDS.key})"
        ending = late if code is None else f"exited with {code}"
        return Outcome(command, code == 0, ending, output.strip("\n"), time.monotonic() - began)

    async def start(
        self, mark: Mark, argv: Sequence[str], folder: Path, env: Mapping[str, str]
    ) -> None:
        """Under a new sealed `mark`. It outlives the engine, until it is given to `end`."""
        await self._context.get(Terminals).spawn(
            _name(mark),
            argv,
            cwd=folder,
            env={**env, "PWD": str(folder), "PAGER": "cat", "GIT_PAGER": "cat"},
            size=Size(200, 50),
            mark=mark,
            like=Inheritance(0o022),
        )

    async def exit_code(self, mark: Mark) -> int | None:
        """Wait for it. None if its terminal is gone."""
        terminals = self._context.get(Terminals)
        with self._context.bus.subscribe(TerminalChanged) as changes:
            while (found := terminals.get(_name(mark))) and found.exit_code is None:
                await anext(changes)
        return found.exit_code if found else None

    async def end(self, mark: Mark) -> None:
        with suppress(Failed):
            await self._context.get(Terminals).close(_name(mark), mark)
            await self._context.store.execute("DELETE FROM running WHERE mark = ?", mark.number)


def _name(mark: Mark) -> str:
    return f"command-{mark.number}"


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(
        summary="Runs setup and check commands.",
        requires=[Terminals],
        provides=[Commands],
        settings=[SECONDS],
        migrations=[_SCHEMA],
        start=_start,
    )


async def _start(context: Context) -> None:
    commands = Commands(context)
    for (number,) in await context.store.execute("SELECT mark FROM running"):  # after a crash
        await commands.end(Mark(number, sealed=True))
    context.provide(Commands, commands)
