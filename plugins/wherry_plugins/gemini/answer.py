"""A filter for the hook event that ends a turn. It puts in the answer from the transcript.

Gemini CLI's own `prompt_response` repeats parts of a streamed reply, and is there after a failure
too. This runs in the agent's process tree, so the engine opens no file that an agent names.
"""

import json
import sys
from collections import deque
from contextlib import suppress
from typing import Any

_LAST_RECORDS = 20


def last_message(transcript: str) -> dict[str, Any]:
    with open(transcript, "rb") as file:
        records = [json.loads(line) for line in deque(file, _LAST_RECORDS)]
    return next((each for each in records[::-1] if each.get("type") in ("user", "gemini")), {})


def main() -> None:
    event = json.load(sys.stdin.buffer)
    with suppress(OSError, ValueError):  # without a transcript, its own account is all there is
        message = last_message(event["transcript_path"])
        answered = message.get("type") == "gemini" and not message.get("toolCalls")
        event["prompt_response"] = message.get("content") if answered else None
        event["model"] = message.get("model")
    json.dump(event, sys.stdout)


if __name__ == "__main__":
    main()
