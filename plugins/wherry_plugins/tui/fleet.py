"""What the engine has said about panes and approvals, and how each is marked."""

import os
from datetime import datetime
from typing import Any

from wherry_plugins.tui.text import ALERT, BOLD, CYAN, DIM, GREEN, PLAIN, RED, Line, Span, one_line

Card = dict[str, Any]

MARKS = {
    "on screen": ("●", BOLD),
    "working": ("⋮", CYAN),
    "needs you": ("◆", ALERT),
    "idle": ("○", DIM),
    "finished": ("✓", GREEN),
    "limited": ("◷", RED),
    "failed": ("✗", RED),
    "exited": ("□", DIM),
    "starting": ("⋮", DIM),
    "unknown": ("?", DIM),
}


class Fleet:
    def __init__(self) -> None:
        self.cards: dict[str, Card] = {}
        self.approvals: list[dict[str, Any]] = []
        self.root = ""
        """The project that the app was started in."""

    def admits(self, card: Card) -> bool:
        return not os.environ.get("WHERRY_PROJECT_ROOT") or card["project"] == self.root

    def ordered(self) -> list[Card]:
        """Pinned ones, this project's, then the rest, each oldest first."""

        def place(card: Card) -> tuple[bool, bool, str, int]:
            elsewhere = card["project"] != self.root
            return not card["pinned"], elsewhere, card["project"], int(card["id"][1:])

        return sorted(self.cards.values(), key=place)

    def waiting(self) -> list[tuple[float, Card | None, dict[str, Any] | None]]:
        """Oldest first: agents that ask in their own terminal, and what wherry asks for them."""
        asking = [card for card in self.cards.values() if card["state"] == "needs_you"]
        chats = {card["id"] for card in asking if card["chat"]}
        found: list[tuple[float, Card | None, dict[str, Any] | None]] = [
            (card["since"], card, None) for card in asking
        ]
        found += [
            (datetime.fromisoformat(each["asked"]).timestamp(), None, each)
            for each in self.approvals
            if "-" not in each["id"] and each["pane"] not in chats  # or they are those same ones
        ]
        return sorted(found, key=lambda each: each[0])

    def status(self, card: Card) -> str:
        if card["state"] == "needs_you" or any(e["pane"] == card["id"] for e in self.approvals):
            return "needs you"
        is_done = card["state"] == "idle" or card["exit_code"] == 0
        return "finished" if card["unread"] and is_done else str(card["state"])

    def mark(self, card: Card, *, on_screen: bool = False) -> Span:
        status = self.status(card)
        return MARKS["on screen" if on_screen and status != "needs you" else status]

    def doing(self, card: Card) -> Line:
        status, activity = self.status(card), one_line(card["activity"] or "")
        if status == "limited" and card["resets_at"]:
            activity = f"until {datetime.fromtimestamp(card['resets_at']):%a %H:%M}"
        loud = status in ("needs you", "finished", "limited", "failed")
        line = [(status, MARKS[status][1] if loud else DIM)] * (status != "working" or not activity)
        line += [(f"{': ' * bool(line)}{activity}", PLAIN)] * bool(activity)
        return line + [(f" · {card['queued']} queued", DIM)] * bool(card["queued"])

    def name_of(self, pane: str) -> str:
        return one_line(self.cards[pane]["name"] if pane in self.cards else pane)


def counts(card: Card) -> Line:
    if not (card["added"] or card["removed"] or card["conflicts"]):
        return []
    warning = [(f" ⚠ {len(card['conflicts'])}", f"1;{RED}".rstrip(";"))] * bool(card["conflicts"])
    return [(f"+{card['added']}", GREEN), (f" -{card['removed']}", RED), *warning]


def branch(card: Card) -> str:
    return one_line(card["branch"] or "").removeprefix("wherry/")
