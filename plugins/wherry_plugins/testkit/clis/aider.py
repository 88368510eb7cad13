"""Aider."""

from typing import Any

from wherry_plugins.testkit.clis.base import AgentCli
from wherry_plugins.testkit.clis.settings import merge_into
from wherry_plugins.testkit.sandbox import Word


class Aider(AgentCli):
    """Aider on an OpenAI key, with its own defaults for edits and commits."""

    name = "aider"
    ready = "\n>"
    asks = "(Y)es/(N)o"
    _prompt = r"([^\n]*\(Y\)es/\(N\)o[^\n]*\]:)\s*\Z"

    def _sign_in(self) -> None:
        self.sandbox.env["OPENAI_API_BASE"] = f"{self.model.url}/v1"
        self.sandbox.env["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
        off = ("check-update", "analytics", "show-release-notes", "show-model-warnings")
        self.configure({"model": "openai/gpt-4o", **dict.fromkeys(off, False)})

    def trust(self, folder: Word) -> None:
        """Aider trusts every folder."""

    def configure(self, settings: dict[str, Any]) -> None:
        """Merge `settings` into the user's ~/.aider.conf.yml, as JSON, which is YAML too."""
        merge_into(self.sandbox.home / ".aider.conf.yml", settings)
