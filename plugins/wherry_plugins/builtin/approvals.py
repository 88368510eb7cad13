"""Lets a built-in agent's pane show what policy asks, and take the person's answer."""

from typing import Any

import attrs

from wherry.api import (
    PERSON,
    UNGOVERNED,
    Approval,
    ApprovalChanged,
    ApprovalStatus,
    BadInput,
    Call,
    Nothing,
    Refused,
    decode,
    operation,
)
from wherry_plugins.builtin.operations import own_pane

PENDING, RUNNING = ApprovalStatus.PENDING, ApprovalStatus.RUNNING


async def _own(call: Call, name: str) -> Approval:
    pane, approval = own_pane(call), await call.context.approvals.get(name)
    if approval.caller != pane.id:
        raise Refused(f"approval {name} is another agent's.")
    return approval


@attrs.frozen
class Watch:
    id: str
    past: tuple[ApprovalStatus, ...] = ()
    """Wait until it has none of these."""


def _result_of(call: Call, approval: Approval) -> str:
    for each in call.context.operations():
        if each.name == approval.request.operation and each.show:
            return each.show(decode(approval.outcome, each.response, "a result", extra_ok=True))
    return ""


@attrs.frozen
class Watched:
    approval: Approval
    text: str
    """Once it is done, its result as its operation shows it."""


@operation("builtin.watch", access=UNGOVERNED, surfaces=(), reads=True)
async def watch(call: Call, request: Watch) -> Watched:
    """Follow a request of the calling built-in agent."""
    with call.context.bus.subscribe(ApprovalChanged) as changes:
        while (approval := await _own(call, request.id)).status in request.past:
            await anext(changes)
    is_done = approval.status is ApprovalStatus.DONE
    return Watched(approval, _result_of(call, approval) if is_done else "")


async def _as_person(call: Call, name: str, **arguments: object) -> Any:
    return await call.context.serve(attrs.evolve(call, caller=PERSON), name, arguments)


@attrs.frozen
class Said:
    id: str
    is_yes: bool
    reason: str = ""


@operation("builtin.answer", access=UNGOVERNED, surfaces=())
async def answer(call: Call, request: Said) -> None:
    """Pass on the answer that the person typed into the calling built-in agent's pane."""
    await _own(call, request.id)
    if request.is_yes:
        await _as_person(call, "approval.approve", id=request.id)
    else:
        await _as_person(call, "approval.reject", id=request.id, reason=request.reason)


@operation("builtin.withdraw", access=UNGOVERNED, surfaces=(), repeatable=True)
async def withdraw(call: Call, request: Nothing) -> None:
    """Take back the calling built-in agent's requests, and stop its commands."""
    pane, approvals = own_pane(call), call.context.approvals
    for each in [*await approvals.having(PENDING), *await approvals.having(RUNNING)]:
        if each.caller == pane.id:
            try:
                await approvals.move(each.id, PENDING, ApprovalStatus.EXPIRED, "it was interrupted")
            except BadInput:  # it has been approved, and may be about to start a command
                await watch.handler(call, Watch(each.id, (RUNNING,)))
    for action in await _as_person(call, "action.list"):
        if action.by == pane.id and not action.ending:
            await _as_person(call, "run.stop", id=action.id)


OPERATIONS = (watch, answer, withdraw)
