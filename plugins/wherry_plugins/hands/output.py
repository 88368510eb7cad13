"""A command's output, of which only the start and the end are kept.

It comes through a FIFO that the command holds open both ways. So nothing reaches the disk, and
while the engine is away the command at most waits.
"""

import os
from contextlib import suppress
from pathlib import Path

import trio

HEAD, TAIL = 6_000, 18_000
INTO_FIFO = ("/bin/sh", "-c", 'exec "$@" 1<>"$0" 2>&1 </dev/null')
"""Goes before the FIFO's path and a command."""


class Output:
    def __init__(self, fifo: Path) -> None:
        with suppress(FileExistsError):
            os.mkfifo(fifo, 0o600)
        self.fifo, self._fd = fifo, os.open(fifo, os.O_RDWR | os.O_NONBLOCK)
        self._kept, self._dropped = bytearray(), 0

    async def collect(self) -> None:
        while True:
            await trio.lowlevel.wait_readable(self._fd)
            self._take()

    def text(self) -> str:
        self._take()
        head, tail = self._kept[:HEAD], self._kept[HEAD:]
        if not self._dropped:
            return self._kept.decode(errors="replace")
        head, tail = head[: head.rfind(b"\n") + 1 or None], tail[tail.find(b"\n", 0, 999) + 1 :]
        missing = self._dropped + len(self._kept) - len(head) - len(tail)
        gap = f"[{missing:,} bytes are left out here]\n".encode()
        return (head + gap + tail).decode(errors="replace")

    def close(self) -> None:
        os.close(self._fd)

    def _take(self) -> None:
        with suppress(BlockingIOError):
            self._kept += os.read(self._fd, 1 << 20)
        if (extra := len(self._kept) - HEAD - TAIL) > 0:
            del self._kept[HEAD : HEAD + extra]
            self._dropped += extra
