"""The real Claude Code and Codex work with each other through wherry's MCP tools."""

import json

import pytest

from wherry_plugins.testkit.api import CallTool, Hold, Say, eventually

pytestmark = pytest.mark.slow

ANSWER = "The tests pass on my side."
DONE = "That is all done."


def tool(name, /, **arguments):
    return CallTool(f"mcp__wherry__{name}", arguments)


TEAMWORK = (
    tool("pane_open", agent="codex", name="helper"),
    tool("pane_send", pane="helper", text="run the tests", wait=True),
    tool("pane_close", pane="helper"),
)


@pytest.fixture
def lead(claude, codex, engine, model, project):
    """Starts Claude Code on a script. Its own prompts are out of the way, unless `prompts`."""
    for cli in (claude, codex):
        cli.trust(project.path)
    model.on("run the tests", Say(ANSWER))

    def start(config, *steps, prompts=False):
        engine.configure(config)
        if not prompts:
            claude.configure({"permissions": {"allow": ["mcp__wherry"]}})
        model.on("lead the work", *steps, Say(DONE))
        return engine.open("--agent", "claude", "--prompt", "lead the work")

    return start


def results(engine, model, pane, prompt="lead the work"):
    engine.wait_text(pane, DONE, timeout=90)
    return [turn for turn in model.turns if prompt in turn.prompt][-1].results


def names(engine):
    return [card["name"] for card in engine.json("pane", "list")]


def asked(engine, words):
    """The one request in the inbox, once it has these words."""

    def waiting():
        items = engine.json("approval", "list")
        return items if any(words in each["detail"] for each in items) else None

    [item] = eventually(waiting, f"a request to {words}", 60, show=engine.logs)
    return item["id"]


@pytest.mark.parametrize("preset", ["autonomous", "guarded"])
def test_claude_opens_codex_gets_its_answer_and_closes_it(preset, lead, engine, model):
    pane = lead(f"autonomy.preset = '{preset}'", *TEAMWORK)
    opened, answer, closed = results(engine, model, pane)
    assert "Opened helper (p2)" in opened
    assert answer == ANSWER
    assert "Closed helper" in closed
    assert names(engine) == ["claude"]
    header = "[wherry turn t2 from agent claude in pane p1]"
    assert any(turn.prompt.startswith(header) for turn in model.turns)


def test_manual_asks_before_opening_and_then_the_pane_is_its_own(lead, engine, model):
    pane = lead("autonomy.preset = 'manual'", *TEAMWORK)
    request = asked(engine, "runs codex")
    assert names(engine) == ["claude"]
    engine.json("approval", "approve", request)
    opened, answer, closed = results(engine, model, pane)
    assert opened.startswith("The person approved it.")
    assert answer == ANSWER
    assert "Closed helper" in closed


def test_a_deny_rule_refuses_the_same_script(lead, engine, model):
    pane = lead("autonomy.actions = {'pane.open' = 'deny'}", *TEAMWORK)
    refused, *rest = results(engine, model, pane)
    assert "policy does not let an agent open a pane" in refused
    assert ["there is no pane helper" in each for each in rest] == [True, True]
    assert (names(engine), engine.json("approval", "list")) == (["claude"], [])


def test_guarded_asks_before_a_looser_profile_or_closing_anothers_pane(lead, engine, model):
    engine.open("--agent", "codex", "--name", "theirs")
    looser = tool("pane_open", agent="codex", profile="autonomous")
    pane = lead("autonomy.preset = 'guarded'", looser, tool("pane_close", pane="theirs"))
    engine.json("approval", "reject", asked(engine, "prompts off"), "--reason", "keep them on")
    closing = asked(engine, "close pane theirs")
    assert names(engine) == ["theirs", "claude"]
    engine.json("approval", "approve", closing)
    rejected, closed = results(engine, model, pane)
    assert "keep them on" in rejected
    assert "approved" in closed
    assert names(engine) == ["claude"]


def test_a_wait_outlasts_its_time_limit_and_an_engine(lead, engine, model):
    model.on("run the tests slowly", working := Hold(), Say(ANSWER))
    send = tool("pane_send", pane="helper", text="run the tests slowly", wait=True, timeout=0.1)
    pane = lead("", TEAMWORK[0], send, tool("turn_wait", turn="t2"))
    working.wait_reached()
    eventually(lambda: "turn_wait" in engine.json("pane", "show", "p1")["activity"], "the wait")
    engine.kill()
    working.release()
    _, early, answer = results(engine, model, pane)
    assert 'call turn_wait with {"turn":"t2"}' in early
    assert answer == ANSWER
    assert "MCP" not in engine.read(pane)


def test_under_standard_only_reading_passes_the_clis_own_prompt(agent_cli, engine, model, project):
    agent_cli.trust(project.path)
    general = tool("operation", name="pane.show", arguments={"pane": "cat"})
    starting = tool("pane_open", command=["cat"])
    model.on("lead the work", tool("pane_list"), starting, general, Say(DONE))
    pane = engine.open("--agent", agent_cli.name, "--prompt", "lead the work")
    for passed, open_panes in [(1, [agent_cli.name]), (2, [agent_cli.name, "cat"])]:
        eventually(lambda n=passed: any(len(t.results) == n for t in model.turns), "a result")
        engine.wait_state(pane, "needs_you")
        assert (len(model.turns[-1].results), names(engine)) == (passed, open_panes)
        approval = asked(engine, "cat")
        detail = json.loads(engine.json("approval", "show", approval)["detail"])
        assert detail == (starting, general)[passed - 1].arguments
        engine.json("approval", "approve", approval)
    listed, opened, shown = results(engine, model, pane)
    assert ("working" in listed, "Opened cat" in opened, "opened_by" in shown) == (True,) * 3


def test_the_first_turn_is_briefed_and_a_fork_is_told_its_pane(agent_cli, engine, model, project):
    def briefed(prompt):
        first = next(each for each in model.requests if each.turn and prompt in each.turn.prompt)
        return json.dumps(first.body).rpartition("You run in wherry pane ")[2]

    agent_cli.trust(project.path)
    model.on("say hello", Say(DONE))
    model.on("say more", Say(ANSWER))
    pane = engine.open("--agent", agent_cli.name, "--prompt", "say hello")
    engine.wait_text(pane, DONE)
    engine.wait_state(pane, "idle")
    engine.wait_text(engine.json("pane", "fork", pane["id"], "--prompt", "say more"), ANSWER)
    assert (briefed("say hello")[:2], briefed("say more")[:2]) == ("p1", "p2")
    assert "Only the person answers" in briefed("say hello")
    assert f"share your checkout with {agent_cli.name} (p1)" in briefed("say more")


def test_a_connected_cli_has_one_server_in_a_pane_and_works_outside(
    agent_cli, engine, model, project, sandbox
):
    def relays():
        return [
            each for each in sandbox.processes() if "wherry_plugins.mcp.relay" in each.cmdline()
        ]

    agent_cli.trust(project.path)
    engine.json("agent", "connect", agent_cli.name, "--yes")
    model.on("look around", tool("pane_list"), Say(DONE))
    pane = engine.open("--agent", agent_cli.name, "--prompt", "look around")
    assert "p1" in results(engine, model, pane, "look around")[0]
    assert len(relays()) == 1

    engine.json("engine", "stop", "--close-panes")
    allowed = ["--allowedTools", "mcp__wherry__pane_list", "--print"]
    patient = ["exec", "-c", "mcp_optional_startup_grace_ms=30000"]
    headless = {"claude": allowed, "codex": patient}[agent_cli.name]
    done = sandbox.run([agent_cli.name, *headless, "look around again"], cwd=project.path)
    assert (done.returncode, DONE in done.stdout) == (0, True), done.stderr
    assert "No panes are open" in model.turns[-1].results[0]
