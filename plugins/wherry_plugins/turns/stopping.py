"""One stop for everything."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

import attrs
import trio

from wherry.api import (
    ApprovalStatus,
    BadInput,
    Call,
    Context,
    Nothing,
    WherryError,
    hookspec,
    operation,
)
from wherry_plugins.agents.api import Agents, Sight, State, interrupt
from wherry_plugins.panes.api import Pane, Panes
from wherry_plugins.turns.queues import Queues

WHY = "the person stopped every agent"


Stopper = Callable[[Call], Awaitable[str | None]]


@hookspec
def wherry_fleet_stopper(context: Context) -> Stopper:  # type: ignore[empty-body]
    """Return what `agent stop` calls to keep more work from starting. It says what it stopped."""


@attrs.frozen
class Stopped:
    panes: tuple[str, ...]
    closed: tuple[str, ...]
    turns: int
    approvals: int
    failures: tuple[str, ...]
    others: tuple[str, ...]


def _show(stopped: Stopped) -> str:
    summary = (
        f"Interrupted: {', '.join(stopped.panes) or 'none'}."
        f" Closed: {', '.join(stopped.closed) or 'none'}."
        f" Turns cancelled: {stopped.turns}. Requests rejected: {stopped.approvals}."
    )
    return "\n".join([summary, *stopped.others, *stopped.failures])


async def _is_in_a_turn(context: Context, pane: Pane) -> bool:
    """At a start-up dialog, Esc would make a CLI exit."""
    agents = context.get(Agents)
    dialog = agents.seen(pane).get(Sight.DIALOG)
    working = context.get(Panes).refresh(pane).state is State.WORKING
    return bool(working or (dialog and dialog.answerable) or (await agents.known(pane)).heard)


@operation("agent.stop", show=_show, passed=lambda stopped: not stopped.failures, rescue=True)
async def stop_all(call: Call, request: Nothing) -> Stopped:
    """Stop every agent in every project: interrupt it, and cancel all that waits for it.

    Teammates, commands that agents opened, and agents that will not stop are closed.
    Conversations stay, and so do changed worktrees.
    """
    context = call.context
    panes, queues = context.get(Panes), context.get(Queues)
    stopped, closed, failures, turns, approvals = [], [], [], 0, 0

    async def stop(pane: Pane) -> None:
        try:
            if pane.headless or not pane.agent:
                await panes.close(pane)
                closed.append(pane.name)
            elif await _is_in_a_turn(context, pane):
                try:
                    await interrupt(context, pane, may_answer=True)
                    stopped.append(pane.name)
                except WherryError:
                    if panes.refresh(pane).state is not State.WORKING:
                        raise
                    await panes.close(pane)  # as with background subagents, which Esc spares
                    closed.append(pane.name)
        except WherryError as error:
            failures.append(str(error))

    # Twice, since an agent can send a turn or open a pane in the moment before it is stopped.
    others = []
    for _ in range(2):
        others += [await each(call) for each in context.extensions(wherry_fleet_stopper)]
        for each in queues.unfinished():
            turns += await queues.cancel(each.turn.id, WHY)
        for asked in await context.approvals.having(ApprovalStatus.PENDING):
            with suppress(BadInput):
                await context.approvals.move(asked.id, asked.status, ApprovalStatus.REJECTED, WHY)
                approvals += 1
        failures.clear()
        async with trio.open_nursery() as nursery:
            for pane in panes:
                active = (State.WORKING, State.NEEDS_YOU, State.UNKNOWN)
                state = panes.refresh(pane).state
                if state in active if pane.agent else pane.opened_by and state is not State.EXITED:
                    nursery.start_soon(stop, pane)
    said = (tuple(failures), tuple(filter(None, others)))
    return Stopped(tuple(sorted(set(stopped))), tuple(closed), turns, approvals, *said)
