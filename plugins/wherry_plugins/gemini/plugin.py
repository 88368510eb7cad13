"""Starts Gemini CLI, with or without wherry's extension."""

from functools import partial
from pathlib import Path

import trio

from wherry.api import Context, Plugin, hookimpl
from wherry_plugins.agents.api import Adapter, Honours, Keys, Launch, Setup, added_context
from wherry_plugins.chat.api import acp
from wherry_plugins.gemini import extension, transcripts
from wherry_plugins.gemini.environment import undo_environment
from wherry_plugins.gemini.events import read_hook
from wherry_plugins.gemini.policy import policy_arguments
from wherry_plugins.gemini.screens import RULES, read_draft, read_model
from wherry_plugins.mcp.api import Connections, Connector
from wherry_plugins.sessions.api import Transcripts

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


def _is_connected(context: Context) -> bool:
    connections = context.find(Connections)
    return bool(connections and connections.is_connected("gemini"))


@hookimpl
def wherry_transcripts(context: Context) -> Transcripts:
    return transcripts.source(named_by_hooks=_is_connected(context))


@hookimpl
def wherry_agent_adapter(context: Context) -> Adapter:
    connected = _is_connected(context)
    return Adapter(
        name="gemini",
        title="Gemini CLI",
        program="gemini",
        install="npm install -g @google/gemini-cli",
        places=("~/.local/bin/gemini",),
        identity_variables=IDENTITY_VARIABLES,
        undo_environment=undo_environment,
        rules=RULES,
        # It takes an Enter within 50 ms of a paste for part of the paste.
        keys=Keys(read_draft=read_draft, confirms=connected, enter_after=0.2, approve=b"1"),
        resumes=True,
        forks=True,
        headless=True,
        setup=partial(_setup, connected),
        read_hook=read_hook,
        reports_writes=True,
        remark=added_context,
        read_model=read_model,
        chat=acp("--acp"),
        # Its own --sandbox moves the whole CLI into a container, out of reach of wherry's hooks.
        honours=Honours(
            allow_tool=True, add_dir=True, key_variable="GEMINI_API_KEY", key_prefixes=("AIza",)
        ),
    )


def _needs_copy(launch: Launch) -> bool:
    """`--resume` finds a conversation only from the folder in which it was held."""
    if not ((resume := launch.resume) and resume.transcript):
        return False
    return resume.fork or transcripts.folder_of(Path(resume.transcript)) != str(launch.pane.dir)


async def _setup(connected: bool, launch: Launch) -> Setup:
    if not (connected or launch.is_chat):
        launch.notices.append(UNCONNECTED)
    # It refuses an option that is given twice, and `--yolo` beside `--approval-mode`.
    own_model = next(iter(launch.values("-m", "--model")), None)
    own_mode = launch.values("--approval-mode") or {"-y", "--yolo"} & set(launch.arguments)
    arguments = [f"--model={launch.model}"] if launch.model and not own_model else []
    if launch.autonomous and not own_mode:
        arguments.append("--approval-mode=yolo")
    if (connected or launch.is_chat) and not launch.autonomous:
        arguments += await trio.to_thread.run_sync(policy_arguments, launch)
    arguments += [f"--include-directories={each}" for each in launch.pane.added_dirs]
    arguments += [f"--allowed-tools={each}" for each in launch.pane.allowed_tools]
    conversation, resume = None, None if launch.is_chat else launch.resume
    needs_copy = await trio.to_thread.run_sync(_needs_copy, launch)
    if resume and needs_copy:
        arguments.append(f"--session-file={resume.transcript}")
    elif resume:
        conversation = resume.conversation
        arguments.append(f"--resume={conversation}")
    if launch.task:  # its worktree is of a project that the person trusts, and nobody can be asked
        arguments += ["--skip-trust", f"--prompt={launch.task}"]
    return Setup(
        arguments=[*arguments, *launch.arguments],
        env={extension.OWN_PANE: launch.pane.id},
        conversation=conversation,
        model=own_model,
    )
