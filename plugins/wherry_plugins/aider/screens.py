"""What Aider's screens look like. It prints line by line, and works whenever it is not asking."""

import re

from wherry_plugins.agents.api import Rule, Sight

_MARK = r"(?:[a-z-]+(?: multi)?)?>"  # as in `>`, `ask>` or `diff multi>`, on each line of a draft
# The chat's files are listed above the prompt. Without colours there is no line above those.
_TOP = r"(?:─+|.* \(read only\))"
_EMPTY = rf"^{_TOP}(?:\n(?!─|{_MARK}).*)*+\n{_MARK}\Z"
_COMPLETIONS = r"(?:\n [^█░\n]*)*+"


def _wrapping(text: str) -> str:
    """A pattern for text that the terminal may break anywhere, dropping a space that it ends on."""
    return "".join(r"\s+" if each == " " else rf"{re.escape(each)}\n?" for each in text)


_CHOICES = _wrapping("(Y)es/(N)o") + r"[^\[]{0,45}\[[\w\n]+\]\n?:"
_QUESTION = rf"{_CHOICES}.*\Z"
_ASKS = rf"^(.*)\n([A-Z].*?(?:\n.*?)??)\s+{_CHOICES}\Z"

# A reply is followed by its count of tokens, and a failure is not. It may follow the spinner.
_PAST = rf"{_MARK}|Tokens: |Retrying in |Failed to generate commit"
_FAILURE = rf"^[ █░]*(litellm\.%s.*(?:\n(?!{_TOP}$|{_PAST}).*)*+)\n{_EMPTY}"

# At start-up it draws a line, and has yet to show a prompt.
_BUSY = rf"\A(?![\s\S]*(?:^{_MARK}.*{_COMPLETIONS}\Z|{_QUESTION}))(?:[^─]|[\s\S]*^{_MARK})"

RULES = (
    Rule("its prompt", Sight.READY, _EMPTY, sure=True),
    Rule(
        "text at its prompt",
        Sight.READY,
        rf"^{_MARK}.*{_COMPLETIONS}\Z",
        sure=True,
        ambiguous=True,
    ),
    Rule("that it has left its prompt", Sight.WORKING, _BUSY),
    Rule("a question", Sight.DIALOG, _ASKS, r"\2 \1", answerable=True),
    Rule("a question with an answer begun", Sight.DIALOG, _QUESTION, "a question"),
    Rule("a rate limit", Sight.LIMIT, _FAILURE % "RateLimitError", r"\1", sure=True),
    Rule("an error", Sight.ERROR, _FAILURE % r"\w+Error", r"\1", sure=True),
)


def read_draft(screen: str) -> str | None:
    found = re.search(rf"((?:\n{_MARK}.*)++){_COMPLETIONS}\Z", f"\n{screen}")
    return re.sub(rf"\n{_MARK}", "\n", found[1]).strip() if found else None


def read_model(screen: str) -> str | None:
    """From the latest banner on screen."""
    named = re.findall(r"^Aider v.*\n(?:Main m|M)odel: (\S+)", screen, re.MULTILINE)
    return named[-1] if named else None
