"""An adapter: what wherry knows about one agent CLI. It is data, with code for what is special."""

import enum
from collections.abc import Awaitable, Callable, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import attrs

from wherry.api import Call, Context, hookspec
from wherry_plugins.agents.screens import Rule
from wherry_plugins.panes.api import Pane, Profile, Resume, State


class Ending(enum.StrEnum):
    """How a turn ended. A failure is a `state`."""

    ANSWERED = "answered"
    PAUSED = "paused"
    """It has answered for now, and background work may wake it to say more."""
    INTERRUPTED = "interrupted"


@attrs.frozen
class Write:
    """A tool call that may change files."""

    calls: tuple[str, ...]
    """Its id, which is the same when it is done. One event can tell of several being done."""
    paths: tuple[str, ...] | None
    """Absolute. None for a command, which could change any."""
    is_done: bool = False
    command: str = attrs.field(default="", repr=False)


@attrs.frozen
class News:
    """What one hook event says. None means no change."""

    event: str
    state: State | None = None
    activity: str | None = None
    """The current tool call, or why it failed."""
    conversation: str | None = None
    model: str | None = None
    transcript: str | None = None
    """The file in which the CLI keeps the conversation."""
    prompt: str | None = None
    """A turn has begun with this text. Its first line is enough."""
    ending: Ending | None = None
    answer: str | None = None
    """The turn's last message, with an `ending`."""
    request: str | None = None
    """The exact command or diff of a tool call that may need permission."""
    subagent: str | None = None
    """The one that makes that call."""
    write: Write | None = None


@attrs.frozen
class McpServer:
    """A stdio server to add."""

    name: str
    command: tuple[str, ...]
    variables: tuple[str, ...]
    """Those of the pane that it needs."""
    harmless_tools: tuple[str, ...]
    """To be allowed without a prompt. No other may be, under Standard."""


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
    only what `Adapter.remark` gives, always succeeds, and has the same path for every pane."""
    folder: Path
    """Owner-only, for this launch's files. It goes when the pane does."""
    notices: list[str]
    """Remarks for whoever is opening the pane."""
    resume: Resume | None = None
    task: str | None = None
    """Run this prompt without any interface, and exit."""
    account: str | None = None
    """The account that was asked for. The step that puts it into `env` also sets `signed_in`."""
    signed_in: str | None = None
    mcp: McpServer | None = None
    is_chat: bool = False
    role: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    """These two are only ever the person's choice."""
    briefing: str = ""
    """Also handed to the CLI by `mcp`, as the server's instructions."""

    @property
    def autonomous(self) -> bool:
        """Whether to turn the CLI's own permission prompts off."""
        return self.pane.profile is Profile.AUTONOMOUS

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
    program: Path | None = None
    """What to run, if not the launch's."""


@attrs.frozen
class Chat:
    """How an agent runs in a chat pane."""

    driver: str
    """The `module:name` of a `wherry_plugins.chat.api.Driver`."""
    arguments: tuple[str, ...] = ()
    """They go before those from `setup`."""
    is_only: bool = False
    """It has no terminal interface."""


@attrs.frozen(kw_only=True)
class Keys:
    """How to work a CLI from outside."""

    read_draft: Callable[[str], str | None]
    """What its input box holds: empty if nothing, and None if there is no box. It gets the screen
    without blank lines or faint text."""
    confirms: bool = True
    """Its hooks give each turn's `prompt` and `answer`."""
    enter_after: float = 0.0
    """Seconds that must pass between a paste and Enter."""
    interrupt: Sequence[bytes] = (b"\x1b",)
    clear: bytes | None = None
    """Empties the box, for a CLI that puts an interrupted prompt back in it."""
    approve: bytes | Callable[[str], bytes | None] | None = None
    """Says "yes, this once" to a dialog whose rule is `answerable`. A function gets the screen
    without faint text, and gives None if it sees no sure way."""
    reject: bytes = b"\x1b"


@attrs.frozen(kw_only=True)
class Honours:
    """The launch options that `setup` passes on. It finds the first three on `launch.pane`."""

    sandbox: bool = False
    """Without this, the CLI is refused, and never run unconfined."""
    allow_tool: bool = False
    add_dir: bool = False
    key_variable: str | None = None
    """Where wherry is to put the key of `--api-key-env`."""
    key_prefixes: tuple[str, ...] = ()
    """Of keys that are its vendor's, and so go to no other CLI."""
    any_key: bool = False
    """It reads `launch.api_key_env` itself."""
    roles: bool = False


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
    undo_environment: Callable[[Mapping[str, str]], Mapping[str, str]] = lambda env: env
    """Takes back, from any caller's variables, a change of its own that no pattern describes."""
    reports_status: bool = False
    """It sends OSC 7501, so until it does it is not ready."""
    rules: Sequence[Rule] = ()
    keys: Keys | None = None
    """Without them it takes no turns."""
    speaks_mcp: bool = True
    resumes: bool = False
    forks: bool = False
    headless: bool = False
    """Whether `setup` honours a launch's `resume`, its `resume.fork` and its `task`."""
    setup: Callable[[Launch], Awaitable[Setup]]
    """Configures one launch, without changing the CLI's own settings or the project."""
    read_hook: Callable[[Mapping[str, Any]], News | None] = lambda event: None
    """Events come from the agent, so any field may be missing or of the wrong type."""
    reports_writes: bool = False
    """Its hooks give a `write` before and after each tool call that may change files."""
    remark: Callable[[str, str], str | None] | None = None
    """Given an event's name and some text, what its hook must print for the model to read that
    text. None for an event that cannot carry it."""
    read_model: Callable[[str], str | None] = lambda screen: None
    """The model that the screen names, for use until a hook event does. It gets no blank lines."""
    chat: Chat | None = None
    honours: Honours = Honours()


@hookspec
def wherry_agent_adapter(context: Context) -> Adapter | list[Adapter]:  # type: ignore[empty-body]
    """Return the adapter for one agent CLI, or several."""


Step = Callable[[Call, Adapter, Launch], Awaitable[Launch]]


@hookspec
def wherry_agent_launch(context: Context) -> Step:  # type: ignore[empty-body]
    """Return a step that adds to each launch, as with an MCP server or an account's variables."""


@hookspec
def wherry_agent_chat(context: Context) -> Callable[[Adapter], Adapter]:  # type: ignore[empty-body]
    """Return what turns an adapter that has a `chat` into the one for its chat panes."""
