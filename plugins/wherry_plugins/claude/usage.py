"""Claude Code's accounts, and their usage windows."""

import time
from functools import partial
from pathlib import Path

from wherry.api import Context, hookimpl
from wherry_plugins.accounts.api import SignIns, Usage, Window, last_records, number_at
from wherry_plugins.agents.api import text_at
from wherry_plugins.claude.status import latest_status
from wherry_plugins.panes.api import Pane

_SPANS = {"five_hour": "5h", "seven_day": "7d"}


@hookimpl
def wherry_sign_ins(context: Context) -> SignIns:
    return SignIns(
        agent="claude",
        variable="CLAUDE_CONFIG_DIR",
        own_folder=".claude",
        overriding=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"),
        sign_in=("claude", "auth", "login"),
        not_shared=(
            "settings.json (permissions, hooks, status line), CLAUDE.md, MCP servers, plugins,"
            " skills, trusted folders, history"
        ),
        read_usage=partial(_read_usage, context),
        wakes_within=180,
    )


def _read_usage(context: Context, pane: Pane, transcript: Path) -> Usage:
    limits, now = latest_status(context, pane).get("rate_limits"), time.time()
    windows = [
        Window(name, number_at(limits, key, "used_percentage"), resets_at, now)
        for key, name in _SPANS.items()
        if (resets_at := number_at(limits, key, "resets_at"))
    ]
    records = last_records(transcript, b'"assistant"')
    reply = next((each for each in records if each.get("type") == "assistant"), {})
    resets_at = number_at(reply, "quotaLimits", "resetsAt")
    if not resets_at or text_at(reply, "quotaLimits", "status") != "rejected":
        return Usage(tuple(windows))
    kind = text_at(reply, "quotaLimits", "rateLimitType") or "limit"
    return Usage((*windows, Window(_SPANS.get(kind, kind), 100, resets_at, now)), resets_at)
