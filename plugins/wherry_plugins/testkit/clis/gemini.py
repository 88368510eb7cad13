"""Gemini CLI."""

import os
from typing import Any

from wherry_plugins.testkit.clis.base import AgentCli
from wherry_plugins.testkit.clis.settings import merge_into
from wherry_plugins.testkit.programs import require
from wherry_plugins.testkit.sandbox import Word


class Gemini(AgentCli):
    """Gemini CLI with an API key, in the mode that asks before each command and edit."""

    name = "gemini"
    ready = "Type your message"
    asks = "Allow once"
    _prompt = r"╭([^╭]*)1\. Allow once"

    def _sign_in(self) -> None:
        require("node")
        self.sandbox.env["GOOGLE_GEMINI_BASE_URL"] = self.model.url
        self.configure(
            {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
                "privacy": {"usageStatisticsEnabled": False},
            }
        )

    def trust(self, folder: Word) -> None:
        trusted = {os.fspath(folder): "TRUST_FOLDER"}
        merge_into(self.sandbox.home / ".gemini/trustedFolders.json", trusted)

    def configure(self, settings: dict[str, Any]) -> None:
        """Merge `settings` into the user's ~/.gemini/settings.json."""
        merge_into(self.sandbox.home / ".gemini/settings.json", settings)
