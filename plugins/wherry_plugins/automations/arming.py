"""Automations that wait to be armed, among all else that waits for the person."""

from contextlib import suppress

import attrs

from wherry.api import ApprovalStatus, Call, Context, Origin, Refused, WherryError
from wherry_plugins.automations import authority, editing, pausing, wording
from wherry_plugins.automations.ledger import Ledger
from wherry_plugins.automations.records import Automation, Standing
from wherry_plugins.inbox.api import Item, Kind, WaitingChanged, asked_at
from wherry_plugins.panes.api import Panes
from wherry_plugins.turns.api import Turns


def _id(automation: Automation) -> str:
    """With its revision, so that an answer cannot land on a later change."""
    return f"m{automation.number}v{automation.revision}"


class Unarmed:
    """An inbox tray. Unlike an approval, what it holds outlasts the agent that asked."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._announced = {each.id: each for each in self.waiting()}

    def _automations(self) -> dict[str, Automation]:
        found = self._context.get(Ledger).automations.values()
        return {_id(each): each for each in found if each.state is Standing.WAITING}

    def waiting(self) -> list[Item]:
        return [
            Item(
                id=name,
                pane=each.author.id if each.author else "person",
                summary=f"arm the automation {each.name}",
                detail=f"T{wording.in_full(each)[1:]}",
                dir=str(each.project),
                asked=asked_at(each.since),
                status=ApprovalStatus.PENDING,
                kind=Kind.ARMING,
            )
            for name, each in self._automations().items()
        ]

    def announce(self) -> None:
        if self._automations().keys() == self._announced.keys():
            return
        before, self._announced = self._announced, {each.id: each for each in self.waiting()}
        for name, item in (before | self._announced).items():
            if (name in before) != (is_new := name in self._announced):
                self._context.bus.publish(
                    WaitingChanged(item.pane, item.summary if is_new else None)
                )

    async def answer(self, call: Call, name: str, *, approve: bool, reason: str) -> None:
        context = self._context
        if (automation := self._automations().get(name)) is None:
            raise Refused("that automation has just been changed or removed.")
        if approve:
            there = attrs.evolve(call, origin=Origin(str(automation.project)))
            await context.dispatch(
                there, editing.arm, editing.Arm(automation.name, automation.revision)
            )
            return
        why = "you declined it" + f": {reason}" * bool(reason.strip())
        async with context.get(Ledger).changing:  # its project's folder may be gone
            await pausing.set_paused(call, authority.still(call, automation), why)
        pane = automation.author and context.get(Panes).get(automation.author.id)
        if pane and reason.strip():
            with suppress(WherryError):  # it has exited, or takes no turns
                news = f"The person has declined the automation {automation.name}: {reason}"
                await context.get(Turns).inform(pane, news, call.id)
