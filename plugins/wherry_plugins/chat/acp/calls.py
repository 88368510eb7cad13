"""A tool call, as the agent has described it so far."""

import difflib
import json
import os
from collections.abc import Iterator
from typing import Any

from wherry_plugins.agents.api import text_at
from wherry_plugins.chat.acp.fields import list_at
from wherry_plugins.chat.model import Status

_ENDINGS = {"completed": Status.DONE, "failed": Status.FAILED}
_WRITERS = {"edit": "Edit", "delete": "Edit", "move": "Bash", "execute": "Bash"}


class ToolCall:
    def __init__(self, name: str) -> None:
        self.name = name
        self.is_reported = False
        self._fields: dict[str, Any] = {}
        self.diff = ""

    def take(self, update: dict[str, Any]) -> None:
        self._fields |= {key: value for key, value in update.items() if value is not None}
        self.diff = "\n".join(self._diffs()) or self.diff

    @property
    def title(self) -> str:
        """Some agents give only the command or the file."""
        kind, title = text_at(self._fields, "kind"), self._title.replace(f"{os.getcwd()}/", "")
        return (
            "Run: " * (kind == "execute") + "Edit: " * (kind == "edit" and " " not in title) + title
        )

    @property
    def _title(self) -> str:
        return text_at(self._fields, "title") or "A tool"

    @property
    def status(self) -> Status:
        return _ENDINGS.get(text_at(self._fields, "status") or "", Status.RUNNING)

    @property
    def output(self) -> str:
        return "\n".join(filter(None, (text_at(e, "content", "text") for e in self._content())))

    @property
    def exact(self) -> str:
        """What the person must see to judge it."""
        given = self._fields.get("rawInput")
        whole = json.dumps(given, indent=2, ensure_ascii=False) if given else ""
        effects = "\n".join(filter(None, [text_at(given, "command"), self.diff]))
        return effects or whole or f"{self._title}\n{self.output}"

    def as_write(self) -> dict[str, object] | None:
        """The fields of its hook events, if it may change files."""
        if (tool := _WRITERS.get(text_at(self._fields, "kind") or "")) is None:
            return None
        given = {
            "file_path": text_at(self._fields, "locations", 0, "path"),
            "command": text_at(self._fields, "rawInput", "command") or self._title,
        }
        return {"tool_name": tool, "tool_use_id": self.name, "tool_input": given}

    def _content(self) -> list[Any]:
        return list_at(self._fields, "content")

    def _diffs(self) -> Iterator[str]:
        for each in self._content():
            if text_at(each, "type") == "diff":
                old, new = (
                    (text_at(each, key) or "").splitlines() for key in ("oldText", "newText")
                )
                path = text_at(each, "path") or "?"
                yield "\n".join(difflib.unified_diff(old, new, path, path, lineterm=""))
