"""The chat as it stands. A driver adds to it, and the screen and the engine follow it."""

import json
import math
import os
import re
import secrets
import time
from collections.abc import Sequence
from typing import Any

import attrs
import trio

from wherry.api import BadInput
from wherry_plugins.chat.model import Answer, Facts, Item, Kind, Status
from wherry_plugins.chat.program.driver import Spec

MOST_ITEMS = 2000
LONGEST_TEXT, LONGEST_OUTPUT = 1 << 20, 30_000
HEADER = re.compile(r"\[wherry turn t\d+ from ([^\n]*)\]\n")
OWN_EVENT = "from_chat"


@attrs.define(eq=False)
class Follower:
    """What has changed since someone last looked."""

    ids: dict[str, None] = attrs.Factory(dict)
    is_fresh: bool = True


class Talk:
    def __init__(self, spec: Spec, *, has_hooks: bool) -> None:
        self.items = {each.id: each for each in spec.past}
        self.facts = Facts(spec.title, spec.model or "")
        self.failure: str | None = None
        """Why the last turn failed."""
        self.is_interrupted = False
        self.followers: list[Follower] = []
        self.began = 0.0
        self._lasting: set[str] = set()
        self._hook, self._has_hooks = spec.hook, has_hooks
        self._answers: dict[str, trio.MemorySendChannel[Answer]] = {}
        self._reporting, self._change = trio.StrictFIFOLock(), trio.Event()

    def put(self, kind: Kind, name: str | None = None, **fields: Any) -> str:
        """Add an item, or change those `fields` of the one with the id `name`. Returns the id."""
        name = name or secrets.token_hex(4)
        for field, value in fields.items():
            if field in ("title", "text", "diff"):
                most = LONGEST_OUTPUT if kind is Kind.TOOL else LONGEST_TEXT
                fields[field] = value[:most].encode(errors="replace").decode() + "…" * (
                    len(value) > most
                )
        old = self.items.get(name) or Item(name, kind, time=time.time())
        self.items[name] = attrs.evolve(old, **fields)
        if self.items[name].status is not Status.RUNNING:
            self._lasting.discard(name)
        if len(self.items) > MOST_ITEMS:
            del self.items[next(key for key, each in self.items.items() if not each.waits)]
        self._changed(name)
        return name

    def stream(self, kind: Kind, text: str) -> None:
        """Add to the agent's latest words or thought, which end as the next item begins."""
        if last := next((each for each in self.running() if each.kind is kind), None):
            self.put(kind, last.id, text=last.text + text)
        elif text.strip():
            self.end_stream()
            self.put(kind, text=text, status=Status.RUNNING)

    def end_stream(self) -> None:
        for each in self.running():
            if each.kind in (Kind.TEXT, Kind.THOUGHT):
                self.put(each.kind, each.id, status=Status.DONE)

    def tool(self, name: str, *, is_lasting: bool = False, **fields: Any) -> None:
        """Begin a tool call, or change it. End it with a `status`.

        One that `is_lasting` is work in the background, which goes on after the turn.
        """
        if is_lasting:
            self._lasting.add(name)
        elif name not in self.items:
            self.end_stream()
        if name not in self.items:
            fields.setdefault("status", Status.RUNNING)
        self.put(Kind.TOOL, name, **fields)

    def notice(self, text: str, *, failed: bool = False) -> None:
        self.end_stream()
        self.put(Kind.NOTICE, text=text, status=Status.FAILED if failed else Status.DONE)

    def replace(self, items: Sequence[Item]) -> None:
        """Show these in place of all that was shown, as after a rewind."""
        self.items = {each.id: each for each in items}
        for follower in self.followers:
            follower.is_fresh = True
        self._changed()

    def tell(self, **facts: Any) -> None:
        self.facts = attrs.evolve(self.facts, **facts)
        self._changed()

    def running(self) -> list[Item]:
        return [each for each in self.items.values() if each.status is Status.RUNNING]

    async def ask(
        self, kind: Kind, title: str, text: str = "", *, is_lasting: bool = False, **fields: Any
    ) -> Answer:
        """Wait for the person's permission, or their answer, in the pane or in the inbox.

        Give `approval` for a request that policy has put in the inbox already.
        """
        name = f"c{secrets.token_hex(4)}"
        self._lasting.add(name) if is_lasting else self.end_stream()
        self._answers[name], answers = trio.open_memory_channel[Answer](math.inf)
        fields = {"approval": name, "title": title, "text": text} | fields
        self.put(kind, name, status=Status.RUNNING, **fields)
        try:
            return await answers.receive()
        finally:
            del self._answers[name]
            if (item := self.items.get(name)) and item.waits:
                self.put(kind, name, status=Status.FAILED, approval=None)

    def answer(self, approval: str, answer: Answer) -> None:
        """Raises `BadInput` unless that still waits, and this answers it."""
        item = next((e for e in self.running() if e.waits and e.approval == approval), None)
        if item is None:
            raise BadInput(f"{approval} is no longer open. `wherry approval list` shows what is.")
        text, outcome = answer.text.strip(), "Approved"
        if not answer.is_yes:
            outcome = f"Rejected: {text}" if text else "Rejected"
        elif item.kind is Kind.QUESTION:
            if not text:
                raise BadInput("that is a question. Answer it with --answer TEXT, or reject it.")
            numbered = {str(number): each for number, each in enumerate(item.choices, 1)}
            words = re.split(r"[, ]+", text)
            if text not in item.choices and all(each in numbered for each in words):
                text = ", ".join(numbered[each] for each in words)
            outcome = "Answered" if item.is_secret else text
        status = Status.DONE if answer.is_yes else Status.FAILED
        self.put(item.kind, item.id, status=status, outcome=outcome, approval=None)
        self._answers[item.id].send_nowait(Answer(answer.is_yes, text))

    def withdraw(self) -> None:
        """Answer no to all that waits."""
        for each in self.running():
            if each.waits and each.approval:
                self.answer(each.approval, Answer(False))

    def follow_up(self, prompt: str) -> None:
        """Give the agent `prompt` once it is free."""
        self.tell(queued=(*self.facts.queued, prompt))

    def begin(self, prompt: str | None = None) -> None:
        """A driver calls it, with no prompt, when the agent sets to work by itself."""
        if not self.facts.is_working:
            self.began, self.failure, self.is_interrupted = time.time(), None, False
            self.tell(is_working=True)
        if prompt is not None:
            self.end_stream()
            sender, text = sender_and_text(prompt)
            self.put(Kind.PROMPT, title=sender, text=text)

    async def finish(self, failure: str | None = None, *, is_limit: bool = False) -> None:
        """End the turn. `is_limit` says that the `failure` is a usage limit."""
        if not self.facts.is_working:
            return
        self.end_stream()
        for each in self.running():
            if each.id in self._lasting and not self.is_interrupted:
                continue
            if each.waits and each.approval:
                self.answer(each.approval, Answer(False))
            else:
                self.put(each.kind, each.id, status=Status.FAILED)
        said = [e for e in self.items.values() if e.kind is Kind.TEXT and e.time >= self.began]
        if self.is_interrupted:
            title, failure = "Interrupted", None
            await self.report("Interrupt")
        elif failure:
            title = "Hit a usage limit" if is_limit else "Failed"
            code = "rate_limit" if is_limit else "unknown"
            await self.report("StopFailure", error=code, last_assistant_message=failure)
        else:
            title = "Done"
            if not self._has_hooks:
                await self.report("Stop", last_assistant_message=said[-1].text if said else "")
        status = Status.DONE if title == "Done" else Status.FAILED
        title += f" after {time.time() - self.began:.0f} s"
        self.put(Kind.RESULT, title=title, text=failure or "", status=status)
        self.failure = failure
        self.tell(is_working=False)

    async def report(self, event: str, **fields: object) -> str:
        """Give wherry a hook event, in Claude Code's form. Returns any word for the model."""
        whole = {"hook_event_name": event, "cwd": os.getcwd(), OWN_EVENT: True, **fields}
        async with self._reporting:
            done = await trio.run_process(
                [self._hook], stdin=json.dumps(whole).encode(), capture_stdout=True, check=False
            )
        said = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
        return str(said.get("additionalContext", ""))

    async def next_change(self) -> None:
        await self._change.wait()

    def _changed(self, name: str | None = None) -> None:
        for follower in self.followers if name else ():
            follower.ids[str(name)] = None
        self._change.set()
        self._change = trio.Event()


def sender_and_text(prompt: str) -> tuple[str, str]:
    """The sender is empty for the person."""
    if (header := HEADER.match(prompt)) is None:
        return "", prompt
    return "" if header[1] == "the person" else header[1], prompt[header.end() :]
