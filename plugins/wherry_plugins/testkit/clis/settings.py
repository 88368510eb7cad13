"""Changing a CLI's JSON settings."""

import json
from pathlib import Path
from typing import Any


def merge_into(file: Path, changes: dict[str, Any]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    before = json.loads(file.read_bytes()) if file.exists() else {}
    draft = file.with_suffix(".draft")  # a running CLI may be watching the file
    draft.write_text(json.dumps(_merged(before, changes), indent=2))
    draft.replace(file)


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new
