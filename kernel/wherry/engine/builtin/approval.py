"""`wherry approval`: the person's answers to what policy left to them."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any

import attrs
import trio

from wherry.codec import encode
from wherry.core.approvals import Approval, ApprovalChanged, Status
from wherry.core.callers import CallerRetired
from wherry.core.operation import Arg, Call, Nothing, Origin, operation
from wherry.core.policy import UNGOVERNED, Target
from wherry.engine.builtin.status import Own
from wherry.errors import BadInput, Failed, Refused, Waiting, WherryError
from wherry.text import table

if TYPE_CHECKING:
    from wherry.engine.kernel import Kernel


@attrs.frozen
class Named:
    id: Annotated[str, Arg("the approval's id")]


@attrs.frozen
class Rejection(Named):
    reason: Annotated[str, Arg("what to tell the agent", "TEXT", stdin=True)] = ""


@attrs.frozen
class Wait(Named):
    timeout: Annotated[float, Arg("give up after this long (default 3600)", "SECONDS")] = (
        attrs.field(default=3600, validator=attrs.validators.ge(0))
    )


@attrs.frozen
class Shown:
    id: str
    pane: str
    """The agent that asked."""
    summary: str
    status: Status
    asked: str
    operation: str
    arguments: dict[str, Any]
    outcome: Any


def _shown(approval: Approval) -> Shown:
    asked = datetime.fromtimestamp(approval.asked, UTC).isoformat(timespec="seconds")
    request = approval.request
    return Shown(
        approval.id,
        approval.caller,
        request.summary,
        approval.status,
        asked,
        request.operation,
        request.arguments,
        approval.outcome,
    )


def _show_list(approvals: list[Shown]) -> str:
    rows = [(each.id, each.pane, each.summary) for each in approvals]
    return table(("ID", "FROM", "WANTS TO"), rows) if rows else "Nothing waits for approval."


async def _the_approval(call: Call, request: Named) -> Target:
    return Target(request.id, f"answer approval {request.id}")


@operation("approval.list", show=_show_list, reads=True)
async def approval_list(call: Call, request: Nothing) -> list[Shown]:
    """List what agents wait for you to approve, oldest first."""
    pending = await call.context.get(Own).kernel.approvals.having(Status.PENDING)
    return [_shown(each) for each in pending]


@operation("approval.approve", target=_the_approval, show=lambda each: f"Done: {each.summary}")
async def approve(call: Call, request: Named) -> Shown:
    """Carry out a request, once, as the agent that asked."""
    kernel = call.context.get(Own).kernel
    approval = await kernel.approvals.move(request.id, Status.PENDING, Status.RUNNING)
    asked = approval.request
    try:
        if (agent := kernel.callers.agent(approval.caller)) is None:
            raise Refused("the agent that asked is gone.")
        result = await kernel.dispatcher.run(
            asked.operation,
            asked.arguments,
            agent,
            Origin(asked.cwd),
            notices=call.notices,
            approved_target=asked.target,
        )
    except WherryError as error:
        await kernel.approvals.move(request.id, Status.RUNNING, Status.FAILED, str(error))
        raise
    done = await kernel.approvals.move(request.id, Status.RUNNING, Status.DONE, encode(result))
    return _shown(done)


@operation("approval.reject", target=_the_approval, show=lambda each: f"Rejected: {each.summary}")
async def reject(call: Call, request: Rejection) -> Shown:
    """Turn a request down."""
    approvals = call.context.get(Own).kernel.approvals
    return _shown(await approvals.move(request.id, Status.PENDING, Status.REJECTED, request.reason))


@operation("approval.wait", access=UNGOVERNED, show=json.dumps, reads=True)
async def wait(call: Call, request: Wait) -> Any:
    """Wait for the person's answer to a request of yours, and print its result."""
    approvals = call.context.get(Own).kernel.approvals
    with call.context.bus.subscribe(ApprovalChanged) as changes:
        approval = await approvals.get(request.id)
        if not call.caller.is_person and approval.caller != call.caller.id:
            raise Refused(f"approval {request.id} is another agent's.")
        with trio.move_on_after(request.timeout):
            while approval.status in (Status.PENDING, Status.RUNNING):
                await anext(changes)
                approval = await approvals.get(request.id)
    match approval.status:
        case Status.DONE:
            return approval.outcome
        case Status.PENDING | Status.RUNNING:
            raise Waiting(f"approval {request.id} is still {approval.status}.", approval=request.id)
        case Status.REJECTED:
            raise Refused(f"the person rejected it: {approval.outcome or 'no reason was given.'}")
    raise Failed(f"approval {request.id} {approval.status}: {approval.outcome}")


async def expire_with_agents(kernel: "Kernel", task_status: trio.TaskStatus[None]) -> None:
    approvals = kernel.approvals
    for each in await approvals.having(Status.RUNNING):
        reason = "the engine stopped while it ran. It was not run again, so check the result."
        await approvals.move(each.id, Status.RUNNING, Status.FAILED, reason)
    with kernel.bus.subscribe(CallerRetired) as retirements:
        task_status.started()
        while True:
            for each in await approvals.having(Status.PENDING):
                if kernel.callers.agent(each.caller) is None:
                    with suppress(BadInput):  # the person answered just now
                        reason = "the agent that asked is gone."
                        await approvals.move(each.id, Status.PENDING, Status.EXPIRED, reason)
            await anext(retirements)


OPERATIONS = (approval_list, approve, reject, wait)
