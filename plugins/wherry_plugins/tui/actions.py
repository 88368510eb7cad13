"""What the person can do to panes and approvals. Each function is a flow."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING, Any

from wherry.errors import BadInput, Refused
from wherry_plugins.tui.dialogs import Pager, Question
from wherry_plugins.tui.fleet import Card
from wherry_plugins.tui.prompt import Prompt
from wherry_plugins.tui.text import short_path

if TYPE_CHECKING:
    from wherry_plugins.tui.app import App


_DOING = {"pane.open": "Starting", "project.enter": "Starting", "pane.close": "Closing"}


class Cancelled(Exception):
    """The person pressed Esc, so the flow ends without a word."""


def confirm(app: App, title: str, question: str, yes: str, *, default: bool = True) -> bool:
    return bool(app.ask(Question(app, title, question, [yes, "Cancel"], int(not default))) == 0)


def accept(app: App, offer: dict[str, Any], cwd: str | None) -> bool:
    if not app.is_awaited:
        app.tell(f"{offer['question']}\nRun that again to answer.", "It needs your answer")
        return False
    is_trust = offer["operation"] == "trust.add"
    title, yes = ("Trust", "Trust it and open") if is_trust else (offer["accept"], "Yes")
    if is_accepted := confirm(app, title, offer["question"], yes, default=offer["default"]):
        reply = app.link.reply(offer["operation"], cwd, offer["arguments"], text=True)
        if not reply.get("passed", True):
            app.ask(Pager(app, "Not all of that worked", reply.get("text", "")))
    return is_accepted


def call(app: App, operation: str, arguments: dict[str, Any], cwd: str | None) -> dict[str, Any]:
    """The reply. What it is refused for, such as trust, is put to the person."""
    while True:
        try:
            with app.busy(_DOING.get(operation, operation.replace(".", " "))):
                return app.link.reply(operation, cwd, arguments, text=True)
        except Refused as refusal:
            if not isinstance(offer := refusal.details.get("offer"), dict):
                raise
        if not accept(app, offer, cwd):
            raise Cancelled


def run(app: App, operation: str, arguments: dict[str, Any], cwd: str | None) -> None:
    """Any operation. A pane that it opens is shown, and otherwise what it has to say."""
    known = set(app.fleet.cards)
    reply = call(app, operation, arguments, cwd)
    result, notices = reply["result"], reply["notices"]
    if (
        isinstance(result, dict)
        and {"id", "state", "port", "viewers"} <= result.keys()
        and result["id"] not in known
    ):
        app.welcome(result)
        app.tell("\n".join(notices), f"About {result['name']}", may_interrupt=False)
        return
    text = "\n\n".join(filter(None, [reply.get("text"), *notices]))
    text = text or ("There is no difference." if operation.endswith("diff") else "Done.")
    app.tell(text, operation.replace(".", " ").capitalize())
    if not reply.get("passed", True) and isinstance(result, dict) and result.get("offer"):
        accept(app, result["offer"], cwd)


def show(app: App, card: Card) -> None:
    app.go_to(card["id"])


def scroll(app: App, card: Card) -> None:
    app.go_to(card["id"])
    app.stage.scroll_back()


def split_with(app: App, card: Card) -> None:
    """Put it on screen beside the others, or take it off."""
    panes = [tile.pane for tile in app.stage.tiles]
    if card["id"] in panes and len(panes) > 1:
        panes.remove(card["id"])
    elif card["id"] not in panes and len(panes) >= app.stage.most:
        raise BadInput(f"this window has room for {app.stage.most}.")
    elif card["id"] not in panes:
        panes.append(card["id"])
    app.stage.show(panes, card["id"])
    app.say(f"{len(panes)} on screen. Esc shows them.")


def close(app: App, card: Card, *, ask: bool = True) -> None:
    busy = {"working": "It is working. ", "needs_you": "It is waiting for you. "}.get(
        card["state"], ""
    )
    question = f"{busy}Its processes end. Its conversation stays, and so does any changed worktree."
    if (
        ask
        and card["state"] != "exited"
        and not confirm(app, f"Close {card['name']}?", question, "Close")
    ):
        return
    text = call(app, "pane.close", {"pane": card["id"]}, app.fleet.root)["text"]
    if card["project"] != app.fleet.root:
        text += f"\nTo come back: /new {_typed(card['project'])}, then /resume."
    app.tell(text, "Closed", may_interrupt=False)


def _typed(folder: str) -> str:
    short = short_path(folder)
    return (
        short
        if shlex.quote(short.lstrip("~")) == short.lstrip("~") and folder.count("/") > 1
        else f'"{short}"'
    )


def pin(app: App, card: Card) -> None:
    app.link.call("pane.pin", pane=card["id"], pinned=not card["pinned"])


def rename(app: App, card: Card) -> None:
    if (name := app.ask(Prompt(app, "New name:", card["name"]))) and name != card["name"]:
        app.link.call("pane.rename", pane=card["id"], name=name.strip())


def diff(app: App, card: Card) -> None:
    run(app, "changes.diff", {"pane": card["id"]}, card["dir"])


def answer(app: App, card: Card) -> None:
    if asked := next((each for each in app.fleet.approvals if each["pane"] == card["id"]), None):
        review(app, asked["id"])


def review(app: App, approval: str) -> None:
    item = call(app, "approval.show", {"id": approval}, app.fleet.root)["result"]
    if not app.is_awaited:
        return
    if item["kind"] == "question":  # its pane has the box to answer in
        app.go_to(item["pane"])
        return
    who, where = app.fleet.name_of(item["pane"]), short_path(item["dir"] or "?")
    text = (
        item["detail"]
        if item["detail"] == item["summary"]
        else f"{item['summary']}\n\n{item['detail']}"
    )
    keys = {"y": "approve once", "n": "reject", "r": "reject with a reason"}
    if item["kind"] == "step":
        keys = {"y": "I have done it", "n": "decline", "r": "decline with a reason"}
    elif item["kind"] == "arming":
        keys = {"y": "arm it", "n": "decline", "r": "decline with a reason"}

    def is_open() -> bool:
        return any(each["id"] == approval for each in app.fleet.approvals)

    key = app.ask(Pager(app, f"{who} asks, in {where}", text, keys, is_open))
    reason = app.ask(Prompt(app, "Reason:")) if key == "r" else ""
    if key == "y":
        run(app, "approval.approve", {"id": approval}, app.fleet.root)
    elif key and reason is not None:
        run(app, "approval.reject", {"id": approval, "reason": reason}, app.fleet.root)


def choose_view(app: App) -> None:
    views = call(app, "view.list", {}, app.fleet.root)["result"]
    choices = [f"{view['title']}  /{view['name']}" for view in views]
    if (chosen := app.ask(Question(app, "Views", "", choices))) is not None:
        app.open_view(views[chosen])
