"""A page's console and requests, the latest few hundred of each."""

import itertools
import re
from collections import deque

import attrs
import trio

from wherry_plugins.browser.addresses import Site, site_of
from wherry_plugins.browser.devtools import Data
from wherry_plugins.browser.secrecy import public_headers

MOST_KEPT = 500
LONGEST_KEPT = 4000
GATE_ERROR = "net::ERR_SOCKS_CONNECTION_FAILED"
HELD = "held back"

_LEVELS = {"error": "error", "assert": "error", "warning": "warning"}
_AWAITED = ("Fetch", "XHR", "Script", "Stylesheet")
_PLACEHOLDER = r"%[sdifoOc]"


@attrs.frozen
class Message:
    number: int
    level: str
    text: str
    source: str


@attrs.define
class Request:
    number: int
    id: str
    session: str
    method: str
    url: str
    site: Site | None
    kind: str
    began: float
    headers: list[str]
    outcome: str = "pending"
    answer_headers: list[str] = attrs.Factory(list)
    seconds: float | None = None


class Journal:
    def __init__(self) -> None:
        self.messages: deque[Message] = deque(maxlen=MOST_KEPT)
        self.requests: deque[Request] = deque(maxlen=MOST_KEPT)
        self.errors = 0
        self.written = 0
        self.told = 0
        """The number of the last message that the agent was given."""
        self._open: dict[str, Request] = {}
        self._numbers = itertools.count(1)

    def is_fetching(self, since: float) -> bool:
        return any(each.began >= since and each.kind in _AWAITED for each in self._open.values())

    def write(self, level: str, text: str, url: str = "", line: int | None = None) -> None:
        level = _LEVELS.get(level, "log")
        self.written += 1
        self.errors += level == "error"
        source = url[:LONGEST_KEPT] + (f":{line + 1}" if url and line is not None else "")
        self.messages.append(Message(self.written, level, text[:LONGEST_KEPT], source))

    def logged(self, data: Data) -> None:
        frame: Data = next(iter(data.get("stackTrace", {}).get("callFrames", ())), {})
        text = _formatted([described(each)[:LONGEST_KEPT] for each in data["args"][:50]])
        self.write(data["type"], text, frame.get("url", ""), frame.get("lineNumber"))

    def thrown(self, data: Data) -> None:
        details = data["exceptionDetails"]
        text = f"{details['text']} {described(details.get('exception', {}))}"
        self.write("error", text, details.get("url", ""), details["lineNumber"])

    def remarked(self, data: Data) -> None:
        """What the browser itself says. Of what the gate held back, wherry says more."""
        entry = data["entry"]
        url, text = entry.get("url", ""), entry["text"]
        if not (entry["level"] == "verbose" or url.endswith("/favicon.ico") or GATE_ERROR in text):
            self.write(entry["level"], text, url, entry.get("lineNumber"))

    def began(self, session: str, name: str, kind: str, sent: Data) -> None:
        url = sent["url"][:LONGEST_KEPT]
        if site := site_of(url):
            about = (sent.get("method", "GET"), url, site, kind, trio.current_time())
            headers = public_headers(sent.get("headers", {}))
            self._open[name] = Request(next(self._numbers), name, session, *about, headers)
            self.requests.append(self._open[name])
            if len(self._open) > MOST_KEPT:
                del self._open[next(iter(self._open))]

    def answered(self, name: str, response: Data) -> None:
        if request := self._open.get(name):
            request.outcome = str(response["status"])
            request.answer_headers = public_headers(response["headers"])

    def ended(self, name: str, failure: str | None = None) -> Request | None:
        if request := self._open.pop(name, None):
            request.seconds = trio.current_time() - request.began
            request.outcome = failure or request.outcome
        return request


def described(value: Data) -> str:
    """A value of the page's, much as a console shows it."""
    preview = value.get("preview")
    if preview and value.get("subtype") in (None, "array"):
        is_array = value.get("subtype") == "array"
        parts = [
            f"{each['name']}: " * (not is_array) + each.get("value", "…")
            for each in preview["properties"]
        ]
        inside = ", ".join(parts + ["…"] * preview["overflow"])
        return f"[{inside}]" if is_array else f"{{{inside}}}"
    plain = value.get("value", value.get("type", ""))
    words = {True: "true", False: "false", None: "null"}
    return str(value.get("description") or words.get(plain, plain))


def _formatted(parts: list[str]) -> str:
    def fill(found: re.Match[str]) -> str:
        value = parts.pop(0) if parts else found[0]
        return "" if found[0] == "%c" else value

    first = re.sub(_PLACEHOLDER, fill, parts.pop(0)) if parts else ""
    return " ".join([first, *parts])
