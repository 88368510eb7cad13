"""What is stored about automations and their runs. No environment is."""

import enum
from pathlib import Path

import attrs

from wherry.api import Event
from wherry_plugins.automations.schedule import When
from wherry_plugins.panes.api import Profile


class Standing(enum.StrEnum):
    ARMED = "armed"
    WAITING = "waiting"
    """For the person to arm it."""
    PAUSED = "paused"
    DONE = "done"
    """Never stored: it is armed, and its one time has come."""


@attrs.frozen
class Author:
    """The agent that wrote an automation, as it was then. Its pane may be long gone."""

    id: str
    name: str
    depth: int
    """That of a pane which it opens."""
    has_prompts: bool


@attrs.frozen(kw_only=True)
class Job:
    prompt: str | None = None
    command: str | None = None
    folder: Path
    agent: str | None = None
    model: str | None = None
    account: str | None = None
    profile: Profile = Profile.STANDARD
    worktree: bool = False
    seconds: float = 1800


@attrs.frozen(kw_only=True)
class Automation:
    number: int = 0
    revision: int = 1
    """Rises with each change, so that nothing is armed or run on the strength of an older one."""
    name: str
    project: Path
    when: When
    job: Job
    catch_up: bool = True
    author: Author | None = None
    """None is the person."""
    state: Standing = Standing.ARMED
    since: float = 0
    """When it entered that state."""
    by_person: bool = True
    """Whether the person put it in that state."""
    note: str | None = None
    """Why it is not armed."""
    seen: float = 0
    """No occurrence up to this one is still to be claimed."""
    absence: float | None = None
    """The stamp of the last absence that it was claimed for."""
    resting_until: float = 0
    """When the usage limit that it hit ends."""
    failures: int = 0
    """In a row."""


class Stage(enum.StrEnum):
    QUEUED = "queued"
    STARTING = "starting"
    RUNNING = "running"
    ASKING = "asking"
    DONE = "done"
    FAILED = "failed"
    LIMITED = "limited"
    """By a usage limit, or its budget."""
    STOPPED = "stopped"
    """By the person, or a reboot."""
    REFUSED = "refused"
    """By policy, trust or a limit on agents."""
    MISSED = "missed"
    """The machine was asleep or off, or the engine was."""
    SKIPPED = "skipped"
    """One of its own caps was in the way."""


UNDER_WAY = (Stage.STARTING, Stage.RUNNING, Stage.ASKING)


class Cause(enum.StrEnum):
    SCHEDULE = "schedule"
    CATCH_UP = "catch-up"
    AWAY = "away"
    PERSON = "person"
    AGENT = "agent"


@attrs.frozen(kw_only=True)
class Run:
    id: str = ""
    automation: int
    revision: int
    name: str
    project: Path
    is_agents: bool
    """Whether an agent wrote its automation."""
    cause: Cause
    state: Stage = Stage.QUEUED
    times: int = 1
    """How many occurrences it stands for, if it was missed or skipped."""
    due: float
    started: float | None = None
    finished: float | None = None
    """Set last, once its pane has been cleared away."""
    deadline: float | None = None
    """On the clock that stands still while the machine sleeps."""
    note: str | None = None
    pane: str | None = None
    turn: str | None = None
    output: str | None = None
    """The agent's answer or the command's last lines, without secrets."""
    cost: float | None = None
    resets_at: float | None = None
    worktree: Path | None = None
    files: tuple[str, ...] = ()
    added: int = 0
    removed: int = 0
    in_inbox: bool = False

    @property
    def is_open(self) -> bool:
        return self.finished is None or self.in_inbox


@attrs.frozen
class AutomationChanged(Event):
    """An automation was added, changed or removed, or one of its runs has moved on."""

    kind = "automation.changed"
    name: str
    project: Path
