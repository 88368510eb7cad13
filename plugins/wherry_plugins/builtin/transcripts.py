"""Saved conversations. Each line has a `type`: `start`, `entry`, `rewind` or `usage`."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from wherry.api import BadInput, decode
from wherry_plugins.accounts.api import json_object
from wherry_plugins.builtin.conversation import Entry, Role
from wherry_plugins.builtin.seats import NAME
from wherry_plugins.sessions.api import Message, Speaker, Summary, Tokens, Transcripts


def read_entries(file: Path) -> list[Entry]:
    """A line that a crash cut short is passed over."""
    entries: list[Entry] = []
    with file.open("rb") as lines:
        for record in map(json_object, lines):
            match record:
                case {"type": "entry"}:
                    with suppress(BadInput):
                        entries.append(decode(record, Entry, "an entry", extra_ok=True))
                case {"type": "rewind", "keep": int(keep)}:
                    del entries[keep:]
    return entries


def _take(summary: Summary, record: Mapping[str, Any], file: Path) -> None:
    match record:
        case {"type": "start", "folder": str(folder), "branch": str() | None as branch}:
            summary.folder, summary.branch = folder, branch
        case {"type": "entry", "role": Role.PROMPT, "text": str(text)}:
            summary.title = summary.title or text
        case {"type": "usage", "model": str(model), "tokens": tokens, "time": float(time)}:
            with suppress(BadInput):
                summary.spend(model, decode(tokens, Tokens, "tokens"), time)
    if isinstance(updated := record.get("time"), float):
        summary.updated = updated


def _messages(file: Path) -> Iterator[Message]:
    for each in read_entries(file):
        if each.text and each.role in (Role.PROMPT, Role.REPLY):
            yield Message(Speaker.USER if each.role is Role.PROMPT else Speaker.AGENT, each.text)
        yield from (Message(Speaker.TOOL, call.title) for call in each.calls)


def transcripts_in(folder: Path) -> Transcripts:
    return Transcripts(
        agent=NAME,
        homes=lambda asker: [folder],
        running=lambda home: {},  # it runs only in panes
        find=lambda home: home.glob("*.jsonl"),
        markers=rb'"type": "(?:start|usage)"|"role": "prompt"',
        take=_take,
        messages=_messages,
    )
