"""The attaching end: lends this process's terminal to the host until the person leaves."""

import json
import os
import shlex
import signal
import socket
import sys
import termios
import tty
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

from wherry.errors import BadInput, Failed
from wherry.text import inert
from wherry_plugins.terminals.protocol import LEAVE

_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)
_GOODBYE_SECONDS = 3


class Ending(NamedTuple):
    reason: str
    """`detached`, `exited` or `closed`."""
    exit_code: int | None


def attach(stream: dict[str, Any]) -> int:
    """The viewer of `wherry pane attach`."""
    ending, label = view(stream), inert(stream["label"])
    back = f"wherry pane attach {shlex.quote(label)}"
    message = {
        "detached": f"left {label}, which keeps running. `{back}` returns",
        "exited": f"{label} exited with code {ending.exit_code}",
        "closed": f"{label} was closed",
    }
    with suppress(OSError):  # the terminal may be what went away
        print(f"[{message[ending.reason]}]", flush=True)
    return 0


def window_size() -> tuple[int, int]:
    """Columns and rows. Raises `BadInput` without a terminal."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise BadInput(
            "attaching needs a terminal. In a script, use `wherry pane read` and `type`."
        )
    rows, cols = termios.tcgetwinsize(sys.stdin)
    return cols or 80, rows or 24


def view(stream: dict[str, Any]) -> Ending:
    """Show a stream until Ctrl+\\, a signal or the program's end. The terminal is restored."""
    size = window_size()
    with ExitStack() as stack:
        host = stack.enter_context(socket.socket(socket.AF_UNIX))
        try:
            host.connect(stream["address"])
        except OSError as error:
            raise Failed(f"cannot reach the terminal host: {error.strerror}. Try again.") from error

        def on_signal(number: int, _frame: object) -> None:
            with suppress(OSError, BadInput, termios.error):
                if number == signal.SIGWINCH:
                    host.sendall(_line({"size": window_size()}))
                else:
                    signal.alarm(_GOODBYE_SECONDS)
                    host.sendall(_line({"detach": True}))

        stack.callback(_restore, termios.tcgetattr(sys.stdin))
        tty.setraw(sys.stdin, termios.TCSADRAIN)  # not flushed: what was typed ahead is kept
        with open(_reopened_terminal(), "rb", buffering=0) as terminal:
            request = _line({"ticket": stream["ticket"], "size": size})
            socket.send_fds(host, [request], [terminal.fileno()])
        handlers = dict.fromkeys((signal.SIGWINCH, *_ENDING_SIGNALS), on_signal)
        handlers[signal.SIGALRM] = lambda *_: host.shutdown(socket.SHUT_RDWR)
        for number, handler in handlers.items():
            stack.callback(signal.signal, number, signal.signal(number, handler))
        stack.callback(signal.alarm, 0)
        last_word = {}
        with suppress(OSError, ValueError):
            last_word = json.loads(host.makefile("rb").readline())
        if "ended" in last_word:
            return Ending(last_word["ended"], last_word["exit_code"])
        if not last_word:
            with suppress(OSError):
                os.write(sys.stdout.fileno(), LEAVE + b"\x1b[999H\r\n")
        raise Failed(last_word.get("error", "the terminal host went away."))


def _reopened_terminal() -> int:
    """A description of our own, since the host makes it non-blocking and the shell shares stdin."""
    try:
        return os.open(os.ttyname(sys.stdin.fileno()), os.O_RDWR | os.O_NOCTTY)
    except OSError:  # after `su`, the device belongs to someone else
        return os.open("/dev/tty", os.O_RDWR | os.O_NOCTTY)


def _restore(settings: list[Any]) -> None:
    with suppress(termios.error):
        termios.tcsetattr(sys.stdin, termios.TCSANOW, settings)


def _line(message: object) -> bytes:
    return json.dumps(message).encode() + b"\n"
