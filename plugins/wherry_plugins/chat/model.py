"""A chat is a list of items. A turn runs from a prompt to its result."""

import enum

import attrs


class Kind(enum.StrEnum):
    PROMPT = "prompt"
    """Its title says who sent it, unless the person did."""
    TEXT = "text"
    """The agent's words, in Markdown."""
    THOUGHT = "thought"
    TOOL = "tool"
    """Its title is the call, as in `Edit: a.py`, and its text is the output."""
    PERMISSION = "permission"
    """Its text is the exact command or diff."""
    QUESTION = "question"
    NOTICE = "notice"
    RESULT = "result"
    """How the turn ended. If it failed, its text says why."""


class Status(enum.StrEnum):
    RUNNING = "running"
    """It is still streaming, working, or waiting for the person."""
    DONE = "done"
    FAILED = "failed"
    """Or was rejected, or cut short."""


@attrs.frozen
class Item:
    id: str
    kind: Kind
    status: Status = Status.DONE
    title: str = ""
    text: str = ""
    diff: str = ""
    """Unified, with `---` and `+++` lines."""
    choices: tuple[str, ...] = ()
    is_secret: bool = False
    """The answer to this question is hidden as it is typed, and is never shown."""
    outcome: str = ""
    """What the person answered."""
    approval: str | None = None
    """Its id in the inbox, while it waits."""
    time: float = 0.0

    @property
    def waits(self) -> bool:
        return self.status is Status.RUNNING and self.kind in (Kind.PERMISSION, Kind.QUESTION)


@attrs.frozen
class Facts:
    agent: str = ""
    model: str = ""
    mode: str = ""
    is_working: bool = False
    queued: tuple[str, ...] = ()
    """What the person has typed in the pane during this turn."""
    commands: dict[str, str] = attrs.Factory(dict)
    """What each does, by its name without the slash."""


@attrs.frozen
class Update:
    """An item replaces the one with its id, or else goes at the end."""

    facts: Facts
    items: list[Item]
    is_fresh: bool = False
    """Forget every item from before."""
    is_whole: bool = True
    """No more is on its way just now."""


@attrs.frozen
class Answer:
    is_yes: bool
    text: str = attrs.field(default="", repr=False)
    """The answer to a question, or the reason for a no."""
