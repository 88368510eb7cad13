"""A command's output, of which only the start and the end are kept.

It comes through a FIFO that the command holds open both ways. So nothing reaches the disk, and
while the engine is away the command at most waits. A FIFO loses what it holds once nobody has it
open, so the command does not end until it can open a second one, which only the engine reads.
"""

import os
from contextlib import suppress
from pathlib import Path

import trio

HEAD, TAIL = 6_000, 18_000
INTO_FIFO = ("/bin/sh", "-c", 'exec 1<>"$0" 2>&1 </dev/null; "$@"; set $?; : >"$0.end"; exit $1')
"""Goes before the FIFO's path and a command."""


def fifos(path: Path) -> tuple[Path, Path]:
    return path, path.with_suffix(".end")


def _opened(fifo: Path) -> int:
    with suppress(FileExistsError):
        os.mkfifo(fifo, 0o600)
    return os.open(fifo, os.O_RDWR | os.O_NONBLOCK)


class Output:
    def __init__(self, fifo: Path, kept: str = "", dropped: int = 0) -> None:
        """`kept` and `dropped` are as an earlier engine left them."""
        self._fd, self._end = map(_opened, fifos(fifo))
        self._kept, self.dropped = bytearray(kept.encode()), dropped

    @property
    def kept(self) -> str:
        return self._kept.decode(errors="replace")

    async def collect(self) -> None:
        while True:
            await trio.lowlevel.wait_readable(self._fd)
            self._take()

    def text(self) -> str:
        self._take()
        head, tail = self._kept[:HEAD], self._kept[HEAD:]
        if not self.dropped:
            return self.kept
        head, tail = head[: head.rfind(b"\n") + 1 or None], tail[tail.find(b"\n", 0, 999) + 1 :]
        missing = self.dropped + len(self._kept) - len(head) - len(tail)
        gap = f"[{missing:,} bytes are left out here]\n".encode()
        return (head + gap + tail).decode(errors="replace")

    def close(self) -> None:
        os.close(self._end)
        self._take()
        os.close(self._fd)

    def _take(self) -> None:
        with suppress(BlockingIOError):
            self._kept += os.read(self._fd, 1 << 20)
        if (extra := len(self._kept) - HEAD - TAIL) > 0:
            del self._kept[HEAD : HEAD + extra]
            self.dropped += extra
