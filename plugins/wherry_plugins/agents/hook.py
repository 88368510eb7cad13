"""What an agent CLI runs for each hook event. It must be quick, silent, and never fail.

If the engine is away, the facts that outlast a turn go to a file that the engine reads later.
"""

from __future__ import annotations

import json
import os
import sys
import time

from wherry.connection import Connection
from wherry.errors import Failed
from wherry.runtime import RunFolder

SPOOL = "spool.jsonl"
LARGEST_SPOOL = 4 << 20
WAIT_SECONDS = 1.0
LONGEST_TEXT = 2000

# Prompts, commands and output can hold secrets, so only these are ever written down.
_SPOOLED = ("hook_event_name", "session_id", "agent_id", "model", "to_model", "source")


def _short(value: object) -> object:
    if isinstance(value, dict):
        return {key: _short(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_short(item) for item in value[:50]]
    return value[:LONGEST_TEXT] if isinstance(value, str) else value


def main(run: str, folder: str) -> None:
    event, now = json.load(sys.stdin.buffer), time.time()
    try:
        with Connection(RunFolder(run), timeout=WAIT_SECONDS) as engine:
            engine.call("agent.report", event=_short(event), time=now)
    except Failed:
        kept = {name: _short(event[name]) for name in _SPOOLED if name in event}
        if str(event.get("error", "")).isidentifier():  # a code such as rate_limit, not output
            kept["error"] = event["error"]
        with open(os.path.join(folder, os.environ["WHERRY_PANE"], SPOOL), "a") as spool:
            if spool.tell() < LARGEST_SPOOL:
                spool.write(json.dumps({"event": kept, "time": now}) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:3])
