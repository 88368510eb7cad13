"""The OpenAI Chat Completions API, with the tools of OpenCode or the text formats of Aider."""

import json
import uuid
from collections.abc import Iterator
from functools import partial

from wherry_plugins.testkit.model import steps as step
from wherry_plugins.testkit.model.wire import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    Json,
    Refusal,
    Turn,
    chunk,
    text_of,
    words,
)


def serves(path: str) -> bool:
    return path.endswith("/chat/completions")


def read_turn(body: Json) -> Turn | None:
    # Aider's turns carry no tools, so a lack of them does not mark a side request.
    asides = ("You are a title generator", "You summarise")
    if text_of(body["messages"][0]["content"]).startswith(asides) or not body.get("stream"):
        return None
    turn = Turn()
    for message in body["messages"]:
        if message["role"] == "tool":
            turn = turn.after(text_of(message["content"]))
        elif message["role"] == "user":
            turn = Turn(text_of(message["content"]))
    return turn


def refuse(failure: step.Failure) -> Refusal:
    if isinstance(failure, step.Fail):
        kind = "server_error" if failure.status >= 500 else "invalid_request_error"
        return Refusal(failure.status, {"error": {"type": kind, "message": failure.message}})
    error = {"type": "rate_limit_error", "message": "The rate limit is reached."}
    return Refusal(429, {"error": error}, {"retry-after": str(failure.seconds)})


def stream(body: Json, steps: Iterator[step.Say | step.ToolStep]) -> Iterator[bytes]:
    name = f"chatcmpl-{uuid.uuid4().hex}"
    send = partial(chunk, id=name, object="chat.completion.chunk", created=0, model=body["model"])
    yield send(choices=[_choice(role="assistant")])
    reason = "stop"
    for each in steps:
        if isinstance(each, step.Say):
            yield from (send(choices=[_choice(content=word)]) for word in words(each))
        elif body.get("tools"):
            tool, arguments = _tool_call(each)
            function = {"name": tool, "arguments": json.dumps(arguments)}
            call = {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function"}
            yield send(choices=[_choice(tool_calls=[call | {"function": function}])])
            reason = "tool_calls"
        else:
            yield send(choices=[_choice(content=_for_aider(each))])
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = sum(usage.values())
    yield send(choices=[_choice() | {"finish_reason": reason}], usage=usage)
    yield b"data: [DONE]\n\n"


def _choice(**delta: object) -> Json:
    return {"index": 0, "delta": delta}


def _tool_call(tool: step.ToolStep) -> tuple[str, Json]:
    match tool:
        case step.Run(command):
            return "bash", {"command": command, "description": "Scripted command"}
        case step.WriteFile(path, content):
            return "write", {"filePath": path, "content": content}
        case step.Ask(question, options):
            choices = [{"label": option, "description": option} for option in options]
            asked = {"question": question, "header": "Question", "options": choices}
            return "question", {"questions": [asked]}
        case step.CallTool(name, arguments):
            return name, arguments
        case step.Subagent():
            raise ValueError("the Subagent step is for Claude Code and Codex only")


def _for_aider(tool: step.ToolStep) -> str:
    """Aider acts on blocks in the reply, and sends no result, so such a step ends its script."""
    match tool:
        case step.Run(command):
            return f"\n\n```bash\n{command}\n```\n"
        case step.WriteFile(path, content):
            lines = content.removesuffix("\n")
            return f"\n\n{path}\n```\n<<<<<<< SEARCH\n=======\n{lines}\n>>>>>>> REPLACE\n```\n"
        case _:
            raise ValueError(f"{tool} needs a request that offers tools")
