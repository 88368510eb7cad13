"""An agent's process that takes and gives one JSON value a line."""

import json
import subprocess
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

import trio

from wherry.api import Failed

LONGEST_LINE = 64 << 20
LAST_ERRORS = 2000


class Child:
    def __init__(self, process: trio.Process) -> None:
        self._process, self._pending, self._errors = process, bytearray(), b""
        self._sending, self._errors_read = trio.StrictFIFOLock(), trio.Event()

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
        assert self._process.stdout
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
            elif chunk := await self._process.stdout.receive_some(1 << 18):
                self._pending += chunk
            else:
                with trio.move_on_after(1):
                    await self._process.wait()
                    await self._errors_read.wait()
                said = self._errors.decode(errors="replace").strip()
                raise Failed(f"the agent exited with {self._process.returncode}.\n{said}".strip())

    async def _keep_errors(self) -> None:
        assert self._process.stderr
        async for chunk in self._process.stderr:
            self._errors = (self._errors + chunk)[-LAST_ERRORS:]
        self._errors_read.set()
