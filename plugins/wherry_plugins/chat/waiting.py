"""Puts what chats ask into the inbox."""

import os
from contextlib import suppress

from wherry.api import ApprovalStatus, BadInput, Call, Context, WherryError, decode
from wherry_plugins.chat.link import asking, order
from wherry_plugins.chat.model import Item, Kind, Update
from wherry_plugins.chat.program.serving import address
from wherry_plugins.inbox import api as inbox
from wherry_plugins.panes.api import Pane, PaneChanged, PaneClosed, Panes, State


class Asks:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._by_pane: dict[str, dict[str, Item]] = {}

    def waiting(self) -> list[inbox.Item]:
        panes = self._context.get(Panes)
        return [
            inbox.Item(
                id=item.id,
                pane=name,
                summary=" ".join(item.title.split()),
                detail=item.text or item.title,
                dir=str(pane.dir),
                asked=inbox.asked_at(item.time),
                status=ApprovalStatus.PENDING,
                kind=inbox.Kind.QUESTION if item.kind is Kind.QUESTION else inbox.Kind.REQUEST,
                choices=item.choices,
                is_secret=item.is_secret,
            )
            for name, items in self._by_pane.items()
            if (pane := panes.get(name))
            for item in items.values()
        ]

    async def answer(self, call: Call, name: str, *, approve: bool, reason: str) -> None:
        for pane in self._context.get(Panes):
            if name in self._by_pane.get(pane.id, ()):
                await order(self._context, pane, answer=name, is_yes=approve, text=reason)
                self._by_pane.get(pane.id, {}).pop(name, None)
                return
        raise BadInput(f"{name} is no longer open. `wherry approval list` shows what is.")

    async def follow_panes(self) -> None:
        context, panes = self._context, self._context.get(Panes)
        with context.bus.subscribe(PaneChanged, PaneClosed) as changes:
            for pane in panes:
                self._see(pane)
            async for change in changes:
                if isinstance(event := change.event, PaneClosed):
                    with suppress(FileNotFoundError):
                        os.unlink(address(context.folders.run, event.id))
                elif not isinstance(event, PaneChanged) or event.card.chat:
                    for pane in panes:
                        self._see(pane)

    def _see(self, pane: Pane) -> None:
        if pane.agent and pane.id not in self._by_pane:
            card = self._context.get(Panes).refresh(pane)
            if card.chat and card.pid and card.state is not State.EXITED:
                self._by_pane[pane.id] = {}
                self._context.nursery.start_soon(self._follow, pane)

    async def _follow(self, pane: Pane) -> None:
        with suppress(WherryError):
            async with asking(self._context, pane, {"follow": "asks"}) as lines:
                while True:
                    update = decode(await lines.receive(), Update, "a chat", extra_ok=True)
                    self._take(pane, update)
        self._take(pane, None)
        del self._by_pane[pane.id]

    def _take(self, pane: Pane, update: Update | None) -> None:
        before = self._by_pane[pane.id]
        items = {} if update is None or update.is_fresh else dict(before)
        items |= {each.id: each for each in (update.items if update else ())}
        # One that policy asked is listed already, under its own id.
        self._by_pane[pane.id] = {k: each for k, each in items.items() if each.approval == k}
        if self._by_pane[pane.id] != before or (update and update.items):
            self._context.bus.publish(inbox.WaitingChanged(pane.id, None))
