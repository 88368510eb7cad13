"""The model's tools, from every source, and carrying out its calls."""

import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import groupby
from typing import Any, Protocol

import attrs
import trio

from wherry.api import BadInput, WherryError
from wherry_plugins.builtin.conversation import Entry, Role, ToolCall, clipped
from wherry_plugins.builtin.program.agent import Agent
from wherry_plugins.chat.api import Status

LONGEST_RESULT = 40_000
MOST_AT_ONCE = 8


@attrs.frozen
class Outcome:
    text: str
    failed: bool = False
    diff: str = ""
    """For the person alone."""


@attrs.frozen
class Tool:
    definition: Mapping[str, Any]
    """In MCP's form: `name`, `description` and `inputSchema`."""
    run: Callable[[dict[str, Any]], Awaitable[Outcome]]
    """A `WherryError` is told to the model. An interrupt cancels it."""
    is_parallel: bool = False
    """It can run beside its like in the same reply."""


class Source(Protocol):
    async def tools(self) -> Sequence[Tool]:
        """Asked at the start of each turn. Keep the order, which keeps the prompt cached."""


class Toolbox:
    def __init__(self, agent: Agent, tools: Sequence[Tool]) -> None:
        """Of two with one name, the first counts."""
        self._agent, self._by_name = agent, dict[str, Tool]()
        role = agent.standing.seat.role
        allowed = (
            [each.lower() for each in role.tools] if role and role.tools is not None else ["*"]
        )
        for each in tools:
            if any(fnmatchcase(each.definition["name"].lower(), pattern) for pattern in allowed):
                self._by_name.setdefault(each.definition["name"], each)
        self.definitions = [each.definition for each in self._by_name.values()]
        if role and role.tools and not self.definitions:
            agent.talk.notice(
                f"{role.name} has no tools, since there is none called {', '.join(role.tools)}."
                f" There are: {', '.join(each.definition['name'] for each in tools)}.",
                failed=True,
            )

    async def carry_out(self, calls: Sequence[ToolCall], *, is_cut_off: bool) -> None:
        """Each result joins the history as it comes."""
        room = trio.CapacityLimiter(MOST_AT_ONCE)

        async def one(call: ToolCall) -> None:
            async with room:
                await self._one(call, is_cut_off and call is calls[-1])

        for is_parallel, group in groupby(calls, self._is_parallel):
            async with trio.open_nursery() as nursery:
                for call in group:
                    if is_parallel:
                        nursery.start_soon(one, call)
                    else:
                        await one(call)

    def _is_parallel(self, call: ToolCall) -> bool:
        return call.name in self._by_name and self._by_name[call.name].is_parallel

    async def _one(self, call: ToolCall, is_cut_off: bool) -> None:
        talk, item = self._agent.talk, secrets.token_hex(4)
        talk.tool(item, title=call.title)
        try:
            outcome = await self._run(call, is_cut_off)
        except WherryError as error:
            outcome = Outcome(str(error), failed=True)
        text = clipped(outcome.text, LONGEST_RESULT) or "Done, with nothing to show."
        self._agent.history.add(Entry(Role.RESULT, text, answers=call.id, failed=outcome.failed))
        status = Status.FAILED if outcome.failed else Status.DONE
        talk.tool(item, text=text, diff=outcome.diff, status=status)

    async def _run(self, call: ToolCall, is_cut_off: bool) -> Outcome:
        if is_cut_off:
            raise BadInput("your reply hit its length limit, so this was not run. Do it in parts.")
        if (tool := self._by_name.get(call.name)) is None:
            raise BadInput(f"there is no tool {call.name}. There are: {', '.join(self._by_name)}.")
        if (arguments := call.parsed()) is None:
            raise BadInput(
                f"the arguments are not one JSON object, so {call.name} was not run."
                f" You sent: {clipped(call.arguments, 400)}"
            )
        return await tool.run(arguments)
