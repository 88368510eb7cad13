"""Which key or sign-in Codex will use, read from its own files. This blocks."""

import base64
import json
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from wherry_plugins.agents.api import Launch, text_at


def account(launch: Launch) -> str | None:
    if "--oss" in launch.arguments:
        return "a local model"
    home = Path(launch.env.get("HOME") or Path.home())
    folder = launch.pane.dir / (launch.env.get("CODEX_HOME") or home / ".codex")
    profiles = [f"{name}.config.toml" for name in launch.values("-p", "--profile")]
    layers = [_load(folder / name, tomllib.loads) for name in ("config.toml", *profiles)]
    layers += map(_override, launch.values("-c", "--config"))

    def setting(*path: str) -> str | None:
        return next(filter(None, (text_at(layer, *path) for layer in reversed(layers))), None)

    if (provider := setting("model_provider") or "openai") != "openai":
        variable = setting("model_providers", provider, "env_key")
        return f"{provider}, with the key in {variable}" if variable else provider
    signed_in = _load(folder / "auth.json", json.loads)
    if text_at(signed_in, "OPENAI_API_KEY") and text_at(signed_in, "auth_mode") != "chatgpt":
        return "API key from `codex login`"
    return _email(text_at(signed_in, "tokens", "id_token") or "")


def _load(file: Path, parse: Callable[[str], Any]) -> Any:
    """None for what cannot be read: Codex itself says what is wrong with it."""
    try:
        return parse(file.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None


def _override(text: str) -> Any:
    """`-c key=value`, where a value that is not TOML is text."""
    key, _, value = text.partition("=")
    for line in (text, f"{key}={json.dumps(value)}"):
        try:
            return tomllib.loads(line)
        except ValueError:
            continue
    return None


def _email(id_token: str) -> str | None:
    try:
        return text_at(json.loads(base64.urlsafe_b64decode(id_token.split(".")[1] + "==")), "email")
    except (IndexError, ValueError):
        return None
