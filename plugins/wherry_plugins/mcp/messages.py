"""The little JSON-RPC that the relay reads and writes for itself, since the SDK is too heavy."""

from __future__ import annotations

import json
import sys
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STAMP = "wherry/call"
"""In a tool call's `_meta`: its id, when it was made, and whether an engine has had it before."""


def stamp(request: dict[str, Any], **facts: object) -> None:
    if request["method"] == "tools/call":
        with suppress(LookupError, AttributeError):  # the server says what is wrong with it
            meta = request["params"]["_meta"] = request["params"].get("_meta") or {}
            meta.setdefault(STAMP, {}).update(facts)


def lines(pending: bytearray, chunk: bytes) -> list[bytearray]:
    pending += chunk
    if b"\n" not in chunk:
        return []
    *whole, pending[:] = pending.split(b"\n")
    return [line for line in whole if line.strip()]


def error(name: object, code: int, message: str) -> dict[str, object]:
    return {"jsonrpc": "2.0", "id": name, "error": {"code": code, "message": message}}


def write(message: object) -> None:
    sys.stdout.buffer.write(json.dumps(message).encode() + b"\n")
    sys.stdout.buffer.flush()


def failure(request: dict[str, Any], why: str) -> dict[str, object]:
    """A tool's failure is a result, so that the model reads it."""
    if request["method"] != "tools/call":
        return error(request["id"], -32603, why)
    result = {"content": [{"type": "text", "text": why}], "isError": True, "resultType": "complete"}
    return {"jsonrpc": "2.0", "id": request["id"], "result": result}
