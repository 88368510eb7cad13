"""The relay outlives engines, and a call is neither lost nor done twice."""

import pytest

from wherry_plugins.testkit.api import eventually


def calls(sandbox, count):
    file = sandbox.home / "calls"
    eventually(lambda: file.exists() and len(file.read_text().split()) >= count, f"{count} calls")
    return file.read_text().split()


@pytest.mark.parametrize("how", ["kill", "restart"])
def test_only_a_repeatable_call_is_run_again_and_under_its_own_id(how, wire, engine, sandbox):
    again = wire.begin("probe_again")
    [first] = calls(sandbox, 1)
    once = wire.begin("probe_once")
    calls(sandbox, 2)
    engine.kill() if how == "kill" else engine.json("engine", "restart")
    assert "the result, then try again" in wire.result(once, failed=True)
    assert calls(sandbox, 3)[2] == first
    (sandbox.home / "gate").touch()
    assert wire.result(again) == "through"
    assert wire.call("probe_again") == "through"
    assert len(seen := calls(sandbox, 4)) == 4
    assert len(set(seen)) == 3


def test_an_idle_relay_leaves_a_stopped_engine_stopped_until_a_call(wire, engine):
    engine.json("engine", "stop")
    wire.start("ping")
    assert wire.reply()["result"] == {}
    assert not engine.json("engine", "status")["running"]
    assert "No panes" in wire.call("pane_list")


def test_a_call_fails_clearly_while_the_plugin_is_off_and_works_once_it_is_back(wire, engine):
    engine.configure("plugins.disabled = ['mcp']")
    engine.json("engine", "restart")
    assert "mcp plugin is not running" in wire.error("pane_list")
    engine.configure("")
    engine.json("engine", "restart")
    assert "No panes" in wire.call("pane_list")


def test_cancelling_ends_a_wait_but_never_a_change(wire, sandbox):
    for count, tool in enumerate(["probe_once", "probe_again"], start=1):
        call = wire.begin(tool)
        calls(sandbox, count)
        wire.send({"method": "notifications/cancelled", "params": {"requestId": call}})
    eventually((sandbox.home / "cancelled").exists, "the wait to be cancelled")
    (sandbox.home / "gate").touch()
    eventually((sandbox.home / "finished").exists, "the change to finish")
    assert "No panes" in wire.call("pane_list")
