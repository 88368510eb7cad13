"""Waiting for the person's answer to what policy asks, in the pane or in the inbox."""

from contextlib import suppress
from typing import Any

import trio

from wherry.api import ApprovalStatus, Failed, Refused, WherryError, decode
from wherry_plugins.builtin.approvals import PENDING, RUNNING, Watched
from wherry_plugins.builtin.program.agent import Agent
from wherry_plugins.chat.api import Answer, Kind


async def approved(agent: Agent, name: str) -> dict[str, Any]:
    """The reply that the request would have had at once. Raises `WherryError` unless it ran."""

    async def watch(*past: ApprovalStatus) -> Watched:
        found = await agent.engine.call("builtin.watch", id=name, past=past)
        return decode(found, Watched, "an approval")

    async def ask_in_pane() -> None:
        while True:  # again, if the answer was lost
            said = await agent.talk.ask(Kind.PERMISSION, asked.summary, detail, approval=name)
            with suppress(WherryError):
                await agent.engine.call(
                    "builtin.answer", id=name, is_yes=said.is_yes, reason=said.text
                )
            with suppress(WherryError):
                if (await watch()).approval.status is not PENDING:
                    return

    first = (await watch()).approval
    asked, detail = first.request, first.request.detail or first.request.summary
    async with trio.open_nursery() as nursery:
        if first.status is PENDING:
            nursery.start_soon(ask_in_pane)
            with suppress(WherryError):  # the next wait raises it again
                now = (await watch(PENDING)).approval
                is_yes = now.status not in (ApprovalStatus.REJECTED, ApprovalStatus.EXPIRED)
                agent.talk.answer(name, Answer(is_yes, "" if is_yes else now.outcome or ""))
        nursery.cancel_scope.cancel()
    approval = (settled := await watch(PENDING, RUNNING)).approval
    if approval.status is ApprovalStatus.REJECTED:
        raise Refused(f"the person rejected it: {approval.outcome or 'no reason was given.'}")
    if approval.status is not ApprovalStatus.DONE:
        raise Failed(str(approval.outcome))
    return {"result": approval.outcome, "text": settled.text or None}
