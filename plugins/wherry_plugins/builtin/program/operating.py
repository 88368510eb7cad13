"""wherry's operations as tools. Each runs in the engine, as this agent and under its policy."""

import json
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import Any

import attrs
import trio

from wherry.api import BadInput, Waiting, WherryError, decode
from wherry_plugins.agents.api import text_at
from wherry_plugins.builtin.program.agent import Agent
from wherry_plugins.builtin.program.asking import approved
from wherry_plugins.builtin.program.tools import Outcome, Tool
from wherry_plugins.mcp.api import GENERAL_TOOL, Offered

GRACE_SECONDS = 3
_POLLING = ("approval.wait", "run.wait")
_TURN_AT = {"task.start": "turn", "agent.spawn": "id", "pane.send": "id"}
"""Those that begin a turn elsewhere, and where their result names it."""


def _without_polling(offer: Offered) -> Offered:
    definition = deepcopy(offer.definition)
    fields = definition["inputSchema"]["properties"]
    if offer.is_tool:
        fields.pop("timeout", None)
    elif "timeout" in fields:
        fields["timeout"]["description"] = "seconds"
    if offer.operation in _TURN_AT:
        fields["wait"]["description"] = "wait for the answer (default true)"
    return attrs.evolve(offer, definition=definition)


class Operations:
    def __init__(self, agent: Agent) -> None:
        self._agent, self._engine = agent, agent.engine
        self._offers: dict[str, Offered] = {}

    async def tools(self) -> Sequence[Tool]:
        found = decode(await self._engine.call("builtin.tools"), list[Offered], "the tools")
        self._offers = {
            each.operation: _without_polling(each)
            for each in found
            if each.operation not in _POLLING
        }
        own = [
            Tool(each.definition, partial(self._run, each), _reads(each) or name in _TURN_AT)
            for name, each in self._offers.items()
            if each.is_tool
        ]
        return [*own, Tool(GENERAL_TOOL, self._general)]

    async def _general(self, given: dict[str, Any]) -> Outcome:
        others = {name: each for name, each in self._offers.items() if not each.is_tool}
        if not given.get("name"):
            listed = (f"{name}: {each.definition['description']}" for name, each in others.items())
            return Outcome("\n".join(listed))
        name = ".".join(str(given["name"]).removeprefix("wherry ").split())
        if name not in self._offers:
            raise BadInput(f"there is no operation {name} to call. Give no name to list them.")
        if name not in others:  # or this would get round a list of allowed tools
            raise BadInput(f"use the tool {self._offers[name].definition['name']} for that.")
        if isinstance(arguments := given.get("arguments"), dict):
            return await self._run(others[name], arguments)
        described = others[name].definition
        return Outcome(f"{described['description']}\n{json.dumps(described['inputSchema'])}")

    async def _run(self, offer: Offered, given: dict[str, Any]) -> Outcome:
        name, fields = offer.operation, offer.definition["inputSchema"]["properties"]
        if unknown := ", ".join(sorted(given.keys() - fields.keys())):
            raise BadInput(
                f"{name} takes no {unknown}. It takes: {', '.join(fields) or 'nothing'}."
            )
        given = {
            field: [value] if fields[field]["type"] == "array" and isinstance(value, str) else value
            for field, value in given.items()
            if value is not None
        }
        if _reads(offer):
            return _outcome(await self._patiently(name, given))
        waits = name in _TURN_AT and given.pop("wait", True) is not False
        diff, is_seen = "", False
        try:
            reply = await self._begin(name, given | ({"timeout": 0} if name == "run" else {}))
        except Waiting as waiting:
            match waiting.details:
                case {"approval": str(approval)}:
                    reply, is_seen = await approved(self._agent, approval), True
                case {"run": run}:
                    reply = {"result": {"id": run}}
                case _:
                    raise
        if name == "run":
            reply = await self._patiently("run.wait", {"id": reply["result"]["id"]})
        elif waits:
            reply = await self._patiently("turn.wait", {"turn": reply["result"][_TURN_AT[name]]})
        elif name == "edit" and not is_seen:
            with suppress(WherryError):
                diff = (await self._engine.call("action.show", id=reply["result"]["id"]))["output"]
        return attrs.evolve(_outcome(reply, await self._remarks()), diff=diff)

    async def _begin(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """An interrupt waits a little for this, so that what it began is there to be withdrawn."""
        shelter = trio.CancelScope(shield=True)

        async def lift_shelter() -> None:
            try:
                await trio.sleep_forever()
            finally:
                shelter.deadline = trio.current_time() + GRACE_SECONDS

        result: dict[str, Any] | WherryError = BadInput("it was interrupted, and may go on.")
        async with trio.open_nursery() as nursery:
            nursery.start_soon(lift_shelter)
            with shelter:
                try:
                    result = await self._engine.reply(name, arguments)
                except WherryError as error:
                    result = error
            nursery.cancel_scope.cancel()
        if isinstance(result, WherryError):
            raise result
        return result

    async def _patiently(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        while True:
            try:
                return await self._engine.reply(name, arguments)
            except Waiting as waiting:
                if approval := waiting.details.get("approval"):
                    return await approved(self._agent, str(approval))
                if not waiting.details.keys() & {"run", "turn"}:
                    raise

    async def _remarks(self) -> str:
        """What wherry has to tell the agent, such as a conflict warning."""
        with suppress(WherryError):
            if said := (await self._engine.call("agent.settle", event="PostToolUse"))["output"]:
                return text_at(json.loads(said), "hookSpecificOutput", "additionalContext") or ""
        return ""


def _reads(offer: Offered) -> bool:
    return bool(offer.definition["annotations"]["readOnlyHint"])


def _outcome(reply: dict[str, Any], remarks: str = "") -> Outcome:
    if (text := reply.get("text")) is None:
        text = "" if reply["result"] is None else json.dumps(reply["result"], ensure_ascii=False)
    lines = filter(None, [text, *reply.get("notices", ()), remarks])
    return Outcome("\n".join(lines), failed=not reply.get("passed", True))
