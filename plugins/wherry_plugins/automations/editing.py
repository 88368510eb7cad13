"""Adding, changing and arming automations."""

import shlex

import attrs

from wherry.api import BadInput, Call, Refused, Surface, Target, Waiting, operation
from wherry_plugins.automations import authority, drafting, rules, wording
from wherry_plugins.automations.authority import ADD, ARMING
from wherry_plugins.automations.clock import Clock
from wherry_plugins.automations.drafting import Draft, One, Revision
from wherry_plugins.automations.ledger import Ledger
from wherry_plugins.automations.listing import Listed, listed, show_standing
from wherry_plugins.automations.records import Automation, Standing
from wherry_plugins.panes.api import check_room, has_prompts
from wherry_plugins.terminals.api import Terminals

MOST_AUTOMATIONS = 100
"""In one project."""


@attrs.frozen
class Proposal(Target):
    """What policy judged, so that the handler stores that very thing."""

    automation: Automation = attrs.field(kw_only=True)


def propose(call: Call, automation: Automation, verb: str) -> Proposal:
    target = authority.live_target(call.caller, automation, verb, prompts=has_prompts(call))
    return Proposal(**attrs.asdict(target, recurse=False), automation=automation)


def proposed(call: Call) -> Automation:
    assert isinstance(call.target, Proposal)
    return call.target.automation


def _check_free(call: Call, automation: Automation) -> None:
    names = [each.name for each in authority.in_project(call, automation.project)]
    if automation.name in names:
        raise BadInput(
            f"this project already has an automation {automation.name}."
            " Pick another name, or use `wherry automation change`."
        )
    if len(names) >= MOST_AUTOMATIONS:
        raise Refused(f"a project can have {MOST_AUTOMATIONS} automations. Remove one first.")


async def _the_new_one(call: Call, request: Draft) -> Target:
    check_room(call, for_agent=False)  # every run would be too deep
    automation = Automation(
        name=drafting.check_name(request.name),
        project=await authority.project_of(call),
        when=await drafting.when_of(call, request, now := call.context.get(Clock).now()),
        job=await drafting.job_of(call, request),
        catch_up=request.catch_up is not False,
        author=authority.author_of(call),
        seen=now,
    )
    _check_free(call, automation)
    return propose(call, automation, "add")


def _made_live(call: Call, automation: Automation, *, must_wait: bool) -> Automation:
    state, now = Standing.WAITING if must_wait else Standing.ARMED, call.context.get(Clock).now()
    by_person = call.caller.is_person or (must_wait and is_persons_to_arm(automation))
    automation = attrs.evolve(automation, note=None, failures=0, resting_until=0)
    return attrs.evolve(automation, state=state, since=now, by_person=by_person)


async def _store(call: Call, automation: Automation) -> Listed:
    """Hold the ledger's lock."""
    ledger, now = call.context.get(Ledger), call.context.get(Clock).now()
    if call.caller.is_person and automation.when.away:
        await call.context.get(Terminals).absence(is_over=True)
    await ledger.save(automation)
    automation = authority.named(call, automation.project, automation.name)
    if automation.state is Standing.WAITING and not call.caller.is_person:
        raise Waiting(
            f"{automation.name} is saved, and waits for the person to arm it, with"
            f" `wherry automation arm {shlex.quote(automation.name)}`. There is no need to wait."
        )
    if rules.is_often(automation.when, now):
        call.notices.append(f"only the first {rules.DAILY_RUNS} of each day's times will run.")
    return listed(ledger, automation, now)


@operation(
    "automation.add",
    access=ARMING,
    target=_the_new_one,
    show=show_standing,
    surfaces=tuple(Surface),
)
async def add(call: Call, request: Draft) -> Listed:
    """Run a prompt or a command on a schedule, once, or while the person is away."""
    automation = proposed(call)
    automation = attrs.evolve(automation, job=await drafting.with_agent(call, automation.job))
    async with call.context.get(Ledger).changing:
        _check_free(call, automation)
        return await _store(call, _made_live(call, automation, must_wait=call.held))


async def _the_changed_one(call: Call, request: Draft) -> Target:
    if request == Draft(name=request.name):
        raise BadInput("say what to change. `wherry automation change --help` lists the options.")
    check_room(call, for_agent=False)
    old, now = await authority.find(call, request.name), call.context.get(Clock).now()
    when = await drafting.when_of(call, request, now, old.when)
    automation = attrs.evolve(
        old,
        when=when,
        job=await drafting.job_of(call, request, old.job),
        catch_up=old.catch_up if request.catch_up is None else request.catch_up,
        author=authority.author_of(call) or old.author,
        seen=now,
    )
    return propose(call, automation, "change")


@operation(
    "automation.change", access=ARMING, capability=ADD, target=_the_changed_one, show=show_standing
)
async def change(call: Call, request: Draft) -> Listed:
    """Change an automation. What you leave out stays, and an agent's change is judged afresh."""
    new = proposed(call)
    job = await drafting.with_agent(call, new.job)
    async with call.context.get(Ledger).changing:
        old = authority.still(call, new)
        is_same_time = new.when == old.when and old.state is Standing.ARMED
        new = attrs.evolve(
            old,
            when=new.when,
            job=job,
            catch_up=new.catch_up,
            author=new.author,
            revision=old.revision + 1,
            seen=old.seen if is_same_time else new.seen,
        )
        if not call.caller.is_person:
            new = _made_live(call, new, must_wait=call.held or is_persons_to_arm(old))
        return await _store(call, new)


def is_persons_to_arm(automation: Automation) -> bool:
    """What they have paused or declined stays so until they say otherwise."""
    return automation.state is not Standing.ARMED and automation.by_person


@attrs.frozen
class Arm(One):
    revision: Revision = None


async def _the_one_to_arm(call: Call, request: Arm) -> Target:
    return propose(call, await authority.find(call, request.name, request.revision), "arm")


@operation(
    "automation.arm", access=ARMING, capability=ADD, target=_the_one_to_arm, show=show_standing
)
async def arm(call: Call, request: Arm) -> Listed:
    """Let an automation that waits or is paused run, from now on."""
    ledger, now = call.context.get(Ledger), call.context.get(Clock).now()
    async with ledger.changing:
        automation = authority.still(call, proposed(call))
        when, is_armed = automation.when, automation.state is Standing.ARMED
        if is_armed and not call.caller.is_person:
            return listed(ledger, automation, now)
        if when.at is not None and when.at <= now:
            raise BadInput(
                f"its time, {wording.moment(when, when.at)}, has passed. Use `wherry automation"
                f" run`, or `wherry automation change {shlex.quote(automation.name)} --at TIME`."
            )
        automation = automation if is_armed else attrs.evolve(automation, seen=now)
        must_wait = call.held or (is_persons_to_arm(automation) and not call.caller.is_person)
        return await _store(call, _made_live(call, automation, must_wait=must_wait))
