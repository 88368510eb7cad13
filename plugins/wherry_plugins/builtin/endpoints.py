"""Where a model is served, and which key goes there."""

import enum
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

import attrs

from wherry.api import BadInput


class Api(enum.StrEnum):
    ANTHROPIC = "anthropic"
    OPENAI = "openai"

    @property
    def key_variable(self) -> str:
        return f"{self.upper()}_API_KEY"


HOMES = {Api.ANTHROPIC: "https://api.anthropic.com", Api.OPENAI: "https://api.openai.com/v1"}
MODELS = {Api.ANTHROPIC: "claude-sonnet-5-5", Api.OPENAI: "gpt-6.3-astra"}
ROUTES = {Api.ANTHROPIC: "/v1/messages", Api.OPENAI: "/chat/completions"}
HOW_TO_CONNECT = (
    "no model is connected. Type /connect anthropic, /connect openai, or /connect URL for a server"
    " such as Ollama (http://localhost:11434/v1). Or set ANTHROPIC_API_KEY or OPENAI_API_KEY."
)


@attrs.frozen
class Endpoint:
    """It names a key, and never holds one. So a key goes only where it was given for."""

    api: Api
    url: str
    secret: str | None = None
    """The key's name in the vault."""
    variable: str | None = None
    """Or the pane's variable that holds it."""
    is_ambient: bool = False
    """Both it and its key come from the variables that its SDK reads."""


@attrs.frozen
class Link:
    endpoint: Endpoint
    model: str


def located(text: str, api: Api | None = None) -> Endpoint:
    """As the SDKs have it, an OpenAI address has its version, and an Anthropic one does not."""
    url = text.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not re.fullmatch(r"[!-~]+", url):
        raise BadInput("that is not an endpoint. Give one such as http://localhost:11434/v1.")
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise BadInput("give the endpoint without a password or a query. /connect takes a key.")
    for kind, home in HOMES.items():
        if url.endswith(ROUTES[kind]):
            return Endpoint(kind, url.removesuffix(ROUTES[kind]))
        if api in (None, kind) and url.removesuffix("/v1") == home.removesuffix("/v1"):
            return Endpoint(kind, home)
    if api is None:
        is_versioned = re.search(r"/v\d", parts.path) and not url.endswith("/anthropic")
        api = Api.OPENAI if is_versioned else Api.ANTHROPIC
    return Endpoint(api, url.removesuffix("/v1") if api is Api.ANTHROPIC else url)


def ambient(api: Api, env: Mapping[str, str]) -> Endpoint | None:
    if not env.get(api.key_variable):
        return None
    try:
        found = located(env.get(name := f"{api.upper()}_BASE_URL") or HOMES[api], api)
    except BadInput as error:
        raise BadInput(f"{name}: {error}") from None
    return attrs.evolve(found, variable=api.key_variable, is_ambient=True)


def checked_key(text: str) -> str:
    if not re.fullmatch(r"[!-~]{1,8192}", key := text.strip()):
        raise BadInput("that key has a space or an unusual character in it. Copy it again.")
    return key
