"""An agent's process that takes and gives one JSON value a line."""

import json
import math
import subprocess
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

import trio

from wherry.api import Failed

LONGEST_LINE = 64 << 20
LAST_ERRORS = 2000
LAST_SECONDS = 0.5


class Child:
    def __init__(self, process: trio.Process) -> None:
        self._process, self._pending, self._errors = process, bytearray(), b""
        self._sending, self._errors_read = trio.StrictFIFOLock(), trio.Event()
        self._reading = trio.CancelScope()

    @classmethod
    @asynccontextmanager
    async def start(cls, argv: Sequence[str]) -> AsyncIterator["Child"]:
        """It does not get the pane's terminal, so it can neither draw there nor take keys."""
        pipe = subprocess.PIPE
        try:
            process = await trio.lowlevel.open_process(
                list(argv), stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise Failed(f"cannot run {argv[0]}: {error.strerror}.") from error
        child = cls(process)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(child._keep_errors)
            nursery.start_soon(child._notice_exit)
            try:
                yield child
            finally:
                nursery.cancel_scope.cancel()
                process.terminate()

    async def send(self, message: object) -> None:
        """That it has gone shows in `receive`."""
        assert self._process.stdin
        async with self._sending:
            with suppress(trio.BrokenResourceError), trio.CancelScope(shield=True):
                await self._process.stdin.send_all(json.dumps(message).encode() + b"\n")

    async def receive(self) -> dict[str, Any]:
        """The next object. Other lines are passed over. Raises `Failed` once it has exited."""
        searched = 0
        while True:
            if (end := self._pending.find(b"\n", searched)) >= 0:
                line, searched = self._pending[:end], 0
                del self._pending[: end + 1]
                with suppress(ValueError, RecursionError):
                    if isinstance(message := json.loads(line), dict):
                        return message
            elif (searched := len(self._pending)) > LONGEST_LINE:
                raise Failed(f"the agent sent a message of over {LONGEST_LINE >> 20} MiB.")
            elif chunk := await self._read():
                self._pending += chunk
            else:
                with trio.move_on_after(1):
                    await self._process.wait()
                    await self._errors_read.wait()
                said = self._errors.decode(errors="replace").strip()
                ending = f"the agent {_ending(self._process.returncode)}"
                raise Failed(f"{ending}:\n{said}" if said else ending)

    async def _read(self) -> bytes | bytearray:
        """Empty at the end, even if something that it started still holds the pipe."""
        assert self._process.stdout
        has_exited = self._process.returncode is not None
        with trio.move_on_after(LAST_SECONDS if has_exited else math.inf) as self._reading:
            return await self._process.stdout.receive_some(1 << 18)
        return b""

    async def _notice_exit(self) -> None:
        await self._process.wait()
        self._reading.deadline = trio.current_time() + LAST_SECONDS

    async def _keep_errors(self) -> None:
        assert self._process.stderr
        async for chunk in self._process.stderr:
            self._errors = (self._errors + chunk)[-LAST_ERRORS:]
        self._errors_read.set()


def _ending(code: int | None) -> str:
    if code is None:
        return "closed its output"
    return f"was ended by signal {-code}" if code < 0 else f"exited with {code}"
