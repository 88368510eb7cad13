"""Choosing the steps that answer a request.

The place in a script is read from the conversation and never kept here. So retries, side requests
and any number of agents leave each other alone.
"""

from collections.abc import Iterable, Sequence

from wherry_plugins.testkit.model.steps import Failure, Say, Step, ToolStep

Reply = tuple[Step, ...]

UNSCRIPTED: Reply = (Say("No script matches this prompt."),)
FINISHED: Reply = (Say("The script has ended."),)


def split_replies(steps: Sequence[Step]) -> list[Reply]:
    """One reply for each request of a turn: a tool call ends a reply, and its result asks again."""
    replies: list[Reply] = [()]
    for step in steps:
        if not isinstance(step, Step):
            raise TypeError(f"{step!r} is not a step. For text, use Say(...).")
        if isinstance(step, Failure) and any(isinstance(each, Say) for each in replies[-1]):
            raise ValueError(f"{step} cannot follow Say in one reply. Put a tool step between.")
        replies[-1] += (step,)
        if isinstance(step, ToolStep):
            replies.append(())
    if not any(isinstance(step, Say) for step in replies[-1]):
        replies[-1] += FINISHED  # a CLI takes an empty reply for a fault
    return replies


def best_phrase(phrases: Iterable[str], prompt: str) -> str | None:
    """The longest of the phrases that the prompt contains."""
    return max((phrase for phrase in phrases if phrase in prompt), key=len, default=None)
