"""OpenCode."""

from typing import Any

from wherry_plugins.testkit.clis.base import AgentCli
from wherry_plugins.testkit.clis.settings import merge_into
from wherry_plugins.testkit.sandbox import Word

_OFF = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")


class OpenCode(AgentCli):
    """OpenCode with the models scripted/one and scripted/two, asking before commands and edits."""

    name = "opencode"
    ready = "ctrl+p commands"
    asks = "Permission required"
    _prompt = r"(Permission required.*)Allow once"

    def _sign_in(self) -> None:
        self.sandbox.env |= {f"OPENCODE_DISABLE_{each}": "1" for each in _OFF}
        self.sandbox.env["npm_config_offline"] = "true"
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "{env:OPENAI_API_KEY}"},
            "models": {"one": {}, "two": {}},
        }
        self.configure(
            {
                "$schema": "https://opencode.ai/config.json",  # or it adds this itself
                "model": "scripted/one",
                "provider": {"scripted": provider},
                "permission": {"bash": "ask", "edit": "ask"},
            }
        )

    def trust(self, folder: Word) -> None:
        """OpenCode trusts every folder."""

    def configure(self, settings: dict[str, Any]) -> None:
        """Merge `settings` into the user's ~/.config/opencode/opencode.json."""
        merge_into(self.sandbox.home / ".config/opencode/opencode.json", settings)
