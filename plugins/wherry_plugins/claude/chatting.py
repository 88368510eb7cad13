"""Drives Claude Code in a chat pane, through its stream-json mode."""

import os
import secrets
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any, ClassVar

import trio

from wherry.api import BadInput, Failed
from wherry_plugins.agents.api import exact_request, read_event, text_at
from wherry_plugins.chat.api import Answer, Child, Kind, Spec, Status, Talk
from wherry_plugins.claude.status import save_result

REPLY_SECONDS = 120
MODES = {"ask": "default", "edits": "acceptEdits", "plan": "plan"}
_MODE_NAMES = {"bypassPermissions": "autonomous"} | {own: name for name, own in MODES.items()}
_EDITORS = ("Edit", "Write")
_DELTAS = {"text_delta": (Kind.TEXT, "text"), "thinking_delta": (Kind.THOUGHT, "thinking")}


class StreamDriver:
    has_hooks: ClassVar[bool] = True
    commands: Mapping[str, str] = {
        "model": "Use another model, as in /model opus",
        "mode": f"Set what it asks about: {', '.join(MODES)}",
    }

    def __init__(self, talk: Talk, spec: Spec) -> None:
        self._talk, self._spec = talk, spec
        self._child: Child
        self._replies: dict[str, trio.MemorySendChannel[dict[str, Any]]] = {}
        self._asking: dict[str, trio.CancelScope] = {}
        self._streamed: str | None = None
        self._is_limited = False

    async def serve(self, task_status: trio.TaskStatus[None]) -> None:
        async with Child.start(self._spec.argv) as self._child, trio.open_nursery() as nursery:
            nursery.start_soon(self._listen, nursery)
            await self._control("initialize")
            task_status.started()

    async def send(self, prompt: str) -> None:
        if prompt == "/clear":
            self._talk.replace([])
        self._is_limited = False
        await self._child.send({"type": "user", "message": {"role": "user", "content": prompt}})

    async def interrupt(self) -> None:
        await self._control("interrupt")

    async def command(self, name: str, argument: str) -> None:
        if name == "model" and argument:
            await self._control("set_model", model=argument)
            self._talk.tell(model=argument)
        elif name == "mode" and argument.lower() in MODES:
            await self._control("set_permission_mode", mode=MODES[argument.lower()])
            self._talk.tell(mode=argument.lower())
        else:
            raise BadInput(f"/{name}: {self.commands[name]}.")
        self._talk.notice(f"The {name} is now {argument}.")

    async def _control(self, subtype: str, **fields: object) -> None:
        name, request = secrets.token_hex(4), {"subtype": subtype, **fields}
        self._replies[name], replies = trio.open_memory_channel[dict[str, Any]](1)
        await self._child.send({"type": "control_request", "request_id": name, "request": request})
        with trio.move_on_after(REPLY_SECONDS):
            if (reply := await replies.receive()).get("subtype") == "error":
                raise Failed(f"Claude Code refused: {reply.get('error')}")
            return
        raise Failed(f"Claude Code gave no reply to {subtype} in {REPLY_SECONDS} seconds.")

    async def _listen(self, nursery: trio.Nursery) -> None:
        talk = self._talk
        while True:
            message = await self._child.receive()
            is_own = not message.get("parent_tool_use_id")
            match message:
                case {"type": "control_response", "response": {"request_id": str(name)} as reply}:
                    if waiting := self._replies.pop(name, None):
                        waiting.send_nowait(reply)
                case {"type": "control_request", "request_id": name, "request": dict(request)}:
                    self._asking[name] = trio.CancelScope()
                    nursery.start_soon(self._reply, name, request)
                case {"type": "control_cancel_request", "request_id": name} if name in self._asking:
                    self._asking[name].cancel()
                case {"type": "system", "subtype": "init" | "status", "permissionMode": str(mode)}:
                    model = text_at(message, "model") or talk.facts.model
                    talk.tell(model=model, mode=_MODE_NAMES.get(mode, mode))
                case {"type": "system", "subtype": "api_retry", "attempt": attempt}:
                    cause = message.get("error_status") or message.get("error")
                    talk.notice(f"The request failed ({cause}), and is tried again ({attempt}).")
                case {"type": "system", "subtype": "compact_boundary"}:
                    talk.notice("The conversation was compacted.")
                case {"type": "stream_event", "event": dict(event)} if is_own:
                    self._take_event(event)
                case {"type": "assistant" | "user", "message": {"content": list(blocks)} as whole}:
                    self._is_limited |= message.get("error") == "rate_limit"
                    is_new = is_own and whole.get("id") not in (None, self._streamed)
                    is_new &= not message.get("error")
                    for block in blocks:
                        self._take_block(block, is_own=is_own, is_new=is_new)
                case {"type": "result"}:
                    save_result(self._spec.folder, message)
                    cause = text_at(message, "result") or text_at(message, "errors", 0)
                    failure = (cause or message["subtype"]) if message.get("is_error") else None
                    await talk.finish(failure, is_limit=self._is_limited)

    def _take_event(self, event: dict[str, Any]) -> None:
        if event.get("type") == "message_start":
            self._streamed = text_at(event, "message", "id")
            self._talk.begin()  # background work can wake it
        elif event.get("type") == "content_block_stop":
            self._talk.end_stream()
        elif delta := _DELTAS.get(text_at(event, "delta", "type") or ""):
            self._talk.stream(delta[0], text_at(event, "delta", delta[1]) or "")

    def _take_block(self, block: Any, *, is_own: bool, is_new: bool) -> None:
        match block:
            case {"type": "text", "text": str(text)} if is_new:  # as from one of its own commands
                self._talk.put(Kind.TEXT, text=text)
            case {"type": "tool_use", "id": str(name), "name": str(tool), "input": given}:
                title, exact = _described(tool, given)
                diff = exact if tool in _EDITORS else ""
                self._talk.tool(name, is_lasting=not is_own, title=title, diff=diff)
            case {"type": "tool_result", "tool_use_id": str(name)} if name in self._talk.items:
                content = block.get("content")
                parts = content if isinstance(content, list) else [{"text": content}]
                text = "\n".join(text_at(each, "text") or "" for each in parts)
                status = Status.FAILED if block.get("is_error") else Status.DONE
                self._talk.tool(name, text=text, status=status)

    async def _reply(self, name: str, request: dict[str, Any]) -> None:
        with self._asking[name]:
            reply: dict[str, object] = {"subtype": "error", "error": "wherry does not support that"}
            if request.get("subtype") == "can_use_tool":
                # A subagent in the background outlives the turn that started it.
                ask = partial(self._talk.ask, is_lasting=bool(request.get("agent_id")))
                verdict = await self._judge(ask, request["tool_name"], request["input"])
                reply = {"subtype": "success", "response": verdict}
            response = {"request_id": name, **reply}
            await self._child.send({"type": "control_response", "response": response})
        del self._asking[name]

    async def _judge(
        self, ask: Callable[..., Awaitable[Answer]], tool: str, given: dict[str, Any]
    ) -> dict[str, object]:
        if tool == "AskUserQuestion":
            answers = {}
            for each in given["questions"]:
                options = each.get("options", [])
                notes = [
                    f"{o['label']}: {o['description']}"
                    for o in options
                    if o.get("description", o["label"]) != o["label"]
                ]
                choices = tuple(option["label"] for option in options)
                answer = await ask(
                    Kind.QUESTION, each["question"], "\n".join(notes), choices=choices
                )
                if not answer.is_yes:
                    return _denied("The person declined to answer.", answer.text)
                answers[each["question"]] = answer.text
            return {"behavior": "allow", "updatedInput": given | {"answers": answers}}
        title, exact = _described(tool, given)
        if tool == "ExitPlanMode":
            title, exact = "Leave plan mode", text_at(given, "plan") or "It wrote no plan."
        if (answer := await ask(Kind.PERMISSION, title, exact)).is_yes:
            return {"behavior": "allow", "updatedInput": given}
        return _denied("The person rejected this.", answer.text)


def _described(tool: str, given: object) -> tuple[str, str]:
    event = {"tool_name": tool, "tool_input": given, "cwd": os.getcwd()}
    return read_event(event).activity or tool, exact_request(event)


def _denied(what: str, why: str) -> dict[str, object]:
    return {"behavior": "deny", "message": f"{what} {why}".strip()}
