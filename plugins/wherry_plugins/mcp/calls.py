"""Running one tool call, within the time that an agent CLI allows it."""

import json
import time
from typing import Any

import attrs
import trio

from wherry.api import (
    BadInput,
    Call,
    Failed,
    Operation,
    PluginChanged,
    PluginState,
    Setting,
    Waiting,
    WherryError,
    decode,
    encode,
)
from wherry_plugins.mcp import tools
from wherry_plugins.mcp.api import Picture


def _check_seconds(seconds: float) -> None:
    if seconds < 0:
        raise ValueError(f"expected 0 or more, not {seconds:g}")


LONGEST_WAIT = Setting(
    "mcp.longest_wait",
    float,
    45.0,  # several CLIs give up on a tool after 60
    "Seconds after which a tool that waits returns, and says how to wait on.",
    _check_seconds,
)
ASK_SECONDS = 20.0
"""How long a call waits for the person's approval before it returns the approval's id."""
STOP_SECONDS = 10.0


@attrs.frozen
class Stamp:
    """What the relay adds to a call."""

    id: str
    since: float
    again: bool = False


@attrs.frozen
class Outcome:
    text: str
    failed: bool = False
    picture: Picture | None = None


@attrs.frozen
class _General:
    name: str | None = None
    arguments: dict[str, Any] | None = None


async def call_tool(call: Call, stamp: Stamp, tool: str, arguments: dict[str, Any]) -> Outcome:
    call.context.settings.refresh()  # the longest wait is read before the dispatcher does this
    try:
        if tool == tools.GENERAL:
            outcome = await _general(call, stamp, decode(arguments, _General, tool))
        elif operation := tools.tools(call.context).get(tool):
            outcome = await _run(call, stamp, operation, arguments)
        else:
            raise BadInput(f"there is no tool {tool}. The tool `{tools.GENERAL}` lists the rest.")
    except Waiting as waiting:
        outcome = Outcome(f"{waiting} {_how_to_wait_on(waiting)}")
    except WherryError as error:
        outcome = Outcome(str(error), failed=True)
    return attrs.evolve(outcome, text="\n".join([outcome.text, *call.notices]))


async def _general(call: Call, stamp: Stamp, request: _General) -> Outcome:
    operations = {each.name: each for each in call.context.operations() if tools.is_callable(each)}
    if request.name is None:
        others = [
            f"{name}: {each.summary}"
            for name, each in sorted(operations.items())
            if tools.is_for_agents(each) and not tools.is_tool(each)
        ]
        return Outcome("\n".join(others))
    name = ".".join(request.name.removeprefix("wherry ").split())
    if (operation := operations.get(name)) is None:
        raise BadInput(f"there is no operation {name} to call. Give no name to list them.")
    if tools.is_tool(operation):  # or this would get round the CLI's rules for that tool
        raise BadInput(f"{name} has a tool of its own: use {tools.tool_name(operation)}.")
    if request.arguments is None and tools.is_for_agents(operation):
        described = tools.definition(operation)
        return Outcome(f"{described['description']}\n{_compact(described['inputSchema'])}")
    return await _run(call, stamp, operation, request.arguments or {})


async def _run(
    call: Call, stamp: Stamp, operation: Operation[Any, Any], arguments: dict[str, Any]
) -> Outcome:
    if stamp.again and not operation.repeatable:
        raise Failed(
            f"wherry's engine restarted during {operation.name}, which may or may not have"
            " happened. It was not run again: check the result, then try again."
        )
    if "timeout" in attrs.fields_dict(operation.request):
        wanted, left = arguments.get("timeout"), _seconds_left(call, stamp)
        if wanted is None or (isinstance(wanted, int | float) and wanted > left):
            arguments = arguments | {"timeout": left}
    try:
        serve = _serve_repeatable if operation.repeatable else _serve_to_the_end
        result = await serve(call, operation.name, arguments)
    except Waiting as waiting:
        if "approval" not in waiting.details or operation.name == "approval.wait":
            raise
        return await _await_person(call, stamp, waiting, bool(arguments.get("wait")))
    text = operation.show(result) if operation.show else _compact(encode(result))
    failed = operation.passed is not None and not operation.passed(result)
    if operation.name == "approval.wait":
        text = _compact(result)
    picture = result if isinstance(result, Picture) else None
    return Outcome(text or "Done, with nothing to show.", failed, picture)


async def _serve_repeatable(call: Call, operation: str, arguments: object) -> Any:
    """A stopping engine ends its plugins one by one. A call that this cuts short must stay
    unanswered until the connection goes too, so that the relay sends it to the next engine."""
    try:
        return await call.context.serve(call, operation, arguments)
    except Failed:
        with trio.move_on_after(STOP_SECONDS), call.context.bus.subscribe(PluginChanged) as changes:
            while _is_stopping(call):
                await anext(changes)
        raise


def _is_stopping(call: Call) -> bool:
    return any(each.state is PluginState.STARTING for each in call.context.plugins())


async def _serve_to_the_end(call: Call, operation: str, arguments: object) -> Any:
    """Cancelling, or hanging up, must not leave a change half made."""
    send, receive = trio.open_memory_channel[Any](1)

    async def serve() -> None:
        try:
            send.send_nowait(await call.context.serve(call, operation, arguments))
        except WherryError as error:
            send.send_nowait(error)

    call.context.nursery.start_soon(serve)
    if isinstance(result := await receive.receive(), WherryError):
        raise result
    return result


async def _await_person(call: Call, stamp: Stamp, asked: Waiting, wanted_more: bool) -> Outcome:
    seconds = min(ASK_SECONDS, _seconds_left(call, stamp))
    request = {"id": asked.details["approval"], "timeout": seconds}
    try:
        result = await call.context.serve(call, "approval.wait", request)
    except WherryError as error:
        if "approval" in error.details or isinstance(error, BadInput) or _is_stopping(call):
            raise asked from None  # it has no answer yet
        raise
    more = "\nAn approved call does not wait: turn_wait gets the answer." * wanted_more
    return Outcome(f"The person approved it. {_compact(result)}{more}")


def _seconds_left(call: Call, stamp: Stamp) -> float:
    return max(0.0, call.context.settings[LONGEST_WAIT] - max(0.0, time.time() - stamp.since))


def _how_to_wait_on(waiting: Waiting) -> str:
    match waiting.details:
        case {"approval": name}:
            return f"Do not ask again: call approval_wait with {_compact({'id': name})}."
        case {"turn": name}:
            return f"Do not send it again: call turn_wait with {_compact({'turn': name})}."
        case {"run": name}:
            return f"Do not run it again: call run_wait with {_compact({'id': name})}."
    return "Make the same call to wait on."


def _compact(data: object) -> str:
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if value is not None}
    return "" if data is None else json.dumps(data, ensure_ascii=False, separators=(",", ":"))
