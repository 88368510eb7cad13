"""A bare `wherry`: go to the pane that most wants you, or start one."""

import sys
from typing import Any

from wherry.cli.arguments import Parser
from wherry.cli.invoke import with_offers
from wherry.connection import Connection
from wherry.errors import WherryError
from wherry.runtime import RunFolder
from wherry.text import inert
from wherry_plugins.terminals.viewer import report, view, window_size


def main(words: list[str]) -> int:
    Parser("attach", __doc__).parse_args(words)
    cols, rows = window_size()
    with Connection.starting(RunFolder()) as engine:
        live = [pane for pane in engine.call("pane.list") if pane["state"] != "exited"]
        pane = min(live, key=_urgency) if live else _open(engine, f"{cols}x{rows}")
        stream = engine.call("pane.attach", pane=pane["id"])
    ending = view(stream)
    report(stream, ending)
    # One that failed stays, so that its last screen can be read.
    if ending == ("exited", 0):
        with Connection.starting(RunFolder()) as engine:
            print(next(engine.replies("pane.close", {"pane": pane["id"]}, text=True))["text"])
    return 0


def _urgency(pane: dict[str, Any]) -> tuple[bool, bool, float]:
    """Whoever has needed you longest; otherwise the agent, or the shell, that changed last."""
    waiting = pane["state"] == "needs_you"
    return not waiting, pane["agent"] is None, pane["since"] if waiting else -pane["since"]


def _open(engine: Connection, size: str) -> dict[str, Any]:
    try:
        agents = engine.call("agent.list")
    except WherryError as error:  # a shell is still of use without that plugin
        print(f"wherry: {error}", file=sys.stderr)
        agents = []
    agent = next((each["name"] for each in agents if each["installed"]), None)
    pane: dict[str, Any] = with_offers(
        engine, lambda: engine.call("pane.open", agent=agent, size=size)
    )
    if agent is None and agents:
        print("No agent CLI is installed, so this is your shell. To get one:")
        for each in agents:
            print(inert(f"  {each['title']}: {each['install']}"))
    return pane
