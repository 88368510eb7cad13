"""`wherry approval`."""

import json
from typing import Annotated, Any

import attrs
import trio

from wherry.api import (
    UNGOVERNED,
    Approval,
    ApprovalChanged,
    ApprovalStatus,
    Arg,
    BadInput,
    Call,
    Failed,
    Nothing,
    Plugin,
    Refused,
    Surface,
    Target,
    Waiting,
    encode,
    hookimpl,
    operation,
    table,
)
from wherry_plugins.inbox.api import Item, WaitingChanged, asked_at, wherry_inbox_tray
from wherry_plugins.inbox.autonomy import list_capabilities
from wherry_plugins.inbox.prompts import Prompt, answer, prompts
from wherry_plugins.turns.api import Turns

PENDING = ApprovalStatus.PENDING
_SUMMARY = 200


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(
        summary="What waits for your approval.",
        operations=[list_all, show, approve, reject, wait, list_capabilities],
        events=[WaitingChanged],
        hooks=[wherry_inbox_tray],
    )


def _from_policy(approval: Approval) -> Item:
    text, cwd, asked = approval.request.summary, approval.request.cwd, asked_at(approval.asked)
    return Item(
        approval.id,
        approval.caller,
        _brief(text),
        approval.request.detail or text,
        cwd,
        asked,
        approval.status,
        approval.outcome,
    )


def _from_prompt(prompt: Prompt, status: ApprovalStatus = PENDING) -> Item:
    pane, asked = prompt.pane, asked_at(prompt.since)
    return Item(
        prompt.id, pane.id, _brief(prompt.summary), prompt.detail, str(pane.dir), asked, status
    )


def _brief(text: str) -> str:
    whole = len(text) <= _SUMMARY and not text.endswith("…")
    return text if whole else f"{text[:_SUMMARY].removesuffix('…')}… (more in `approval show`)"


def _show_list(items: list[Item]) -> str:
    rows = [(each.id, each.pane, each.summary) for each in items]
    return table(("ID", "FROM", "ASKS"), rows) if rows else "Nothing waits for approval."


@operation("approval.list", show=_show_list, reads=True)
async def list_all(call: Call, request: Nothing) -> list[Item]:
    """List what agents wait for you to approve, in every project, oldest first."""
    items = [_from_policy(each) for each in await call.context.approvals.having(PENDING)]
    items += map(_from_prompt, await prompts(call.context))
    for tray in call.context.extensions(wherry_inbox_tray):
        items += [attrs.evolve(each, summary=_brief(each.summary)) for each in tray.waiting()]
    return sorted(items, key=lambda item: item.asked)


@attrs.frozen
class Named:
    id: Annotated[str, Arg("the approval's id")]


@operation(
    "approval.show",
    show=lambda item: (
        f"{item.pane} asks, in {item.dir}: {item.summary}\n\n{item.detail}"
        + "".join(f"\n{number}. {each}" for number, each in enumerate(item.choices, 1))
    ),
    reads=True,
)
async def show(call: Call, request: Named) -> Item:
    """Show a request's exact command or diff."""
    for item in await list_all.handler(call, Nothing()):
        if item.id == request.id:
            return item
    raise BadInput(f"no request {request.id} waits. `wherry approval list` shows those that do.")


async def _the_approval(call: Call, request: Named) -> Target:
    return Target(request.id, f"answer approval {request.id}")


async def _answer_in_tray(call: Call, name: str, *, approve: bool, reason: str = "") -> Item | None:
    for tray in call.context.extensions(wherry_inbox_tray):
        if item := next((each for each in tray.waiting() if each.id == name), None):
            await tray.answer(call, name, approve=approve, reason=reason)
            status = ApprovalStatus.DONE if approve else ApprovalStatus.REJECTED
            return attrs.evolve(item, status=status)
    return None


@attrs.frozen
class Approving(Named):
    answer: Annotated[
        str, Arg("to a question: a choice's number, or words", "TEXT", stdin=True)
    ] = ""


@operation("approval.approve", target=_the_approval, show=lambda item: f"Approved: {item.summary}")
async def approve(call: Call, request: Approving) -> Item:
    """Approve a request, this once, answer a question, or say that a step of yours is done."""
    if item := await _answer_in_tray(call, request.id, approve=True, reason=request.answer):
        return item
    if "-" in request.id:
        return _from_prompt(
            await answer(call.context, request.id, approve=True), ApprovalStatus.DONE
        )
    return _from_policy(await call.context.approve(call, request.id))


@attrs.frozen
class Rejection(Named):
    reason: Annotated[str, Arg("what to tell the agent", "TEXT", stdin=True)] = ""


@operation("approval.reject", target=_the_approval, show=lambda item: f"Rejected: {item.summary}")
async def reject(call: Call, request: Rejection) -> Item:
    """Turn a request down."""
    if item := await _answer_in_tray(call, request.id, approve=False, reason=request.reason):
        return item
    context, rejected = call.context, ApprovalStatus.REJECTED
    if "-" not in request.id:
        return _from_policy(
            await context.approvals.move(request.id, PENDING, rejected, request.reason)
        )
    turns = context.get(Turns) if request.reason.strip() else None
    prompt = await answer(context, request.id, approve=False)
    if turns:
        await turns.explain_rejection(prompt.pane, request.reason, call.id)
    return _from_prompt(prompt, rejected)


@attrs.frozen
class Wait(Named):
    timeout: Annotated[float, Arg("give up after this long (default 3600)", "SECONDS")] = (
        attrs.field(default=3600, validator=attrs.validators.ge(0))
    )


@operation("approval.wait", access=UNGOVERNED, show=json.dumps, surfaces=tuple(Surface), reads=True)
async def wait(call: Call, request: Wait) -> Any:
    """Wait for the person's answer to a request of yours, and get its result."""
    approvals, unsettled = call.context.approvals, (PENDING, ApprovalStatus.RUNNING)
    deadline = trio.current_time() + request.timeout
    with call.context.bus.subscribe(ApprovalChanged) as changes:
        approval = await approvals.get(request.id)
        if not call.caller.is_person and approval.caller != call.caller.id:
            raise Refused(f"approval {request.id} is another agent's.")
        with trio.move_on_at(deadline):
            while approval.status in unsettled:
                await anext(changes)
                approval = await approvals.get(request.id)
    if approval.status is ApprovalStatus.DONE:
        return await _result(call, approval, max(0, deadline - trio.current_time()))
    if approval.status in unsettled:
        raise Waiting(f"approval {request.id} is still {approval.status}.", approval=request.id)
    if approval.status is ApprovalStatus.REJECTED:
        raise Refused(f"the person rejected it: {approval.outcome or 'no reason was given.'}")
    raise Failed(f"approval {request.id} {approval.status}: {approval.outcome}")


async def _result(call: Call, approval: Approval, seconds: float) -> Any:
    """An approval only starts long work. Where X has an `X.wait`, that gives the result."""
    sequel = f"{approval.request.operation}.wait"
    if all(each.name != sequel for each in call.context.operations()):
        return approval.outcome
    request = {"id": approval.outcome["id"], "timeout": seconds}
    return encode(await call.context.serve(call, sequel, request))
