"""Automations and runs, in words."""

from datetime import datetime

from wherry_plugins.automations.records import Automation, Run
from wherry_plugins.automations.schedule import When
from wherry_plugins.panes.api import Profile


def length(seconds: float) -> str:
    hours, rest = divmod(round(seconds), 3600)
    parts = zip((hours, *divmod(rest, 60)), ("h", "min", "s"), strict=True)
    return " ".join(f"{number} {unit}" for number, unit in parts if number) or "0 s"


def moment(when: When, seconds: float) -> str:
    return f"{when.local(seconds):%a %Y-%m-%d %H:%M %Z}"


def schedule(when: When) -> str:
    from cronsim import CronSim

    if when.cron:
        words = CronSim(when.cron, datetime.now()).explain()
        return f"{words[0].lower()}{words[1:]}"
    if when.at is not None:
        return f"once, on {moment(when, when.at)}"
    return f"once you have been away for {length(when.away or 0)}"


def in_full(automation: Automation) -> str:
    """All that the person needs to know to arm it. Its own words come last, so they hide none."""
    job, when = automation.job, automation.when
    place = f"a worktree of {job.folder}" if job.worktree else job.folder
    how = f", with the model {job.model}" * bool(job.model)
    how += f", on account {job.account}" * bool(job.account)
    how += ", with permission prompts off" * (job.profile is Profile.AUTONOMOUS)
    deed = f"It tells {job.agent or 'an agent'}" if job.prompt else "Its command is"
    return (
        f"the automation {automation.name}, which runs {schedule(when)}"
        f"{f' ({when.zone})' * bool(when.cron)}, for up to {length(job.seconds)}, in {place}{how}."
        f" {deed}:\n\n{job.prompt or job.command}"
    )


def outcome(run: Run) -> str:
    times = f" {run.times} times" * (run.times > 1)
    return f"{run.state}{times}" + f": {run.note}" * bool(run.note)


def changes(run: Run) -> str | None:
    if not run.files:
        return None
    more = len(run.files) - 1
    return f"+{run.added} -{run.removed} in {run.files[0]}" + f" and {more} more" * bool(more)
