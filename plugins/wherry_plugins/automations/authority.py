"""Whose automation it is, and what policy is asked about it."""

from pathlib import Path

from wherry.api import (
    PERSON,
    Access,
    BadInput,
    Call,
    Caller,
    Refused,
    Role,
    Target,
    Verdict,
)
from wherry_plugins.automations.ledger import Ledger
from wherry_plugins.automations.records import Author, Automation, Job
from wherry_plugins.automations.wording import in_full
from wherry_plugins.panes.api import (
    Profile,
    callers_name,
    depth_of_child,
    has_prompts,
    project_reach,
)
from wherry_plugins.projects.api import Projects

ADD = "automation.add"
"""The capability for all that makes an automation live, and for each of its runs."""
ARMING = Access(Verdict.ALLOW, Verdict.ALLOW, guarded=Verdict.ALLOW, manual=Verdict.ASK)
ALLOWED = Access.always(Verdict.ALLOW)


def author_of(call: Call) -> Author | None:
    if call.caller.is_person:
        return None
    return Author(call.caller.id, callers_name(call), depth_of_child(call), has_prompts(call))


def caller_for(automation: Automation) -> Caller:
    """For an agent's, an agent of its project that has no pane, token or process."""
    if (author := automation.author) is None:
        return PERSON
    return Caller(Role.AGENT, stand_in(automation.number), author.id, str(automation.project))


def stand_in(number: int) -> str:
    return f"automation-{number}"


def is_raw(job: Job) -> bool:
    """Whether nothing asks before it acts."""
    return job.command is not None or job.profile is Profile.AUTONOMOUS


def live_target(caller: Caller, automation: Automation, verb: str, *, prompts: bool) -> Target:
    """`prompts` says whether the agent that it is done for has its own on."""
    return Target(
        f"{automation.name} ({automation.number}.{automation.revision})",
        f"{verb} {in_full(automation)}",
        project_reach(caller, automation.project),
        looser=prompts and is_raw(automation.job),
        also=("pane.open",),
        holds_back=True,
    )


async def project_of(call: Call) -> Path:
    root = (await call.context.get(Projects).locate(call)).project.root
    if not call.caller.is_person and call.caller.scope != str(root):
        raise Refused(f"an agent can use only its own project's automations, not those of {root}.")
    return root


def in_project(call: Call, project: Path) -> list[Automation]:
    return [e for e in call.context.get(Ledger).automations.values() if e.project == project]


def named(call: Call, project: Path, name: str) -> Automation:
    """The person's own are closed to agents: a command can hold a secret."""
    for automation in in_project(call, project):
        if automation.name == name:
            if not call.caller.is_person and automation.author is None:
                raise Refused(f"the automation {name} is the person's, so only they can use it.")
            return automation
    raise BadInput(f"{project} has no automation {name}. `wherry automation list` shows them.")


async def find(call: Call, name: str, revision: int | None = None) -> Automation:
    automation = named(call, await project_of(call), name)
    if revision not in (None, automation.revision):
        raise Refused(f"{name} has changed since it was shown. Look at it again.")
    return automation


def still(call: Call, automation: Automation) -> Automation:
    """It as it is now, if that is what was judged. Hold the ledger's lock."""
    now = call.context.get(Ledger).automations.get(automation.number)
    if now is None or now.revision != automation.revision:
        raise Refused(f"{automation.name} has just been changed or removed. Look at it again.")
    return now
