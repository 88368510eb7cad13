"""An agent's models and modes. The protocol has two ways to give each, and agents use both."""

from typing import Any

from wherry_plugins.agents.api import text_at
from wherry_plugins.chat.acp.fields import list_at, object_at


class Options:
    def __init__(self) -> None:
        self.current: dict[str, str] = {}
        """By category: `model` or `mode`."""
        self._choices: dict[str, list[str]] = {}
        self._config_ids: dict[str, str] = {}

    def take(self, told: dict[str, Any]) -> None:
        """From a new session, or an update."""
        for category, key in (("model", "modelId"), ("mode", "id")):
            state, word = object_at(told, f"{category}s") or told, category.title()
            if now := text_at(state, f"current{word}Id"):
                self.current[category] = now
            if listed := list_at(state, f"available{word}s"):
                self._choices[category] = [text_at(each, key) or "" for each in listed]
        for option in list_at(told, "configOptions"):
            if (category := text_at(option, "category") or "") in ("model", "mode"):
                self._config_ids[category] = text_at(option, "id") or ""
                self.current[category] = text_at(option, "currentValue") or ""
                groups = list_at(option, "options")
                flat = (one for each in groups for one in list_at(each, "options") or [each])
                self._choices[category] = [text_at(each, "value") or "" for each in flat]

    def choices(self, category: str) -> list[str]:
        return self._choices.get(category, [])

    def request(self, category: str, value: str) -> tuple[str, dict[str, str]] | None:
        if name := self._config_ids.get(category):
            return "session/set_config_option", {"configId": name, "value": value}
        if category in self._choices:
            return f"session/set_{category}", {f"{category}Id": value}
        return None
