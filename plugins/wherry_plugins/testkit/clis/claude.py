"""Claude Code."""

import os
from typing import Any

from wherry_plugins.testkit.clis.base import AgentCli
from wherry_plugins.testkit.clis.settings import merge_into
from wherry_plugins.testkit.sandbox import Word


class Claude(AgentCli):
    """Claude Code with an API key, in the mode that asks before each command and edit."""

    name = "claude"
    ready = "manual mode on"
    asks = "Do you want to "
    _prompt = r"─\s*\n([^─]*Do you want to [^─]*)1\. Yes"

    def _sign_in(self) -> None:
        approved = [self.sandbox.env["ANTHROPIC_API_KEY"][-20:]]
        self._remember(
            {
                "hasCompletedOnboarding": True,
                "hasSeenAutoDefaultNudge": True,  # a dialog that offers to leave manual mode
                "theme": "dark",
                "customApiKeyResponses": {"approved": approved, "rejected": []},
            }
        )
        self.configure(
            {
                "env": {"ANTHROPIC_BASE_URL": self.model.url},
                "permissions": {"defaultMode": "manual"},
            }
        )

    def trust(self, folder: Word) -> None:
        self._remember({"projects": {os.fspath(folder): {"hasTrustDialogAccepted": True}}})

    def use_subscription(self) -> None:
        """Sign in as a subscriber, to whom usage limits apply. Call it before starting anything."""
        self.sandbox.env.pop("ANTHROPIC_API_KEY", None)
        self.sandbox.env["CLAUDE_CODE_OAUTH_TOKEN"] = "sk-ant-oat01-dummy-token-of-the-test-kit"

    def configure(self, settings: dict[str, Any]) -> None:
        """Merge `settings` into the user's ~/.claude/settings.json."""
        merge_into(self.sandbox.home / ".claude/settings.json", settings)

    def _remember(self, state: dict[str, Any]) -> None:
        merge_into(self.sandbox.home / ".claude.json", state)
