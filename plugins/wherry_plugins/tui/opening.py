"""Starting agents: at launch, with Ctrl+N, and in another folder. Each function is a flow."""

from __future__ import annotations

import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wherry.errors import BadInput, WherryError
from wherry_plugins.tui import actions
from wherry_plugins.tui.dialogs import Question
from wherry_plugins.tui.fleet import Card
from wherry_plugins.tui.prompt import Completion, Prompt

if TYPE_CHECKING:
    from wherry_plugins.tui.app import App


def launch(app: App, *, carry_on: bool, show: list[str]) -> None:
    """Trust, lost conversations, and then the pane that most wants the person, or a new one."""
    with suppress(OSError):  # the engine says why
        app.folder = os.getcwd()
    app.fleet.root = actions.call(app, "project.enter", {}, None)["result"]["root"]
    app.link.folder = app.fleet.root
    try:
        app.link.call("session.offer")
    except WherryError as error:  # with no offer if that plugin is off, which is no hindrance
        if isinstance(offer := error.details.get("offer"), dict):
            actions.accept(app, offer, None)
    app.read_fleet()
    here = [card for card in app.fleet.cards.values() if card["project"] == app.fleet.root]
    if panes := [app.link.call("pane.show", pane=each)["id"] for each in show]:
        app.go_to(panes[0])
        app.stage.show(list(dict.fromkeys(panes))[: app.stage.most], panes[0])
    elif carry_on:
        _continue(app, here)
    elif live := [card for card in here if card["state"] != "exited"]:
        app.go_to(min(live, key=_urgency)["id"])
    else:
        new_agent(app)


def _continue(app: App, here: list[Card]) -> None:
    if not (found := app.link.call("session.list", limit=1)):
        raise BadInput(f"{app.fleet.root} has no saved conversation. Run `wherry` to start one.")
    if live := next((card for card in here if card["name"] == found[0]["pane"]), None):
        app.go_to(live["id"])
    else:
        actions.run(app, "session.resume", {"id": found[0]["id"]}, None)


def _urgency(card: Card) -> tuple[bool, bool, float]:
    """Whoever has needed you longest; otherwise the agent, or the shell, that changed last."""
    waiting = card["state"] == "needs_you"
    return not waiting, card["agent"] is None, card["since"] if waiting else -card["since"]


def new_agent(app: App, folder: str | None = None, *, pick: bool = False) -> None:
    """Like the one on screen. With no `folder`, it is where the app was started."""
    like = app.on_screen()
    home = app.folder if os.path.isdir(app.folder) else app.fleet.root
    place = actions.call(app, "project.enter", {"dir": folder or home}, home)["result"]
    if folder:  # the project's own top, unless that would leave the worktree that was named
        is_part = Path(place["root"]).is_relative_to(place["checkout"])
        folder = place["root"] if is_part else place["checkout"]
    request: dict[str, Any] = {"dir": folder or home, "size": app.stage.size_for_new()}
    request |= (
        _choice(app, like)
        if pick or not (like and like["agent"])
        else {key: like[key] for key in ("agent", "chat")}
    )
    if like and like["agent"] and like["agent"] == request.get("agent"):
        request |= {"model": like["model"], "profile": like["profile"], "sandbox": like["sandbox"]}
    actions.run(app, "pane.open", request, home)


def _choice(app: App, like: Card | None) -> dict[str, Any]:
    try:
        with app.busy("Looking for agents"):
            agents = app.link.call("agent.list")
    except WherryError:  # a shell is still of use without that plugin
        agents = []
    if not (found := [each for each in agents if each["installed"]]):
        hint = [
            "No agent CLI is installed, so this is your shell. `wherry demo` is a tour. To get one:"
        ]
        return {"greeting": "\n".join(hint + [f"  {e['title']}: {e['install']}" for e in agents])}
    if len(found) == 1 and not app.fleet.cards:
        return {"agent": found[0]["name"]}
    ways = [(each, False) for each in found]
    ways += [(each, True) for each in found if each["chat"] and each["terminal"]]
    ways += [(each, False) for each in agents if not (each["installed"] or each["looked"])]
    names = [each["name"] for each, _ in ways]
    default = names.index(like["agent"]) if like and like["agent"] in names else 0
    choices = [
        each["title"]
        + ", as a chat" * chat
        + f" ({each['latest']} is out)" * bool(each["outdated"])
        for each, chat in ways
    ]
    chosen = app.ask(Question(app, "Which agent?", "", [*choices, "Just a shell"], default))
    if chosen is None:
        raise actions.Cancelled
    return {"agent": names[chosen], "chat": ways[chosen][1]} if chosen < len(names) else {}


def base_folder(app: App) -> str:
    """Relative paths start from the project of the agent on screen."""
    return str(card["project"]) if (card := app.on_screen()) else app.fleet.root


def in_folder(app: App, typed: str) -> None:
    if app.is_classic:
        raise BadInput(
            f"the classic app holds one agent. Run wherry in that folder: cd {typed} && wherry"
        )
    try:
        words = (
            shlex.split(typed) if typed[:1] in "'\"" or "\\" in typed or '"' in typed else [typed]
        )
    except ValueError:
        raise BadInput(f"{typed} has a quote that is never closed.") from None
    if len(words) != 1:
        raise BadInput("/new takes one folder. Put all of its path in quotes.")
    new_agent(app, os.path.join(base_folder(app), os.path.expanduser(words[0])))


def ask_for_folder(app: App) -> None:
    if typed := app.ask(Prompt(app, "Folder:", complete=lambda text: folders(app, "", text))):
        in_folder(app, typed.strip())


def folders(app: App, before: str, typed: str) -> list[Completion]:
    start, _, stem = typed.rpartition("/")
    start += "/" * ("/" in typed)
    try:
        with (
            app.loop.away(),
            os.scandir(os.path.join(base_folder(app), os.path.expanduser(start))) as entries,
        ):
            names = sorted(
                each.name for each in entries if each.name.startswith(stem) and each.is_dir()
            )
    except (OSError, ValueError):
        return []
    shown = [name for name in names if name.isprintable() and (stem or not name.startswith("."))]
    return [Completion(f"{before}{start}{name}/", f"{name}/") for name in shown]


def in_worktree(app: App, name: str) -> None:
    """An agent in the named worktree, which is made first if there is none."""
    cwd = card["dir"] if (card := app.on_screen()) else app.fleet.root
    with app.busy("Looking for that worktree"):
        made = next(
            (each for each in app.link.call("worktree.list", cwd) if each["name"] == name), None
        )
    if made and made["holder"] in app.fleet.cards:
        app.go_to(made["holder"])
        return
    reply = (
        {"result": made, "notices": []}
        if made
        else actions.call(app, "worktree.create", {"name": name}, cwd)
    )
    new_agent(app, reply["result"]["dir"])
    app.tell("\n".join(reply["notices"]), "About the worktree", may_interrupt=False)
