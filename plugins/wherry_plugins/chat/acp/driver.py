"""Drives an agent through version 1 of the protocol. It offers no files or terminals of its own."""

import itertools
import os
from collections.abc import Mapping
from typing import Any, ClassVar

import trio

from wherry import __version__
from wherry.api import BadInput, Failed
from wherry_plugins.agents.api import text_at
from wherry_plugins.chat.acp.calls import ToolCall
from wherry_plugins.chat.acp.fields import list_at, object_at
from wherry_plugins.chat.acp.options import Options
from wherry_plugins.chat.model import Kind, Status
from wherry_plugins.chat.program.child import Child
from wherry_plugins.chat.program.driver import Spec
from wherry_plugins.chat.program.talk import Talk

VERSION = 1
START_SECONDS = 120
NO_SUCH_METHOD, SIGN_IN_NEEDED, TOO_MANY_REQUESTS = -32601, -32000, 429
_STOPS = {
    "max_tokens": "the model's answer reached its limit",
    "max_turn_requests": "the agent took as many steps as it may in one turn",
    "refusal": "the model refused",
}
_CHUNKS = {"agent_message_chunk": Kind.TEXT, "agent_thought_chunk": Kind.THOUGHT}


class AcpDriver:
    has_hooks: ClassVar[bool] = False
    commands: Mapping[str, str] = {
        "model": "List its models, or use another",
        "mode": "List its modes, or use another",
    }

    def __init__(self, talk: Talk, spec: Spec) -> None:
        self._talk, self._spec, self._options = talk, spec, Options()
        self._child: Child
        self._session, self._numbers = "", itertools.count(1)
        self._replies: dict[object, trio.MemorySendChannel[dict[str, Any]]] = {}
        self._calls: dict[str, ToolCall] = {}
        self._turn = 0

    async def serve(self, task_status: trio.TaskStatus[None]) -> None:
        async with Child.start(self._spec.argv) as self._child, trio.open_nursery() as nursery:
            nursery.start_soon(self._listen, nursery)
            with trio.move_on_after(START_SECONDS) as starting:
                await self._open_session()
            if starting.cancelled_caught:
                raise Failed(
                    f"{self._spec.title} did not answer as an ACP agent. Check its command."
                )
            task_status.started()

    async def send(self, prompt: str) -> None:
        self._turn, self._calls = self._turn + 1, {}
        try:
            result = await self._request(
                "session/prompt", prompt=[{"type": "text", "text": prompt}]
            )
        except Failed as error:
            is_limit = error.details.get("code") == TOO_MANY_REQUESTS
            await self._talk.finish(str(error), is_limit=is_limit)
        else:
            self._talk.is_interrupted = result.get("stopReason") == "cancelled"
            await self._talk.finish(_STOPS.get(text_at(result, "stopReason") or ""))

    async def interrupt(self) -> None:
        await self._tell(method="session/cancel", params={"sessionId": self._session})
        self._talk.withdraw()

    async def command(self, name: str, argument: str) -> None:
        if not argument:
            self._talk.notice(", ".join(self._options.choices(name)) or f"It lists no {name}s.")
        else:
            await self._choose(name, argument)
            self._talk.notice(f"The {name} is now {argument}.")

    async def _choose(self, category: str, value: str) -> None:
        if (request := self._options.request(category, value)) is None:
            raise BadInput(f"{self._spec.title} cannot be given a {category} in a chat pane.")
        await self._request(request[0], **request[1])
        self._options.current[category] = value
        await self._announce()

    async def _announce(self) -> None:
        self._talk.tell(**self._options.current)
        model = self._options.current.get("model")
        await self._talk.report("SessionStart", session_id=self._session, model=model)

    async def _open_session(self) -> None:
        spec, client = self._spec, {"name": "wherry", "version": __version__}
        greeting = await self._request(
            "initialize", protocolVersion=VERSION, clientCapabilities={}, clientInfo=client
        )
        if (version := greeting.get("protocolVersion")) != VERSION:
            raise Failed(f"{spec.title} speaks version {version} of ACP, and wherry {VERSION}.")
        able, method = object_at(greeting, "agentCapabilities"), "session/new"
        if spec.resume:
            self._session, verb = spec.resume.conversation, "fork" if spec.resume.fork else "load"
            if not (verb in object_at(able, "sessionCapabilities") or able.get(f"{verb}Session")):
                raise Failed(f"{spec.title} cannot {verb} a conversation in a chat pane.")
            method = f"session/{verb}"
        servers = [
            {"name": "wherry", "command": each, "args": spec.mcp[1:], "env": []}
            for each in spec.mcp[:1]
        ]
        session = await self._request(method, cwd=os.getcwd(), mcpServers=servers)
        self._session = text_at(session, "sessionId") or self._session
        self._options.take(session)
        if spec.model and spec.model != self._options.current.get("model"):
            await self._choose("model", spec.model)
        else:
            await self._announce()

    async def _tell(self, **message: object) -> None:
        await self._child.send({"jsonrpc": "2.0", **message})

    async def _request(self, method: str, **params: object) -> dict[str, Any]:
        number = next(self._numbers)
        self._replies[number], replies = trio.open_memory_channel[dict[str, Any]](1)
        session = {"sessionId": self._session} if self._session else {}
        await self._tell(id=number, method=method, params=session | params)
        if (reply := await replies.receive()).get("error") is None:
            return object_at(reply, "result")
        error = object_at(reply, "error")
        cause = [
            text_at(error, "message") or str(reply["error"]),
            text_at(error, "data", "details"),
        ]
        hint = " Sign in with its own command first." * (error.get("code") == SIGN_IN_NEEDED)
        raise Failed(f"{': '.join(filter(None, cause))}{hint}", code=error.get("code"))

    async def _listen(self, nursery: trio.Nursery) -> None:
        while True:
            match await self._child.receive():
                case {"method": "session/update", "params": {"update": dict(update)}}:
                    await self._take(update)
                case {"method": "session/request_permission", "id": name, "params": dict(params)}:
                    nursery.start_soon(self._judge, name, params)
                case {"method": method, "id": name}:
                    error = {"code": NO_SUCH_METHOD, "message": f"wherry does not offer {method}"}
                    await self._tell(id=name, error=error)
                case {"id": int(number)} as reply if number in self._replies:
                    self._replies.pop(number).send_nowait(reply)

    async def _take(self, update: dict[str, Any]) -> None:
        talk, kind = self._talk, text_at(update, "sessionUpdate") or ""
        if kind in ("current_mode_update", "config_option_update"):
            self._options.take(update)
            talk.tell(**self._options.current)
        elif not talk.facts.is_working:  # it replays what was said before a resume
            return
        elif kind in _CHUNKS:
            talk.stream(_CHUNKS[kind], text_at(update, "content", "text") or "")
        elif kind in ("tool_call", "tool_call_update"):
            await self._take_call(update)
        elif kind == "plan":
            steps = list_at(update, "entries")
            talk.notice(
                "\n".join(f"[{text_at(e, 'status')}] {text_at(e, 'content')}" for e in steps)
            )

    async def _take_call(self, update: dict[str, Any]) -> ToolCall:
        name = f"{self._turn}-{update.get('toolCallId') or next(self._numbers)}"
        (call := self._calls.setdefault(name, ToolCall(name))).take(update)
        self._talk.tool(
            name, status=call.status, title=call.title, text=call.output, diff=call.diff
        )
        if (write := call.as_write()) and call.is_reported != (call.status is Status.RUNNING):
            call.is_reported = not call.is_reported
            await self._talk.report("PreToolUse" if call.is_reported else "PostToolUse", **write)
        return call

    async def _judge(self, name: object, params: dict[str, Any]) -> None:
        call = await self._take_call(object_at(params, "toolCall"))
        options = {text_at(e, "kind"): text_at(e, "optionId") for e in list_at(params, "options")}
        if not options.get("allow_once"):
            is_yes, reason = False, ""
            refusal = f"{call.title} was refused: the agent offered no way to approve it just once."
            self._talk.notice(refusal, failed=True)
        elif (is_yes := self._spec.is_autonomous) or self._talk.is_interrupted:
            reason = ""
        else:
            answer = await self._talk.ask(Kind.PERMISSION, call.title, call.exact)
            is_yes, reason = answer.is_yes, answer.text
        chosen = options.get("allow_once" if is_yes else "reject_once")  # never "always"
        outcome = {"outcome": "selected", "optionId": chosen}
        if chosen is None or self._talk.is_interrupted:
            outcome = {"outcome": "cancelled"}
        elif reason:  # the protocol has no place for it
            self._talk.follow_up(f"The person rejected {call.title}: {reason}")
        await self._tell(id=name, result={"outcome": outcome})
