"""What a rule such as `run:pytest*` is matched against."""

import re

OPAQUE = ""
"""No rule for one command allows it."""


def subjects(line: str) -> tuple[str, ...]:
    """Each command of a shell line. It ignores quotes, and so at worst asks when it need not."""
    line = re.sub(r"(?<=\s)(2>&1|2?> ?/dev/null)(?=[\s;&|]|$)", "", line)
    found = [" ".join(each.split()) for each in re.split(r"[;&|\n\r()`]", line)]
    return (*dict.fromkeys(filter(None, found)), *[OPAQUE] * bool(re.search(r"[$`<>(]", line)))
