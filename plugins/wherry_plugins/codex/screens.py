"""What Codex's screens look like.

A reply starts with `• ` and goes on indented, so it cannot forge any other line that starts in the
first column. It can forge `• Working (2s • esc to interrupt)`, which is why no rule looks for that.
"""

import re

from wherry_plugins.agents.api import Rule, Sight

# The box's mark also stands before a past prompt and a menu's choice, but only the box has the
# model and the folder below it. If the person has removed that line, an empty box still counts.
_FOOTER = r"\n  (\S[^·\n]*) · [~/…].*(?:\n .*){0,4}\Z"  # a long folder wraps
_EMPTY_BOX = r"^› Ask (?:Codex to do anything|a follow-up question)(?:\n .*){0,3}\Z"

# The lines of the last dialog on screen, since the reply above it may quote another.
_LINES = r"(?:\n(?!  Would you like to ).*)*?"
_CHOICES = r"\n[› ] 1\. Yes.*(?:\n[› ].*)*\n  Press enter to confirm.*(?:\n .*)?\Z"

# The last failure, unless a prompt has been sent since: the one mark below it is the box's.
_FAILURE = r"^■ (%s.*(?:\n[^ ■›!•].*)*+)(?:\n[^■›!].*)*+\n[›!].*(?:\n .*)*+\Z"

RULES = (
    Rule("its input box", Sight.READY, rf"{_EMPTY_BOX}|^[›!].*(?:\n .*)*?{_FOOTER}"),
    Rule("a spinner in its title", Sight.WORKING, r"\A[⠁-⣿] ", in_title=True),
    Rule(
        "a permission prompt",
        Sight.DIALOG,
        rf"^  Would you like to run .*{_LINES}\n  \$ (.*{_LINES}){_CHOICES}",
        r"approve Bash: \1",
        answerable=True,
    ),
    Rule(
        "a permission prompt",
        Sight.DIALOG,
        rf"^  (Would you like to .*){_LINES}{_CHOICES}",
        r"\1",
        answerable=True,
    ),
    Rule(
        "a permission prompt",
        Sight.DIALOG,
        r'^  Allow the (.*) MCP server to run tool\s+"(.*)"\?(?:\n .*)*?\n  [› ] 1\. Allow ',
        r"approve mcp__\1__\2",
        answerable=True,
    ),
    Rule(
        "its question about the folder",
        Sight.DIALOG,
        r"^  Trust this folder\?.*(?:\n .*)*?\n[› ] 1\. ",
        "trust this folder",
    ),
    Rule("its review of hooks", Sight.DIALOG, r"\A +Hooks need review$", "review your hooks"),
    # The only sign of a question that it asks while it goes on working.
    Rule(
        "`Action Required` in its title",
        Sight.DIALOG,
        r"\A\[ [!.] \] Action Required",
        "a question",
        in_title=True,
    ),
    Rule("a menu", Sight.MENU, r"(?i)\benter\b.*\besc\b.*(?:\n .*)?\Z"),
    Rule("a usage limit", Sight.LIMIT, _FAILURE % r"You[’']ve hit your usage limit", r"\1"),
    Rule("an error", Sight.ERROR, _FAILURE % "", r"\1"),
)


def read_model(screen: str) -> str | None:
    """From the footer, as in `GPT-6.3-Astra default`. Hooks name it only once a turn starts."""
    found = re.search(_FOOTER, screen)
    return found[1].rsplit(" ", 1)[0].lower() if found else None


def read_draft(screen: str) -> str | None:
    """The mark of its shell mode counts as a draft, since text there would be run."""
    above_footer = re.search(rf"^([›!].*(?:\n .*)*?){_FOOTER}", screen, re.MULTILINE)
    # With no footer, only an empty box is recognised as ready.
    box = above_footer or re.search(r"^([›!].*)(?:\n .*)*+\Z", screen, re.MULTILINE)
    return box[1].removeprefix("›").strip() if box else None
