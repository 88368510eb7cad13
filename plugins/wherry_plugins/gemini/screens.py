"""What Gemini CLI's screens look like.

It indents all that a model wrote by two columns, and frames all that a tool wrote, so no reply can
forge a line that starts in the first column or the second.
"""

import re

from wherry_plugins.agents.api import Rule, Sight

# Past prompts have the same mark, but only the box is below a line and the name of the mode. The
# line is gone when the person hides the details, and then only an empty box is recognised.
_ABOVE = r"^─+\n(?: .*\n){0,3}?(?:▄+\n)?"
_HINT = r"Type your message or |Press 'Esc' for NORMAL mode"
_BOX = rf"(?:{_ABOVE}|^(?= ?[>*]   (?:{_HINT}))) ?[>*!].*(?:\n[ ▀─].*)*+\Z"

_FRAME = r"^ ?╭─+╮\n(?: ?│ +│\n)* ?│ "
_TO_THE_END = r".*(?:\n ?│.*)*+\n ?╰─+╯(?:\n .*)*+\Z"
_PERMISSION = (
    rf"{_FRAME}(?:Action Required +│\n│ +│\n│ )?\? +(\S+) +(.*?) *│"
    rf"(?:\n│.*)*?\n│ [● ] 1\. Allow once{_TO_THE_END}"
)

RULES = (
    Rule("its input box", Sight.READY, _BOX, sure=True),
    Rule("`Working` in its title", Sight.WORKING, r"\A[✦⏲]", in_title=True),
    Rule("its spinner", Sight.WORKING, r"^ [⠁-⣿] .*(?:\n .*){0,3}\n─"),
    Rule("a permission prompt", Sight.DIALOG, _PERMISSION, r"approve \1: \2", answerable=True),
    Rule(
        "its question about the folder",
        Sight.DIALOG,
        rf"{_FRAME}Do you trust the files{_TO_THE_END}",
        "trust this folder",
    ),
    Rule("`Action Required` in its title", Sight.DIALOG, r"\A✋", "a question", in_title=True),
    Rule("a menu", Sight.MENU, rf"^ ?│ (?: *● |.*\b[Ee]sc to ){_TO_THE_END}"),
    Rule(
        "a usage limit",
        Sight.LIMIT,
        rf"{_FRAME}(Usage limit reached.*?) *│{_TO_THE_END}",
        r"\1",
        sure=True,
    ),
    Rule(
        "an error",
        Sight.ERROR,
        r"^✕ (\[API Error.*(?:\n  \S.*)*+)(?:\n(?:ℹ|  ).*)*+\n─",
        r"\1",
        sure=True,
    ),
)


def read_draft(screen: str) -> str | None:
    """The mark of its shell mode counts as a draft, since text there would be run."""
    boxes = re.findall(r"^ ?([>*!])(.*(?:\n   .*)*+)", screen, re.MULTILINE)
    if not boxes:
        return None
    mark, text = boxes[-1]  # the line above the box is faint, and so no help here
    if mark == "!":
        return f"!{text}"
    return "" if re.match(f"   (?:{_HINT})", text) else str(text.strip())


def read_model(screen: str) -> str | None:
    """From the last column of the footer."""
    found = re.search(r" /model\n .* {2}(\S.*)\Z", screen)
    return found[1].lower() if found else None
