"""What keys do in a chat pane's terminal."""

import time
from contextlib import suppress

from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from wherry.api import BadInput
from wherry_plugins.chat.model import Answer, Item, Kind
from wherry_plugins.chat.program.steering import Steering
from wherry_plugins.chat.program.transcript import Transcript

ARMING_SECONDS = 0.6
"""A key this soon after a request appears, or after another key, is still part of a draft."""


class Keyboard:
    def __init__(self, steering: Steering, transcript: Transcript) -> None:
        self.draft, self._reply = Buffer(history=InMemoryHistory()), Buffer()
        self.asked: Item | None = None
        """The request on screen."""
        self.is_explaining = False
        self.bindings = KeyBindings()
        self._steering, self._transcript, self._armed_at = steering, transcript, 0.0
        add, is_choosing = self.bindings.add, Condition(self._is_choosing)
        add("enter")(self._enter)
        for keys in (("escape", "enter"), ("c-j",)):
            add(*keys)(lambda event: event.current_buffer.insert_text("\n"))
        add("escape")(self._escape)
        add("c-c")(self._cancel)
        add("c-d", filter=Condition(lambda: not (self.draft.text or self.asked)))(self._leave)
        add("c-t")(self._unfold)
        add("tab")(self._complete)
        add("<any>", filter=is_choosing)(self._choose)

    def look(self) -> Buffer:
        """Take in what is about to be drawn. Returns the buffer that the box shows."""
        asked = next((each for each in self._steering.talk.running() if each.waits), None)
        if (asked and asked.id) != (self.asked and self.asked.id):
            self.is_explaining, self._armed_at = False, time.monotonic() + ARMING_SECONDS
            self._reply.reset()
        self.asked = asked
        return self._reply if asked else self.draft

    def seconds_unarmed(self) -> float:
        return max(0, self._armed_at - time.monotonic())

    def _is_choosing(self) -> bool:
        return bool(self.asked and self.asked.kind is Kind.PERMISSION and not self.is_explaining)

    def _choose(self, event: KeyPressEvent) -> None:
        now, key = time.monotonic(), event.data
        if now < self._armed_at or key not in ("y", "n", "r"):
            self._armed_at = now + ARMING_SECONDS
            self.draft.insert_text(key if key.isprintable() else "")
        elif key == "r":
            self.is_explaining = True
        else:
            self._answer(Answer(key == "y"))

    def _answer(self, answer: Answer) -> None:
        with suppress(BadInput):  # it is empty, or has just been answered elsewhere
            self._steering.talk.answer((self.asked and self.asked.approval) or "", answer)

    def _enter(self, event: KeyPressEvent) -> None:
        if self.asked is None:
            self._steering.submit(self.draft.text)
            self.draft.reset(append_to_history=True)
        elif not self._is_choosing() and not self.seconds_unarmed():
            self._answer(Answer(self.asked.kind is Kind.QUESTION, self._reply.text))

    def _escape(self, event: KeyPressEvent) -> None:
        if self.asked and not self._is_choosing():
            self._answer(Answer(False))
        elif unsent := self._steering.interrupt():
            self.draft.text = "\n".join(filter(None, [*unsent, self.draft.text]))
            self.draft.cursor_position = len(self.draft.text)

    def _cancel(self, event: KeyPressEvent) -> None:
        if event.current_buffer.text:
            event.current_buffer.reset()
        else:
            self._escape(event)

    def _leave(self, event: KeyPressEvent) -> None:
        self._steering.submit("/exit")

    def _unfold(self, event: KeyPressEvent) -> None:
        self._transcript.is_whole = not self._transcript.is_whole
        self._transcript.redraw()

    def _complete(self, event: KeyPressEvent) -> None:
        typed, names = self.draft.text, self._steering.talk.facts.commands
        found = [f"/{name} " for name in names if f"/{name}".startswith(typed)]
        if typed and len(found) == 1 and not self.asked:
            self.draft.insert_text(found[0][len(typed) :])
