"""A person's terminal, for tests."""

from pathlib import Path
from typing import Self

from wherry_plugins.testkit.line import Line
from wherry_plugins.testkit.screen import Cell, new_screen, read_cells
from wherry_plugins.testkit.waiting import PATIENCE, eventually


class UserTerminal:
    """A program on a PTY, and an emulator that shows its output and answers its queries.

    Get one from `Sandbox.terminal`. Its screen can still be read after it is closed.
    """

    def __init__(
        self, command: list[str], size: tuple[int, int], cwd: Path, env: dict[str, str]
    ) -> None:
        self._raw = bytearray()
        self._screen = new_screen(size)
        self._line = Line(command, size, cwd, env, self._receive)
        self._screen.on_reply(self._line.write)
        self._line.start()
        self.pid: int = self._line.process.pid

    def _receive(self, data: bytes) -> None:
        self._raw += data
        self._screen.feed(data)

    def send(self, keys: bytes | str) -> None:
        """Type. Enter is "\\r"."""
        self._line.write(keys.encode() if isinstance(keys, str) else keys)

    def paste(self, text: str) -> None:
        """Paste, between the brackets if the program has asked for them."""
        self.send(f"\x1b[200~{text}\x1b[201~" if self.mode(2004) else text)

    def resize(self, columns: int, rows: int) -> None:
        with self._line.lock:
            self._screen.resize(columns, rows)
            self._line.process.setwinsize(rows, columns)

    def pause(self) -> None:
        """Stop reading, as a stalled connection does. Typing still gets through."""
        self._line.set_reading(False)

    def resume(self) -> None:
        self._line.set_reading(True)

    @property
    def raw(self) -> bytes:
        """Every byte received."""
        with self._line.lock:
            return bytes(self._raw)

    @property
    def cursor(self) -> tuple[int, int]:
        """The cursor's column and row, from 0."""
        with self._line.lock:
            column, row = self._screen.cursor
        return column, row

    def mode(self, number: int) -> bool:
        """Whether a DEC private mode is set, such as 1049 for the alternate screen."""
        with self._line.lock:
            return bool(self._screen.mode(number))

    def text(self) -> str:
        """The rows of the screen, without trailing blanks."""
        with self._line.lock:
            return str(self._screen.text())

    def history(self) -> str:
        """The scrollback and the screen, with wrapped lines joined."""
        with self._line.lock:
            return str(self._screen.contents())

    def cells(self) -> list[list[Cell]]:
        """Each row's cells. Two screens look the same when these are equal."""
        with self._line.lock:
            return read_cells(self._screen)

    def wait_text(self, text: str, timeout: float = PATIENCE) -> str:
        """Wait until the screen shows `text`, and return that screen."""
        return eventually(
            lambda: screen if text in (screen := self.text()) else None,
            f"{text!r} on this screen:",
            timeout,
            show=self.text,
        )

    def wait_exit(self, timeout: float = PATIENCE) -> int:
        """The exit code, or minus the signal, once the program's last output is on the screen."""
        process = self._line.process
        eventually(lambda: not process.isalive(), "the program to exit:", timeout, show=self.text)
        self._line.drain()
        return int(-process.signalstatus if process.signalstatus else process.exitstatus)

    def close(self) -> None:
        """Close the window: the program gets SIGHUP. The sandbox ends whatever survives that."""
        self._line.close()
        self._line.process.isalive()  # collects it if it has exited

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
