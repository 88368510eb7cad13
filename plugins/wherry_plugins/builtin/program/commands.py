"""The slash commands. Only the person gives them."""

import re
from collections.abc import Awaitable, Callable

import attrs

from wherry.api import BadInput, Verdict
from wherry_plugins.builtin.conversation import Role, in_view
from wherry_plugins.builtin.program.agent import Agent
from wherry_plugins.builtin.program.compacting import compact
from wherry_plugins.builtin.program.connecting import connect, set_model
from wherry_plugins.builtin.seats import Mode
from wherry_plugins.chat.api import Kind

_MODES = {mode.value: mode for mode in Mode} | {"accept edits": Mode.EDITS, "auto": Mode.AUTONOMOUS}


@attrs.frozen
class Command:
    summary: str
    run: Callable[[Agent, str], Awaitable[None]]


async def _mode(agent: Agent, argument: str) -> None:
    if argument:
        if (mode := _MODES.get(" ".join(argument.lower().replace("-", " ").split()))) is None:
            raise BadInput(f"the modes are {', '.join(Mode)}.")
        await agent.engine.call("builtin.choose", mode=mode)
        await agent.refresh()
    agent.talk.notice(f"The mode is{' now' * bool(argument)} {agent.standing.seat.mode}.")


async def _rewind(agent: Agent, argument: str) -> None:
    entries, talk = agent.history.entries, agent.talk
    turns = [number for number, each in enumerate(entries) if each.role is Role.PROMPT]
    count = int(argument) if argument.isdecimal() and len(argument) < 9 else int(not argument)
    if not 0 < count <= len(turns):
        most = f"give a number of turns, from 1 to {len(turns)}."
        raise BadInput(most if turns else "there is no turn to take back.")
    files = "The files are as they were: this pane has no checkpoint of that turn."
    if (checkpoint := entries[turns[-count]].checkpoint) is not None:
        try:
            reply = await agent.engine.reply("builtin.rewind", {"checkpoint": checkpoint})
            files = "\n".join([reply["text"], *reply["notices"]])
        except BadInput as error:
            if "missing" not in error.details:
                raise
    agent.history.rewind(turns[-count])
    items = list(talk.items.values())
    starts = [number for number, each in enumerate(items) if each.kind is Kind.PROMPT]
    talk.replace(items[: starts[-count]] if count <= len(starts) else [])
    talk.notice(f"Took back {f'{count} turns' if count > 1 else 'the last turn'}. {files}")


async def _compact(agent: Agent, argument: str) -> None:
    if len(in_view(agent.history.entries)) < 2:
        raise BadInput("there is nothing to compact.")
    await compact(agent, focus=argument)
    agent.talk.notice("The conversation was compacted.")
    await agent.announce()


async def _clear(agent: Agent, argument: str) -> None:
    await agent.engine.call("builtin.choose", clear=True)
    await agent.refresh()
    agent.begin_history()
    await agent.announce()
    agent.talk.replace([])
    agent.talk.notice("This is a new conversation. `wherry session list` has the old one.")


async def _rule(agent: Agent, argument: str) -> None:
    verdict, _, pattern = argument.partition(" ")
    pattern = re.sub(r"""^(['"])(.*)\1$""", r"\2", pattern.strip())
    if verdict.lower() not in list(Verdict) or not pattern:
        raise BadInput("give allow, ask or deny, and then what for, as in /rule allow run:pytest*")
    await agent.engine.call("builtin.rule", verdict=verdict.lower(), pattern=pattern)
    agent.talk.notice(f"Saved for every agent: {verdict.lower()} {pattern}")


COMMANDS = {
    "model": Command("List the models, or use another, as in /model NAME", set_model),
    "connect": Command("Use another endpoint or key: /connect [API] [URL] [MODEL]", connect),
    "mode": Command(f"Set what it asks about: {', '.join(Mode)}", _mode),
    "rule": Command("Save a rule for every agent, as in /rule allow run:pytest*", _rule),
    "rewind": Command("Take back the last turn, or N of them, with their edits", _rewind),
    "compact": Command("Summarise the conversation, and say what to keep", _compact),
    "clear": Command("Begin a new conversation", _clear),
}
