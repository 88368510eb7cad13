"""One model at one endpoint. It tries again where that may help, and otherwise says why not."""

import importlib
import os
import random
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, cast

import trio

from wherry_plugins.builtin.endpoints import Api, Link
from wherry_plugins.builtin.program.failures import Cause, Failure, ModelFailed, failure_of
from wherry_plugins.builtin.program.history import scrubbed
from wherry_plugins.builtin.program.wire import Reply, Request, Show, Wire

TRIES = {Cause.UNREACHABLE: 3, Cause.BUSY: 7, Cause.LIMIT: 7}
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 60.0
LISTING_SECONDS = 5
FEWEST_TOKENS = 4000
_WIRES = {Api.ANTHROPIC: "messages", Api.OPENAI: "completions"}


def load_wire(api: Api) -> Wire:
    """It blocks for about a second, the first time."""
    return cast(Wire, importlib.import_module(f"{__package__}.{_WIRES[api]}"))


class Model:
    def __init__(self, link: Link, key: str | None, env: Mapping[str, str]) -> None:
        """It blocks."""
        self.link, self._key = link, key
        self._wire = load_wire(link.endpoint.api)
        self._lowered: dict[str, int] = {}
        self._reasoning: dict[str, Any] = {}
        self._start: object = None
        # The SDKs take more headers from their variables, which are for that endpoint alone.
        for name in env:
            if name.startswith(("ANTHROPIC_", "OPENAI_")) and link.endpoint.is_ambient:
                os.environ[name] = env[name]
            elif name.startswith(("ANTHROPIC_", "OPENAI_")):
                os.environ.pop(name, None)
        self._client = self._wire.client(link.endpoint.url, key or "none")

    async def ask(
        self, request: Request, begin: Callable[[], Reply], show: Show, say: Callable[[str], None]
    ) -> Reply:
        """Each try fills a reply from `begin`. Raises `ModelFailed`."""
        if (start := (request.system, request.tools, request.entries[0])) != self._start:
            self._start, self._reasoning = start, {}  # it was signed for what came before it
        body = self._wire.body(request, self._reasoning)
        body |= {"model": self.link.model, "stream": True}
        tries = 0
        while True:
            reply, sent = begin(), body | self._lowered
            if (failure := await self._try(sent, reply, show)) is None:
                if reply.calls and reply.reasoning:
                    self._reasoning[reply.calls[0].id] = reply.reasoning
                return reply
            if "max_tokens" in failure.words and sent.get("max_tokens", 0) > FEWEST_TOKENS:
                self._lowered["max_tokens"] = sent["max_tokens"] // 2
                continue
            pause = FIRST_PAUSE * 2**tries * random.uniform(0.75, 1)
            pause, tries = max(failure.wait or 0, 0) or pause, tries + 1
            if (
                not failure.may_pass
                or tries >= TRIES.get(failure.cause, 2)
                or pause > LONGEST_PAUSE
            ):
                raise ModelFailed(self._safe(await self._explained(failure)), failure.cause)
            say(self._safe(f"The request failed ({failure.words}). Trying again in {pause:.1f} s."))
            await trio.sleep(pause)

    async def names(self) -> list[str]:
        """The models that the endpoint lists, if it does."""
        with trio.move_on_after(LISTING_SECONDS), suppress(Exception):
            listed = await self._client.get(self._wire.MODELS_ROUTE, cast_to=object)
            return [str(each["id"]) for each in listed["data"]]
        return []

    async def _try(self, body: dict[str, Any], reply: Reply, show: Show) -> Failure | None:
        try:
            async with await self._wire.post(self._client, body) as events:
                await self._wire.read(events, reply, show)
        except Exception as error:  # in mid-stream, the SDKs let their transport's errors through
            return failure_of(error)
        if reply.stop:
            return None
        if "event-stream" not in events.response.headers.get("content-type", ""):
            return Failure(Cause.ROUTE, "its answer is not a stream of events")
        return Failure(Cause.BUSY, "the answer broke off", may_pass=True)

    async def _explained(self, failure: Failure) -> str:
        endpoint, model, why = self.link.endpoint, self.link.model, failure.words
        url = endpoint.url
        match failure.cause:
            case Cause.KEY if self._key:
                whose = f"the key in {endpoint.variable}" if endpoint.variable else "the saved key"
                return f"{url} rejected {whose} ({why}). /connect takes another."
            case Cause.KEY:
                return f"{url} needs a key ({why}). /connect takes one."
            case Cause.UNREACHABLE:
                return f"cannot reach {url} ({why}). Start the server, or /connect to another."
            case Cause.MODEL:
                others = ", ".join((await self.names())[:12])
                choices = f" It has: {others}." * bool(others)
                return f"{url} has no model {model} ({why}). /model NAME picks another.{choices}"
            case Cause.ROUTE:
                return (
                    f"{url} does not serve the {endpoint.api} API ({why}). /connect changes it:"
                    " an address for the openai API usually ends in /v1."
                )
            case Cause.TOO_LONG:
                return f"the conversation is too long for {model} ({why})."
            case Cause.LIMIT:
                when = f" Try again in {failure.wait:.0f} s." if failure.wait else ""
                return f"{url} reports a usage limit ({why}).{when}"
        return f"the request to {url} failed ({why})."

    def _safe(self, text: str) -> str:
        return scrubbed(text, [self._key or ""])
