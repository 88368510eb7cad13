"""The `System` for Linux and macOS."""

import ctypes
import os
import resource
import signal
import sys
import termios
from collections.abc import Iterator
from contextlib import ExitStack, suppress

import psutil
from ptyprocess import PtyProcess

from wherry.lineage import stamp
from wherry_plugins.terminals.host.screen import Listener, Screen
from wherry_plugins.terminals.host.system import Launch, Spawned

_libc = ctypes.CDLL(None)
_libc.ptsname.restype = ctypes.c_char_p
_PR_SET_CHILD_SUBREAPER = 36
_IUTF8 = 0x4000  # Python names it from 3.13


class Unix:
    def new_screen(self, cols: int, rows: int, history_lines: int, listener: Listener) -> Screen:
        from wherry_plugins.terminals.host.ghostty.screen import GhosttyScreen

        return GhosttyScreen(cols, rows, history_lines, listener)

    def adopt_orphans(self) -> int:
        if sys.platform == "linux":
            _libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        readable, writable = os.pipe()
        os.set_blocking(writable, False)
        signal.set_wakeup_fd(writable, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        return readable

    def spawn(self, launch: Launch) -> Spawned:
        # Ignored signals are inherited: Python's own, and those of a `nohup` long ago.
        # They are found before the fork, after which each page that Python touches is copied.
        ignored = [n for n in signal.valid_signals() if signal.getsignal(n) is signal.SIG_IGN]

        def prepare() -> None:
            # Not `cwd=`: ptyprocess would raise a missing folder's error in the forked child.
            os.chdir(launch.cwd)
            for number in ignored:
                signal.signal(number, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_SETMASK, ())
            settings = termios.tcgetattr(0)
            settings[0] |= _IUTF8
            termios.tcsetattr(0, termios.TCSANOW, settings)
            _inherit(launch)
            stamp(launch.mark, launch.env)

        class Spawner(PtyProcess):  # type: ignore[misc]
            """Only spawns: ptyprocess's own closing sleeps, and waits for the collector."""

            def __init__(self, pid: int, fd: int) -> None:
                self.pid, self.fd, self.closed = pid, fd, True
                os.set_inheritable(fd, False)
                on_failure.callback(os.close, fd)

        host, size = os.getpid(), (launch.rows, launch.cols)
        with ExitStack() as on_failure:
            # An error in the forked child must not let it carry on as a second host.
            on_failure.callback(lambda: os.getpid() == host or os._exit(127))
            process = Spawner.spawn(
                launch.argv, env=launch.env, preexec_fn=prepare, dimensions=size
            )
            held = os.open(_libc.ptsname(process.fd), os.O_RDWR | os.O_NOCTTY)
            on_failure.pop_all()
        return Spawned(process.pid, process.fd, held)

    def resize(self, fd: int, cols: int, rows: int) -> None:
        termios.tcsetwinsize(fd, (rows, cols))

    def foreground(self, fd: int) -> int | None:
        with suppress(OSError, ValueError):
            return os.tcgetpgrp(fd) or None
        return None

    def edits_line(self, fd: int) -> bool:
        return not termios.tcgetattr(fd)[3] & termios.ICANON

    def signal(self, fd: int, name: str) -> None:
        if (group := self.foreground(fd)) is None:
            raise ProcessLookupError("nothing runs in the terminal's foreground")
        os.killpg(group, signal.Signals[f"SIG{name}"])

    def exits(self) -> Iterator[tuple[int, int]]:
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                yield ended[0], os.waitstatus_to_exitcode(ended[1])

    def release_memory(self) -> None:
        if trim := getattr(_libc, "malloc_trim", None):  # only glibc has it, or needs it
            trim(0)

    def ask_to_end(self, process: psutil.Process) -> None:
        for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGCONT):
            process.send_signal(number)


def _inherit(launch: Launch) -> None:
    """Take the asker's settings in place of the host's, as far as the system allows."""
    if launch.umask is not None:
        os.umask(launch.umask)
    with suppress(PermissionError):
        if launch.nice is not None:
            os.setpriority(os.PRIO_PROCESS, 0, launch.nice)
    for name, soft in launch.limits.items():
        kind = getattr(resource, name)
        hard = resource.getrlimit(kind)[1]
        for attempt in ((soft, hard), (soft, soft), (hard, hard)):
            with suppress(OSError, ValueError):
                resource.setrlimit(kind, attempt)
                break
