import pytest

from wherry_plugins.testkit.api import Engine, is_running


def test_an_installed_plugin_is_found_through_its_entry_point(engine):
    engine.install_plugin("my-plugin", "raise ValueError('out of cheese')")
    plugins = {plugin["name"]: plugin for plugin in engine.json("plugin", "list")}
    assert "out of cheese" in plugins["my-plugin"]["reason"]


def test_the_engine_can_be_killed_and_is_stopped_on_closing(sandbox):
    with Engine(sandbox) as engine:
        first = engine.json("engine", "start")["pid"]
        engine.kill()
        assert not is_running(first)
        second = engine.json("engine", "start")["pid"]
        assert engine.pid == second != first
    assert not is_running(second)


def test_a_failing_command_shows_its_error(engine):
    with pytest.raises(AssertionError, match=r"`wherry no-such --json -- x` exited 2:\n.*no-such"):
        engine.json("no-such", "--", "x")
