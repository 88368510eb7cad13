"""Rows about agents' states and turns."""

import os
import random
import signal
import statistics
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil

from wherry.connection import Connection
from wherry.errors import WherryError
from wherry.runtime import RunFolder
from wherry_plugins.testkit.api import Claude, Codex, Engine, Repo, Run, Sandbox, Say, ScriptedModel

from .contenders import PROGRAM, Wherry

CLIS = {"claude": Claude, "codex": Codex}


def connect(sandbox):
    return closing(Connection(RunFolder(str(sandbox.wherry_home / "run"))))


def events(sandbox):
    """Each event as a frontend gets it, with the time that it arrived."""
    with connect(sandbox) as connection:
        for reply in connection.replies("events", {}):
            yield time.time(), reply["item"]["kind"], reply["item"]["data"]


def percentiles(seconds):
    p99 = statistics.quantiles(seconds, n=100, method="inclusive")[98]
    return {"p50 ms": statistics.median(seconds) * 1000, "p99 ms": p99 * 1000}


def state_latency(changes=400):
    """Sixteen hidden agents spin, and change state now and then, saying when they did."""
    with Wherry() as wherry:
        program = wherry.sandbox.script("changer", f"exec {' '.join(PROGRAM)} change")
        wherry.engine.json("config", "set", "agents.paths.claude", program)
        for _ in range(16):
            wherry.engine.open("--agent", "claude", "--no-worktree")
        time.sleep(3)
        began, delays = time.time(), {}
        for arrived, kind, data in events(wherry.sandbox):
            with suppress(TypeError, ValueError):
                if kind == "pane.changed" and (sent := float(data["card"]["activity"])) > began:
                    delays.setdefault(sent, arrived - sent)
            if len(delays) == changes:
                break
        return [percentiles(list(delays.values())), {}]


class Fleet(ExitStack):
    """Real agents on the scripted model."""

    def __init__(self, names):
        super().__init__()
        self.sandbox = sandbox = self.enter_context(Sandbox(isolated=True))
        self.model = self.enter_context(ScriptedModel(sandbox))
        self.engine = engine = self.enter_context(Engine(sandbox))
        repo = Repo.create(sandbox)
        repo.commit("Start", {"README.md": "# shop\n"})
        engine.cwd = repo.path
        engine.json("trust", "add", repo.path)
        engine.json("config", "set", "autonomy.hourly_turns", "1000")
        for name in set(names):
            CLIS[name](sandbox, self.model, Path(os.environ["WHERRY_TEST_AGENTS"])).trust(repo.path)
        self.panes = [engine.open("--agent", name, "--no-worktree") for name in names]
        for pane in self.panes:
            engine.wait_state(pane, "idle", 120)


def turn_latency(name, turns=40):
    """From the event that a pane is idle, to the event that its next turn is submitted."""
    with Fleet([name]) as fleet:
        fleet.model.on("next", Say("One moment, and that is done.", delay=0.1))
        with connect(fleet.sandbox) as connection:
            for _ in range(turns + 5):
                connection.call("pane.send", pane=fleet.panes[0]["id"], text="next")
        delays, idle_at, state = [], None, None
        for arrived, kind, data in events(fleet.sandbox):
            if kind == "pane.changed":
                idle_at = (
                    arrived if (state, data["card"]["state"]) == ("working", "idle") else idle_at
                )
                state = data["card"]["state"]
            elif kind == "turn.changed" and data["status"] == "submitted" and idle_at:
                delays.append(arrived - idle_at)
                idle_at = None
            if len(delays) == turns:
                break
        return [percentiles(delays), {}]


def turns_under_fire(count=500):
    """Four agents in a chain send turns. One in ten opens a dialog, and the engine keeps dying."""
    with Fleet(["claude", "codex", "claude", "codex"]) as fleet:
        engine, done, seen = fleet.engine, threading.Event(), Counter()
        jobs = [f"job-{number:04}" for number in range(count)]
        for job in jobs:
            fleet.model.on(job, *[Run(f"touch {job}")] * job.endswith("0"), Say(f"did {job}"))

        def send_all(place):
            sender = psutil.Process(fleet.panes[place - 1]["pid"]).environ()["WHERRY_TOKEN"]
            words = ("pane", "send", fleet.panes[place]["id"], "--wait", "--timeout", "120")
            mine = [job for number, job in enumerate(jobs) if (number + number // 20) % 4 == place]
            options = {"env": {"WHERRY_TOKEN": sender if place else None}, "timeout": 200}
            return {job: engine.run(*words, job, **options) for job in mine}

        def kill():
            pick = random.Random(5)
            while not done.wait(pick.uniform(1, 6)):
                with suppress(WherryError), connect(fleet.sandbox) as connection:
                    os.kill(connection.greeting["pid"], signal.SIGKILL)
                    seen["kills"] += 1

        def approve():
            """Slowly, so that turns have time to go astray."""
            while not done.wait(1):
                with suppress(WherryError), connect(fleet.sandbox) as connection:
                    for approval in connection.call("approval.list"):
                        seen[approval["summary"].split()[-1]] += 1
                        connection.call("approval.approve", id=approval["id"])

        with ThreadPoolExecutor(6) as pool:
            chores = [pool.submit(kill), pool.submit(approve)]
            try:
                results = {
                    job: r for part in pool.map(send_all, range(4)) for job, r in part.items()
                }
            finally:
                done.set()
            for chore in chores:
                chore.result()
        prompts = [turn.prompt for turn in fleet.model.turns if not turn.results]
        lost = [job for job in jobs if results[job].stdout != f"did {job}\n"]
        for job in lost:
            print(results[job])
        ran = [file.name for file in engine.cwd.glob("job-*")]
        figures = {
            "turns": count,
            "engine kills": seen["kills"],
            "dialogs": len(ran),
            "lost or wrong": len(lost),
            "doubled": sum(sum(prompt.count(job) for prompt in prompts) > 1 for job in jobs),
            "dialogs answered by a turn": sum(job not in seen for job in ran),
        }
        return [figures, {}]
