"""What the host reports about a terminal, and the settings that it follows."""

import sys
from contextlib import suppress

import attrs
import psutil

from wherry.api import Event, Setting

KEEP_RUNNING = Setting("terminals.keep_running", bool, True, "Panes outlive the engine.")

_LIMITS = [
    f"RLIMIT_{name}" for name in ["AS", "CORE", "CPU", "DATA", "FSIZE", "NOFILE", "NPROC", "STACK"]
]

MOST_HISTORY = 1_000_000


def _check_history(lines: int) -> None:
    if not 0 <= lines <= MOST_HISTORY:
        raise ValueError(f"expected 0 to {MOST_HISTORY} lines, not {lines}")


HISTORY = Setting(
    "terminals.history", int, 10_000, "About how many lines a new pane keeps.", _check_history
)


@attrs.frozen
class Size:
    cols: int
    rows: int


@attrs.frozen
class Inheritance:
    """What a program takes from whoever asked for it, besides the environment."""

    umask: int | None = None
    nice: int | None = None
    limits: dict[str, int] = attrs.Factory(dict)

    @classmethod
    def of(cls, pid: int | None, umask: int | None) -> "Inheritance":
        with suppress(psutil.Error):
            if pid is not None:
                process, names = psutil.Process(pid), _LIMITS if sys.platform == "linux" else ()
                limits = {name: process.rlimit(getattr(psutil, name))[0] for name in names}
                return cls(umask, process.nice(), limits)
        return cls(umask)


@attrs.frozen
class Status:
    """One record that the program reported through OSC 7501."""

    id: str
    """Empty for the program itself. Others are its children: a subagent, a dialog."""
    state: str
    kind: str | None
    title: str
    message: str
    since: float
    """When it entered this state, in seconds since the epoch."""


@attrs.frozen
class Terminal:
    id: str
    pid: int
    cols: int
    rows: int
    exit_code: int | None
    """Minus the signal, if one ended it."""
    foreground: int | None
    """The leader of the job in the foreground, which for a shell at its prompt is `pid`."""
    takes_pastes: bool
    has_output: bool
    viewers: int
    title: str
    screen: str | None
    """The text on view, for a terminal that was spawned as `watched`. At most 0.3 s old."""
    status: tuple[Status, ...]
    bells: int
    commands: int
    """How many commands a shell has marked as finished, through OSC 133."""
    command_running: bool
    command_exit: int | None


@attrs.frozen
class Look:
    """What must be known before typing for someone else."""

    solid: str
    """The screen without faint text, which is how programs draw hints in an empty input box."""
    takes_pastes: bool
    serial: int
    untouched_for: float
    """Seconds since anyone typed."""
    label: str | None
    """That of the last offer that was accepted. It outlives the engine."""
    typed_since: bool
    """Whether anyone has typed since that offer."""


@attrs.frozen
class Absence:
    """The time since the person last used a frontend. The host keeps it, to outlive the engine."""

    stamp: float
    """Tells one absence from another. It is 0 if they have not been seen since the host began."""
    seconds: float
    """Without those for which the machine slept."""


@attrs.frozen
class TerminalChanged(Event):
    """Something that the host reports about a terminal has changed."""

    kind = "terminal.changed"
    id: str


@attrs.frozen
class Bell(Event):
    """A program rang the bell."""

    kind = "terminal.bell"
    id: str


@attrs.frozen
class CommandFinished(Event):
    """A shell marked the end of a command, through OSC 133."""

    kind = "terminal.command_finished"
    id: str
    exit_code: int | None
