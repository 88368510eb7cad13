"""Pausing and removing automations."""

from collections.abc import Awaitable, Callable
from typing import Annotated

import attrs
import trio

from wherry.api import Arg, Call, Nothing, Target, operation
from wherry_plugins.automations import authority, rules
from wherry_plugins.automations.authority import ALLOWED
from wherry_plugins.automations.clock import Clock
from wherry_plugins.automations.drafting import One
from wherry_plugins.automations.editing import Proposal, is_persons_to_arm, proposed
from wherry_plugins.automations.ledger import Ledger
from wherry_plugins.automations.listing import Listed, listed, show_standing
from wherry_plugins.automations.records import Automation, Stage, Standing

STOPPED = "you stopped agents' automations"


def _the_one(verb: str) -> Callable[[Call, One], Awaitable[Target]]:
    async def resolve(call: Call, request: One) -> Target:
        automation = await authority.find(call, request.name)
        summary = f"{verb} the automation {automation.name} in {automation.project}"
        return Proposal(f"{automation.name} ({automation.number})", summary, automation=automation)

    return resolve


@attrs.frozen
class Pause(One):
    reason: Annotated[str, Arg("shown beside it", "TEXT")] = ""


async def set_paused(call: Call, old: Automation, reason: str) -> Automation:
    """Hold the ledger's lock. An agent cannot reword what the person has paused."""
    by_person, now = call.caller.is_person, call.context.get(Clock).now()
    if not by_person and is_persons_to_arm(old):
        return old
    note = reason.strip()[:500] or f"{'you' if by_person else 'an agent'} paused it"
    new = attrs.evolve(old, state=Standing.PAUSED, since=now, by_person=by_person, note=note)
    await call.context.get(Ledger).save(new)
    return new


@operation("automation.pause", access=ALLOWED, target=_the_one("pause"), show=show_standing)
async def pause(call: Call, request: Pause) -> Listed:
    """Stop an automation from starting runs until it is armed again."""
    ledger, now = call.context.get(Ledger), call.context.get(Clock).now()
    async with ledger.changing:
        new = await set_paused(call, authority.still(call, proposed(call)), request.reason)
    _mention_runs(call, new)
    return listed(ledger, new, now)


@attrs.frozen
class Halted:
    paused: tuple[str, ...]
    dropped: tuple[str, ...]
    """The ids of runs that were queued."""


def _show_halted(halted: Halted) -> str:
    paused, dropped = (", ".join(each) or "none" for each in (halted.paused, halted.dropped))
    return f"Automations paused: {paused}. Queued runs dropped: {dropped}."


@operation("automation.stop", show=_show_halted, rescue=True)
async def stop(call: Call, request: Nothing) -> Halted:
    """Pause what agents added, in every project, and drop each queued run but your commands."""
    ledger, now = call.context.get(Ledger), call.context.get(Clock).now()
    async with ledger.changing:
        found, paused = dict(ledger.automations), []
        for each in found.values():
            is_over = each.when.at is not None and each.when.at <= each.seen
            is_over = is_over and not ledger.unfinished(each.number)
            if each.author and not is_over and not is_persons_to_arm(each):
                paused.append((await set_paused(call, each, STOPPED)).name)
        prompts = {each.number for each in found.values() if each.job.prompt}
        queued = (run for run in ledger.unfinished() if run.state is Stage.QUEUED)
        dropped = [run for run in queued if run.is_agents or run.automation in prompts]
        await ledger.save(None, *(rules.ended(run, Stage.SKIPPED, STOPPED, now) for run in dropped))
    return Halted(tuple(paused), tuple(run.id for run in dropped))


async def stop_with_the_fleet(call: Call) -> str | None:
    halted = await call.context.dispatch(call, stop, Nothing())
    return _show_halted(halted) if halted.paused or halted.dropped else None


@operation(
    "automation.remove",
    access=ALLOWED,
    target=_the_one("remove"),
    show=lambda gone: f"Removed {gone.name}.",
)
async def remove(call: Call, request: One) -> Listed:
    """Remove an automation and its history. What it has left in the inbox stays."""
    ledger = call.context.get(Ledger)
    async with ledger.changing:
        await ledger.remove(automation := authority.still(call, proposed(call)))
    _mention_runs(call, automation)
    return listed(ledger, automation, call.context.get(Clock).now())


@operation("automation.prune", show=lambda gone: f"Removed: {', '.join(gone) or 'none'}.")
async def prune(call: Call, request: Nothing) -> list[str]:
    """Remove the automations of every project whose folder is gone."""
    ledger, gone = call.context.get(Ledger), []
    async with ledger.changing:
        for each in list(ledger.automations.values()):
            if not await trio.Path(each.project).exists():
                await ledger.remove(each)
                gone.append(f"{each.name} of {each.project}")
    return gone


def _mention_runs(call: Call, automation: Automation) -> None:
    for run in call.context.get(Ledger).unfinished(automation.number):
        if run.pane and run.state is not Stage.QUEUED:
            call.notices.append(f"{run.id} goes on. `wherry pane close {run.pane}` stops it.")
