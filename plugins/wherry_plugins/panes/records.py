"""What a pane is, and what is shown about it."""

import enum
from pathlib import Path

import attrs

from wherry.api import Event


class State(enum.StrEnum):
    STARTING = "starting"
    WORKING = "working"
    NEEDS_YOU = "needs_you"
    IDLE = "idle"
    LIMITED = "limited"
    FAILED = "failed"
    EXITED = "exited"
    UNKNOWN = "unknown"


class Kind(enum.StrEnum):
    SHELL = "shell"
    COMMAND = "command"
    AGENT = "agent"


class Profile(enum.StrEnum):
    STANDARD = "standard"
    """The CLI prompts as it normally would, and wherry refuses to pass on destructive commands."""
    AUTONOMOUS = "autonomous"
    """Neither."""


@attrs.frozen
class Pane:
    """What is stored. The environment and the command's arguments never are."""

    id: str
    name: str
    kind: Kind
    agent: str | None
    project: Path
    checkout: Path | None
    """The top of its working tree. None while its worktree is being made."""
    dir: Path
    port: int
    opened_by: str | None
    """The pane whose agent opened it."""
    opened_at: float
    profile: Profile = Profile.STANDARD
    depth: int = 0
    """How many agents stand between it and the person."""
    headless: bool = False
    has_arguments: bool = False
    """Its CLI was given arguments, which may have changed its permissions either way."""
    pinned: bool = False
    sandbox: bool = False
    allowed_tools: tuple[str, ...] = ()
    added_dirs: tuple[Path, ...] = ()
    """These three are its launch options."""


@attrs.frozen
class Card:
    """A pane as every frontend shows it."""

    id: str
    name: str
    kind: Kind
    agent: str | None
    state: State
    project: Path
    dir: Path
    port: int
    opened_by: str | None
    profile: Profile
    since: float = 0.0
    """When it entered this state, in seconds since the epoch."""
    sandbox: bool = False
    chat: bool = False
    """It is a chat pane."""
    activity: str | None = None
    model: str | None = None
    account: str | None = None
    conversation: str | None = None
    branch: str | None = None
    added: int | None = None
    removed: int | None = None
    conflicts: tuple[str, ...] = ()
    """The files in which its work will conflict with another agent's, or with its base branch."""
    pid: int | None = None
    exit_code: int | None = None
    viewers: int = 0
    unread: bool = False
    """It finished a turn while nobody was attached, and nobody has been since."""
    pinned: bool = False
    queued: int = 0
    """Turns that wait for it."""
    takes_turns: bool = True
    """From other agents."""
    tokens: int | None = None
    cost: float | None = None
    """In US dollars."""
    resets_at: float | None = None
    """When the usage limit that it has hit ends."""


@attrs.frozen
class KeptWorktree:
    dir: Path
    branch: str
    reason: str


@attrs.frozen
class Closed:
    id: str
    name: str
    worktree_removed: bool
    kept: KeptWorktree | None
    survivors: tuple[int, ...]
    """Processes that could not be ended, such as those of another user."""


@attrs.frozen
class PaneChanged(Event):
    """A pane was opened, or its card changed."""

    kind = "pane.changed"
    card: Card


@attrs.frozen
class PaneClosed(Event):
    """A pane was closed, and its processes have ended."""

    kind = "pane.closed"
    id: str
