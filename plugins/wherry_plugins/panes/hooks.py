"""How plugins in higher layers extend panes."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Protocol

import attrs

from wherry.api import Call, Context, hookspec
from wherry_plugins.panes.records import Card, Pane


@attrs.frozen
class Command:
    argv: Sequence[str]
    env: Mapping[str, str] = attrs.field(repr=False)


@attrs.frozen
class Resume:
    """A conversation to carry on."""

    conversation: str
    transcript: str | None = None
    fork: bool = False
    """Carry on in a copy, and leave the original as it is."""


@attrs.frozen
class AgentOptions:
    name: str
    model: str | None
    arguments: tuple[str, ...]
    """For the agent's own CLI."""
    account: str | None = None
    resume: Resume | None = None
    headless: bool = False
    chat: bool = False
    base_url: str | None = None
    api_key_env: str | None = None
    sandbox: bool = False
    role: str | None = None
    """What follows the colon in `wherry:reviewer`."""


Starter = Callable[[Pane, Mapping[str, str], str | None], Awaitable[Command]]
"""Gives the command, once the pane's folder, its environment and any headless task are settled."""

Prompter = Callable[[Call, Pane, str], Awaitable[str]]
"""Makes a first prompt a turn, before the pane starts. Returns it as the agent will get it."""


class Launcher(Protocol):
    """Knows how to start agents."""

    def identity_variables(self) -> Sequence[str]:
        """Patterns for the variables that agents set in their children. No pane inherits them.

        With `NAME=value`, it is dropped only with that value, and only from an agent's child.
        """

    def undo_environment(self, env: Mapping[str, str]) -> Mapping[str, str]:
        """`env` without the changes by agents that no pattern describes."""

    async def plan(self, call: Call, options: AgentOptions, env: Mapping[str, str]) -> Starter:
        """Find the agent, or raise. Nothing has been made for the pane yet."""


class ShellAdjuster(Protocol):
    """Changes how the user's shell starts. Neither method may block."""

    def adjust(self, shell: Command) -> Command: ...

    def undo_environment(self, env: Mapping[str, str]) -> Mapping[str, str]:
        """`env` without what `adjust` put there, for a pane that inherits from a shell's."""


@hookspec
def wherry_pane_shell(context: Context) -> ShellAdjuster:  # type: ignore[empty-body]
    """Return what changes the command and environment of a pane that runs the user's shell."""


@hookspec
def wherry_pane_launcher(context: Context) -> Launcher:  # type: ignore[empty-body]
    """Return the launcher for `pane open --agent`."""


@hookspec
def wherry_pane_card(context: Context) -> Callable[[Card], Card]:  # type: ignore[empty-body]
    """Return a function that fills in fields of a card. It must not block.

    Call `Panes.refresh` when what it would say has changed.
    """


@hookspec
def wherry_pane_prompter(context: Context) -> Prompter:  # type: ignore[empty-body]
    """Return what delivers `pane open --prompt`."""
