"""The browser's process: started on demand, and gone when it should be."""

import pytest

from wherry_plugins.testkit.api import eventually

pytestmark = [pytest.mark.engine, pytest.mark.browser]


def test_it_starts_on_demand_recovers_and_stops(agent, world):
    engine = world.engine
    world.engine.configure('[browser]\nprogram = "no-such-browser"')
    assert "no such program" in agent("open", agent.url, code=1)
    assert [e["health"] for e in engine.json("doctor") if e["name"] == "browser"] == ["warning"]
    broken = world.sandbox.script("broken", "echo no libnss3 >&2")
    world.engine.configure(f'[browser]\nprogram = "{broken}"')
    assert "cannot start the browser: no libnss3" in agent("open", agent.url, code=1)

    world.configure()
    assert world.browsers() == []
    agent("open", f"{agent.url}/cookie?signed=in")
    (browser,) = world.browsers()
    assert [each for each in browser.net_connections() if each.status == "LISTEN"] == []
    assert f"--user-data-dir={world.sandbox.wherry_home}" in " ".join(browser.cmdline())

    for child in browser.children(recursive=True):
        if "--type=renderer" in " ".join(child.cmdline()):
            child.kill()
    eventually(lambda: "No page" in agent("list"), "the page to be lost")
    assert "crashed" in agent("snapshot", code=2)
    agent("open", agent.url)
    browser.kill()
    eventually(lambda: not engine.json("browser", "list"), "the crash to be noticed")
    assert "The browser crashed" in agent("snapshot", code=2)
    assert '"[redacted] None"' in agent("open", f"{agent.url}/echo")  # still signed in

    engine.kill()
    eventually(lambda: not world.browsers(), "the browser to die with the engine")
    world.configure("idle_seconds = 0.5")
    agent("open", agent.url)
    eventually(lambda: not world.browsers(), "the browser to stop")
    assert "nobody was using it" in agent("snapshot", code=2)
