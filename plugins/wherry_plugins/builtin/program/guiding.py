"""The project's part of the prompt, and its skills. Both are read afresh for each turn."""

from collections.abc import Sequence
from typing import Any

from wherry.api import decode
from wherry_plugins.builtin.program.agent import Agent
from wherry_plugins.builtin.program.tools import Outcome, Tool
from wherry_plugins.builtin.project import Guidance

SKILL_TOOL = {
    "name": "skill",
    "description": "Read one of the project's skills before you do what it describes.",
    "inputSchema": {
        "type": "object",
        "properties": {
            "name": {"type": "string"},
            "file": {"type": "string", "description": "another file that the skill names"},
        },
        "required": ["name"],
    },
}


class Guide:
    def __init__(self, agent: Agent) -> None:
        self._agent, self._latest = agent, Guidance({}, [], [], [])

    async def part(self, agent: Agent) -> str:
        found = decode(await agent.engine.call("builtin.guidance"), Guidance, "the project")
        for problem in found.problems:
            if problem not in self._latest.problems:
                agent.talk.notice(problem, failed=True)
        self._latest = found
        parts = [
            f"The project's instructions, from {k}:\n\n{v}" for k, v in found.instructions.items()
        ]
        if skills := [f"- {each.name}: {each.description}" for each in found.skills]:
            parts.append("\n".join(["The project's skills, which `skill` reads:", *skills]))
        if roles := [f"- wherry:{each.name}: {each.description}" for each in found.roles]:
            parts.append("\n".join(["The project's named agents, to give as `agent`:", *roles]))
        if role := agent.standing.seat.role:
            parts.append(f"You are the named agent {role.name}.\n\n{role.prompt}")
        return "\n\n".join(parts)

    async def tools(self) -> Sequence[Tool]:
        return [Tool(SKILL_TOOL, self._read, is_parallel=True)] * bool(self._latest.skills)

    async def _read(self, given: dict[str, Any]) -> Outcome:
        return Outcome(await self._agent.engine.call("builtin.skill", **given))
