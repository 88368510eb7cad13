"""Reading the JSON that CLIs write. Any line may be half written, and any field of another type."""

import json
import os
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

TAIL_BYTES = 1 << 20


def json_object(data: bytes) -> dict[str, Any]:
    """Empty for anything else."""
    try:
        found = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def last_records(file: Path, marker: bytes) -> Iterator[dict[str, Any]]:
    """Newest first, those near the end of a JSON Lines file that hold `marker`. This blocks."""
    try:
        if not os.path.isfile(file):  # an agent names it, and a pipe would never open
            return iter(())
        with file.open("rb") as lines:
            lines.seek(max(0, lines.seek(0, os.SEEK_END) - TAIL_BYTES))
            tail = lines.read(TAIL_BYTES)
    except OSError:
        return iter(())
    marked = (line for line in reversed(tail.split(b"\n")) if marker in line)
    return filter(None, map(json_object, marked))


def number_at(value: Any, *path: str, largest: float = 1e11) -> float:
    """The number at `path`, or 0 if there is anything but a sensible one."""
    for step in path:
        value = value.get(step) if isinstance(value, dict) else None
    return value if type(value) in (int, float) and 0 < value < largest else 0


def time_of(record: Mapping[str, Any]) -> float:
    """Its `timestamp` in seconds since the epoch, or 0."""
    try:
        return datetime.fromisoformat(record["timestamp"]).timestamp()
    except (KeyError, TypeError, ValueError, OverflowError):
        return 0
