"""Starts Claude Code with wherry's hooks, and reads their events."""

import json
import shlex
from collections.abc import Mapping
from typing import Any

import attrs
import trio

from wherry.api import Context, Plugin, Refused, hookimpl
from wherry_plugins.agents.api import (
    Adapter,
    Chat,
    Honours,
    Keys,
    Launch,
    News,
    Setup,
    State,
    Write,
    added_context,
    read_event,
    text_at,
)
from wherry_plugins.claude.account import account
from wherry_plugins.claude.connect import wherry_agent_connector  # noqa: F401 - a hook
from wherry_plugins.claude.screens import RULES, read_draft
from wherry_plugins.claude.status import status_line
from wherry_plugins.claude.transcripts import wherry_transcripts  # noqa: F401 - a hook
from wherry_plugins.claude.usage import wherry_sign_ins  # noqa: F401 - a hook

# Each event costs a Python start. Its status records already tell of permission prompts.
EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolBatch",
    "Stop",
    "StopFailure",
    "Interrupt",
    "PostModelSwitch",
)

_WRITERS = "^(Edit|Write|MultiEdit|NotebookEdit|Bash|PowerShell|mcp__(?!wherry__).*)$"

# Not CLAUDE_*: most of those are the user's own settings.
IDENTITY_VARIABLES = (
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_*",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_EXECPATH",
    "CLAUDE_CODE_MESSAGING_*",
    "CLAUDE_CODE_PERSONS_*",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_STARTER_*",
    "CLAUDE_EFFORT",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
    "GIT_EDITOR=true",
)

# One press of ← would move the conversation to a daemon that all panes share. It would run with
# the first pane's environment, and end when that pane does.
_NO_DAEMON = "CLAUDE_CODE_DISABLE_AGENT_VIEW"

_SANDBOX = {
    "enabled": True,
    "failIfUnavailable": True,
    "allowUnsandboxedCommands": False,
    "autoAllowBashIfSandboxed": False,
}


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(summary="Runs Claude Code.")


@hookimpl
def wherry_agent_adapter(context: Context) -> Adapter:
    return ADAPTER


async def _setup(launch: Launch) -> Setup:
    hooks = await trio.to_thread.run_sync(_write_hooks, launch)
    model = ["--model", launch.model] if launch.model else []
    resume, task = launch.resume, ["--print", "--", launch.task] if launch.task else []
    return Setup(
        arguments=[*_wherrys_part(launch), *hooks, *model, *launch.arguments, *task],
        conversation=resume.conversation if resume and not resume.fork else None,
        env={_NO_DAEMON: launch.env.get(_NO_DAEMON, "1")},
        model=next(reversed(launch.values("--model")), None),
        account=await trio.to_thread.run_sync(account, launch),
    )


def _wherrys_part(launch: Launch) -> list[str]:
    """Several of these options take any number of words, so another option must follow them."""
    arguments = ["--dangerously-skip-permissions"] * launch.autonomous
    arguments += [f"--add-dir={each}" for each in launch.pane.added_dirs]
    arguments += [f"--allowedTools={each}" for each in launch.pane.allowed_tools]
    if resume := launch.resume:
        # By its file, a conversation is found from any account.
        source = resume.transcript if resume.fork and resume.transcript else resume.conversation
        arguments += [f"--resume={source}", *["--fork-session"] * resume.fork]
    if mcp := launch.mcp:
        server = {"command": mcp.command[0], "args": mcp.command[1:]}
        arguments += ["--mcp-config", json.dumps({"mcpServers": {mcp.name: server}})]
        arguments += [
            "--allowedTools",
            *(f"mcp__{mcp.name}__{each}" for each in mcp.harmless_tools),
        ]
    return arguments


def _write_hooks(launch: Launch) -> list[str]:
    """The arguments that add wherry's hooks to the user's own."""
    handler = {"type": "command", "command": shlex.quote(str(launch.hook))}
    plugin = launch.folder / "plugin"
    hooks, manifest = plugin / "hooks/hooks.json", plugin / ".claude-plugin/plugin.json"
    hooks.parent.mkdir(parents=True, exist_ok=True)
    # Choosing the profile was the consent that this dialog asks for.
    consent = {"skipDangerousModePermissionPrompt": True} if launch.autonomous else {}
    events: dict[str, list[object]] = {event: [{"hooks": [handler]}] for event in EVENTS}
    events["PostToolUse"] = [{"matcher": _WRITERS, "hooks": [handler]}]
    # The MCP server's instructions can miss the first turn, and a fork keeps its parent's.
    (briefing := launch.folder / "briefing").write_text(launch.briefing, errors="replace")
    brief = {"type": "command", "command": shlex.join(["cat", str(briefing)])}
    events["SessionStart"].append({"hooks": [brief]})
    if launch.pane.sandbox and launch.values("--settings"):
        raise Refused("--sandbox needs Claude Code's --settings for itself. Leave yours out.")
    confined = {"sandbox": _SANDBOX} if launch.pane.sandbox else {}
    hooks.write_text(json.dumps({"hooks": events, **consent, **confined, **status_line(launch)}))
    if not launch.values("--settings"):
        return ["--settings", str(hooks)]
    # Only the last --settings counts. A merged copy of the person's would store its secrets and
    # move the folder that its rules are relative to, so the same file goes in as a plugin.
    manifest.parent.mkdir(exist_ok=True)
    manifest.write_text(json.dumps({"name": "wherry"}))
    return ["--plugin-dir", str(plugin)]


def _read_hook(event: Mapping[str, Any]) -> News:
    news = read_event(event)
    if news.event == "PostToolBatch":  # the only word of a call that failed, or was refused
        listed = calls if isinstance(calls := event.get("tool_calls"), list) else []
        names = tuple(filter(None, (text_at(each, "tool_use_id") for each in listed)))
        return News(news.event, write=Write(names, None, is_done=True))
    if event.get("agent_id"):
        return news
    if news.event == "PostModelSwitch":
        return attrs.evolve(news, model=text_at(event, "to_model"))
    if news.event == "StopFailure":
        code = text_at(event, "error")
        state = State.LIMITED if code == "rate_limit" else State.FAILED
        why = text_at(event, "last_assistant_message") or code
        return attrs.evolve(news, state=state, activity=why)
    return news


ADAPTER = Adapter(
    name="claude",
    title="Claude Code",
    program="claude",
    install="npm install -g @anthropic-ai/claude-code",
    places=(
        "~/.local/bin/claude",
        "~/.claude/local/claude",
    ),
    identity_variables=IDENTITY_VARIABLES,
    reports_status=True,
    rules=RULES,
    keys=Keys(read_draft=read_draft, clear=b"\x03", approve=b"1"),
    resumes=True,
    forks=True,
    headless=True,
    setup=_setup,
    read_hook=_read_hook,
    reports_writes=True,
    remark=added_context,
    honours=Honours(
        sandbox=True,
        allow_tool=True,
        add_dir=True,
        key_variable="ANTHROPIC_API_KEY",
        key_prefixes=("sk-ant-",),
    ),
    chat=Chat(
        "wherry_plugins.claude.chatting:StreamDriver",
        (
            *("--print", "--verbose", "--include-partial-messages"),
            *("--input-format", "stream-json", "--output-format", "stream-json"),
            *("--permission-prompt-tool", "stdio"),
        ),
    ),
)
