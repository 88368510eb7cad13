"""An adapter: what wherry knows about one agent CLI. It is data, with code for what is special."""

import enum
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from wherry.api import Context, hookspec
from wherry_plugins.panes.api import Pane, State


class Sight(enum.StrEnum):
    """What a screen rule recognises."""

    READY = "ready"
    """The input box. Most CLIs show it while they work too, so alone it proves little."""
    WORKING = "working"
    DIALOG = "dialog"
    """A question for the person. It counts only while the input box is gone, since a reply can
    quote any dialog."""
    LIMIT = "limit"
    """A usage limit. It counts only once the CLI itself has reported a failure."""


@attrs.frozen
class Rule:
    name: str
    """Completes "the screen shows ...", as in `a permission prompt`."""
    sight: Sight
    pattern: str
    """A regular expression, in which `^` and `$` match at each line."""
    last_lines: int | None = None
    """Search only this many lines at the bottom, not counting blank ones."""
    in_title: bool = False
    """Search the window title in place of the screen."""


@attrs.frozen
class News:
    """What one hook event says. None means no change."""

    event: str
    state: State | None = None
    activity: str | None = None
    """The current tool call, or why it failed."""
    conversation: str | None = None
    model: str | None = None


@attrs.frozen
class Launch:
    pane: Pane
    program: Path
    env: Mapping[str, str] = attrs.field(repr=False)
    model: str | None
    arguments: tuple[str, ...]
    """The person's own, to go after wherry's."""
    hook: Path
    """A program to run for each hook event, with the event as JSON on its standard input. It prints
    nothing, always succeeds, and has the same path for every pane."""
    folder: Path
    """Owner-only, for this launch's files. It goes when the pane does."""
    notices: list[str]
    """Remarks for whoever is opening the pane."""


@attrs.frozen
class Setup:
    arguments: Sequence[str]
    env: Mapping[str, str] = attrs.field(factory=dict, repr=False)
    """Variables to add."""
    conversation: str | None = None
    model: str | None = None
    account: str | None = None
    """Which sign-in or key is in effect, in a few words and without the secret."""


@attrs.frozen(kw_only=True)
class Adapter:
    name: str
    title: str
    program: str
    install: str
    """A command that installs it."""
    places: Sequence[str] = ()
    """Where its installer puts it, for when it is on no PATH. `~` is the user's home."""
    identity_variables: Sequence[str] = ()
    """Patterns for the variables that it sets in its children."""
    reports_status: bool = False
    """It sends OSC 7501, so until it does it is not ready."""
    rules: Sequence[Rule] = ()
    setup: Callable[[Launch], Awaitable[Setup]]
    """Configures one launch, without changing the CLI's own settings or the project."""
    read_hook: Callable[[Mapping[str, Any]], News | None] = lambda event: None
    """Events come from the agent, so any field may be missing or of the wrong type."""


@hookspec
def wherry_agent_adapter(context: Context) -> Adapter:  # type: ignore[empty-body]
    """Return the adapter for one agent CLI."""
