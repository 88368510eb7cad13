"""Starts a run's pane, through the dispatcher, as whoever wrote the automation."""

import attrs
import trio

from wherry.api import (
    Call,
    Context,
    Origin,
    PluginChanged,
    PluginState,
    Refused,
    Target,
    operation,
)
from wherry_plugins.automations import authority, rules
from wherry_plugins.automations.clock import Clock
from wherry_plugins.automations.ledger import Ledger
from wherry_plugins.automations.records import Automation, Run, Standing
from wherry_plugins.panes.api import Open, Pane, Panes, start_pane
from wherry_plugins.projects.api import Projects
from wherry_plugins.terminals.api import Terminals
from wherry_plugins.turns.api import Turns

SETTLING_SECONDS = 20
_UNATTENDED = 'PAGER=cat GIT_PAGER=cat exec /bin/sh -c "$0" </dev/null'


def pane_name(run: Run) -> str:
    return f"{run.name}-{run.id}"


class Launcher:
    def __init__(self, context: Context) -> None:
        self.expected: dict[str, tuple[Automation, Run]] = {}
        """What `automation.launch` may start, since the socket reaches every operation."""
        self._context, self._settled_by = context, trio.current_time() + SETTLING_SECONDS

    async def launch(self, run: Run) -> Run:
        context, ledger = self._context, self._context.get(Ledger)
        await self._let_plugins_start()
        automation = ledger.automations.get(run.automation)
        if automation is None or rules.is_withdrawn(automation, run):
            raise Refused(rules.WITHDRAWN)
        context.settings.refresh()
        if context.settings.problem:  # no fault of the automation's
            raise Refused(context.settings.problem)
        call = Call(context, authority.caller_for(automation), Origin(str(automation.job.folder)))
        self.expected[call.id] = (automation, run)
        try:
            with trio.move_on_after((run.deadline or 0) - context.get(Clock).awake()):
                name = await context.dispatch(call, launch, Launch(call.id))
                pane, now = context.get(Panes).get(name), ledger.automations.get(run.automation)
                if pane and (now is None or rules.is_withdrawn(now, run)):
                    # Its worktree can take long to make. Following it will say that it stopped.
                    await context.get(Panes).close(pane)
                    worktree = pane.checkout if automation.job.worktree else None
                    return attrs.evolve(run, pane=pane.id, worktree=worktree)
                return await self._prompted(run, automation, pane)
        finally:
            del self.expected[call.id]
        return await self.find(run) or run  # following it will say that its time is up

    async def find(self, run: Run) -> Run | None:
        """By name, since a crash can come before its id is stored."""
        context = self._context
        await self._let_plugins_start()
        automation = context.get(Ledger).automations.get(run.automation)
        opener = authority.stand_in(run.automation) if run.is_agents else None
        for pane in context.get(Panes):
            is_it = (pane.project, pane.name) == (run.project, pane_name(run))
            if is_it and pane.opened_by == opener and context.get(Terminals).get(pane.id):
                return await self._prompted(run, automation, pane)
        return None

    async def _prompted(self, run: Run, automation: Automation | None, pane: Pane | None) -> Run:
        if pane is None:
            raise Refused("its pane was closed as it started.")
        run = attrs.evolve(run, pane=pane.id)
        if automation and automation.job.worktree:
            run = attrs.evolve(run, worktree=pane.checkout)
        if not pane.agent:
            return run
        try:
            if not (automation and automation.revision == run.revision and automation.job.prompt):
                raise Refused(rules.WITHDRAWN)
            caller, key = authority.caller_for(automation), f"automation run {run.id} {pane.id}"
            turn = await self._context.get(Turns).send(caller, pane, automation.job.prompt, key)
        except Exception:
            await self._context.get(Panes).close(pane)
            raise
        return attrs.evolve(run, turn=turn.id)

    async def _let_plugins_start(self) -> None:
        """A catch-up is due the moment that the engine starts, perhaps before its adapter has."""
        context, unready = self._context, (PluginState.STARTING, PluginState.WAITING)
        with context.bus.subscribe(PluginChanged) as changes, trio.move_on_at(self._settled_by):
            while any(each.state in unready for each in context.plugins()):
                await anext(changes)


@attrs.frozen
class Launch:
    ticket: str


def _expected(call: Call, request: Launch) -> tuple[Automation, Run]:
    if (found := call.context.get(Launcher).expected.get(request.ticket)) is None:
        raise Refused("only the scheduler launches runs. Use `wherry automation run NAME`.")
    return found


async def _the_run(call: Call, request: Launch) -> Target:
    automation, run = _expected(call, request)
    prompts = automation.author is not None and automation.author.has_prompts
    target = authority.live_target(call.caller, automation, "run", prompts=prompts)
    return attrs.evolve(
        target, id=f"{run.id} of {target.id}", summary=f"run the automation {automation.name}"
    )


@operation(
    "automation.launch",
    access=authority.ARMING,
    capability=authority.ADD,
    target=_the_run,
    surfaces=(),
)
async def launch(call: Call, request: Launch) -> str:
    """Start a run that the scheduler has claimed, if policy and trust still allow it."""
    automation, run = _expected(call, request)
    job, author = automation.job, automation.author
    if call.held and not rules.is_approved(automation, run):
        await _disarm(call, automation)
        raise Refused("policy now leaves it to you, so it waits to be armed.")
    if (await call.context.get(Projects).enter(call)).project.root != automation.project:
        raise Refused(f"{job.folder} is no longer part of {automation.project}.")
    opening = Open(
        job.agent,
        worktree=job.worktree,
        name=pane_name(run),
        model=job.model,
        profile=job.profile,
        account=job.account,
        command=("/bin/sh", "-c", _UNATTENDED, job.command) if job.command else (),
    )
    return (await start_pane(call, opening, depth=author.depth if author else None)).id


async def _disarm(call: Call, automation: Automation) -> None:
    ledger, why = call.context.get(Ledger), "policy has changed since it was armed"
    async with ledger.changing:
        automation, now = authority.still(call, automation), call.context.get(Clock).now()
        if automation.state is Standing.ARMED:
            await ledger.save(attrs.evolve(automation, state=Standing.WAITING, since=now, note=why))
