"""One stop for everything."""

from contextlib import suppress

import attrs
import trio

from wherry.api import ApprovalStatus, BadInput, Call, Nothing, WherryError, operation
from wherry_plugins.agents.api import State, interrupt
from wherry_plugins.panes.api import Pane, Panes
from wherry_plugins.turns.queues import Queues

WHY = "the person stopped every agent"


@attrs.frozen
class Stopped:
    panes: tuple[str, ...]
    turns: int
    approvals: int
    failures: tuple[str, ...]


def _show(stopped: Stopped) -> str:
    summary = (
        f"Stopped: {', '.join(stopped.panes) or 'no agent was working'}."
        f" Turns cancelled: {stopped.turns}. Requests rejected: {stopped.approvals}."
    )
    return "\n".join([summary, *stopped.failures])


@operation("agent.stop", show=_show, passed=lambda stopped: not stopped.failures, rescue=True)
async def stop_all(call: Call, request: Nothing) -> Stopped:
    """Stop every agent in every project: interrupt it, and cancel all that waits for it.

    Panes and conversations stay. Teammates are closed, and their worktrees kept if changed.
    """
    context = call.context
    panes, queues = context.get(Panes), context.get(Queues)
    stopped, failures, turns, approvals = [], [], 0, 0

    async def stop(pane: Pane) -> None:
        try:
            if pane.headless:
                await panes.close(pane)
            else:
                await interrupt(context, pane, may_answer=True)
            stopped.append(pane.name)
        except WherryError as error:
            failures.append(str(error))

    # Twice, since an agent can send a turn or open a pane in the moment before it is stopped.
    for _ in range(2):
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
                if pane.agent and panes.refresh(pane).state in active:
                    nursery.start_soon(stop, pane)
    return Stopped(tuple(sorted(set(stopped))), turns, approvals, tuple(failures))
