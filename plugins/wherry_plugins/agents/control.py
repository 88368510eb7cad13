"""Interrupting and forking an agent."""

from typing import Annotated

import attrs
import trio

from wherry.api import Arg, BadInput, Call, Context, Failed, Refused, Surface, Target, operation
from wherry_plugins.agents.service import INTERRUPTED_EMPTY, Agents
from wherry_plugins.panes.api import (
    DISTURBING,
    OPENING,
    Card,
    OnePane,
    Open,
    Pane,
    Panes,
    Resume,
    State,
    has_prompts,
    like,
    opening_target,
    show_opened,
    start_pane,
    the_pane,
)
from wherry_plugins.terminals.api import Terminals

STOP_SECONDS = 10.0
AGAIN_SECONDS = 3.0
"""Longer than the span in which CLIs take a second Esc or Ctrl+C to mean something else."""
_BETWEEN_KEYS = 0.1


async def interrupt(context: Context, pane: Pane, *, may_answer: bool) -> Card:
    """Stop an agent's turn, and wait until it has stopped. An idle agent is left alone.

    The same key dismisses a question, so that takes `may_answer`.
    """
    agents, terminals = context.get(Agents), context.get(Terminals)
    keys = agents.adapter(pane).keys
    if keys is None or pane.headless:
        raise BadInput(f"{pane.name} cannot be interrupted. `wherry pane close {pane.id}` ends it.")
    stoppable = (State.WORKING, State.NEEDS_YOU, State.UNKNOWN) if may_answer else (State.WORKING,)
    next_press, pressed, label_before = 0.0, False, None
    with trio.move_on_after(STOP_SECONDS):
        while (seen := await agents.observe(pane)).card.state in stoppable:
            if pressed and seen.look.label not in (label_before, INTERRUPTED_EMPTY):
                break  # it did stop, and the next turn in its queue has begun
            label_before = seen.look.label
            if trio.current_time() > next_press and (may_answer or not seen.is_asking):
                label = INTERRUPTED_EMPTY if seen.draft == "" else None
                if await terminals.offer(pane.id, keys.interrupt[0], seen.look, label):
                    next_press, pressed = trio.current_time() + AGAIN_SECONDS, True
                    for key in keys.interrupt[1:]:
                        await trio.sleep(_BETWEEN_KEYS)
                        if not (seen := await agents.observe(pane)).is_asking:
                            await terminals.offer(pane.id, key, seen.look, label)
            await trio.sleep(0.05)
        if not pressed and seen.card.state in (State.NEEDS_YOU, State.UNKNOWN):
            raise Refused(f"{pane.name} may be asking something, which only the person answers.")
        return seen.card
    raise Failed(f"{pane.name} did not stop. `wherry pane close {pane.id}` ends it.")


@operation(
    "pane.interrupt",
    access=DISTURBING,
    target=the_pane("interrupt"),
    show=lambda card: f"{card.name} is {card.state}.",
    surfaces=tuple(Surface),
)
async def interrupt_pane(call: Call, request: OnePane) -> Card:
    """Stop an agent's current turn. Its conversation and its queue stay."""
    pane = call.context.get(Panes).judged(call)
    return await interrupt(call.context, pane, may_answer=call.caller.is_person)


@attrs.frozen
class Fork(OnePane):
    worktree: Annotated[bool, Arg("on its own branch, with a copy of the uncommitted edits")] = (
        False
    )
    name: Annotated[str | None, Arg("what to call the new pane")] = None
    prompt: Annotated[str | None, Arg("its first turn", "TEXT", stdin=True)] = None


async def _like(call: Call, source: Pane, request: Fork) -> tuple[Open, Resume]:
    known = await call.context.get(Agents).known(source)
    is_saved = await trio.Path(known.transcript).exists() if known.transcript else known.is_chat
    if not (known.conversation and is_saved):
        raise BadInput(f"cannot fork {source.name}: it has no saved conversation yet.")
    opening = Open(
        agent=source.agent,
        dir=str(source.dir),
        worktree=request.worktree,
        name=request.name,
        model=known.model,
        prompt=request.prompt,
        profile=source.profile,
        account=known.signed_in,
        chat=known.is_chat,
    )
    opening = like(source, opening, by_person=call.caller.is_person)
    return opening, Resume(known.conversation, known.transcript, fork=True)


async def _the_original(call: Call, request: Fork) -> Target:
    target = await the_pane("fork")(call, request)
    source = call.context.get(Panes).get(target.id)
    assert source
    opening = await opening_target(call, (await _like(call, source, request))[0])
    summary = f"{target.summary}, and so {opening.summary}"
    looser = opening.looser or (source.has_arguments and has_prompts(call))
    return attrs.evolve(target, summary=summary, looser=looser)


@operation(
    "pane.fork", access=OPENING, target=_the_original, show=show_opened, surfaces=tuple(Surface)
)
async def fork_pane(call: Call, request: Fork) -> Card:
    """Open a copy of an agent, with its whole conversation, on the same files."""
    source = call.context.get(Panes).judged(call)
    opening, resume = await _like(call, source, request)
    if source.has_arguments:
        call.notices.append(f"the fork lacks {source.name}'s own arguments, such as any sandbox.")
    return await start_pane(call, opening, resume=resume)
