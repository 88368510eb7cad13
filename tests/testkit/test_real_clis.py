import pytest

from wherry_plugins.testkit.api import (
    Ask,
    CallTool,
    Claude,
    Fail,
    Hold,
    Run,
    Say,
    Subagent,
    UsageLimit,
    WriteFile,
)


def start(cli, repo, prompt, *flags):
    cli.trust(repo.path)
    if cli.name == "codex":
        flags = ("--no-daemon", *flags)  # its daemon copies 400 MB into the home
    return cli.sandbox.terminal([cli.name, *flags, "--", prompt], cwd=repo.path)


def test_a_plain_start_asks_is_approved_edits_and_finishes(agent_cli, sandbox, model, repo):
    model.on("fix the bug", Run("touch ran"), WriteFile("src/a.txt", "hi\n"), Say("It is mended."))
    agent_cli.trust(repo.path)
    terminal = sandbox.terminal([agent_cli.name], cwd=repo.path)
    terminal.wait_text(agent_cli.ready)
    terminal.paste("Please fix the bug now")
    terminal.send("\r")

    terminal.wait_text(agent_cli.asks)
    assert not (repo.path / "ran").exists()
    agent_cli.approve(terminal)
    if agent_cli.name == "claude":
        terminal.wait_text("Do you want to create a.txt?")
        agent_cli.approve(terminal)
    terminal.wait_text("It is mended.")

    assert (repo.path / "ran").exists()
    assert (repo.path / "src/a.txt").read_text() == "hi\n"
    assert [len(turn.results) for turn in model.turns] == [0, 1, 2]
    assert len(model.requests) > len(model.turns), "the request for a title took no step"


def test_two_agents_share_one_model(claude, codex, model, repo):
    hold = Hold()
    model.on("first job", hold, Say("The first is done."))
    model.on("second job", Say("The second is done."))
    held = start(claude, repo, "first job")
    hold.wait_reached()
    start(codex, repo, "second job").wait_text("The second is done.")
    assert "The first is done." not in held.text()
    hold.release()
    held.wait_text("The first is done.")


def test_the_prompt_after_an_interrupt_picks_its_own_script(agent_cli, model, repo):
    model.on("slow job", Say("Starting now.\n\n"), Hold())
    model.on("other job", Say("The other is done."))
    terminal = start(agent_cli, repo, "slow job")
    terminal.wait_text("Starting now.")
    terminal.send("\x1b")
    terminal.wait_text("nterrupted")
    terminal.paste("other job")
    terminal.send("\r")
    terminal.wait_text("The other is done.")


def test_approving_answers_one_prompt_only(agent_cli, model, repo):
    model.on("job", Run("touch one"), Run("touch two"))
    terminal = start(agent_cli, repo, "job")
    agent_cli.approve(terminal)
    terminal.wait_text("$ touch two")
    terminal.wait_text(agent_cli.asks)
    assert [file.name for file in repo.path.glob("[!.]*")] == ["one"]


def test_any_tool_can_be_called_by_name(agent_cli, model, repo):
    file = repo.write("note", "a rare word")
    calls = {
        "claude": CallTool("Read", {"file_path": str(file)}),
        "codex": CallTool("exec_command", {"cmd": "cat note"}),
    }
    model.on("job", calls[agent_cli.name], Say("I have read it."))
    start(agent_cli, repo, "job").wait_text("I have read it.")
    assert "a rare word" in model.turns[-1].results[0]


def test_a_question_is_shown(agent_cli, model, repo):
    model.on("paint", Ask("Which colour?", ("Red", "Blue")))
    assert "Which colour?" in start(agent_cli, repo, "paint").wait_text("Blue")


def test_an_api_error_is_shown(agent_cli, model, repo):
    model.on("job", Fail(400, "out of cheese"))
    start(agent_cli, repo, "job").wait_text("out of cheese")


def test_a_passing_error_is_retried(agent_cli, model, repo):
    model.on("job", Fail(500, times=1), Say("It worked."))
    start(agent_cli, repo, "job").wait_text("It worked.")
    assert len(model.turns) == 2


def test_a_usage_limit_is_shown(agent_cli, model, repo):
    if agent_cli.name == "claude":
        agent_cli.use_subscription()
    model.on("job", UsageLimit())
    start(agent_cli, repo, "job").wait_text("ve hit your")


def test_a_subagent_follows_its_own_script(claude, model, repo):
    model.on("delegate", Subagent("count the files"), Say("Handed over."))
    model.on("count the files", Say("There are nine."))
    model.on("There are nine.", Say("Nine, I hear."))
    start(claude, repo, "delegate").wait_text("Nine, I hear.")


@pytest.mark.parametrize("flags", [(), ("--model", "other")], ids=["javascript", "functions"])
def test_codex_runs_a_script_unasked_in_a_mode_that_never_asks(codex, model, repo, flags):
    model.on("job", Run("echo one > a"), WriteFile("b", "two\nEOF\n"), Say("Both are there."))
    flags = ("--ask-for-approval", "never", *flags)
    start(codex, repo, "job", *flags).wait_text("Both are there.")
    assert [(repo.path / name).read_text() for name in "ab"] == ["one\n", "two\nEOF\n"]


def test_asking_for_a_real_cli_isolates_and_marks_the_test(claude, sandbox, request):
    assert sandbox.isolated
    assert request.node.get_closest_marker("agents")


def test_a_real_cli_is_refused_outside_an_isolated_sandbox(sandbox, model, installed_agents):
    with pytest.raises(ValueError, match="only in an isolated sandbox"):
        Claude(sandbox, model, installed_agents)
    assert not (sandbox.bin / "claude").exists()
