"""What a driver is given, and what it must do."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Protocol

import attrs
import trio

from wherry_plugins.agents.api import Resume
from wherry_plugins.chat.model import Item

if TYPE_CHECKING:
    from wherry_plugins.chat.program.talk import Talk


@attrs.frozen
class Spec:
    """One launch. The program's folder and environment are the pane's."""

    driver: str
    pane: str
    title: str
    run_folder: str
    """For a `Connection` to the engine, on which it is this pane's agent."""
    hook: Path
    folder: Path
    """The launch's own."""
    argv: tuple[str, ...]
    """The agent's program, with the arguments from its adapter."""
    model: str | None
    is_autonomous: bool
    resume: Resume | None
    task: str | None
    """A prompt to carry out before exiting."""
    mcp: tuple[str, ...]
    """The command of wherry's MCP server, if there is one."""
    harmless_tools: tuple[str, ...]
    briefing: str
    past: list[Item]
    """What was said before a resume or a fork."""


class Driver(Protocol):
    """It tells `talk` what the agent does. A `WherryError` from `send` fails the turn, one from
    `command` is shown, and one from `serve` ends the pane's program."""

    has_hooks: ClassVar[bool]
    """The agent's own hooks tell wherry of each prompt and answer."""
    commands: Mapping[str, str]
    """Its slash commands, with what each does. Others go to the agent as prompts."""

    def __init__(self, talk: "Talk", spec: Spec) -> None: ...

    async def serve(self, task_status: trio.TaskStatus[None]) -> None:
        """Start the agent, say so once it can take a prompt, and return when it has ended."""

    async def send(self, prompt: str) -> None:
        """Begin a turn. Now or later, `talk.finish` must end it."""

    async def interrupt(self) -> None:
        """Have the turn end soon."""

    async def command(self, name: str, argument: str) -> None:
        """Only the person gives one, and only between turns."""
