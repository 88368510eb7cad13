"""What Claude Code's screens look like.

It indents all that a model or a tool wrote by two columns, so no reply can forge a line that starts
in the first or the second.
"""

import re

from wherry_plugins.agents.api import Rule, Sight

# Between two full-width lines, of which the first may hold the conversation's name. A draft that
# has scrolled takes the prompt's mark with it.
_BOX = r"^─(?:.*\n[❯!]|─* ↑ \d+ more ).*(?:\n  .*)*+\n─.*"
_TO_THE_END = r"(?:\n .*)*+\Z"
_LAST_HINT = r"\b[Ee]sc\s+to\s+(?:\w+|go\s+back)\Z"

RULES = (
    Rule("its input box", Sight.READY, _BOX + _TO_THE_END),
    Rule(
        "its hint on how to interrupt",
        Sight.WORKING,
        rf"{_BOX}(?:\n .*)*?(?:\n  | · )esc to interrupt.*{_TO_THE_END}",
    ),
    Rule(
        "a permission prompt",
        Sight.DIALOG,
        rf"^ (Do you want to .*(?:\n \S.*)*?)\n [❯ ] 1\. Yes.*{_TO_THE_END}",
        r"\1",
        answerable=True,
    ),
    Rule(
        "its question about an API key",
        Sight.DIALOG,
        rf"^─+\n +Detected a custom API key.*(?:\n .*)*?{_LAST_HINT}",
        "use the API key in your environment?",
    ),
    Rule("a menu", Sight.MENU, rf"^ ❯ \d+\. |{_LAST_HINT}"),
    # It has an input box of its own, where a prompt would start another conversation.
    Rule("its list of agents", Sight.MENU, r"\bclaude agents$", in_title=True),
    # Only ever matched against the message in its status record, which starts in the first column.
    Rule("a usage limit", Sight.LIMIT, r"\AYou['’](?:ve (?:hit|reached) your .*limit|re out of )"),
    Rule("a background shell", Sight.BACKGROUND, r"\A\d+ shells? still running\Z"),
    Rule("that it is suspended", Sight.SUSPENDED, r"^Claude Code is suspended.*(?:\n.*){0,2}\Z"),
)


def read_draft(screen: str) -> str | None:
    """The mark of its shell mode counts as a draft, since text there would be run."""
    box = re.search(r"^─.*\n((?:[❯!]|  ).*(?:\n  .*)*+)\n─.*" + _TO_THE_END, screen, re.MULTILINE)
    return box[1].removeprefix("❯").strip() if box else None
