"""Starts Gemini CLI, with or without wherry's extension."""

from functools import partial

from wherry.api import Context, Plugin, hookimpl
from wherry_plugins.agents.api import Adapter, Keys, Launch, Setup
from wherry_plugins.gemini import extension
from wherry_plugins.gemini.events import read_hook
from wherry_plugins.gemini.screens import RULES, read_draft, read_model
from wherry_plugins.mcp.api import Connections, Connector

# Not GEMINI_*: GEMINI_API_KEY and GEMINI_CLI_HOME, among others, are the user's own.
IDENTITY_VARIABLES = (
    "GEMINI_CLI",
    "GEMINI_CLI_IN_SHELL",
    "GEMINI_CLI_NO_RELAUNCH",
    extension.OWN_PANE,
    *("PAGER=cat", "GIT_PAGER=cat"),
)

UNCONNECTED = (
    "Gemini CLI is not connected, so wherry sees only its screen. `wherry agent connect gemini`"
    " adds wherry's tools, confirmed turns with exact answers, and forks."
)


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(summary="Runs Gemini CLI.", start=extension.write_script)


@hookimpl
def wherry_agent_connector(context: Context) -> Connector:
    return Connector("gemini", partial(extension.plan, context))


@hookimpl
def wherry_agent_adapter(context: Context) -> Adapter:
    connections = context.find(Connections)
    connected = bool(connections and connections.is_connected("gemini"))
    return Adapter(
        name="gemini",
        title="Gemini CLI",
        program="gemini",
        install="npm install -g @google/gemini-cli",
        places=("~/.local/bin/gemini",),
        identity_variables=IDENTITY_VARIABLES,
        rules=RULES,
        # It takes an Enter within 50 ms of a paste for part of the paste.
        keys=Keys(read_draft=read_draft, confirms=connected, enter_after=0.2, approve=b"1"),
        resumes=True,
        forks=True,
        headless=True,
        setup=partial(_setup, connected),
        read_hook=read_hook,
        read_model=read_model,
    )


async def _setup(connected: bool, launch: Launch) -> Setup:
    if not connected:
        launch.notices.append(UNCONNECTED)
    # It refuses an option that is given twice, and `--yolo` beside `--approval-mode`.
    own_model = next(iter(launch.values("-m", "--model")), None)
    own_mode = launch.values("--approval-mode") or {"-y", "--yolo"} & set(launch.arguments)
    arguments = [f"--model={launch.model}"] if launch.model and not own_model else []
    if launch.autonomous and not own_mode:
        arguments.append("--approval-mode=yolo")
    if (resume := launch.resume) and resume.fork and resume.transcript:
        arguments.append(f"--session-file={resume.transcript}")  # a copy, from any folder
    elif resume:
        arguments.append(f"--resume={resume.conversation}")
    if launch.task:  # its worktree is of a project that the person trusts, and nobody can be asked
        arguments += ["--skip-trust", f"--prompt={launch.task}"]
    return Setup(
        arguments=[*arguments, *launch.arguments],
        env={extension.OWN_PANE: launch.pane.id},
        conversation=resume.conversation if resume and not resume.fork else None,
        model=own_model,
    )
