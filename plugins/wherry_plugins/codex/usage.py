"""Codex's accounts, and the usage windows in its transcripts."""

from pathlib import Path

from wherry.api import Context, hookimpl
from wherry_plugins.accounts.api import SignIns, Usage, Window, last_records, number_at, time_of
from wherry_plugins.agents.api import text_at
from wherry_plugins.panes.api import Pane


@hookimpl
def wherry_sign_ins(context: Context) -> SignIns:
    return SignIns(
        agent="codex",
        variable="CODEX_HOME",
        own_folder=".codex",
        overriding=("CODEX_API_KEY", "CODEX_ACCESS_TOKEN"),
        sign_in=("codex", "login"),
        not_shared="config.toml, AGENTS.md, MCP servers, hooks, rules, trusted folders, history",
        read_usage=read_usage,
    )


def read_usage(pane: Pane, transcript: Path) -> Usage:
    for record in last_records(transcript, b'"token_count"'):
        if text_at(record, "payload", "type") != "token_count":
            continue
        limits, seen_at = record["payload"].get("rate_limits"), time_of(record)
        windows = tuple(
            Window(
                _span(number_at(limits, key, "window_minutes")) or key,
                number_at(limits, key, "used_percent"),
                resets_at,
                seen_at,
            )
            for key in ("primary", "secondary")
            if (resets_at := number_at(limits, key, "resets_at"))
        )
        spent = (each.resets_at for each in windows if each.used_percent >= 100)
        return Usage(windows, max(spent, default=None))
    return Usage()


def _span(minutes: float) -> str | None:
    days, hours = round(minutes / 1440), round(minutes / 60)
    return f"{days}d" if hours >= 24 else f"{hours}h" if hours else None
