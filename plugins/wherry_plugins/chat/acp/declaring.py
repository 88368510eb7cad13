"""An ACP agent is declared by its command alone."""

import os
import re
import shlex

from wherry.api import Setting
from wherry_plugins.agents.api import Adapter, Chat, Launch, Setup

DRIVER = "wherry_plugins.chat.acp.driver:AcpDriver"


def acp(*arguments: str, is_only: bool = False) -> Chat:
    """For an adapter whose program speaks ACP when it is given `arguments`.

    The protocol then carries the model, a resume and a fork, so `setup` must leave those out.
    """
    return Chat(DRIVER, arguments, is_only)


def _check(commands: dict[str, str]) -> None:
    for name, command in commands.items():
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,30}", name):
            raise ValueError(f"expected a name of small letters, digits and hyphens, not {name}")
        program, *_ = shlex.split(command) or [""]
        if not program or ("/" in program and not os.path.isabs(os.path.expanduser(program))):
            raise ValueError("expected a command, whose program is a name or a full path")


AGENTS = Setting[dict[str, str]](
    "chat.agents",
    dict[str, str],
    {},
    'More agents, each by the command that makes it speak ACP, as in `goose = "goose acp"`.',
    _check,
)


def declared(name: str, command: str) -> Adapter:
    program, *arguments = shlex.split(command)
    return Adapter(
        name=name,
        title=name,
        program=os.path.expanduser(program),
        install=f"see {AGENTS.key}.{name}",
        resumes=True,
        forks=True,
        headless=True,
        setup=_setup,
        chat=acp(*arguments, is_only=True),
    )


async def _setup(launch: Launch) -> Setup:
    return Setup(launch.arguments)
