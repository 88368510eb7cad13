"""The loop on each real SDK, against a server that misbehaves. There is no engine."""

import json
import socket
import threading
from contextlib import suppress
from types import SimpleNamespace

import pytest

from wherry.api import Failed
from wherry_plugins.builtin.conversation import Entry, Role
from wherry_plugins.builtin.endpoints import Api, Endpoint, Link
from wherry_plugins.builtin.operations import Standing
from wherry_plugins.builtin.program import model as models
from wherry_plugins.builtin.program.agent import Agent
from wherry_plugins.builtin.program.failures import Cause
from wherry_plugins.builtin.program.loop import Turn
from wherry_plugins.builtin.program.tools import Outcome, Tool, Toolbox
from wherry_plugins.builtin.seats import Mode, Seat
from wherry_plugins.builtin.transcripts import read_entries
from wherry_plugins.chat.api import Talk
from wherry_plugins.testkit.model.exchange import Exchange
from wherry_plugins.testkit.model.wire import Refusal, chunk, event

STOPS = {"cut": ("max_tokens", "length"), "refused": ("refusal", "content_filter")}
STOPS[None] = ("end_turn", "stop")


def refusal(status, message, **headers):
    return Refusal(status, {"error": {"message": message}}, headers)


class Rig:
    def __init__(self, api, listener, folder):
        self.is_anthropic, self.bodies, self.ran = api is Api.ANTHROPIC, [], []
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        spec = SimpleNamespace(past=[], title="", model="", hook=None)
        self.agent = Agent(Talk(spec, has_hooks=False), spec, SimpleNamespace(env={}))
        seat = Seat(Mode.ASK, "one", Link(Endpoint(api, self.url), "small"))
        self.agent.standing = Standing(seat, folder, None, None, compact_at=5000, most_steps=8)
        self.agent.begin_history()
        threading.Thread(target=self._serve, args=[listener], daemon=True).start()

    def _serve(self, listener):
        def answer(path, headers, data):
            self.bodies.append(json.loads(data))
            return self.answers.pop(0)

        with suppress(OSError):
            while True:
                with listener.accept()[0] as connection:
                    Exchange(connection, answer)

    def reply(self, text="", *calls, stop=None, thought=None):
        """Its last event gives the stop reason."""
        if not self.is_anthropic:
            deltas = [{"reasoning_content": thought}, {"content": text}]
            for number, (name, arguments) in enumerate(calls):
                call = {"index": 0, "id": f"id{number}", "function": {"name": name}}
                rest = {"index": 0, "function": {"arguments": arguments}}
                deltas += [{"tool_calls": [call]}, {"tool_calls": [rest]}]
            choices = [*({"delta": each} for each in deltas), {"finish_reason": STOPS[stop][1]}]
            return [chunk(choices=[each]) for each in choices]
        blocks = [({"type": "thinking"}, {"thinking": thought, "signature": "s"})] * bool(thought)
        blocks += [({"type": "text"}, {"text": text})]
        blocks += [({"type": "tool_use", "name": n}, {"partial_json": a}) for n, a in calls]
        events = []
        for index, (block, delta) in enumerate(blocks):
            events.append(event("content_block_start", index=index, content_block=block))
            events.append(event("content_block_delta", index=index, delta=delta))
        return [*events, event("message_delta", delta={"stop_reason": STOPS[stop][0]})]

    async def turn(self, prompt, *answers):
        async def echo(arguments):
            self.ran.append(arguments)
            return Outcome("x" * arguments.get("size", 1))

        self.answers = list(answers)
        self.agent.history.add(Entry(Role.PROMPT, prompt))
        tool = Tool({"name": "echo", "description": "", "inputSchema": {}}, echo)
        try:
            await Turn(self.agent, prompt, "Be brief.", Toolbox(self.agent, [tool])).run()
        finally:
            assert self.answers == []
        return self.agent.history.entries[-1].text

    def texts(self, role):
        return [each.text for each in self.agent.history.entries if each.role is role]


@pytest.fixture(params=Api)
def rig(request, tmp_path, monkeypatch):
    monkeypatch.setattr(models, "FIRST_PAUSE", 0.001)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield Rig(request.param, listener, tmp_path)
        listener.shutdown(socket.SHUT_RDWR)


async def test_passing_faults_are_tried_again(rig):
    broken = rig.reply("Half", ("echo", "{}"))[:-1]
    overloaded = event("error", error={"type": "overloaded_error", "message": "Overloaded"})
    slow_down = refusal(429, "slow down", **{"retry-after": "0.1"})
    faults = [slow_down, refusal(529, "busy"), refusal(500, "oops"), broken, [*broken, overloaded]]
    assert await rig.turn("go", *faults, rig.reply("Whole.")) == "Whole."
    assert (rig.texts(Role.REPLY), rig.ran) == (["Whole."], [])
    notices = [each.text for each in rig.agent.talk.items.values() if each.kind == "notice"]
    assert notices[0] == "The request failed (429: slow down). Trying again in 0.1 s."
    assert "(Overloaded)" in notices[-1]


async def test_lasting_faults_say_why(rig):
    for answers, cause, words in [
        ([refusal(429, "spent", **{"retry-after": "3600"})], Cause.LIMIT, "again in 3600 s"),
        ([refusal(429, "insufficient_quota")], Cause.LIMIT, "usage limit"),
        ([refusal(401, "who are you")], Cause.KEY, "needs a key"),
        ([refusal(404, "model: small")], Cause.MODEL, "has no model small"),
        ([refusal(404, "Not Found")], Cause.ROUTE, "does not serve"),
        ([refusal(307, "moved", location=f"{rig.url}/other")], Cause.ROUTE, "does not serve"),
        ([refusal(503, "no", **{"x-should-retry": "false"})], Cause.BUSY, "503: no"),
        ([refusal(503, "down")] * 7, Cause.BUSY, "503: down"),
    ]:
        with pytest.raises(Failed, match=words) as raised:
            await rig.turn("go", *answers)
        assert raised.value.cause is cause


async def test_bad_calls_are_told_to_the_model(rig):
    calls = [("echo", '{"size": '), ("echo", "[1]"), ("no such", "{}"), ("echo", '{"size": 2}')]
    cut = rig.reply("", ("echo", ""), ("echo", '{"size": 9}'), stop="cut")
    assert await rig.turn("go", rig.reply("", *calls), cut, rig.reply("Done.")) == "Done."
    broken, listed, unknown, fine, empty, last = rig.texts(Role.RESULT)
    assert all("not one JSON object" in each for each in (broken, listed))
    assert (unknown, fine, empty) == ("there is no tool no_such. There are: echo.", "xx", "x")
    assert "length limit" in last
    assert rig.ran == [{"size": 2}, {}]
    if not rig.is_anthropic:
        sent = rig.bodies[-1]["messages"][2]["tool_calls"]
        assert [each["function"]["arguments"] for each in sent[:2]] == ["{}", "{}"]


async def test_stop_reasons_and_bounds(rig):
    assert await rig.turn("a", rig.reply("On", stop="cut"), rig.reply(), rig.reply("ce.")) == "ce."
    with pytest.raises(Failed, match="3 replies were empty"):
        await rig.turn("b", *[rig.reply()] * 3)
    with pytest.raises(Failed, match="refused"):
        await rig.turn("c", rig.reply("No", ("echo", "{}"), stop="refused"))
    assert rig.ran == []
    with pytest.raises(Failed, match="after 8 steps"):
        await rig.turn("d", *[rig.reply("", ("echo", "{}"))] * 8)
    roles = "".join(each["role"][0] for each in rig.bodies[-1]["messages"])
    assert "uu" not in roles
    assert read_entries(rig.agent.history.file) == rig.agent.history.entries


async def test_compacting(rig):
    big, gist = rig.reply("", ("echo", '{"size": 90000}')), rig.reply("The gist.")
    assert await rig.turn("the first wish", big, gist, rig.reply("Done.")) == "Done."
    assert len(rig.texts(Role.RESULT)[0]) < 40_100
    last = str(rig.bodies[-1]["messages"])
    assert ("The gist." in last, "the first wish" in last, "xxx" in last) == (True, True, False)

    too_long = refusal(400, "prompt is too long: 210000 tokens > 200000 maximum")
    with pytest.raises(Failed, match="Compacting cannot help"):
        await rig.turn("more " * 900, too_long)
    await rig.turn("less", too_long, too_long, gist, rig.reply("Done."))
    whole, halved = (len(str(each["messages"])) for each in rig.bodies[-3:-1])
    assert halved < whole * 0.7
    with pytest.raises(Failed, match="Compacting cannot help"):
        await rig.turn("again", too_long, gist, too_long)


async def test_reasoning_goes_back_and_the_prompt_is_cached(rig):
    thinking = rig.reply("", ("echo", "{}"), thought="Let me see.")
    await rig.turn("go", thinking, rig.reply("", ("echo", "{}")), rig.reply("Done."))
    body = rig.bodies[-1]
    if rig.is_anthropic:
        thought = {"type": "thinking", "thinking": "Let me see.", "signature": "s"}
        assert body["messages"][1]["content"][0] == thought
        marked = ["cache_control" in str(each) for each in (body["system"], *body["messages"])]
        assert marked == [True, False, False, True, False, True]
    else:
        assert body["messages"][2]["reasoning_content"] == "Let me see."
