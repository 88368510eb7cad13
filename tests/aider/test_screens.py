"""Screens of the real Aider that are slow or hard to reach, and how long each judgement holds."""

import attrs
import pytest

from wherry_plugins.agents.api import State
from wherry_plugins.agents.judge import Evidence, Judgement, judge
from wherry_plugins.aider.screens import RULES, read_draft

LINE = "─" * 60
BOX = f"{LINE}\nReadonly: briefing.md\nEditable: a.py\n"
GAVE_UP = """Retrying in 32.0 seconds...
   ░litellm.RateLimitError: RateLimitError: OpenAIException
-
The rate limit is reached.
The API provider has rate limited you. Try again later or
check your quotas.
"""
IDLE = Judgement(State.IDLE, "")


def judged(screen, previous=IDLE, now=1000.0):
    return judge(Evidence(screen, "", (), None, 0, 0, False, previous), RULES, now)


@pytest.mark.parametrize(
    ("screen", "state"),
    [
        (f"{GAVE_UP}{BOX}>", "limited"),
        (f"{GAVE_UP}Tokens: 2.6k sent, 6 received.\n{BOX}>", "idle"),
        (f"{GAVE_UP}{BOX}> /clear\n{BOX}>", "idle"),
        (f"{BOX}ask>", "idle"),
        ("briefing.md (read only)\na.py\n>", "idle"),
        (f"{GAVE_UP}briefing.md (read only)\n>", "limited"),
        (f"{BOX}> build\n       █░  Waiting for openai/gpt-4o", "working"),
        ("a long reply\nthat has pushed the prompt away", "working"),
        ("make\nRun shell command? (Y)es/(N)o/(D)on't ask a\ngain [Yes]:", "needs_you"),
        ("a.py\nCreate new file? (Y)es/(N)o [Yes]: y\nApplied edit to a.py", "working"),
    ],
)
def test_screens(screen, state):
    assert judged(screen).state == state


def test_text_at_the_prompt_is_a_draft_only_until_it_stops_reading_keys():
    """A second Enter would wait in the terminal, and then say yes to the next question."""
    screen = f"{BOX}> [wherry turn t1 from the person]\n> build"
    draft = Evidence(screen, "", (), None, 0, 1000, False, Judgement(State.IDLE, ""))
    assert judge(draft, RULES, 1060).state is State.IDLE
    assert judge(attrs.evolve(draft, takes_pastes=False), RULES, 1000).state is State.WORKING


@pytest.mark.parametrize(
    ("rest", "draft"), [(">", ""), ("> a\n>", "a"), ("ask> /\n  /add  /ask", "/"), ("> a\nb", None)]
)
def test_drafts(rest, draft):
    assert read_draft(BOX + rest) == draft
