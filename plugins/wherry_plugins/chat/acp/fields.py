"""Parts of a message. One of the wrong type counts as empty."""

from typing import Any


def list_at(value: object, key: str) -> list[Any]:
    return part if isinstance(value, dict) and isinstance(part := value.get(key), list) else []


def object_at(value: object, key: str) -> dict[str, Any]:
    return part if isinstance(value, dict) and isinstance(part := value.get(key), dict) else {}
