"""The conversation in hand. It is exact in memory, and saved with secrets removed."""

import json
import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import attrs

from wherry.api import Failed, encode
from wherry_plugins.builtin.conversation import Entry, Role, ToolCall
from wherry_plugins.secrets.api import REDACTED, redact
from wherry_plugins.sessions.api import Tokens

SHORTEST_KEY = 8
"""Local servers take a word such as `ollama`, which is no secret."""


def scrubbed(text: str, keys: Iterable[str]) -> str:
    for key in keys:
        text = text.replace(key, REDACTED) if len(key) >= SHORTEST_KEY else text
    return redact(text)


class History:
    def __init__(self, file: Path, branch: str | None, keys: set[str]) -> None:
        """`keys` are removed whatever their form. The file is made with the first entry."""
        self.file = file
        self.entries: list[Entry] = []
        self.measured = (0, 0)
        """So many entries came to so many tokens, by the server's count."""
        self._branch, self._keys, self._has_begun = branch, keys, False

    def add(self, entry: Entry) -> None:
        calls = tuple(map(self._safe_call, entry.calls))
        safe = attrs.evolve(entry, text=scrubbed(entry.text, self._keys), calls=calls)
        self.entries.append(entry)
        if entry.role is Role.SUMMARY:
            self.measured = (0, 0)
        self._write("entry", **encode(safe))

    def rewind(self, keep: int) -> None:
        self._write("rewind", keep=keep)
        del self.entries[keep:]
        self.measured = (0, 0)

    def spend(self, model: str, tokens: Tokens) -> None:
        self._write("usage", model=model, tokens=encode(tokens))

    def _safe_call(self, call: ToolCall) -> ToolCall:
        def safe(value: Any, name: str = "") -> Any:
            if isinstance(value, dict):
                return {key: safe(each, key) for key, each in value.items()}
            if isinstance(value, list):
                return [safe(each) for each in value]
            if not isinstance(value, str):
                return value
            pair = json.dumps({name: value})
            is_named = name and redact(pair) == json.dumps({name: REDACTED})
            return REDACTED if is_named else scrubbed(value, self._keys)

        given = call.parsed()
        text = scrubbed(call.arguments, self._keys) if given is None else json.dumps(safe(given))
        return attrs.evolve(call, arguments=text)

    def _write(self, kind: str, **fields: object) -> None:
        lines = [json.dumps({"type": kind, "time": time.time(), **fields}), ""]
        try:
            with open(self.file, "a", opener=lambda path, how: os.open(path, how, 0o600)) as file:
                if not self._has_begun:
                    start = {"type": "start", "folder": os.getcwd(), "branch": self._branch}
                    lines[:0] = [""] * bool(file.tell()) + [json.dumps(start)]  # after a cut line
                file.write("\n".join(lines))
        except OSError as error:
            self._has_begun = False
            raise Failed(
                f"cannot save the conversation in {self.file}: {error.strerror}."
            ) from None
        self._has_begun = True
