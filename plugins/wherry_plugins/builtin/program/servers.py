"""The person's own MCP servers. Policy judges each call before it is made."""

import os
import re
import shlex
import tempfile
from collections.abc import Sequence
from functools import partial
from typing import Any

import attrs
import trio

from wherry.api import Failed, Refused, Waiting
from wherry_plugins.builtin.launching import without_keys
from wherry_plugins.builtin.program.agent import Agent
from wherry_plugins.builtin.program.asking import approved
from wherry_plugins.builtin.program.tools import Outcome, Tool

START_SECONDS = 30
CALL_SECONDS = 600
MOST_TOOLS = 200
LONGEST_NAME = 64


@attrs.define
class Server:
    command: str
    tools: list[Tool] = attrs.Factory(list)
    settled: trio.Event = attrs.Factory(trio.Event)
    running: trio.CancelScope = attrs.Factory(trio.CancelScope)


class Servers:
    def __init__(self, agent: Agent) -> None:
        self._agent, self._servers = agent, dict[str, Server]()

    async def tools(self) -> Sequence[Tool]:
        """It starts and ends servers, to match the settings."""
        try:
            wanted: dict[str, str] = await self._agent.engine.call("builtin.servers")
        except Refused:
            wanted = {}
        for name in [k for k, each in self._servers.items() if wanted.get(k) != each.command]:
            self._servers.pop(name).running.cancel()
        for name in wanted.keys() - self._servers.keys():
            self._servers[name] = Server(wanted[name])
            self._agent.nursery.start_soon(self._keep, name, self._servers[name])
        for each in list(self._servers.values()):
            await each.settled.wait()
        return [tool for _, each in sorted(self._servers.items()) for tool in each.tools]

    async def _keep(self, name: str, server: Server) -> None:
        with tempfile.TemporaryFile("w+", errors="replace") as errors:
            cause = f"it did not start in {START_SECONDS} seconds"
            try:
                with server.running:
                    server.running.relative_deadline = START_SECONDS
                    await self._serve(name, server, errors)
            except Exception as error:  # whatever another program does must not end the agent
                while isinstance(error, ExceptionGroup):
                    error = error.exceptions[0]
                errors.seek(0)
                cause = f"{error}\n{errors.read(1 << 16)[-500:]}".strip()
        if self._servers.get(name) is server:
            self._agent.talk.notice(f"The MCP server {name} failed: {cause}", failed=True)
        server.tools = []
        server.settled.set()

    async def _serve(self, name: str, server: Server, errors: Any) -> None:
        import mcp

        program, *arguments = map(os.path.expanduser, shlex.split(server.command))
        env = {k: v for k, v in without_keys(self._agent.engine.env).items() if k != "WHERRY_TOKEN"}
        given = mcp.StdioServerParameters(command=program, args=arguments, env=env)
        async with mcp.Client(mcp.stdio_client(given, errors)) as client:
            cursor = None
            while len(server.tools) < MOST_TOOLS:
                page = await client.list_tools(cursor=cursor)
                for each in page.tools:
                    plain = re.sub(r"[^\w-]", "_", f"mcp__{name}__{each.name}", flags=re.ASCII)
                    definition = {
                        "name": plain[:LONGEST_NAME],
                        "description": each.description or "",
                        "inputSchema": each.input_schema,
                    }
                    server.tools.append(
                        Tool(definition, partial(self._call, client, name, each.name))
                    )
                if (cursor := page.next_cursor) is None:
                    break
            server.running.deadline = float("inf")
            server.settled.set()
            await trio.sleep_forever()

    async def _call(self, client: Any, server: str, tool: str, given: dict[str, Any]) -> Outcome:
        from mcp.types import CONNECTION_CLOSED

        try:
            await self._agent.engine.call("builtin.use", tool=f"{server}.{tool}", arguments=given)
        except Waiting as waiting:
            await approved(self._agent, str(waiting.details["approval"]))
        try:
            result = await client.call_tool(tool, given, read_timeout_seconds=CALL_SECONDS)
        except Exception as error:  # as above
            if getattr(error, "code", None) == CONNECTION_CLOSED and server in self._servers:
                self._servers.pop(server).running.cancel()
            again = " It has ended, and the next turn starts it." * (server not in self._servers)
            raise Failed(f"the MCP server {server} failed: {error}.{again}") from error
        parts = [getattr(each, "text", f"[{each.type} is left out]") for each in result.content]
        return Outcome("\n".join(parts), failed=bool(result.is_error))
