"""Keeping cookies and credentials out of what an agent reads."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

from wherry_plugins.mcp.api import quoted, without_forgeries
from wherry_plugins.secrets.api import REDACTED, redact

MOST_SECRETS = 500
LONGEST_SHOWN_URL = 300

_PRIVATE_HEADER = r"(?i)cookie|auth(?!ority)|token|secret|passw|session|[cx]srf|api[-_]?key"
_WORD_START = r"(?:(?<!\w)|(?<=\\[nrt])|(?<=%[\dA-F]{2}))"  # also after an escape
_USER_AND_PASSWORD = r"(?<=://)[^\s/?#\"]*@"


def _looks_secret(value: str) -> bool:
    """Hiding a cookie's `dark` or `12345678` wherever it stood would garble pages."""
    is_mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    return len(value) >= (8 if is_mixed else 16)


def without_password(text: str) -> str:
    return re.sub(_USER_AND_PASSWORD, "", text)


def public_headers(headers: Mapping[str, str]) -> list[str]:
    return [
        f"{name}: {REDACTED if re.search(_PRIVATE_HEADER, name) else redact(value[:1000])}"
        for name, value in list(headers.items())[:50]
    ]


class Secrets:
    """Those that one agent's pages have been seen to hold, the latest last."""

    def __init__(self) -> None:
        self._hidden: dict[str, bool] = {}
        """With whether it is hidden even inside a longer word."""

    def note_cookie(self, name: str, value: str) -> None:
        if name and value:
            self._hide(f"{name}={value}", anywhere=_looks_secret(value))
        for form in {value, unquote(value)}:
            if _looks_secret(form):
                self._hide(form)

    def note_headers(self, headers: Mapping[str, str]) -> None:
        for name, value in headers.items():
            if name.lower() == "cookie":
                for pair in value.split("; "):
                    self.note_cookie(*pair.partition("=")[::2])
            elif re.search(_PRIVATE_HEADER, name) and _looks_secret(last := value.split(" ")[-1]):
                self._hide(last)

    def _hide(self, text: str, *, anywhere: bool = True) -> None:
        self._hidden.pop(text, None)
        self._hidden[text] = anywhere
        if len(self._hidden) > MOST_SECRETS:
            del self._hidden[next(iter(self._hidden))]

    def clean(self, text: str) -> str:
        for secret in sorted(filter(text.__contains__, self._hidden), key=len, reverse=True):
            if self._hidden[secret]:
                text = text.replace(secret, REDACTED)
            else:  # the cookie `id=1` is not in `grid=12`
                text = re.sub(rf"{_WORD_START}{re.escape(secret)}(?!\w)", REDACTED, text)
        return without_password(text)

    def quote(self, text: str, longest: int) -> str:
        """The page's words, on one line and in quotes that they cannot end."""
        return quoted(self.clean(text), longest)

    def url(self, url: str) -> str:
        """One word, so that it needs no quotes."""
        shown = without_forgeries(redact(self.clean(url)))
        shown = re.sub(r"[^!-~]", "?", shown.replace(" ", "%20"))
        return shown[:LONGEST_SHOWN_URL] + "…" * (len(shown) > LONGEST_SHOWN_URL)
