"""The Anthropic Messages API, with the tools of Claude Code."""

import json
import re
import time
import uuid
from collections.abc import Iterator

from wherry_plugins.testkit.model import steps as step
from wherry_plugins.testkit.model.wire import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    Json,
    Refusal,
    Turn,
    event,
    text_of,
    words,
)

_REMINDER = re.compile(r"<system-reminder>.*?</system-reminder>", re.DOTALL)
_REPORT = re.compile(r"<task-notification>.*</task-notification>", re.DOTALL)
_ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def serves(path: str) -> bool:
    return path.endswith("/v1/messages")


def read_turn(body: Json) -> Turn | None:
    if not body.get("tools"):
        return None
    turn = Turn()
    for content in (each["content"] for each in body["messages"] if each["role"] == "user"):
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            if block["type"] == "tool_result":
                turn = turn.after(text_of(block.get("content")))
            elif report := _REPORT.search(block.get("text", "")):
                turn = Turn(report[0])
            elif prompt := _REMINDER.sub("", block.get("text", "")).strip():
                turn = Turn(prompt)
    return turn


def refuse(failure: step.Failure) -> Refusal:
    if isinstance(failure, step.Fail):
        return Refusal(failure.status, _error(failure.status, failure.message))
    reset = str(int(time.time()) + failure.seconds)
    limit = {
        "status": "rejected",
        "reset": reset,
        "representative-claim": "five_hour",
        "5h-utilization": "1.0",
        "5h-reset": reset,
    }
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
    headers["retry-after"] = str(failure.seconds)
    return Refusal(429, _error(429, "The usage limit is reached."), headers)


def _error(status: int, message: str) -> Json:
    kind = _ERRORS.get(status, "api_error")
    return {"type": "error", "error": {"type": kind, "message": message}}


def stream(body: Json, steps: Iterator[step.Say | step.ToolStep]) -> Iterator[bytes]:
    message = {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": [],
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": 0},
    }
    yield event("message_start", message=message)
    reason = "end_turn"
    for index, each in enumerate(steps):
        block: Json
        if isinstance(each, step.Say):
            block = {"type": "text", "text": ""}
            deltas = ({"type": "text_delta", "text": word} for word in words(each))
        else:
            name, arguments = _tool_call(each)
            reason = "tool_use"
            block = {"type": reason, "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": {}}
            parts = [json.dumps(arguments)]
            deltas = ({"type": "input_json_delta", "partial_json": part} for part in parts)
        yield event("content_block_start", index=index, content_block=block)
        for delta in deltas:
            yield event("content_block_delta", index=index, delta=delta)
        yield event("content_block_stop", index=index)
    usage = {"output_tokens": OUTPUT_TOKENS}
    yield event("message_delta", delta={"stop_reason": reason}, usage=usage)
    yield event("message_stop")


def _tool_call(tool: step.ToolStep) -> tuple[str, Json]:
    match tool:
        case step.Run(command):
            return "Bash", {"command": command}
        case step.WriteFile(path, content):
            return "Write", {"file_path": path, "content": content}
        case step.Ask(question, options):
            choices = [{"label": option, "description": option} for option in options]
            asked = {"question": question, "header": "Question", "options": choices}
            return "AskUserQuestion", {"questions": [asked | {"multiSelect": False}]}
        case step.Subagent(prompt):
            return "Agent", {"description": "Scripted subagent", "prompt": prompt}
        case step.CallTool(name, arguments):
            return name, arguments
