"""Addresses as people type them, and the sites that they name."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from wherry.api import BadInput, Refused

LONGEST_URL = 8000
LOCALHOST = "localhost"

_LOOPBACK = (LOCALHOST, "127.0.0.1", "::1", "0.0.0.0")
_USUAL_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}


class Site(NamedTuple):
    """What the person approves. Every name for loopback is one host, and so are ports 80 and 443
    of any other, since the first so often redirects to the second."""

    host: str
    port: int

    @property
    def is_loopback(self) -> bool:
        return self.host == LOCALHOST

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == 443 and not self.is_loopback else f"{host}:{self.port}"


def site_at(host: str, port: int) -> Site:
    host = host.lower().strip("[]").removesuffix(".")
    if host in _LOOPBACK or host.endswith(f".{LOCALHOST}"):
        return Site(LOCALHOST, port)
    return Site(host, 443 if port == 80 else port)


def site_of(url: str) -> Site | None:
    """None for what is not on a network, such as about:blank."""
    try:
        parts = urlsplit(url.removeprefix("blob:"))
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return None
    if parts.scheme not in _USUAL_PORTS or not re.fullmatch(r"[\w.:-]+", host):
        return None
    return site_at(host, _USUAL_PORTS[parts.scheme] if port is None else port)


def address(typed: str) -> tuple[str, Site]:
    """The whole URL for `3000`, `localhost:3000/cart`, `example.com` or a URL, and its site."""
    if len(typed) > LONGEST_URL:
        raise BadInput(f"that address is over the limit of {LONGEST_URL} characters.")
    url = re.sub(r"^:?(?=\d{1,5}(?:[/?#]|$))", f"{LOCALHOST}:", typed.strip())
    if scheme := re.match(r"(?i)([a-z][a-z\d+.-]*):(?!\d+(?:[/?#]|$))", url):
        if scheme[1].lower() not in ("http", "https"):
            raise Refused(
                f"the browser opens only http and https, not {scheme[1][:30]}:."
                " To look at a file, serve its folder from a dev server."
            )
    else:
        guess = site_of(f"http://{url}")
        is_plain = guess and (guess.is_loopback or guess.port != 443)
        url = f"{'http' if is_plain else 'https'}://{url}"
    # The browser reads a backslash before the path as a slash, and Python as part of a user's name.
    if (site := site_of(url)) is None or not url.isprintable() or re.match(r"\w+://[^/?#]*\\", url):
        raise BadInput(f"{typed[:100]!r} is not an address. Give one like localhost:3000/cart.")
    return url, site
