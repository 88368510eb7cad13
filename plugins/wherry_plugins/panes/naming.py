"""Pane names and ports."""

import itertools
import re
from collections.abc import Collection

from wherry.api import BadInput

LONGEST_NAME = 64
FIRST_PORT = 21000
"""Below the range that Linux and macOS hand out for outgoing connections."""
PORTS_EACH = 10

_LIKE_AN_ID = re.compile(r"p\d+")


def check_name(name: str, taken: Collection[str]) -> str:
    if (
        not name.strip()
        or len(name) > LONGEST_NAME
        or not name.isprintable()
        or re.search(r"^-|[\[\]]", name)
    ):
        raise BadInput(
            f"cannot name a pane {name!r}: use 1 to {LONGEST_NAME} printable characters,"
            " with no square bracket and no dash in front."
        )
    if _LIKE_AN_ID.fullmatch(name):
        raise BadInput(f"cannot name a pane {name}: that looks like a pane's id. Pick another.")
    if name in taken:
        raise BadInput(f"this project already has a pane named {name}. Close it, or pick another.")
    return name


def free_name(stem: str, taken: Collection[str]) -> str:
    stem = re.sub(r"[^\w.+-]+", "-", stem)[: LONGEST_NAME // 2].strip("-") or "pane"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken and not _LIKE_AN_ID.fullmatch(name))


def free_port(taken: Collection[int]) -> int:
    return next(port for port in itertools.count(FIRST_PORT, PORTS_EACH) if port not in taken)
