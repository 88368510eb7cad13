"""From what was asked for to an automation, or the reason why it cannot be one."""

import re
from pathlib import Path
from typing import Annotated

import attrs
import trio

from wherry.api import Arg, BadInput, Call, Origin
from wherry_plugins.agents.api import Agents, Finder
from wherry_plugins.automations import parsing, wording
from wherry_plugins.automations.records import Job
from wherry_plugins.automations.schedule import When
from wherry_plugins.panes.api import (
    AgentOptions,
    Panes,
    Profile,
    pane_environment,
    refuse_destructive,
    wherry_pane_launcher,
)
from wherry_plugins.projects.api import Projects
from wherry_plugins.turns.api import cleaned
from wherry_plugins.worktrees.api import Kind, Worktrees

AWAY_SECONDS = 15 * 60
LONGEST_RUN = 4 * 3600
LONGEST_TEXT = 32 << 10
LONGEST_NAME = 48
LONGEST_OPTION = 200

Name = Annotated[str, Arg("the automation's name", "NAME", complete="automation.list")]
Revision = Annotated[int | None, Arg("only if it has not been changed since this one", "N")]


@attrs.frozen
class One:
    name: Name


@attrs.frozen(kw_only=True)
class Timing:
    cron: Annotated[str | None, Arg("such as '30 2 * * mon-fri' or @daily", "EXPR")] = None
    at: Annotated[str | None, Arg("once: 14:30, 'friday 9am', 'in 2h' or ISO", "TIME")] = None
    away: Annotated[bool, Arg("once each time that the person is away")] = False
    after: Annotated[
        str | None, Arg("how long counts as away (default 15m)", "LENGTH", for_people=True)
    ] = None
    tz: Annotated[str | None, Arg("default: this machine's", "ZONE")] = None


@attrs.frozen(kw_only=True)
class Draft(Timing):
    name: Name
    prompt: Annotated[str | None, Arg("for an agent, in a new worktree", "TEXT", stdin=True)] = None
    command: Annotated[str | None, Arg("for sh", "CMD", stdin=True)] = None
    agent: Annotated[str | None, Arg("as `agent list` names it", "NAME", complete="agent.list")] = (
        None
    )
    model: Annotated[str | None, Arg("the agent's model", "M", for_people=True)] = None
    account: Annotated[
        str | None, Arg("which sign-in", "A", for_people=True, complete="account.list")
    ] = None
    profile: Annotated[Profile | None, Arg("autonomous turns the agent's own prompts off")] = None
    worktree: Annotated[bool | None, Arg("give a command a worktree too", for_people=True)] = None
    limit: Annotated[str | None, Arg("time for a run (default 30m, at most 4h)", "LENGTH")] = None
    catch_up: Annotated[
        bool | None, Arg("run late if its time was missed (default)", for_people=True)
    ] = None


def check_name(name: str) -> str:
    if not re.fullmatch(rf"\w[\w .+-]{{0,{LONGEST_NAME - 1}}}(?<! )", name):
        raise BadInput(
            f"cannot name an automation {name!r:.80}: use up to {LONGEST_NAME} letters, digits,"
            " dots, dashes and spaces, starting with a letter or digit."
        )
    if re.fullmatch(r"r[0-9]+", name):
        raise BadInput(f"cannot name an automation {name}: that is how runs are named.")
    return name


async def when_of(call: Call, asked: Timing, now: float, old: When | None = None) -> When:
    is_away = asked.away or asked.after is not None
    given = (asked.cron is not None) + (asked.at is not None) + is_away
    if given > 1 or not (given or old):
        raise BadInput("say when it runs, with one of --cron, --at and --away.")
    if old and asked.tz is None:
        zone = old.zone
    else:
        zone = await trio.to_thread.run_sync(parsing.parse_zone, asked.tz, call.origin.env or {})
    if asked.cron is not None:
        return When(zone, cron=parsing.parse_cron(asked.cron, zone, now))
    if asked.at is not None:
        when = When(zone, at=(at := parsing.parse_time(asked.at, zone, now, "--at")))
        if at <= now:
            raise BadInput(
                f"{wording.moment(when, at)} is in the past: it is {wording.moment(when, now)}."
                " Give a later time."
            )
        return when
    if is_away:
        if asked.after is None:
            return When(zone, away=(old and old.away) or AWAY_SECONDS)
        return When(zone, away=parsing.parse_duration(asked.after, "--after"))
    assert old
    return attrs.evolve(old, zone=zone)


async def job_of(call: Call, asked: Draft, old: Job | None = None) -> Job:
    """It runs no program, since policy has not been asked yet."""
    given = (asked.prompt is not None) + (asked.command is not None)
    if given > 1 or not (given or old):
        raise BadInput("say what it does, with one of --prompt and --command.")
    job = old or Job(folder=await _lasting_folder(call))
    if asked.prompt is not None:
        job = attrs.evolve(job, prompt=cleaned(asked.prompt, LONGEST_TEXT), command=None)
    elif asked.command is not None:
        job = attrs.evolve(job, prompt=None, command=_command(asked.command))
        job = attrs.evolve(job, worktree=bool(old and old.command and old.worktree))
    options = {key: getattr(asked, key) for key in ("agent", "model", "account")}
    if job.command and (wrong := [key for key, value in options.items() if value]):
        raise BadInput(f"--{wrong[0]} is for a prompt, and not for a command.")
    for key, value in options.items():  # each is shown to the person who arms it
        if value and not (value.isprintable() and len(value) <= LONGEST_OPTION):
            raise BadInput(f"--{key} must be one line of up to {LONGEST_OPTION} characters.")
    if job.command or asked.agent not in (None, job.agent):
        job = attrs.evolve(job, agent=None, model=None, account=None)
    if job.prompt and asked.worktree is False:
        raise BadInput("an agent's run always has a worktree of its own. Leave out --no-worktree.")
    options |= {"profile": asked.profile, "worktree": True if job.prompt else asked.worktree}
    job = attrs.evolve(job, **{key: value for key, value in options.items() if value is not None})
    if asked.limit is not None:
        job = attrs.evolve(job, seconds=parsing.parse_duration(asked.limit, "--limit"))
    if job.seconds > LONGEST_RUN:
        raise BadInput(f"--limit {asked.limit} is too long: a run can have 4 hours at most.")
    refuse_destructive(job.command or "", job.profile)
    place = await call.context.get(Projects).enter(call, str(job.folder))
    if job.worktree and place.project.git_dir is None:
        raise BadInput(
            f"each run needs a worktree, and {place.project.name} is not a git repository."
            " Run `git init` and commit once."
        )
    return job


def _command(text: str) -> str:
    command = text.removeprefix("\ufeff").replace("\r\n", "\n").strip()
    if not command or "\0" in command or len(command.encode(errors="replace")) > LONGEST_TEXT:
        raise BadInput(f"the command must be text of 1 byte to {LONGEST_TEXT >> 10} KiB.")
    return command


async def _lasting_folder(call: Call) -> Path:
    """An agent's worktree may be gone by tomorrow, so it stands for the checkout that it copies."""
    place, worktrees = await call.context.get(Projects).enter(call), call.context.get(Worktrees)
    top = place.checkout
    while (copy := worktrees.at(top)) and copy.kind is not Kind.NAMED:
        top = copy.source if await trio.Path(copy.source).exists() else copy.root
    return top / place.folder.relative_to(place.checkout)


async def with_agent(call: Call, job: Job) -> Job:
    """Looks for its agent as a run will, so that the night is not the first to find it missing."""
    if job.prompt is None:
        return job
    context = call.context
    adapters = {
        n: each for n, each in context.get(Agents).adapters().items() if each.keys or each.chat
    }
    env = await pane_environment(attrs.evolve(call, origin=Origin(call.origin.cwd)))
    own, finder = context.get(Panes).get(call.caller.id), Finder(context.settings, env)
    name = job.agent or (own.agent if own else None)
    for each in sorted(adapters, key=lambda each: each not in ("claude", "codex")):
        name = name or (each if (await finder.find(adapters[each])).program else None)
    if name is None:
        raise BadInput("no agent is installed. `wherry agent list` says how to get one.")
    options = AgentOptions(name, job.model, (), job.account)
    await context.extensions(wherry_pane_launcher)[0].plan(call, options, env)
    if name not in adapters:
        raise BadInput(f"{name} takes no turns, so it cannot be given a prompt. Use another agent.")
    return attrs.evolve(job, agent=name)
