"""Starts Codex with wherry's hooks, and reads their events."""

import re
from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from typing import Any

import attrs
import trio

from wherry.api import Context, Failed, Plugin, hookimpl
from wherry_plugins.agents.api import (
    Adapter,
    Honours,
    Keys,
    Launch,
    News,
    Setup,
    State,
    added_context,
    describe_tool,
    read_event,
    text_at,
)
from wherry_plugins.codex.account import account
from wherry_plugins.codex.connect import wherry_agent_connector  # noqa: F401 - a hook
from wherry_plugins.codex.hooks import hook_arguments
from wherry_plugins.codex.mcp import mcp_arguments
from wherry_plugins.codex.screens import RULES, read_draft, read_model
from wherry_plugins.codex.transcripts import wherry_transcripts  # noqa: F401 - a hook
from wherry_plugins.codex.usage import wherry_sign_ins  # noqa: F401 - a hook

# Not CODEX_*: CODEX_HOME and CODEX_API_KEY, among others, are the user's own.
IDENTITY_VARIABLES = (
    "CODEX_APPLY_PATCH_PRESERVE_LINE_ENDINGS",
    "CODEX_CI",
    "CODEX_MANAGED_BY_*",
    "CODEX_MANAGED_PACKAGE_ROOT",
    "CODEX_PERMISSION_PROFILE",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "CODEX_TOOL_CALL_ID",
    "CODEX_VERSION",
    *("NO_COLOR=1", "COLORTERM=", "PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat"),
)

_ID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.*)", re.MULTILINE)


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(summary="Runs Codex.")


@hookimpl
def wherry_agent_adapter(context: Context) -> Adapter:
    return Adapter(
        name="codex",
        title="Codex",
        program="codex",
        install="npm install -g @openai/codex",
        places=("~/.local/bin/codex",),
        identity_variables=IDENTITY_VARIABLES,
        reports_status=True,
        rules=RULES,
        keys=Keys(read_draft=read_draft, clear=b"\x03", approve=b"1"),
        resumes=True,
        forks=True,
        headless=True,
        setup=partial(_setup, context),
        read_hook=read_hook,
        honours=Honours(
            sandbox=True,
            add_dir=True,
            key_variable="CODEX_API_KEY",
            key_prefixes=("sk-proj-", "sk-svcacct-"),
        ),
        reports_writes=True,
        remark=added_context,
        read_model=read_model,
    )


async def _setup(context: Context, launch: Launch) -> Setup:
    try:
        arguments = await hook_arguments(launch, context.folder())
    except Failed as error:
        arguments = []
        launch.notices.append(
            f"Codex starts without wherry's hooks: {error}. Its state is still shown, but not its"
            " activity or conversation."
        )
    # The shared daemon would run this pane's commands with the first pane's environment.
    # Codex refuses an option that is given twice.
    if "--no-daemon" not in launch.arguments and not launch.task:
        arguments.append("--no-daemon")
    own_model = next(iter(launch.values("-m", "--model")), None)
    if launch.model and not own_model:
        arguments += ["--model", launch.model]
    if launch.api_key_env and not launch.task:
        launch.notices.append("Codex takes --api-key-env only when headless, so it starts without.")
    if launch.pane.sandbox:  # it would otherwise ask to run a command outside
        arguments += ["--sandbox", "workspace-write", "-c", 'approval_policy="never"']
    elif launch.autonomous:
        arguments.append("--dangerously-bypass-approvals-and-sandbox")
    arguments += [f"--add-dir={each}" for each in launch.pane.added_dirs]
    arguments = [*arguments, *mcp_arguments(launch), *launch.arguments]
    if resume := launch.resume:
        # Without the folder it would ask, and offer the old one first.
        verb = "fork" if resume.fork else "resume"
        arguments = [verb, *arguments, "--cd", str(launch.pane.dir), "--", resume.conversation]
    elif launch.task:
        arguments = ["exec", *arguments, "--", launch.task]
    resumed = (name for verb, name in pairwise(launch.arguments) if verb == "resume")
    continued = resume.conversation if resume and not resume.fork else None
    return Setup(
        arguments=arguments,
        conversation=continued or next(filter(_ID.fullmatch, resumed), None),
        model=own_model,
        account=await trio.to_thread.run_sync(account, launch),
    )


def read_hook(event: Mapping[str, Any]) -> News:
    news, tool = read_event(event), text_at(event, "tool_name") or ""
    if tool == "apply_patch":
        files = _PATCHED_FILE.findall(text_at(event, "tool_input", "command") or "")
        return attrs.evolve(news, activity=describe_tool(event, "Edit", ", ".join(files)))
    if tool.startswith("request_user_input"):
        first = (text_at(event, "tool_input", "questions", 0, key) for key in ("title", "question"))
        asked = describe_tool(event, "Question", next(filter(None, first), None))
        return attrs.evolve(news, state=State.NEEDS_YOU, activity=asked)
    return news
