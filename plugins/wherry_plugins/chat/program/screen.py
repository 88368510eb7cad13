"""The foot of the terminal: what is under way, and the input box. `chat.adapting` reads it."""

import asyncio
import base64
import time
from collections.abc import Iterator

import trio
from prompt_toolkit import ANSI, Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition
from prompt_toolkit.layout import BufferControl, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.dimension import Dimension
from prompt_toolkit.layout.processors import ConditionalProcessor, PasswordProcessor
from prompt_toolkit.output import create_output

from wherry.text import inert
from wherry_plugins.chat.model import Kind
from wherry_plugins.chat.program.keyboard import Keyboard
from wherry_plugins.chat.program.steering import Steering
from wherry_plugins.chat.program.transcript import Transcript

GREY, YELLOW = "ansibrightblack", "ansiyellow"
BOX_ROWS = 8
STREAM_SECONDS = 0.1
"""Between two drawings of an answer as it streams."""
Fragments = list[tuple[str, str]]


class Screen:
    def __init__(self, steering: Steering) -> None:
        self._steering, self._talk = steering, steering.talk
        self._transcript = Transcript(self._talk)
        self._keyboard = keyboard = Keyboard(steering, self._transcript)
        self._status = ""
        hidden = Condition(lambda: bool(keyboard.asked and keyboard.asked.is_secret))
        self._control = BufferControl(Buffer(), [ConditionalProcessor(PasswordProcessor(), hidden)])
        box = Window(
            self._control,
            height=Dimension(max=BOX_ROWS),
            wrap_lines=True,
            dont_extend_height=True,
            get_line_prefix=self._prefix,
        )
        rows = [
            Window(FormattedTextControl(self._live), dont_extend_height=True),
            Window(FormattedTextControl(self._doing), dont_extend_height=True),  # type: ignore[arg-type]
            *(Window(char="─", height=1, style=GREY), box, Window(char="─", height=1, style=GREY)),
            Window(FormattedTextControl(self._footer), height=1),  # type: ignore[arg-type]
        ]
        output = create_output()
        output.enable_cpr = False  # type: ignore[attr-defined]
        self.app: Application[None] = Application(
            Layout(HSplit(rows), box),
            key_bindings=keyboard.bindings,
            output=output,
            erase_when_done=True,
            min_redraw_interval=0.03,
            terminal_size_polling_interval=None,
            before_render=lambda _: self.print_settled(),
            after_render=lambda _: self._report_status(),
        )
        self.app.ttimeoutlen, self.app.timeoutlen = 0.05, 0.05

    async def follow(self) -> None:
        while True:
            self.app.invalidate()
            await self._talk.next_change()
            if any(each.kind in (Kind.TEXT, Kind.THOUGHT) for each in self._talk.running()):
                with trio.move_on_after(STREAM_SECONDS):
                    while self._talk.facts.is_working:
                        await self._talk.next_change()

    def print_settled(self) -> None:
        self._control.buffer = self._keyboard.look()
        if text := self._transcript.settled(self.app.output.get_size().columns):
            self.app.renderer.erase(leave_alternate_screen=False)
            self.app.output.write_raw(text)
            self.app.output.flush()

    def _report_status(self) -> None:
        """After the screen shows it, in the form of OSC 7501."""
        asked, talk = self._keyboard.asked, self._talk
        tools = [each.title for each in talk.running() if each.kind is Kind.TOOL]
        if asked:
            state, message = f"blocked:kind={asked.kind}", asked.title
        elif not self._steering.is_ready:
            return
        elif self._steering.is_busy:
            state, message = "working", "".join(tools[-1:])
        else:
            state, message = "error" if talk.failure else "idle", talk.failure or ""
        encoded = base64.b64encode(message[:300].encode(errors="replace")).decode()
        if (status := f"\x1b]7501;state={state}:msg={encoded}\x1b\\") != self._status:
            self._status = status
            self.app.output.write_raw(status)
            self.app.output.flush()

    def _prefix(self, line: int, wrap: int) -> str:
        mark = "? " if self._keyboard.asked else "❯ " if self._steering.is_ready else "  "
        return "  " if line or wrap else mark

    def _live(self) -> ANSI:
        room = max(1, self.app.output.get_size().rows - BOX_ROWS - 6)
        return ANSI("\n".join([*self._transcript.live(room), ""]))

    def _doing(self) -> Fragments:
        lines = list(self._doing_lines())
        return [(style, "\n" * bool(n) + text) for n, (style, text) in enumerate(lines)]

    def _doing_lines(self) -> Iterator[tuple[str, str]]:
        facts, asked = self._talk.facts, self._keyboard.asked
        for text in facts.queued[:3] if facts.is_working else ():
            yield GREY, f"  Queued: {inert(' '.join(text[:200].split()))}"
        if asked and (wait := self._keyboard.seconds_unarmed()):
            asyncio.get_running_loop().call_later(wait + 0.01, self.app.invalidate)
            yield YELLOW, "◆ It needs you"
        elif asked and asked.kind is Kind.PERMISSION and not self._keyboard.is_explaining:
            yield YELLOW, "◆ y approves once, n rejects, r rejects with a reason"
        elif asked:
            what = "a number or an answer" if asked.choices else "an answer"
            what = "a reason" if asked.kind is Kind.PERMISSION else what
            yield YELLOW, f"◆ Type {what}, then Enter. Esc declines"
        elif facts.is_working:
            since = time.strftime("%H:%M", time.localtime(self._talk.began))
            yield YELLOW, f"◌ Working since {since}. Esc interrupts"
        elif not self._steering.is_ready:
            yield GREY, "  Starting…"

    def _footer(self) -> Fragments:
        facts, typed = self._talk.facts, self._keyboard.draft.text
        words = [facts.agent, facts.model, facts.mode, "/help"]
        if typed.startswith("/") and " " not in typed:
            found = {f"/{k}": v for k, v in facts.commands.items() if k.startswith(typed[1:])}
            words = [*found, *found.values()] if len(found) == 1 else list(found)
        return [(GREY, "  " + " ".join(inert(" · ".join(filter(None, words))).split()))]
