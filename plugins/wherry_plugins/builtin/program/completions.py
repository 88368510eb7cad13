"""OpenAI's Chat Completions API, which Ollama, llama.cpp and most other servers speak too."""

import json
from collections.abc import AsyncIterable, Mapping
from typing import Any

import openai

from wherry_plugins.builtin.conversation import Entry, Role
from wherry_plugins.builtin.endpoints import ROUTES, Api
from wherry_plugins.builtin.program.wire import Json, Reply, Request, Show, Stop, tool_call
from wherry_plugins.chat.api import Kind
from wherry_plugins.sessions.api import Tokens

MODELS_ROUTE = "/models"
_STOPS = {"length": Stop.CUT_OFF, "content_filter": Stop.REFUSED}


def client(url: str, key: str) -> openai.AsyncOpenAI:
    http = openai.DefaultAsyncHttpxClient(follow_redirects=False)
    return openai.AsyncOpenAI(api_key=key, base_url=url, max_retries=0, http_client=http)


def body(request: Request, reasoning: Mapping[str, Any]) -> Json:
    """These servers cache a prompt's unchanged start by themselves."""
    messages = [{"role": "system", "content": request.system}]
    messages += [_message(each, reasoning) for each in request.entries]
    functions = (
        {
            "name": each["name"],
            "description": each["description"],
            "parameters": each["inputSchema"],
        }
        for each in request.tools
    )
    tools = [{"type": "function", "function": each} for each in functions]
    whole = {"messages": messages, "stream_options": {"include_usage": True}}
    return whole | {"tools": tools} if tools else whole


def _message(entry: Entry, reasoning: Mapping[str, Any]) -> Json:
    if entry.role is Role.RESULT:
        return {"role": "tool", "tool_call_id": entry.answers, "content": entry.text}
    if not entry.calls:
        return {"role": "assistant" if entry.role is Role.REPLY else "user", "content": entry.text}
    nothing: Json = {}
    thought, extras = reasoning.get(entry.calls[0].id) or ({}, [nothing] * len(entry.calls))
    calls = [
        {
            "id": call.id,
            "type": "function",
            # Servers parse these again, and would refuse every later request over a bad one.
            "function": {"name": call.name, "arguments": json.dumps(call.parsed() or {})},
            **extra,
        }
        for call, extra in zip(entry.calls, extras, strict=True)
    ]
    return {"role": "assistant", "content": entry.text or None, "tool_calls": calls, **thought}


async def post(client: openai.AsyncOpenAI, body: Json) -> Any:
    kind = openai.AsyncStream[object]
    route = ROUTES[Api.OPENAI]
    return await client.post(route, body=body, cast_to=object, stream=True, stream_cls=kind)


async def read(events: AsyncIterable[Any], reply: Reply, show: Show) -> None:
    calls: list[Json] = []
    thought: dict[str, str] = {}
    is_refusal = False
    async for event in events:
        if usage := event.get("usage"):
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
            fresh = max(0, (usage.get("prompt_tokens") or 0) - cached)
            reply.tokens = Tokens(fresh, usage.get("completion_tokens") or 0, cached)
        for choice in (event.get("choices") or [])[:1]:
            delta = choice.get("delta") or {}
            if field := next(filter(delta.get, ("reasoning_content", "reasoning")), None):
                thought[field] = thought.get(field, "") + delta[field]
                show(Kind.THOUGHT, delta[field])
            if text := delta.get("content") or delta.get("refusal"):
                is_refusal |= bool(delta.get("refusal"))
                reply.text += text
                show(Kind.TEXT, text)
            for part in delta.get("tool_calls") or ():
                _add(calls, part)
            if reason := choice.get("finish_reason"):
                reply.stop = Stop.REFUSED if is_refusal else _STOPS.get(reason, Stop.FINISHED)
    reply.calls = [tool_call(each["id"], each["name"], each["arguments"]) for each in calls]
    extras = [each["extra"] for each in calls]
    reply.reasoning = (thought, extras) if thought or any(extras) else None


def _add(calls: list[Json], part: Json) -> None:
    """Some servers give every call the same index, or none, so a new id also begins a call."""
    index, name, function = part.get("index"), part.get("id"), part.get("function") or {}
    same = (e for e in reversed(calls) if e["index"] == index and (not name or e["id"] == name))
    if (call := next(same, None)) is None:
        calls.append(call := {"index": index, "id": name, "name": "", "arguments": "", "extra": {}})
    call["name"] = call["name"] or function.get("name")
    more = function.get("arguments") or ""
    call["arguments"] += more if isinstance(more, str) else json.dumps(more)
    if extra := part.get("extra_content"):  # Gemini's signature of its thoughts
        call["extra"] = {"extra_content": extra}
