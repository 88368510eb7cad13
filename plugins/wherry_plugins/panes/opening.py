"""Opening a pane. If any step fails, nothing is left behind."""

import shlex
import time
from contextlib import suppress
from pathlib import Path

import attrs
import psutil
import trio

from wherry.api import Access, BadInput, Call, Failed, Refused, Surface, Target, Verdict, operation
from wherry_plugins.panes import autonomy, checkouts, environment, naming, terms
from wherry_plugins.panes.destructive import refuse_destructive
from wherry_plugins.panes.hooks import (
    AgentOptions,
    Resume,
    Starter,
    wherry_pane_launcher,
    wherry_pane_prompter,
    wherry_pane_shell,
)
from wherry_plugins.panes.programs import plain_starter
from wherry_plugins.panes.records import Card, Kind, Pane, Profile
from wherry_plugins.panes.request import Open, parse_size
from wherry_plugins.panes.service import Panes
from wherry_plugins.panes.targets import project_reach
from wherry_plugins.projects.api import Place, Projects
from wherry_plugins.terminals.api import Inheritance, Terminals

OPENING = Access(Verdict.ALLOW, Verdict.ALLOW, guarded=Verdict.ALLOW, manual=Verdict.ASK)


async def opening_target(call: Call, request: Open) -> Target:
    if (request.base_url, request.api_key_env) != (None, None) and not call.caller.is_person:
        raise Refused("only the person chooses an agent's endpoint or key.")
    place = await call.context.get(Projects).locate(call, request.dir)
    autonomy.check_room(call, for_agent=request.agent is not None)  # spares asking in vain
    model = ("--model", request.model) if request.model else ()
    words = (*filter(None, [request.agent]), *model, *request.command)
    summary = f"open a pane in {place.folder} that runs {shlex.join(words) or 'a shell'}"
    autonomous = request.profile is Profile.AUTONOMOUS
    summary += ", with its permission prompts off" * autonomous
    summary += f", on account {request.account}" * bool(request.account)
    summary += f", and tell it: {request.prompt}" * bool(request.prompt)
    # An agent's own arguments can turn its prompts off too.
    raw = request.agent is None or bool(request.command)
    reach = project_reach(call.caller, place.project.root)
    looser = (raw or autonomous) and autonomy.has_prompts(call)
    return Target(str(place.folder), summary, reach, looser=looser)


def show_opened(card: Card) -> str:
    where = f"{card.dir}, on branch {card.branch}" if card.branch else card.dir
    return (
        f"Opened {card.name} ({card.id}) in {where}.\n"
        f"`wherry pane attach {shlex.quote(card.name)}` shows it."
    )


@operation(
    "pane.open", access=OPENING, target=opening_target, show=show_opened, surfaces=tuple(Surface)
)
async def open_pane(call: Call, request: Open) -> Card:
    """Start an agent, a command or your shell in a new pane.

    The first agent in a checkout works in it. Each later one gets a worktree of its own, which
    starts as an exact copy, uncommitted work included.
    """
    return await start_pane(call, request)


async def start_pane(
    call: Call,
    request: Open,
    *,
    resume: Resume | None = None,
    headless: bool = False,
    for_task: bool = False,
    port: int | None = None,
    depth: int | None = None,
) -> Card:
    """For an operation judged by `opening_target`. A `headless` agent does its prompt and exits.

    `for_task` makes its worktree a task's. `port` is that of a pane which this one replaces.
    `depth` is for a caller that stands for an agent, and has no pane to tell it from.
    """
    context = call.context
    panes = context.get(Panes)
    _check(call, request)
    place = await context.get(Projects).enter(call, request.dir)
    request = await terms.with_terms(call, request, place)
    launchers = context.extensions(wherry_pane_launcher)
    env = await pane_environment(call, for_agent=request.agent is not None)
    if request.agent is None:
        starter = plain_starter(request.command or (environment.user_shell(env),))
    elif launchers:
        agent, _, role = request.agent.partition(":")
        options = AgentOptions(
            agent,
            request.model,
            request.command,
            request.account,
            resume,
            headless,
            request.chat,
            request.base_url,
            request.api_key_env,
            request.sandbox,
            role or None,
        )
        starter = await launchers[0].plan(call, options, env)
    else:
        raise Failed("cannot start an agent: no plugin launches them. See `wherry plugin list`.")

    async with panes.allotting:
        autonomy.check_room(call, for_agent=request.agent is not None, depth=depth)
        isolate = checkouts.needs_worktree(call, request, place)
        pane = _allot(call, request, place, isolate)
        pane = attrs.evolve(pane, depth=depth or pane.depth)
        pane = await panes.add(attrs.evolve(pane, headless=headless, port=port or pane.port))
    try:
        if isolate:
            pane = await checkouts.move_to_worktree(call, pane, place, env, for_task=for_task)
        else:
            await checkouts.settle_in(call, pane, place)
        env = checkouts.with_own_virtualenv(call, env, place, pane)
        await _start(call, pane, request, starter, env)
    except BaseException:
        with trio.move_on_after(30, shield=True), suppress(Failed):
            await panes.close(pane)
        raise
    finally:
        panes.opening.discard(pane.id)
    return panes.refresh(pane)


def _check(call: Call, request: Open) -> None:
    parse_size(request.size)
    for option in (
        "model",
        "prompt",
        "account",
        "chat",
        "base_url",
        "api_key_env",
        "sandbox",
        "allow_tool",
        "add_dir",
    ):
        if getattr(request, option) not in (None, False, ()) and request.agent is None:
            raise BadInput(f"--{option.replace('_', '-')} is for an agent. Add --agent NAME.")
    if request.prompt is not None and not call.context.extensions(wherry_pane_prompter):
        raise Failed("cannot give a prompt: no plugin delivers turns. See `wherry plugin list`.")
    if request.agent is None:
        refuse_destructive(shlex.join(request.command), request.profile)


async def pane_environment(call: Call, *, for_agent: bool = True) -> dict[str, str]:
    """What a process that is started for this caller inherits."""
    launchers = call.context.extensions(wherry_pane_launcher)
    askers = await _askers_environment(call, for_agent)
    return environment.inherited(
        launchers[0].undo_environment(askers) if launchers else askers,
        [pattern for launcher in launchers for pattern in launcher.identity_variables()],
    )


async def _askers_environment(call: Call, for_agent: bool) -> dict[str, str]:
    """An agent does not choose another agent's variables: they could turn its prompts off."""
    if call.origin.env is not None and (call.caller.is_person or not for_agent):
        return call.origin.env
    if own := call.context.get(Terminals).get(call.caller.id):
        with suppress(psutil.Error):
            # A program that sets its own title may have written over its environment.
            if "WHERRY_PANE" in (env := psutil.Process(own.pid).environ()):
                for adjuster in call.context.extensions(wherry_pane_shell):
                    env = dict(adjuster.undo_environment(env))
                return env
    return await environment.login_environment()


def _allot(call: Call, request: Open, place: Place, isolate: bool) -> Pane:
    panes = list(call.context.get(Panes))
    taken = {pane.name for pane in panes if pane.project == place.project.root}
    kind = Kind.AGENT if request.agent else Kind.COMMAND if request.command else Kind.SHELL
    agent, _, role = (request.agent or "").partition(":")
    stem = role or agent or (Path(request.command[0]).name if request.command else "shell")
    named = request.name
    return Pane(
        id="",
        name=naming.free_name(stem, taken) if named is None else naming.check_name(named, taken),
        kind=kind,
        agent=agent or None,
        project=place.project.root,
        checkout=None if isolate else place.checkout,
        dir=place.folder,
        port=checkouts.port_for(call, None if isolate else place.checkout),
        opened_by=None if call.caller.is_person else call.caller.id,
        opened_at=time.time(),
        profile=request.profile,
        has_arguments=bool(request.agent and request.command),
        depth=autonomy.depth_of_child(call),
        sandbox=request.sandbox,
        allowed_tools=request.allow_tool,
        added_dirs=tuple(map(Path, request.add_dir)),
    )


async def _start(
    call: Call, pane: Pane, request: Open, starter: Starter, env: dict[str, str]
) -> None:
    context = call.context
    credentials = await context.callers.enrol(
        pane.id,
        # Whatever an agent starts has an agent's rights, even a shell.
        is_agent=pane.kind is Kind.AGENT or not call.caller.is_person,
        parent=pane.opened_by,
        scope=str(pane.project),
    )
    own = {
        "PWD": str(pane.dir),
        "WHERRY_PANE": pane.id,
        "WHERRY_TOKEN": credentials.token,
        "WHERRY_PORT": str(pane.port),
    }
    prompt = None
    if request.prompt is not None:
        prompt = await context.extensions(wherry_pane_prompter)[0](call, pane, request.prompt)
    env = environment.with_wherry(env, context.get(Panes).folder) | own
    command = await starter(pane, env, prompt if pane.headless else None)
    if pane.kind is Kind.SHELL:
        for adjuster in context.extensions(wherry_pane_shell):
            command = adjuster.adjust(command)
    opener = context.get(Terminals).get(call.caller.id)
    await context.get(Terminals).spawn(
        pane.id,
        command.argv,
        cwd=pane.dir,
        env=command.env,
        size=parse_size(request.size),
        mark=credentials.mark,
        like=Inheritance.of(call.origin.pid or (opener.pid if opener else None), call.origin.umask),
        greeting=request.greeting,
        watched=pane.kind is Kind.AGENT,
    )
