"""Strangers' plugins, installed as pip would, and what happens when they misbehave."""

import json

import pytest

from wherry_plugins.testkit.api import eventually

GREETER = '''
from typing import Annotated
import attrs
from wherry.api import *

WORD = Setting("greeter.word", str, "Hello", "How to greet.")

@attrs.frozen
class Greet:
    who: Annotated[str, Arg("whom to greet", stdin=True)]
    loudly: bool = False
    times: int = 1

@attrs.frozen
class Greeted(Event):
    kind = "greeter.greeted"
    who: str

@operation("greeter.greet", show=lambda result: result["text"])
async def greet(call: Call, request: Greet) -> dict:
    """Say hello."""
    context = call.context
    await context.store.execute("INSERT INTO greeted VALUES (?)", request.who)
    context.bus.publish(Greeted(request.who))
    text = f"{context.settings[WORD]} {request.who}{'!' * request.loudly}" * request.times
    return {"text": text, "count": len(await context.store.execute("SELECT * FROM greeted"))}

@operation("greeter.fault")
async def fault(call: Call, request: Nothing) -> None:
    """Raise."""
    raise KeyError("oops")

@hookimpl
def wherry_plugin():
    return Plugin(summary="Greets.", operations=[greet, fault], settings=[WORD], events=[Greeted],
                  migrations=["CREATE TABLE greeted (who TEXT)"])
'''

CHAIN = '''
import os, trio
from wherry.api import *
{service}

def note(text):
    with open(os.environ["HOME"] + "/order", "a") as file: print(text, file=file)

async def start(context):
    note("start {name}")
    context.cleanup.callback(note, "end {name}")
    for kind in {provides}: context.provide(kind, kind())

@operation("{name}.crash")
async def crash(call: Call, request: Nothing) -> None:
    """Crash a background task, and then wait."""
    async def fail(): raise RuntimeError("boom")
    call.context.nursery.start_soon(fail)
    await trio.sleep_forever()

@hookimpl
def wherry_plugin():
    return Plugin(summary="", requires={requires}, provides={provides},
                  start=start, operations=[crash])
'''


def states(engine):
    return {each["name"]: (each["state"], each["reason"]) for each in engine.json("plugin", "list")}


@pytest.fixture
def chain(engine):
    for name, service, requires, provides in [
        ("zbase", "class Base: pass", "[]", "[Base]"),
        ("above", "from wherry_test_zbase import Base", "[Base]", "[]"),
        ("aside", "", "[]", "[]"),
    ]:
        source = CHAIN.format(name=name, service=service, requires=requires, provides=provides)
        engine.install_plugin(name, source)
    return lambda: [
        line
        for line in (engine.sandbox.home / "order").read_text().splitlines()
        if "aside" not in line
    ]


def test_every_built_in_plugin_runs(engine):
    assert {state for state, _ in states(engine).values()} == {"running"}


def test_a_plugin_gets_a_command_help_a_setting_a_store_and_events(engine):
    engine.install_plugin("greeter", GREETER)
    assert engine.run("greeter", "greet", "you", "--loudly").stdout == "Hello you!\n"
    engine.json("config", "set", "greeter.word", "Hi")
    engine.json("engine", "restart")
    events = engine.sandbox.terminal(["wherry", "events", "--json", "--kind", "greeter.*"])
    events.wait_text("resync")
    assert engine.json("greeter", "greet", "-", "--times", "2", input="é") == {
        "text": "Hi éHi é",
        "count": 2,
    }
    heard = json.loads(events.wait_text("u00e9").splitlines()[1])
    assert (heard["kind"], heard["data"]) == ("greeter.greeted", {"who": "é"})
    assert "whom to greet" in engine.run("greeter", "greet", "--help").stdout
    assert "Say hello." in engine.run("--help").stdout
    assert engine.run("greeter", "greet", "\x1b[2J").stdout == "Hi \\x1b[2J\n"


def test_a_fault_in_an_operation_is_reported_and_goes_no_further(engine):
    engine.install_plugin("greeter", GREETER)
    done = engine.run("greeter", "fault")
    assert (done.returncode, "KeyError('oops')" in done.stderr, "engine.log" in done.stderr) == (
        1,
        True,
        True,
    )
    assert states(engine)["greeter"] == ("running", None)


DECLARE = "from wherry.api import *\n@hookimpl\ndef wherry_plugin():\n    "


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("raise ValueError('no good')", "ValueError: no good"),
        ("import sys; sys.exit(3)", "SystemExit"),
        ("def broken(", "SyntaxError"),
        ("x = 1", "needs a `wherry_plugin` hook"),
        (DECLARE + "return 1 / 0", "ZeroDivisionError"),
        (DECLARE + "return Plugin(summary='', api=99)", "built for plugin API 99"),
        (DECLARE + "return Plugin(summary='', provides=[int])", "did not provide it"),
        (
            DECLARE + "return Plugin(summary='', settings=[Setting('frontend', str, '', '')])",
            "the setting frontend already belongs to kernel",
        ),
        (GREETER.replace("class Greet:", "class Greet:\n    bad: 'Missing'"), "Missing"),
        (
            DECLARE + "return Plugin(summary='', start=lambda context: __import__('sys').exit(1))",
            "SystemExit",
        ),
    ],
    ids=range(10),
)
def test_a_broken_plugin_is_reported_and_panes_are_unharmed(engine, project, source, reason):
    pane = engine.open()
    engine.install_plugin("broken", source)
    engine.json("engine", "restart")
    eventually(
        lambda: reason in (states(engine)["broken"][1] or ""), "the reason", show=engine.logs
    )
    assert [(each["pid"], each["state"]) for each in engine.json("pane", "list")] == [
        (pane["pid"], "idle")
    ]


def test_a_plugin_that_failed_to_import_is_tried_again(engine):
    engine.install_plugin("greeter", "raise ValueError")
    assert "plugin list" in engine.run("greeter", "greet", "you").stderr
    engine.install_plugin("greeter", GREETER)
    eventually(lambda: engine.run("greeter", "greet", "you").returncode == 0, "the plugin to load")


def test_plugins_start_in_dependency_order_and_stop_in_reverse(engine, chain):
    engine.json("engine", "start")
    engine.json("engine", "stop")
    assert chain() == ["start zbase", "start above", "end above", "end zbase"]


def test_a_crash_restarts_the_plugin_and_only_its_dependants(engine, chain):
    done = engine.run("zbase", "crash")
    assert (done.returncode, "stopped in the middle" in done.stderr) == (1, True)
    eventually(
        lambda: chain()[-2:] == ["start zbase", "start above"] and len(chain()) == 6, "restarts"
    )
    assert (engine.sandbox.home / "order").read_text().count("aside") == 1
    assert "RuntimeError: boom" in engine.logs()


def test_each_plugin_can_be_switched_off(engine, chain):
    engine.configure("plugins.disabled = ['zbase']")
    found = states(engine)
    assert [found[name][0] for name in ("zbase", "above", "aside")] == [
        "disabled",
        "waiting",
        "running",
    ]
    assert "no running plugin provides Base" in engine.run("above", "crash").stderr
    engine.configure(f"plugins.disabled = {list(found)}\nterminals.history = 5")
    engine.json("engine", "restart")
    assert {state for state, _ in states(engine).values()} == {"disabled"}
    engine.json("config", "set", "plugins.disabled", "")


def test_one_failing_extension_does_not_lose_the_others(engine):
    hook = "\n@hookimpl\ndef wherry_doctor_check(context):\n    raise RuntimeError\n"
    engine.install_plugin("greeter", GREETER + hook)
    assert "git" in {finding["name"] for finding in engine.json("doctor")}


def test_a_plugin_that_is_slow_or_faulty_in_a_hook_holds_nobody_else_up(engine, project):
    engine.open()
    slow = "return Plugin(summary='', start=lambda context: __import__('trio').sleep_forever())"
    card = "\n@hookimpl\ndef wherry_pane_card(context):\n    return lambda card: 1 / 0\n"
    engine.install_plugin("slow", DECLARE + slow)
    engine.install_plugin("greeter", GREETER.replace('result["text"]', "1 / 0") + card)
    engine.json("engine", "restart")
    assert (len(engine.json("pane", "list")), states(engine)["slow"][0]) == (1, "starting")
    assert "ran, but its result cannot be shown" in engine.run("greeter", "greet", "you").stderr
    assert engine.json("greeter", "greet", "you")["count"] == 2


@pytest.mark.slow
def test_an_import_that_hangs_is_cut_short_and_named(engine):
    engine.install_plugin("stuck", "import time; time.sleep(600)")
    assert states(engine)["stuck"] == ("failed", "importing it took over 15 seconds.")
