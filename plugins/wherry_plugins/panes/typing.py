"""`pane type`: raw input."""

from typing import Annotated

import attrs
import trio

from wherry.api import Access, Arg, BadInput, Call, Refused, Target, Verdict, operation
from wherry_plugins.panes.autonomy import has_prompts
from wherry_plugins.panes.destructive import refuse_destructive
from wherry_plugins.panes.service import Panes
from wherry_plugins.panes.targets import OnePane, the_pane
from wherry_plugins.terminals.api import Terminals

ENTER_DELAY = 0.25
"""Agent CLIs take an Enter soon after a burst of text for part of a paste: Codex, for 0.15 s."""


@attrs.frozen
class Typing(OnePane):
    text: Annotated[str, Arg("the keys, or - for standard input", stdin=True)]
    enter: Annotated[bool, Arg("press Enter afterwards")] = False


async def _the_keys(call: Call, request: Typing) -> Target:
    target = await the_pane(f"type {request.text!r}{' and Enter' * request.enter} into")(
        call, request
    )
    pane = call.context.get(Panes).get(target.id)
    if pane and pane.agent and not call.caller.is_person:
        raise Refused(
            f"only the person types into an agent's pane, since keys can answer its questions."
            f" `wherry pane send {pane.id} TEXT` gives it a turn."
        )
    return attrs.evolve(target, looser=has_prompts(call))


@operation(
    "pane.type",
    access=Access(Verdict.ALLOW, Verdict.ALLOW, guarded=Verdict.ASK, manual=Verdict.ASK),
    target=_the_keys,
)
async def type_into(call: Call, request: Typing) -> None:
    """Type into a pane: every byte as it is, in order."""
    pane, terminals = call.context.get(Panes).judged(call), call.context.get(Terminals)
    try:
        keys = request.text.encode(errors="surrogateescape")
    except UnicodeEncodeError as error:
        raise BadInput(f"cannot type the text: {error.reason}.") from error
    refuse_destructive(request.text, pane.profile)
    if request.enter and pane.agent and keys:
        await terminals.write(pane.id, keys)
        await trio.sleep(ENTER_DELAY)
        keys = b""
    await terminals.write(pane.id, keys + b"\r" * request.enter)
