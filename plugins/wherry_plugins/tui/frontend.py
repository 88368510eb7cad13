"""`wherry tui`, which a bare `wherry` opens."""

import json
import os
import signal
import sys
from contextlib import suppress
from typing import Any

from wherry.cli.arguments import Parser
from wherry.errors import BadInput, Refused, WherryError
from wherry_plugins.tui import actions, opening
from wherry_plugins.tui.app import App
from wherry_plugins.tui.console import Console
from wherry_plugins.tui.display import Display

_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)


def main(words: list[str]) -> int:
    """Work with a whole fleet in this terminal."""
    options = _options(words)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise BadInput("the terminal app needs a terminal. `wherry --help` lists the commands.")
    _pass_on(options)
    failures: list[WherryError] = []
    with Display() as display:
        app = App(display, classic=options.get("classic", False))
        console = Console(app)
        _handle_signals(app)
        app.loop.spawn(_launch, app, options, failures)
        app.loop.run(console.paint)
    if failures:
        raise failures[0]
    with suppress(OSError):
        print(_farewell(app), flush=True)
    return 0


def _options(words: list[str]) -> dict[str, Any]:
    parser = Parser("tui", main.__doc__ or "")
    parser.add_argument("--classic", action="store_true", help="hold a single agent")
    parser.add_argument("--continue", action="store_true", help="reopen the last conversation")
    parser.add_argument(
        "--show", action="append", metavar="ID", help="start with this pane on screen; repeatable"
    )
    parser.add_argument("--sandbox", action="store_true", help="confine every agent's commands")
    parser.add_argument("--api-key-env", metavar="VAR", help="holds the key for every agent")
    for flag, word, text in (
        ("--allow-tool", "T", "a tool that this project's agents need not ask about"),
        ("--add-dir", "DIR", "another folder that this project's agents may work in"),
    ):
        parser.add_argument(flag, action="append", metavar=word, help=f"{text}; repeatable")
    return vars(parser.parse_args(words))


def _pass_on(options: dict[str, Any]) -> None:
    """Every call carries this process's variables, so each agent that it opens gets these."""
    run = {
        k: options[k] for k in ("sandbox", "api_key_env", "allow_tool", "add_dir") if k in options
    }
    if "api_key_env" in run and not os.environ.get(run["api_key_env"]):
        raise BadInput("--api-key-env takes the name of an exported variable, and that is not set.")
    for number, each in enumerate(run.get("add_dir", ())):
        run["add_dir"][number] = os.path.abspath(os.path.expanduser(each))
        if not os.path.isdir(run["add_dir"][number]):
            raise BadInput(f"there is no folder {each}. Check --add-dir.")
    if run:
        os.environ["WHERRY_LAUNCH"] = json.dumps({"dir": os.getcwd(), **run})


def _launch(app: App, options: dict[str, Any], failures: list[WherryError]) -> None:
    try:
        opening.launch(app, carry_on=options.get("continue", False), show=options.get("show", []))
    except actions.Cancelled:
        failures.append(Refused("cancelled. Nothing was started."))
    except WherryError as error:
        failures.append(error)
    if failures:
        app.loop.is_running = False


def _handle_signals(app: App) -> None:
    for number in _ENDING_SIGNALS:
        signal.signal(number, lambda *_: setattr(app.loop, "is_running", False))
    signal.signal(signal.SIGWINCH, lambda *_: app.loop.signalled.append(app.display.measure))
    signal.signal(signal.SIGCONT, lambda *_: app.loop.signalled.append(app.display.take_over))


def _farewell(app: App) -> str:
    running = [card for card in app.fleet.cards.values() if card["state"] != "exited"]
    agents = sum(bool(card["agent"]) for card in running)
    count, noun = (agents, "agent") if agents else (len(running), "pane")
    if not count:
        return "Nothing is left running."
    subject = f"{count} {noun}s keep" if count > 1 else f"1 {noun} keeps"
    return f"{subject} running. `wherry` goes back, and `wherry agent stop` stops every agent."
