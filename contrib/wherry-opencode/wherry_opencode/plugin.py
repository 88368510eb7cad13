"""Starts OpenCode with a plugin that reports to wherry, and reads those reports."""

from collections.abc import Mapping
from typing import Any

import attrs

from wherry.api import Context, Plugin, hookimpl
from wherry_opencode import config, conversations
from wherry_opencode.screens import RULES, click_allow_once, read_draft
from wherry_plugins.agents.api import Adapter, Keys, Launch, News, Setup, State, read_event, text_at
from wherry_plugins.chat.api import acp
from wherry_plugins.sessions.api import Database

_HOOK = "WHERRY_OPENCODE_HOOK"
_DATABASE = "WHERRY_OPENCODE_DATABASE"


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(summary="Runs OpenCode.")


@hookimpl
def wherry_agent_adapter(context: Context) -> Adapter:
    return ADAPTER


@hookimpl
def wherry_transcripts(context: Context) -> Database:
    return conversations.SOURCE


async def _setup(launch: Launch) -> Setup:
    own_model = next(iter(launch.values("-m", "--model")), None)
    arguments = [f"--model={launch.model}"] if launch.model and not own_model else []
    arguments += ["--auto"] * launch.autonomous
    if resume := launch.resume:
        await conversations.bring_here(launch, resume.conversation)
        arguments.append(f"--session={resume.conversation}")
    arguments = [*([] if launch.is_chat else arguments), *launch.arguments]
    return Setup(
        arguments=["run", *arguments, "--", launch.task] if launch.task else arguments,
        env={
            config.VARIABLE: config.content(launch),
            _HOOK: str(launch.hook),
            _DATABASE: str(conversations.database(launch.env)),
        },
        conversation=resume.conversation if resume else None,
        model=own_model,
    )


def _read_hook(event: Mapping[str, Any]) -> News:
    news = read_event(event)
    match news.event:
        case "PreToolUse":  # a request for permission follows, with the real diff
            return attrs.evolve(news, request=None)
        case "PermissionRequest":
            return attrs.evolve(news, request=text_at(event, "tool_input", "diff") or news.request)
        case "Retry":
            return attrs.evolve(news, state=State.WORKING)
        case "StopFailure":
            state = State.LIMITED if text_at(event, "error") == "rate_limit" else State.FAILED
            return attrs.evolve(news, state=state, activity=news.answer)
    return news


ADAPTER = Adapter(
    name="opencode",
    title="OpenCode",
    program="opencode",
    install="npm install -g opencode-ai",
    places=("~/.opencode/bin/opencode", "~/.local/bin/opencode"),
    identity_variables=("AGENT=1", "OPENCODE", "OPENCODE_PID", _HOOK, _DATABASE),
    rules=RULES,
    keys=Keys(read_draft=read_draft, interrupt=(b"\x1b", b"\x1b"), approve=click_allow_once),
    resumes=True,
    headless=True,
    setup=_setup,
    read_hook=_read_hook,
    reports_writes=True,
    chat=acp("acp"),
    remark=lambda event, text: text if event == "PostToolUse" else None,
)
