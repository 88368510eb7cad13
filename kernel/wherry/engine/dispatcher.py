"""The one way in to an operation: decode, resolve the target, ask policy, run, and log."""

from __future__ import annotations

import logging
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

import trio

from wherry.codec import decode, encode
from wherry.core.approvals import Approval, Asked, Status
from wherry.core.callers import Caller, Role
from wherry.core.operation import Call, Operation, Origin
from wherry.core.policy import (
    LOOSER,
    LOOSER_ACCESS,
    UNGOVERNED,
    Access,
    Reach,
    Rules,
    Target,
    Verdict,
    decide,
    strictest,
)
from wherry.engine import builtin
from wherry.errors import BadInput, Failed, Refused, Waiting, WherryError

if TYPE_CHECKING:
    from wherry.engine.kernel import Kernel

log = logging.getLogger(__name__)

_OUTCOMES = {Failed: "failed", BadInput: "bad input", Refused: "refused", Waiting: "waiting"}


class Dispatcher:
    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    def operation(self, name: str) -> Operation[Any, Any]:
        try:
            return self._kernel.supervisor.registry.operations[name][1]
        except KeyError:
            raise BadInput(
                f"there is no operation {name}. Its plugin may be off: see `wherry plugin list`."
            ) from None

    async def run(
        self,
        name: str,
        request: object,
        caller: Caller,
        origin: Origin,
        *,
        notices: list[str],
        emit: Callable[[object], Awaitable[None]] | None = None,
        call_id: str | None = None,
        approved_target: str | None = None,
    ) -> Any:
        """Run an operation on a request record, or on JSON data for one. Raises `WherryError`.

        With `approved_target`, the person has said yes: policy is asked again, and an *ask* passes
        if the target is still that one.
        """
        kernel = self._kernel
        operation = self.operation(name)
        kernel.settings.refresh()
        if kernel.settings.problem and not operation.rescue:
            raise BadInput(kernel.settings.problem)
        if not isinstance(request, operation.request):
            request = decode(request, operation.request, name)
        plugin = kernel.supervisor.registry.operations[name][0]
        await kernel.supervisor.let_start(plugin)
        with kernel.supervisor.entering(plugin) as context:
            call = Call(
                context, caller, origin, notices=notices, approved=approved_target is not None
            )
            call.emit = emit or call.emit
            call.id = f"{caller.id}:{call_id or call.id}"
            outcome, admitted = "hung up", False
            try:
                await self._admit(operation, call, request, approved_target)
                admitted = True
                response = await operation.handler(call, request)
                outcome = "done"
                return response
            except WherryError as error:
                outcome = _OUTCOMES.get(type(error), "failed")
                raise
            except (Exception, SystemExit) as error:
                outcome = "failed"
                log.exception("%s failed", name)
                raise Failed(
                    f"{name} hit a fault ({error!r:.300})."
                    f" The details are in {kernel.folders.logs / 'engine.log'}."
                ) from error
            finally:
                routine = operation.reads or operation.access == UNGOVERNED
                if not (routine and (admitted or caller.is_person)):
                    with trio.CancelScope(shield=True):
                        await self._conclude(name, call, outcome)

    async def approve(self, name: str, notices: list[str]) -> Approval:
        """Carry out a pending request, once, as the agent that asked."""
        approvals = self._kernel.approvals
        approval = await approvals.move(name, Status.PENDING, Status.RUNNING)
        asked = approval.request
        try:
            if (agent := self._kernel.callers.agent(approval.caller)) is None:
                raise Refused("the agent that asked is gone.")
            request = (asked.operation, asked.arguments, agent, Origin(asked.cwd))
            result = await self.run(*request, notices=notices, approved_target=asked.target)
        except WherryError as error:
            await approvals.move(name, Status.RUNNING, Status.FAILED, str(error))
            raise
        return await approvals.move(name, Status.RUNNING, Status.DONE, encode(result))

    async def _admit(
        self, operation: Operation[Any, Any], call: Call, request: object, approved: str | None
    ) -> None:
        kernel, caller, name = self._kernel, call.caller, operation.name
        if caller.role is Role.STRANGER:
            raise Refused(f"{name} needs the key or an agent's token, and this caller has neither.")
        if operation.access is None and not caller.is_person:
            raise Refused(f"{name} needs the key: only the person can do that.")
        if operation.target:
            call.target = await operation.target(call, request)
        if caller.is_person or operation.access == UNGOVERNED:
            return
        target = call.target or Target(name, f"{name} {encode(request)}")
        names = [f"{operation.capability}:{each}" for each in target.subjects]
        needs = [(each, operation.access, target.reach) for each in names or [operation.capability]]
        needs += [(LOOSER, LOOSER_ACCESS, Reach.PEER)] * target.looser
        preset, saved = kernel.settings[builtin.PRESET], await self._saved_rules(caller)
        needs += [(each, Access.always(Verdict.ALLOW), Reach.PEER) for each in target.also]
        rules = []
        for capability in (operation.capability, *target.also):
            rules += await self._restrictions(caller, capability)
        verdict = strictest(
            decide(caller, *need, preset=preset, saved=saved, restrictions=rules) for need in needs
        )
        if verdict is Verdict.DENY:
            raise Refused(f"policy does not let an agent {target.summary}. Ask the person.")
        if approved not in (None, target.id):
            raise Refused(f"the target of {name} has changed since it was asked for. Ask again.")
        if verdict is Verdict.ASK and approved is None and target.holds_back:
            call.held = True
        elif verdict is Verdict.ASK and approved is None:
            what = (target.id, target.summary, call.id, target.detail)
            asked = Asked(name, encode(request), call.origin.cwd, *what)
            approval = await kernel.approvals.ask(caller.id, asked)
            raise Waiting(
                f"the person must approve this first: {target.summary}."
                f" `wherry approval wait {approval}` gives the result.",
                approval=approval,
            )
        if target.limits:
            await kernel.limits.reserve(target.limits, call.id)

    async def _saved_rules(self, caller: Caller) -> Rules:
        supervisor, rules = self._kernel.supervisor, self._kernel.settings[builtin.ACTIONS]
        for name, plugin in list(supervisor.registry.plugins.items()):
            if plugin.grant:
                with supervisor.entering(name) as context:
                    rules = {**await plugin.grant(context, caller), **rules}
        return rules

    async def _restrictions(self, caller: Caller, capability: str) -> list[Rules]:
        """Raises while a plugin that restricts agents is down: its rules cannot be known."""
        supervisor = self._kernel.supervisor
        found = []
        for name, plugin in list(supervisor.registry.plugins.items()):
            if plugin.restrict:
                with supervisor.entering(name) as context:
                    found.append(await plugin.restrict(context, caller, capability))
        return found

    async def _conclude(self, name: str, call: Call, outcome: str) -> None:
        target = call.target
        try:
            if outcome in ("failed", "bad input", "refused") and target and target.limits:
                await self._kernel.limits.release(call.id)
            subject = target.id if target else None
            await self._kernel.audit.record(call.caller.id, name, subject, outcome)
        except Failed as error:  # the work is done, so a full disk must not report it as undone
            call.notices.append(f"this was not logged: {error}")
