"""Joins the scheduler to the real clock, to panes, and to what waits for the person."""

from wherry.api import Context, Plugin, hookimpl
from wherry_plugins.agents.api import Agents
from wherry_plugins.automations import editing, inbox, listing, login, pausing, results, summary
from wherry_plugins.automations.arming import Unarmed
from wherry_plugins.automations.clock import Clock
from wherry_plugins.automations.launching import Launcher, launch
from wherry_plugins.automations.ledger import SCHEMA, Ledger
from wherry_plugins.automations.records import Automation, AutomationChanged, Run, Stage
from wherry_plugins.automations.scheduler import Scheduler
from wherry_plugins.automations.view import wherry_panels, wherry_views  # noqa: F401 - hooks
from wherry_plugins.automations.watching import BUDGET, PaneRunner
from wherry_plugins.inbox.api import Tray
from wherry_plugins.panes.api import Panes
from wherry_plugins.projects.api import Projects
from wherry_plugins.snapshots.api import Snapshots
from wherry_plugins.terminals.api import Terminals
from wherry_plugins.turns.api import Stopper, Turns
from wherry_plugins.worktrees.api import Worktrees


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(
        summary="Runs prompts and commands on a schedule, once, or while you are away.",
        requires=[Agents, Panes, Projects, Snapshots, Terminals, Turns, Worktrees],
        provides=[Clock, Launcher, Ledger, Scheduler, Unarmed],
        operations=[
            *(editing.add, editing.change, editing.arm),
            *(pausing.pause, pausing.stop, pausing.remove, pausing.prune),
            *(listing.list_all, listing.show, listing.next_times, listing.preview),
            *(results.run_now, results.history, results.result),
            *(inbox.inbox, inbox.land_run, inbox.dismiss),
            *(summary.summary, summary.seen, login.service, launch),
        ],
        settings=[BUDGET],
        events=[AutomationChanged],
        migrations=[SCHEMA],
        start=_start,
        tasks=[lambda context: context.get(Scheduler).run(), inbox.follow_worktrees],
    )


@hookimpl
def wherry_inbox_tray(context: Context) -> Tray:
    return context.get(Unarmed)


@hookimpl
def wherry_fleet_stopper(context: Context) -> Stopper:
    return pausing.stop_with_the_fleet


async def _start(context: Context) -> None:
    def on_change(record: Automation | Run) -> None:
        context.bus.publish(AutomationChanged(record.name, record.project))
        if isinstance(record, Automation):
            context.get(Unarmed).announce()
        if isinstance(record, Automation) or record.state is Stage.QUEUED:
            context.get(Scheduler).wake()

    ledger, clock, runner = (
        await Ledger.load(context.store, on_change),
        Clock(),
        PaneRunner(context),
    )
    context.provide(Ledger, ledger)
    context.provide(Clock, clock)
    context.provide(Launcher, runner)
    context.provide(Unarmed, Unarmed(context))
    context.provide(Scheduler, Scheduler(ledger, runner, clock, lambda: context.settings[BUDGET]))
