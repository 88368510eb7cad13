"""`wherry demo`. It has a home, an engine and a repository of its own."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from wherry.cli.arguments import Parser
from wherry.errors import BadInput, Failed

if TYPE_CHECKING:
    from wherry_plugins.testkit.api import Engine

_OF_THE_TERMINAL = ("TERM", "COLORTERM", "TERM_PROGRAM", "TMUX", "NO_COLOR")


def main(words: list[str]) -> int:
    """Take a one-minute tour with three scripted agents. It needs no account or key."""
    from wherry_plugins.demo.story import FILES, script
    from wherry_plugins.testkit.api import Engine, Repo, Sandbox, ScriptedModel

    parser = Parser("demo", main.__doc__ or "")
    parser.add_argument("--web", action="store_true", help="in the web app")
    frontend = "web" if vars(parser.parse_args(words)).get("web") else "tui"
    if frontend == "tui" and not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise BadInput("the demo needs a terminal, or --web.")
    if not shutil.which("git"):
        raise Failed("the demo needs git. Install it first.")
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        Sandbox() as sandbox,
        ScriptedModel(sandbox) as model,
        Engine(sandbox) as engine,
    ):
        script(model)
        (repo := Repo.create(sandbox)).commit("Open the shop", FILES)
        print(f"Starting three scripted agents in {repo.path} …", flush=True)
        engine.cwd = repo.path
        panes = _open_panes(engine, model.url, frontend)
        _in_web(engine) if frontend == "web" else _in_terminal(engine, panes)
    with suppress(OSError):
        print("The demo is over, and its files are gone. In a project of yours, run `wherry`.")
    return 0


def _open_panes(engine: "Engine", url: str, frontend: str) -> list[str]:
    from wherry_plugins.demo.story import MODEL, PROMPTS

    engine.configure("agents.check_versions = false")
    engine.json("trust", "add", engine.cwd)
    tour = ("--name", "tour", "--", "python3", "-P", "-m", "wherry_plugins.demo.tour", frontend)
    panes = [engine.open(*tour)["id"]]
    for name in PROMPTS:
        profile = "standard" if name == "tax" else "autonomous"
        options = ("--name", name, "--model", MODEL, "--base-url", f"{url}/v1")
        panes.append(
            engine.open("--agent", "wherry", "--worktree", "--profile", profile, *options)["id"]
        )
    engine.json("chat", "command", "tax", "/mode edits")
    return panes


def _in_terminal(engine: "Engine", panes: list[str]) -> None:
    sandbox, own = engine.sandbox, {name: os.environ.get(name) for name in _OF_THE_TERMINAL}
    argv = sandbox.command(["wherry", "tui", *(f"--show={each}" for each in panes)])
    with subprocess.Popen(argv, cwd=engine.cwd, env=sandbox.environment(own)) as app:
        try:
            app.wait()
        finally:
            app.terminate()  # so that it puts the terminal back


def _in_web(engine: "Engine") -> None:
    from wherry_plugins.web.api import show

    if (started := engine.run("web", "--no-open")).returncode:
        raise Failed(started.stderr.removeprefix("wherry: ").strip())
    url = started.stdout.strip()
    where = "It is opening in your browser." if show(url, "") else f"Open this link:\n{url}"
    print(f"{where}\nCtrl+C ends the demo.", flush=True)
    signal.pause()
