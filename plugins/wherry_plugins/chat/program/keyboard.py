"""What keys do in a chat pane's terminal."""

import asyncio
import time
from contextlib import suppress

from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition
from prompt_toolkit.history import InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys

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
        self._held: tuple[str, asyncio.TimerHandle] | None = None
        add, is_drafting = self.bindings.add, Condition(self._is_drafting)
        add("enter")(self._enter)
        for keys in (("escape", "enter"), ("c-j",)):
            add(*keys)(lambda event: event.current_buffer.insert_text("\n"))
        add("escape")(self._escape)
        add("c-g")(self._interrupt)
        add("c-c")(self._cancel)
        add("c-d", filter=Condition(lambda: not (self.draft.text or self.asked)))(self._leave)
        add("c-t")(self._unfold)
        add("tab")(self._complete)
        add("<any>", filter=is_drafting)(self._choose)
        add(Keys.BracketedPaste, filter=is_drafting)(lambda event: self._go_on(event.data))
        add("backspace", filter=is_drafting)(self._rub_out)
        for keys in (("enter",), ("escape", "enter"), ("c-j",)):
            add(*keys, filter=is_drafting)(self._break_line)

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

    def _is_drafting(self) -> bool:
        """A request is on screen, but text still belongs to the draft behind it."""
        is_typing = self.draft.text and self.seconds_unarmed()
        return self._is_choosing() or bool(self.asked and is_typing)

    def _choose(self, event: KeyPressEvent) -> None:
        key, asked = event.data, self.asked
        if self._held or self.seconds_unarmed() or key not in ("y", "n", "r"):
            self._go_on(key if key.isprintable() else "")
        elif self.draft.text:  # after a pause for thought, it may begin the draft's next word
            later = asyncio.get_running_loop().call_later
            self._held = key, later(ARMING_SECONDS, self._decide, key, asked)
        else:
            self._decide(key, asked)

    def _decide(self, key: str, asked: Item | None) -> None:
        self._held = None
        if key != "r":
            self._answer(Answer(key == "y"), asked)
        elif asked == self.asked:
            self.is_explaining = True
            self._steering.talk.tell()

    def _go_on(self, text: str) -> None:
        """With the draft."""
        self._armed_at = time.monotonic() + ARMING_SECONDS
        self._release()
        self.draft.insert_text(text.replace("\r\n", "\n").replace("\r", "\n"))

    def _release(self) -> None:
        if self._held:
            (key, timer), self._held = self._held, None
            timer.cancel()
            self.draft.insert_text(key)

    def _rub_out(self, event: KeyPressEvent) -> None:
        self._go_on("")
        self.draft.delete_before_cursor()

    def _break_line(self, event: KeyPressEvent) -> None:
        is_enter = [each.key for each in event.key_sequence] == [Keys.Enter]
        if not (is_enter and self._held):  # `y` and Enter is an answer
            self._go_on("" if is_enter else "\n")

    def _answer(self, answer: Answer, asked: Item | None) -> None:
        with suppress(BadInput):  # it is empty, or has just been answered elsewhere
            self._steering.talk.answer((asked and asked.approval) or "", answer)

    def _enter(self, event: KeyPressEvent) -> None:
        if self.asked is None:
            self._steering.submit(self.draft.text)
            self.draft.reset(append_to_history=True)
        elif not self.seconds_unarmed():
            self._answer(Answer(self.asked.kind is Kind.QUESTION, self._reply.text), self.asked)

    def _escape(self, event: KeyPressEvent) -> None:
        if self.asked and not self._is_choosing():
            self._answer(Answer(False), self.asked)
        else:
            self._interrupt(event)

    def _interrupt(self, event: KeyPressEvent) -> None:
        self._release()
        if unsent := self._steering.interrupt():
            self.draft.text = "\n".join(filter(None, [*unsent, self.draft.text]))
            self.draft.cursor_position = len(self.draft.text)

    def _cancel(self, event: KeyPressEvent) -> None:
        if event.current_buffer.text:
            event.current_buffer.reset()
        else:
            self._escape(event)

    def _leave(self, event: KeyPressEvent) -> None:
        if not self._steering.is_ready or "/exit" in self._steering.talk.facts.queued:
            self._steering.end()
        else:
            self._steering.submit("/exit")

    def _unfold(self, event: KeyPressEvent) -> None:
        self._transcript.is_whole = not self._transcript.is_whole
        self._transcript.redraw()

    def _complete(self, event: KeyPressEvent) -> None:
        typed, names = self.draft.text, self._steering.talk.facts.commands
        found = [f"/{name} " for name in names if f"/{name}".startswith(typed)]
        if typed and len(found) == 1 and not self.asked:
            self.draft.insert_text(found[0][len(typed) :])
