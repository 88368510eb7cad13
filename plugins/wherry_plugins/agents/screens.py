"""Screen rules: what an agent's screen shows, as data."""

import enum
import re
from collections.abc import Mapping, Sequence

import attrs

from wherry.api import Setting


class Sight(enum.StrEnum):
    """What a screen rule recognises."""

    READY = "ready"
    """The input box. Most CLIs show it while they work too, so alone it proves little."""
    WORKING = "working"
    DIALOG = "dialog"
    """A question for the person."""
    MENU = "menu"
    """Something else that waits for keys. It needs the person only if the agent is not working."""
    LIMIT = "limit"
    """A usage limit. Unless its rule is `sure`, it counts only once the CLI reports a failure."""
    ERROR = "error"
    """Any other failure, which counts only then too."""
    BACKGROUND = "background"
    """In a `working` record's message: all that still runs is a shell, such as a dev server."""
    SUSPENDED = "suspended"
    """It waits for `fg` after Ctrl+Z. A pane has no shell for that, so wherry resumes it."""


# A reply can quote any of these, so on the screen they count only while the input box is gone.
_IN_PLACE_OF_THE_BOX = (Sight.DIALOG, Sight.MENU, Sight.SUSPENDED)


@attrs.frozen
class Rule:
    name: str
    """Completes "the screen shows ...", as in `a permission prompt`."""
    sight: Sight
    pattern: str
    """Searched for in the screen without its blank lines. `^` and `$` match at each line, and
    `\\Z` at the end of the last."""
    detail: str | None = None
    """The card's activity, if not the name. `\\1` stands for the pattern's first group."""
    in_title: bool = False
    """Search the window title in place of the screen."""
    answerable: bool = False
    """A permission prompt that the adapter's `Keys` can approve or reject."""
    sure: bool = False
    """For a CLI without status records. A `LIMIT` or `ERROR` counts by itself. A `READY` means rest
    even on a changing screen, because a `WORKING` rule matches throughout every turn."""
    ambiguous: bool = False
    """A `READY` that looks the same just after Enter, so that it is rest only while the CLI has
    bracketed paste on."""


@attrs.frozen
class Seen:
    name: str
    detail: str
    answerable: bool = False
    sure: bool = False
    ambiguous: bool = False


def without_blanks(screen: str) -> str:
    return "\n".join(filter(None, map(str.rstrip, screen.split("\n"))))


def sights(rules: Sequence[Rule], screen: str, title: str) -> dict[Sight, Seen]:
    """The first rule of each kind that matches."""
    screen = without_blanks(screen)
    found: dict[Sight, Seen] = {}
    for rule in sorted(rules, key=lambda rule: rule.sight is not Sight.READY):
        quoted = Sight.READY in found and rule.sight in _IN_PLACE_OF_THE_BOX and not rule.in_title
        if quoted or rule.sight in found:
            continue
        if match := re.search(rule.pattern, title if rule.in_title else screen, re.MULTILINE):
            detail = match.expand(rule.detail) if rule.detail else rule.name
            found[rule.sight] = Seen(rule.name, detail, rule.answerable, rule.sure, rule.ambiguous)
    return found


def _check(rules: dict[str, str]) -> None:
    for key, pattern in rules.items():
        if key.partition(".")[2] not in list(Sight):
            raise ValueError(f"expected AGENT.KIND, where KIND is one of {', '.join(Sight)}")
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from error


RULES = Setting[dict[str, str]](
    "agents.rules",
    dict[str, str],
    {},
    f"Your own screen patterns, as in `claude.working`. Kinds: {', '.join(Sight)}.",
    _check,
)


def own_rules(patterns: Mapping[str, str], agent: str) -> list[Rule]:
    """The rules for one agent in the value of `RULES`."""
    return [
        Rule(f"your pattern {RULES.key}.{key}", Sight(key.partition(".")[2]), pattern)
        for key, pattern in patterns.items()
        if key.startswith(f"{agent}.")
    ]
