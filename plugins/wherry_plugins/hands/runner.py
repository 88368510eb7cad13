"""Sees each command through. The terminal host runs it, so it outlives the engine."""

import shutil
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, closing
from functools import partial

import attrs
import trio

from wherry.api import Context, Failed, decode
from wherry.lineage import Mark, new_mark
from wherry_plugins.agents.api import Agents, Write
from wherry_plugins.commands.api import Commands
from wherry_plugins.hands.history import Action, History
from wherry_plugins.hands.output import INTO_FIFO, Output, fifos
from wherry_plugins.jail.api import Cell, environment
from wherry_plugins.snapshots.api import in_thread

MOST_DISCARDED = 50
MOST_REMEMBERED = 32
JAIL_BYTES = 8 << 30
"""A jailed command is ended once the disk has lost this much, or half of what it had free."""
RESTARTED = "[wherry's engine crashed, and the output before that is lost]\n"


@attrs.frozen
class Process:
    mark: int
    limit: float
    cell: Cell | None
    dropped: int | None = None
    """Bytes of output, if an engine stopped in good order and saved the rest."""


@attrs.define
class Run:
    action: Action
    """Once it is done, with the exact output."""
    call: str
    process: Process
    done: trio.Event = attrs.Factory(trio.Event)
    stopping: trio.CancelScope = attrs.Factory(trio.CancelScope)
    cause: str | None = None
    output: Output | None = None

    def stop(self, cause: str) -> None:
        self.cause = self.cause or cause
        self.stopping.cancel()


class Runner:
    def __init__(self, context: Context) -> None:
        self.runs: dict[str, Run] = {}
        """Those under way, and the latest others."""
        self._context, self._folder = context, context.folder()

    def under_way(self) -> list[Run]:
        return [each for each in self.runs.values() if not each.done.is_set()]

    async def take_over(self) -> None:
        for action, call, process in await self._context.get(History).running():
            run = Run(action, call, decode(process, Process, "a stored command"))
            if action.ending:
                self._context.nursery.start_soon(self._clear_up, run)
            else:
                self._add(run, None)

    def start(
        self,
        action: Action,
        call: str,
        command: str,
        env: Mapping[str, str],
        limit: float,
        cell: Cell | None,
    ) -> None:
        run = Run(action, call, Process(new_mark(sealed=True).number, limit, cell))
        self._add(run, partial(self._launch, run, command, env))

    def _add(self, run: Run, launch: Callable[[], Awaitable[None]] | None) -> None:
        finished = [name for name, each in self.runs.items() if each.done.is_set()]
        for name in finished[:-MOST_REMEMBERED]:
            del self.runs[name]
        self.runs[run.action.id] = run
        self._context.nursery.start_soon(self._see_through, run, launch)

    async def _launch(self, run: Run, command: str, env: Mapping[str, str]) -> None:
        context, action, cell = self._context, run.action, run.process.cell
        await context.get(History).save(action, run.call, run.process)
        argv = [shutil.which("bash", path="/usr/bin:/bin") or "/bin/sh", "-c", command]
        if cell:
            await cell.build()
            argv, env = cell.around(argv, action.dir), environment(env)
        if not action.jailed:
            await context.get(Agents).report(action.by, Write((action.id,), None, False, command))
        argv = [*INTO_FIFO, str(self._folder / action.id), *argv]
        plain = {"TERM": "dumb", "NO_COLOR": "1", "GIT_TERMINAL_PROMPT": "0"}
        await context.get(Commands).start(_mark(run), argv, action.dir, {**env, **plain})

    @asynccontextmanager
    async def _output(self, run: Run, *, is_new: bool) -> AsyncIterator[Output]:
        """It is handed from one engine to the next."""
        history, kept, dropped = self._context.get(History), RESTARTED * (not is_new), 0
        if run.process.dropped is not None:
            kept, dropped = (await history.get(run.action.id)).output, run.process.dropped
            run.process = attrs.evolve(run.process, dropped=None)
            await history.save(run.action, run.call, run.process)
        run.output = output = Output(self._folder / run.action.id, kept, dropped)
        try:
            with closing(output):
                yield output
        except BaseException:
            run.output = None
            action = attrs.evolve(run.action, output=output.kept)
            process = attrs.evolve(run.process, dropped=output.dropped)
            with trio.CancelScope(shield=True):
                await history.save(action, run.call, process)
            raise
        run.output = None

    async def _see_through(self, run: Run, launch: Callable[[], Awaitable[None]] | None) -> None:
        context, action, cell, code = self._context, run.action, run.process.cell, None
        commands = context.get(Commands)
        async with self._output(run, is_new=launch is not None) as output:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(output.collect)
                nursery.start_soon(_hold_to_limits, run)
                try:
                    with run.stopping:
                        if launch:
                            await launch()
                        code = await commands.exit_code(_mark(run))
                except (Failed, OSError) as error:
                    run.cause = f"could not start: {error}".removesuffix(".")
                if code is None:
                    await commands.end(_mark(run))
                nursery.cancel_scope.cancel()
            text = output.text()
        changes = await in_thread(cell.changes) if cell else []
        if (more := len(changes) - MOST_DISCARDED) > 0:
            changes[MOST_DISCARDED:] = [f"and {more:,} more"]
        run.action = attrs.evolve(
            action,
            ending=_ending(code, run.cause),
            exit_code=code,
            seconds=round(time.time() - action.started, 3),
            output=text,
            discarded=tuple(changes),
        )
        if not action.jailed:  # a jail's processes end with its command
            await commands.end(_mark(run))
            await context.get(Agents).report(action.by, Write((action.id,), None, is_done=True))
        run.done.set()
        await context.get(History).save(run.action, run.call, run.process)
        await self._clear_up(run)

    async def _clear_up(self, run: Run) -> None:
        for fifo in fifos(self._folder / run.action.id):
            fifo.unlink(missing_ok=True)
        if cell := run.process.cell:
            await self._context.get(Commands).end(_mark(run))
            await cell.discard()
        await self._context.get(History).forget_process(run.action.id)


def _mark(run: Run) -> Mark:
    return Mark(run.process.mark, sealed=True)


def _ending(code: int | None, cause: str | None) -> str:
    if code is None:
        return cause or "was lost with the terminal host"
    return f"exited with {code}" if code >= 0 else f"was ended by signal {-code}"


async def _hold_to_limits(run: Run) -> None:
    limit, cell = run.process.limit, run.process.cell
    with trio.move_on_after(max(0.1, run.action.started + limit - time.time())):
        if cell is None:
            await trio.sleep_forever()
        assert cell
        free = shutil.disk_usage(cell.scratch.parent).free
        while shutil.disk_usage(cell.scratch.parent).free > max(free - JAIL_BYTES, free // 2):  # noqa: ASYNC110 - no event tells of it
            await trio.sleep(0.25)
        run.stop("was stopped, as the disk was filling up")
    run.stop(f"was stopped at its limit of {limit:g} seconds")
