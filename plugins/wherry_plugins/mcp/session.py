"""One connection, on the MCP SDK. Importing this takes a second, so `listener` puts it off."""

import base64
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, cast

import mcp_types as types
import trio
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from wherry import __version__
from wherry.api import BadInput, Call, Context, JsonLines, WherryError, decode
from wherry.text import inert
from wherry_plugins.mcp import tools
from wherry_plugins.mcp.api import Picture
from wherry_plugins.mcp.calls import Outcome, Stamp, call_tool
from wherry_plugins.mcp.identity import Peer
from wherry_plugins.mcp.messages import STAMP
from wherry_plugins.mcp.wiring import NAME

LARGEST_PICTURE = 3_500_000
"""In base 64 that is under 5 MB, past which a model's API may refuse the whole conversation."""


async def serve(context: Context, lines: JsonLines, peer: Peer, briefing: str) -> None:
    async def list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        found = [*map(tools.definition, tools.tools(context).values()), tools.GENERAL_TOOL]
        return types.ListToolsResult(tools=[types.Tool.model_validate(each) for each in found])

    async def run_tool(
        _: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            stamp = decode(dict(params.meta or {}).get(STAMP), Stamp, "the relay's stamp")
            call = Call(context, peer.caller(context), peer.origin, id=stamp.id)
            outcome = await call_tool(call, stamp, params.name, params.arguments or {})
        except WherryError as error:
            outcome = Outcome(str(error), failed=True)
        content: list[types.ContentBlock] = [types.TextContent(text=_sendable(outcome.text))]
        if outcome.picture:
            content.append(await _image(outcome.picture))
        return types.CallToolResult(content=content, is_error=outcome.failed)

    server = Server(
        NAME,
        version=__version__,
        instructions=_sendable(briefing),
        on_list_tools=list_tools,
        on_call_tool=run_tool,
    )
    file = cast(Any, _SocketFile(lines))
    async with stdio_server(file, file) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def _image(picture: Picture) -> types.ContentBlock:
    try:
        data = await trio.Path(picture.path).read_bytes()
    except OSError as error:
        return types.TextContent(text=f"The picture cannot be read: {error.strerror}.")
    if len(data) > LARGEST_PICTURE:
        return types.TextContent(text="The picture is too large to show here.")
    return types.ImageContent(data=base64.b64encode(data).decode(), mime_type=picture.media_type)


def _sendable(text: str) -> str:
    return inert(text).encode(errors="replace").decode()


class _SocketFile:
    """As much of a text file as the SDK's stdio transport uses."""

    def __init__(self, lines: JsonLines) -> None:
        self._lines = lines

    def __aiter__(self) -> AsyncIterator[str]:
        return self

    async def __anext__(self) -> str:
        try:
            return json.dumps(await self._lines.receive())
        except (EOFError, BadInput):
            raise StopAsyncIteration from None

    async def write(self, text: str) -> None:
        with suppress(trio.BrokenResourceError):
            await self._lines.stream.send_all(text.encode())

    async def flush(self) -> None:
        pass
