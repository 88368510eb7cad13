"""What a rule such as `run:pytest*` is matched against."""

import re

OPAQUE = ""
"""No rule for one command allows it."""
_KEYWORDS = re.compile(r"^(?:(?:if|then|elif|else|while|until|do|time|[!{]) )+")
_VARIABLES = re.compile(r"^(?:env )?(?:\w+=\S* )+")


def subjects(line: str) -> tuple[str, ...]:
    """Each command of a shell line. It ignores quotes, and so at worst asks when it need not."""
    line = re.sub(r"(?<=\s)(2>&1|2?> ?/dev/null)(?=[\s;&|]|$)", "", line)
    found = [" ".join(each.split()) for each in re.split(r"[;&|\n\r()`]", line)]
    found = [_KEYWORDS.sub("", each) for each in found]
    found += [_VARIABLES.sub("", each) for each in found]  # both, since `PATH=. a` is not `a`
    return (*dict.fromkeys(filter(None, found)), *[OPAQUE] * bool(re.search(r"[$`<>(]", line)))
