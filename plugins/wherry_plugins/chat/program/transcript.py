"""What goes into the terminal's history for good, and what is still redrawn beneath it."""

import attrs

from wherry_plugins.chat.model import Item, Kind, Status
from wherry_plugins.chat.program.drawing import drawn, last_lines, outcome, settled_length
from wherry_plugins.chat.program.talk import Follower, Talk

MOST_REDRAWN = 200
CLEAR = "\x1b[H\x1b[2J\x1b[3J"


class Transcript:
    def __init__(self, talk: Talk) -> None:
        self.is_whole = False
        self._talk, self._follower, self._width = talk, Follower(), 0
        self._printed: dict[str, int] = {}
        """How much of each item's text, or -1 once it is all there."""
        talk.followers.append(self._follower)

    def redraw(self) -> None:
        self._follower.is_fresh = True

    def settled(self, width: int) -> str:
        """What to print, since the last call."""
        items, follower, text = self._talk.items, self._follower, ""
        names = list(follower.ids)
        if follower.is_fresh or width != self._width:
            text, self._printed, names = CLEAR, {}, list(items)[-MOST_REDRAWN:]
        follower.ids, follower.is_fresh, self._width = {}, False, width
        text += "".join(self._news(items[name]) for name in names if name in items)
        for name in self._printed.keys() - items.keys():
            del self._printed[name]
        return text

    def live(self, rows: int) -> list[str]:
        text = ""
        for item in self._talk.running():
            if not item.waits:
                rest = last_lines(item.text[self._printed.get(item.id, 0) :], rows)
                text += drawn(attrs.evolve(item, text=rest, diff=""), self._width)
        return text.splitlines()[-rows:]

    def _news(self, item: Item) -> str:
        done, width = self._printed.get(item.id), self._width
        is_over = item.status is not Status.RUNNING
        if done == -1:
            return ""
        if item.kind in (Kind.PERMISSION, Kind.QUESTION):
            self._printed[item.id] = -is_over
            request = drawn(item, width) if done is None else ""
            return request + (outcome(item, width) if is_over else "")
        rest = item.text[done or 0 :]
        if is_over:
            self._printed[item.id] = -1
        elif item.kind is Kind.TEXT and (length := settled_length(rest)):
            self._printed[item.id], rest = (done or 0) + length, rest[:length]
        else:
            return ""
        if item.kind is Kind.TEXT and not rest.strip():
            return ""
        return drawn(attrs.evolve(item, text=rest), width, is_whole=self.is_whole)
