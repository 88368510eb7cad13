"""`wherry config`."""

import json
from typing import Annotated, Any

import attrs
import trio

from wherry.codec import encode
from wherry.core.operation import Arg, Call, Nothing, operation
from wherry.core.policy import Target
from wherry.errors import BadInput
from wherry.text import table

_one_writer = trio.CapacityLimiter(1)


@attrs.frozen
class Key:
    key: Annotated[str, Arg("a dotted key, as `config list` shows them", complete="config.list")]


@attrs.frozen
class Assignment(Key):
    value: Annotated[str, Arg("text, a number, true or false, or a list with commas")]


@attrs.frozen
class Listed:
    name: str
    value: Any
    default: Any
    help: str


def _as_typed(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@operation("config.get", show=_as_typed, reads=True)
async def config_get(call: Call, request: Key) -> Any:
    """Print one setting."""
    setting, rest = call.context.settings.find(request.key)
    value = call.context.settings[setting]
    if rest and rest not in value:
        raise BadInput(f"{request.key} is not set.")
    return encode(value[rest] if rest else value)


async def _the_key(call: Call, request: Key) -> Target:
    return Target(request.key, f"change {request.key}")


@operation("config.set", target=_the_key, rescue=True)
async def config_set(call: Call, request: Assignment) -> None:
    """Change one setting in config.toml, keeping the file's comments."""
    settings = call.context.settings
    await trio.to_thread.run_sync(settings.save, request.key, request.value, limiter=_one_writer)
    settings.refresh()
    if settings.problem:
        call.notices.append(settings.problem)


def _show_list(listed: list[Listed]) -> str:
    rows = [(each.name, _as_typed(each.value), each.help) for each in listed]
    return table(("KEY", "VALUE", "ABOUT"), rows)


@operation("config.list", show=_show_list, reads=True)
async def config_list(call: Call, request: Nothing) -> list[Listed]:
    """List every setting with its value."""
    settings = call.context.settings
    return [
        Listed(key, encode(settings[setting]), encode(setting.default), setting.help)
        for key, setting in sorted(settings.declared.items())
    ]


OPERATIONS = (config_get, config_set, config_list)
