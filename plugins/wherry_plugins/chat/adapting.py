"""To the rest of wherry, a chat pane is one more agent CLI. This is its adapter."""

import json
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import attrs

from wherry.api import Context, Failed, encode, write_private
from wherry_plugins.agents.api import (
    Adapter,
    Keys,
    Launch,
    News,
    Rule,
    Setup,
    Sight,
    State,
    added_context,
    read_event,
    text_at,
)
from wherry_plugins.chat.acp.declaring import DRIVER
from wherry_plugins.chat.model import Item, Kind
from wherry_plugins.chat.program.driver import Spec
from wherry_plugins.chat.program.talk import OWN_EVENT, sender_and_text
from wherry_plugins.sessions.api import Message, Speaker, read_messages

MOST_PAST = 200
# A draft that has scrolled takes the mark with it. What the agent wrote is indented.
_BOX = r"^─+\n(❯.*(?:\n  .*)*+|  .*(?:\n  .*)*+)\n─+(?:\n  .*)?\Z"
RULES = (
    Rule("its input box", Sight.READY, _BOX),
    Rule("that it is working", Sight.WORKING, r"^◌ Working .*\n─+(?:\n[❯ ].*)*+\n─+(?:\n  .*)?\Z"),
    Rule("a request", Sight.DIALOG, r"^─+\n\?.*(?:\n  .*)*+\n─+(?:\n  .*)?\Z"),
)


def _read_draft(screen: str) -> str | None:
    box = re.search(_BOX, screen, re.MULTILINE)
    return box[1].removeprefix("❯").strip() if box else None


def for_chat(context: Context, adapter: Adapter) -> Adapter:
    return attrs.evolve(
        adapter,
        reports_status=True,
        rules=RULES,
        # Ctrl+G, since Esc would only decline a question, and let the turn go on.
        keys=Keys(read_draft=_read_draft, interrupt=(b"\x07",), clear=b"\x03"),
        setup=partial(_setup, context, adapter),
        read_hook=partial(_read_hook, adapter),
        remark=added_context,
        # ACP tells of a write, but does not wait for wherry to have heard.
        reports_writes=adapter.reports_writes
        and not (adapter.chat and adapter.chat.driver == DRIVER),
        read_model=lambda screen: None,
    )


def _read_hook(adapter: Adapter, event: Mapping[str, Any]) -> News | None:
    if not event.get(OWN_EVENT):
        return adapter.read_hook(event)
    news = read_event(event)
    if news.event != "StopFailure":
        return news
    state = State.LIMITED if text_at(event, "error") == "rate_limit" else State.FAILED
    return attrs.evolve(news, state=state, activity=news.answer)


async def _setup(context: Context, adapter: Adapter, launch: Launch) -> Setup:
    assert adapter.chat
    own, past = await adapter.setup(attrs.evolve(launch, task=None)), []
    if (resume := launch.resume) and resume.transcript:
        with suppress(Failed):  # the agent itself still has them
            source = (adapter.name, Path(resume.transcript), resume.conversation)
            past = (await read_messages(context, *source))[-MOST_PAST:]
    spec = Spec(
        driver=adapter.chat.driver,
        pane=launch.pane.id,
        title=adapter.title,
        run_folder=context.folders.run.path,
        hook=launch.hook,
        folder=launch.folder,
        argv=(str(own.program or launch.program), *adapter.chat.arguments, *own.arguments),
        model=own.model or launch.model,
        is_autonomous=launch.autonomous,
        resume=launch.resume,
        task=launch.task,
        mcp=launch.mcp.command if launch.mcp else (),
        harmless_tools=launch.mcp.harmless_tools if launch.mcp else (),
        briefing=launch.briefing,
        past=[_item(number, each) for number, each in enumerate(past)],
    )
    write_private(file := launch.folder / "chat.json", json.dumps(encode(spec)).encode())
    arguments = ["-E", "-P", "-m", "wherry_plugins.chat.program", str(file)]
    return attrs.evolve(own, program=Path(sys.executable), arguments=arguments)


def _item(number: int, message: Message) -> Item:
    name = f"past-{number}"
    if message.speaker is Speaker.USER:
        sender, text = sender_and_text(message.text)
        return Item(name, Kind.PROMPT, title=sender, text=text)
    if message.speaker is Speaker.TOOL:
        return Item(name, Kind.TOOL, title=message.text)
    return Item(name, Kind.TEXT, text=message.text)
