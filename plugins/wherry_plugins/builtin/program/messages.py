"""Anthropic's Messages API. Bodies and events stay plain data, which spares converting them."""

import json
from collections.abc import AsyncIterable, Mapping
from typing import Any

import anthropic

from wherry_plugins.builtin.conversation import Entry, Role
from wherry_plugins.builtin.endpoints import HOMES, ROUTES, Api
from wherry_plugins.builtin.program.wire import Json, Reply, Request, Show, Stop, tool_call
from wherry_plugins.chat.api import Kind
from wherry_plugins.sessions.api import Tokens

MODELS_ROUTE = "/v1/models"
MOST_TOKENS = 32_000
_CACHED = {"cache_control": {"type": "ephemeral"}}
_STOPS = {
    "max_tokens": Stop.CUT_OFF,
    "model_context_window_exceeded": Stop.CUT_OFF,
    "refusal": Stop.REFUSED,
}
_COUNTS = ("input", "output", "cache_read_input", "cache_creation_input")


def client(url: str, key: str) -> anthropic.AsyncAnthropic:
    """The SDK sends a bearer token, and many gateways read only `x-api-key`."""
    return anthropic.AsyncAnthropic(
        api_key=key,
        base_url=url,
        default_headers=None if url == HOMES[Api.ANTHROPIC] else {"X-Api-Key": key},
        max_retries=0,
        open_telemetry=False,
        http_client=anthropic.DefaultAsyncHttpxClient(follow_redirects=False),
    )


def body(request: Request, reasoning: Mapping[str, Any]) -> Json:
    messages: list[Json] = []
    for each in request.entries:
        role = "assistant" if each.role is Role.REPLY else "user"
        if not messages or messages[-1]["role"] != role:
            messages.append({"role": role, "content": []})
        messages[-1]["content"] += _blocks(each, reasoning)
    system: Json = {"type": "text", "text": request.system}
    whole = {"max_tokens": MOST_TOKENS, "system": [system], "messages": messages}
    if not request.tools:  # it is asked only once, so caching would only cost
        return whole
    # The last request ended at the user's message before this one, so that is a certain hit.
    for block in (system, *(each["content"][-1] for each in messages[-1:-4:-2])):
        block.update(_CACHED)
    tools = [
        {"name": e["name"], "description": e["description"], "input_schema": e["inputSchema"]}
        for e in request.tools
    ]
    return whole | {"tools": tools}


def _blocks(entry: Entry, reasoning: Mapping[str, Any]) -> list[Json]:
    if entry.role is Role.RESULT:
        result = {"tool_use_id": entry.answers, "content": entry.text, "is_error": entry.failed}
        return [{"type": "tool_result", **result}]
    calls = [
        {"type": "tool_use", "id": each.id, "name": each.name, "input": each.parsed() or {}}
        for each in entry.calls
    ]
    if calls and (original := reasoning.get(entry.calls[0].id)):
        return [calls.pop(0) if each["type"] == "tool_use" else each for each in original]
    return [{"type": "text", "text": entry.text}] * bool(entry.text.strip()) + calls


async def post(client: anthropic.AsyncAnthropic, body: Json) -> Any:
    kind = anthropic.AsyncStream[object]
    route = ROUTES[Api.ANTHROPIC]
    return await client.post(route, body=body, cast_to=object, stream=True, stream_cls=kind)


async def read(events: AsyncIterable[Any], reply: Reply, show: Show) -> None:
    blocks: dict[int, Json] = {}
    usage: Json = {}
    async for event in events:
        match event:
            case {"type": "content_block_start", "index": index, "content_block": dict(block)}:
                blocks[index] = block
            case {"type": "content_block_delta", "index": index, "delta": dict(delta)}:
                block = blocks.setdefault(index, {"type": "text"})
                for field in ("text", "thinking", "signature", "partial_json"):
                    if isinstance(more := delta.get(field), str):
                        block[field] = (block.get(field) or "") + more
                if text := delta.get("text"):
                    reply.text += text
                    show(Kind.TEXT, text)
                elif thought := delta.get("thinking"):
                    show(Kind.THOUGHT, thought)
            case {"type": "message_delta", "delta": {"stop_reason": str(reason)}}:
                reply.stop = _STOPS.get(reason, Stop.FINISHED)
        match event:
            case {"message": {"usage": dict(counts)}} | {"usage": dict(counts)}:
                usage |= {name: count for name, count in counts.items() if count}
                reply.tokens = Tokens(*(usage.get(f"{name}_tokens", 0) for name in _COUNTS))
    kept = [e for e in blocks.values() if e["type"] != "text" or e.get("text", "").strip()]
    for each in kept:
        if each["type"] == "tool_use":
            arguments = each.get("partial_json") or json.dumps(each.get("input", {}))
            reply.calls.append(tool_call(each.get("id"), each.get("name"), arguments))
    if any("thinking" in each["type"] for each in kept):
        reply.reasoning = kept
