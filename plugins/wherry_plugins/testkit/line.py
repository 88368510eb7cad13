"""A program on a PTY, with a thread that moves its bytes both ways."""

import os
import select
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ptyprocess import PtyProcess


class Line:
    """Calls `receive` with the program's output, on its own thread and holding `lock`.

    Writes are queued, so a program that is not reading never stops us from reading.
    """

    def __init__(
        self,
        command: list[str],
        size: tuple[int, int],
        cwd: Path,
        env: dict[str, str],
        receive: Callable[[bytes], None],
    ) -> None:
        if not cwd.is_dir():  # ptyprocess would raise this in the child, and run the tests twice
            raise NotADirectoryError(cwd)
        self.process = PtyProcess.spawn(
            command, cwd=cwd, env=env, dimensions=size[::-1], preexec_fn=_default_signals
        )
        self.process.delayafterclose = 0
        os.set_blocking(self.process.fd, False)
        os.set_inheritable(self.process.fd, False)
        self.lock = threading.RLock()
        self.ended = False
        self._receive = receive
        self._reading = True
        self._unsent = bytearray()
        self._woken, self._wake = os.pipe()
        os.set_blocking(self._wake, False)
        self._thread = threading.Thread(target=self._pump, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def write(self, data: bytes) -> None:
        with self.lock:
            self._unsent += data
            self._flush()
            self._look_again()

    def set_reading(self, reading: bool) -> None:
        with self.lock:
            self._reading = reading
            self._look_again()

    def drain(self) -> None:
        """Take in all that the program has written so far."""
        with self.lock:
            while self._read():
                pass

    def close(self) -> None:
        """Hang up, as closing a window does. The program may outlive that."""
        with self.lock:
            self._look_again()
            self.ended = True
        self._thread.join()
        if not self.process.fileobj.closed:
            self.process.fileobj.close()
            self.process.closed = True
            os.close(self._woken)
            os.close(self._wake)

    def _look_again(self) -> None:
        if not self.ended:
            with suppress(BlockingIOError):
                os.write(self._wake, b".")

    def _pump(self) -> None:
        while not self.ended:
            poll = select.poll()
            poll.register(self._woken, select.POLLIN)
            if events := select.POLLIN * self._reading | select.POLLOUT * bool(self._unsent):
                poll.register(self.process.fd, events)
            if self._woken in dict(poll.poll()):
                os.read(self._woken, 4096)
            with self.lock:
                self._flush()
                self._read()

    def _flush(self) -> None:
        try:
            if self._unsent and not self.ended:
                del self._unsent[: os.write(self.process.fd, self._unsent)]
        except BlockingIOError:
            pass
        except OSError:  # nobody is left to read it
            self._unsent.clear()

    def _read(self) -> bool:
        if self.ended or not self._reading:
            return False
        try:
            data = os.read(self.process.fd, 65536)
        except BlockingIOError:
            return False
        except OSError:  # how Linux says that the other side is closed
            data = b""
        self.ended = not data
        self._receive(data)
        return bool(data)


def _default_signals() -> None:
    """Undo what Python, or a shell that ran the tests in the background, chose to ignore."""
    for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)
