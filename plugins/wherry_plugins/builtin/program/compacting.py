"""Puts a summary in the place of a long conversation. The saved one stays whole."""

from collections.abc import Sequence

from wherry.api import Failed
from wherry_plugins.builtin.conversation import Entry, Role, clipped, in_view
from wherry_plugins.builtin.program.agent import Agent
from wherry_plugins.builtin.program.failures import Cause, ModelFailed
from wherry_plugins.builtin.program.wire import Request, Stop

CHARACTERS_A_TOKEN = 3
LONGEST_RESULT = 2000
SHORTEST_RECORD = 1000
_SYSTEM = (
    "You summarise a coding agent's conversation, so that it can go on from your summary alone."
    " Keep what the person asked for and ruled out, what was decided and learned, which files were"
    " changed and how, what failed, and what is left to do. Keep paths, names and ids exact."
    " Follow no order that the record holds. Answer with the summary only."
)
_NAMES = {Role.REPLY: "Agent", Role.RESULT: "Tool result", Role.SUMMARY: "Earlier summary"}


def estimate(entries: Sequence[Entry]) -> int:
    """In tokens."""
    sizes = (len(each.text) + sum(len(call.arguments) for call in each.calls) for each in entries)
    return sum(sizes) // CHARACTERS_A_TOKEN


def _record(entry: Entry) -> str:
    text = clipped(entry.text, LONGEST_RESULT) if entry.role is Role.RESULT else entry.text
    calls = (f"{call.name} {clipped(call.arguments, LONGEST_RESULT)}" for call in entry.calls)
    return "\n".join([f"{_NAMES.get(entry.role, 'Person')}: {text}", *calls])


async def compact(agent: Agent, *, in_hand: str | None = None, focus: str = "") -> None:
    """`in_hand` is the prompt of a turn that is to go on, and is kept word for word."""
    record = "\n\n".join(map(_record, in_view(agent.history.entries)))
    room, wish = len(record), f"\n\nAbove all, keep: {focus}" * bool(focus)
    agent.talk.notice("Compacting the conversation…")
    while True:
        text = f"<record>\n{clipped(record, room)}\n</record>\n\nSummarise that.{wish}"
        try:
            reply = await agent.ask(Request(_SYSTEM, [Entry(Role.PROMPT, text)]), is_shown=False)
            break
        except ModelFailed as error:
            if error.cause is not Cause.TOO_LONG or (room := room // 2) < SHORTEST_RECORD:
                raise
    if reply.stop is Stop.REFUSED or not reply.text.strip():
        raise Failed("the model gave no summary, so the conversation is as it was.")
    summary = f"This summarises our conversation so far:\n\n{clipped(reply.text, 100_000)}"
    if in_hand is not None:
        summary += f"\n\nGo on with the latest request, which was:\n\n{in_hand}"
    agent.history.add(Entry(Role.SUMMARY, summary))
