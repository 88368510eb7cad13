"""Whether an agent may be typed to. Pure functions."""

from wherry_plugins.agents.api import Observation, Sight, State

UNTOUCHED_SECONDS = 1.0
"""A key that was pressed more recently may not be on the screen yet."""

_REASONS = {
    State.STARTING: "it is starting",
    State.WORKING: "it is working",
    State.NEEDS_YOU: "it needs the person",
    State.LIMITED: "it has hit its usage limit",
    State.UNKNOWN: "its screen is not recognised",
    State.EXITED: "it has exited",
}


def busy(state: State, *, after_limit: bool) -> str | None:
    """Why an agent in this state can take no turn."""
    return None if state is State.LIMITED and after_limit else _REASONS.get(state)


def away_from_box(seen: Observation, *, after_limit: bool) -> str | None:
    """Why keys would not go to the input box of an agent at rest."""
    if reason := busy(seen.card.state, after_limit=after_limit):
        return reason
    if seen.draft is None or seen.seen.keys() & {Sight.DIALOG, Sight.MENU}:
        return "its input box is not on screen"
    return None if seen.in_foreground else "another program is in its foreground"


def squeezed(text: str) -> str:
    """For comparing text with what a screen made of it."""
    return "".join(text.split())
