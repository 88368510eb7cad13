"""A terminal's input, which the person and the engine share. The person's typing wins."""

from collections.abc import Callable

from wherry_plugins.terminals.host.loop import Loop, Timer


class Keyboard:
    def __init__(self, loop: Loop, write: Callable[[bytes], None]) -> None:
        self.serial = 0
        """Rises with any input, and when the program's status changes."""
        self._loop, self._write = loop, write
        self._typed_at = float("-inf")
        self._label: str | None = None
        self._typed_since = False
        self._held = bytearray()
        self._hold = Timer(loop, self._release)

    def type(self, data: bytes) -> None:
        if self._hold.due is not None:
            self._held += data
            return
        self.serial += 1
        self._typed_at, self._typed_since = self._loop.now, True
        self._write(data)

    def offer(self, data: bytes, serial: int, label: str | None, hold: float) -> bool:
        """Write only if nothing has happened since the engine looked.

        For `hold` seconds, or until the next offer, typing waits so that it is not mixed in.
        """
        if accepted := serial == self.serial:
            self.serial += 1
            if label is not None:
                self._label, self._typed_since = label, False
            self._write(data)
        self._hold.cancel()
        if accepted and hold:
            self._hold.within(hold)
        else:
            self._release()
        return accepted

    def facts(self) -> dict[str, object]:
        return {
            "serial": self.serial,
            "untouched_for": min(self._loop.now - self._typed_at, 86400),
            "label": self._label,
            "typed_since": self._typed_since,
        }

    def close(self) -> None:
        self._hold.cancel()

    def _release(self) -> None:
        held, self._held = bytes(self._held), bytearray()
        if held:
            self.type(held)
