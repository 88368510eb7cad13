"""The test kit's public names. Its fixtures are in `wherry_plugins.testkit.fixtures`."""

from wherry_plugins.testkit.agent_pane import AgentPane
from wherry_plugins.testkit.clis.aider import Aider
from wherry_plugins.testkit.clis.base import AgentCli
from wherry_plugins.testkit.clis.claude import Claude
from wherry_plugins.testkit.clis.codex import Codex
from wherry_plugins.testkit.clis.gemini import Gemini
from wherry_plugins.testkit.clis.opencode import OpenCode
from wherry_plugins.testkit.engine import Engine
from wherry_plugins.testkit.model.server import ScriptedModel
from wherry_plugins.testkit.model.steps import (
    Ask,
    CallTool,
    Fail,
    Hold,
    Run,
    Say,
    Subagent,
    UsageLimit,
    WriteFile,
)
from wherry_plugins.testkit.model.wire import Request, Turn
from wherry_plugins.testkit.processes import is_running
from wherry_plugins.testkit.programs import require
from wherry_plugins.testkit.repo import Repo
from wherry_plugins.testkit.sandbox import Sandbox
from wherry_plugins.testkit.screen import Cell
from wherry_plugins.testkit.terminal import UserTerminal
from wherry_plugins.testkit.waiting import eventually

__all__ = [
    "AgentCli",
    "AgentPane",
    "Aider",
    "Ask",
    "CallTool",
    "Cell",
    "Claude",
    "Codex",
    "Engine",
    "Fail",
    "Gemini",
    "Hold",
    "OpenCode",
    "Repo",
    "Request",
    "Run",
    "Sandbox",
    "Say",
    "ScriptedModel",
    "Subagent",
    "Turn",
    "UsageLimit",
    "UserTerminal",
    "WriteFile",
    "eventually",
    "is_running",
    "require",
]
