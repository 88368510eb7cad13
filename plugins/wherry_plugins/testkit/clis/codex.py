"""Codex."""

import json
import os

from wherry_plugins.testkit.clis.base import AgentCli
from wherry_plugins.testkit.programs import require
from wherry_plugins.testkit.sandbox import Word

# Dotted keys only, so that `configure` can add to any of these tables.
_CONFIG = """\
model_provider = "scripted"
model_providers.scripted.name = "scripted"
model_providers.scripted.base_url = "{url}/v1"
model_providers.scripted.env_key = "OPENAI_API_KEY"
model_providers.scripted.wire_api = "responses"
check_for_update_on_startup = false
analytics.enabled = false
features.apps = false
features.daemon_updates = false
features.plugins = false
"""


class Codex(AgentCli):
    """Codex with its default model, sandbox and approvals."""

    name = "codex"
    ready = "? for shortcuts"
    asks = "Would you like to "
    _prompt = r"(Would you like to .*)1\. Yes"

    def _sign_in(self) -> None:
        require("node")
        self.config = self.sandbox.home / ".codex/config.toml"
        self.config.parent.mkdir()
        self.config.write_text(_CONFIG.format(url=self.model.url))

    def trust(self, folder: Word) -> None:
        key = json.dumps(os.fspath(folder), ensure_ascii=False)
        self.configure(f'projects.{key}.trust_level = "trusted"')

    def configure(self, line: str) -> None:
        """Add a `dotted.key = value` line to the user's ~/.codex/config.toml."""
        before = self.config.read_text(encoding="utf-8")
        if line not in before.splitlines():
            self.config.write_text(f"{line}\n{before}", encoding="utf-8")
