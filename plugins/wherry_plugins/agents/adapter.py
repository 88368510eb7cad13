"""An adapter: what wherry knows about one agent CLI. It is data, with code for what is special."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import attrs

from wherry.api import Context, hookspec
from wherry_plugins.agents.screens import Rule
from wherry_plugins.panes.api import Pane, State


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

    def values(self, *flags: str) -> list[str]:
        """What the person's arguments give to an option: `--flag V`, `--flag=V` or `-fV`."""
        words = takewhile(lambda word: word != "--", self.arguments)
        prefixes = [f"{flag}=" for flag in flags] + [flag for flag in flags if len(flag) == 2]
        found = []
        for word in words:
            if word in flags:
                found.append(next(words, ""))
            elif prefix := next(filter(word.startswith, prefixes), None):
                found.append(word.removeprefix(prefix))
        return found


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
    """Patterns for the variables that it sets in its children. `NAME=value` is for a common one,
    such as `PAGER=cat`, which is dropped only with that value."""
    reports_status: bool = False
    """It sends OSC 7501, so until it does it is not ready."""
    rules: Sequence[Rule] = ()
    setup: Callable[[Launch], Awaitable[Setup]]
    """Configures one launch, without changing the CLI's own settings or the project."""
    read_hook: Callable[[Mapping[str, Any]], News | None] = lambda event: None
    """Events come from the agent, so any field may be missing or of the wrong type."""
    read_model: Callable[[str], str | None] = lambda screen: None
    """The model that the screen names, for use until a hook event does. It gets no blank lines."""


@hookspec
def wherry_agent_adapter(context: Context) -> Adapter:  # type: ignore[empty-body]
    """Return the adapter for one agent CLI."""
