"""A turn reaches only an empty input box, exactly once."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from wherry_plugins.testkit.api import eventually


def send(engine, agent, text, *options, **more):
    return engine.json("pane", "send", agent.id, text, *options, **more)


def held(engine, turn, why):
    def note():
        return next(
            each["note"] for each in engine.json("turn", "list") if each["id"] == turn["id"]
        )

    eventually(lambda: why in (note() or ""), f"the turn to wait because {why!r}:", show=note)


def outcome(engine, turn):
    done = engine.run("turn", "wait", turn["id"], "--timeout", "40", "--json")
    assert done.stdout, done.stderr + engine.logs()
    return json.loads(done.stdout)


def test_turns_go_in_order_under_a_header_and_each_gets_its_own_answer(engine, stand_in):
    agent = stand_in("--prompt", "first hold", state="working")
    second = send(engine, agent, "\ufeff!second\r\nline\x1b[201~\x03\n")
    assert (second["status"], engine.json("pane", "show", agent.id)["queued"]) == ("queued", 1)
    held(engine, {"id": "t1"}, "working")
    agent.order("finish")
    third = send(engine, agent, "-", "--wait", input="third é")
    assert (third["status"], third["answer"]) == ("answered", "did third é")
    assert outcome(engine, {"id": "t1"})["answer"] == "did first hold"
    assert agent.prompts() == [
        "[wherry turn t1 from the person]\nfirst hold",
        "[wherry turn t2 from the person]\n!second\nline[201~",
        "[wherry turn t3 from the person]\nthird é",
    ]
    assert engine.run("pane", "send", agent.id, "plain", "--wait").stdout == "did plain\n"


def test_b1_nothing_is_typed_into_a_dialog(engine, stand_in):
    agent = stand_in()
    agent.order("ask rm notes")
    engine.wait_state(agent.id, "needs_you")
    turn = send(engine, agent, "hello")
    held(engine, turn, "needs the person")
    engine.type(agent.id, "1")
    assert (outcome(engine, turn)["status"], agent.dialog_keys()) == ("answered", "1")


def test_b1_a_dialog_that_opens_after_the_paste_gets_no_enter(engine, stand_in):
    agent = stand_in("--", "--ask-on-paste")
    turn = send(engine, agent, "hello")
    held(engine, turn, "needs the person")
    assert agent.dialog_keys() == ""
    engine.type(agent.id, "1")
    assert (outcome(engine, turn)["status"], agent.dialog_keys()) == ("answered", "1")
    assert len(agent.prompts()) == 1


def test_b2_a_shell_left_behind_gets_nothing(engine, stand_in):
    agent = stand_in()
    agent.order("become-shell")
    engine.wait_text(agent.id, "$")
    turn = send(engine, agent, "touch marker")
    held(engine, turn, "not recognised")
    engine.type(agent.id, "exit\r")
    assert outcome(engine, turn)["status"] == "cancelled"
    assert not (engine.cwd / "marker").exists()
    for pane, cause in ((agent.pane, "has exited"), (engine.open(), "not an agent")):
        done = engine.run("pane", "send", pane["id"], "touch marker")
        assert (done.returncode, cause in done.stderr) == (2, True)


def test_b3_a_draft_holds_the_turn_and_is_left_alone(engine, stand_in):
    agent = stand_in()
    engine.type(agent.id, "please dep")
    turn = send(engine, agent, "hello")
    held(engine, turn, "has a draft")
    engine.type(agent.id, "loy\r")
    assert outcome(engine, turn)["answer"] == "did hello"
    assert agent.prompts()[0] == "please deploy"


def test_b3_keys_pressed_between_the_paste_and_enter_start_the_next_draft(engine, stand_in):
    agent = stand_in("--", "--slow-paste", "0.7")
    terminal = engine.sandbox.terminal(["wherry", "pane", "attach", agent.id], cwd=engine.cwd)
    terminal.wait_text("=====")
    turn = send(engine, agent, "hello")
    eventually((agent.folder / "pastes").exists, "the paste")
    terminal.send("mine")
    assert outcome(engine, turn)["answer"] == "did hello"
    terminal.wait_text("> mine")


@pytest.mark.slow
def test_b4_an_enter_taken_for_a_new_line_is_pressed_again_and_the_text_never_is(engine, stand_in):
    agent = stand_in("--", "--burst", "0.3")
    for size in (50, 2000, 4095, 65536):
        text = ("abcdefghi\n" * size)[: size - 1] + "z"
        assert send(engine, agent, "-", "--wait", input=text)["status"] == "answered"
        assert agent.prompts()[-1].partition("\n")[2].rstrip() == text
    assert (agent.folder / "pastes").read_text() == "...."


@pytest.mark.slow
def test_b4_with_no_sign_from_the_agent_a_turn_is_unconfirmed_and_not_sent_again(engine, stand_in):
    deaf, hookless = stand_in("--", "--deaf"), stand_in("--", "--no-hooks")
    lost, seen = send(engine, deaf, "hello"), send(engine, hookless, "please hold")
    engine.wait_state(hookless.id, "working")
    eventually(lambda: "submitted" in engine.run("turn", "list").stdout, "its status to confirm it")
    hookless.order("finish")
    assert outcome(engine, seen)["answer"].startswith("did please hold")
    assert (outcome(engine, lost)["status"], len(deaf.prompts())) == ("unconfirmed", 1)


def test_b5_a_first_prompt_waits_out_a_set_up_menu(engine, stand_in):
    agent = stand_in("--prompt", "hello", "--", "--menu", state="needs_you")
    held(engine, {"id": "t1"}, "needs the person")
    assert engine.run("turn", "wait", "t1", "--timeout", "0.1").returncode == 4
    engine.type(agent.id, "1")
    assert (outcome(engine, {"id": "t1"})["answer"], agent.dialog_keys()) == ("did hello", "1")


def test_a_crash_between_the_paste_and_enter_loses_and_repeats_nothing(engine, stand_in):
    agent = stand_in("--", "--slow-paste", "1")
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(send, engine, agent, "hello", "--wait")
        eventually((agent.folder / "pastes").exists, "the paste")
        engine.kill()
        assert waiting.result()["answer"] == "did hello"
    assert (len(agent.prompts()), (agent.folder / "pastes").read_text()) == (1, ".")


def test_an_answer_given_while_the_engine_is_stopped_is_kept_and_only_that_one(engine, stand_in):
    agent = stand_in("--prompt", "first hold", state="working")
    terminal = engine.sandbox.terminal(["wherry", "pane", "attach", agent.id], cwd=engine.cwd)
    terminal.wait_text("=====")
    second = send(engine, agent, "second")
    engine.json("engine", "stop")
    agent.order("finish")
    terminal.wait_text("did first hold")
    terminal.send("my own\r")
    terminal.wait_text("did my own")
    assert outcome(engine, {"id": "t1"})["answer"] == "did first hold"
    assert (outcome(engine, second)["answer"], len(agent.prompts())) == ("did second", 3)


def test_a_turn_can_be_cancelled_until_it_is_typed_and_ends_with_its_pane(engine, stand_in):
    agent = stand_in("--prompt", "first hold", state="working")
    dropped, kept, last = (send(engine, agent, text) for text in ("dropped", "kept hold", "last"))
    engine.json("turn", "cancel", dropped["id"])
    assert "pane interrupt" in engine.run("turn", "cancel", "t1").stderr
    engine.json("pane", "interrupt", agent.id)
    assert outcome(engine, {"id": "t1"})["note"] == "it was interrupted"
    eventually(lambda: len(agent.prompts()) == 2, "the next turn")
    assert agent.prompts()[1].endswith("kept hold")
    engine.json("pane", "close", agent.id)
    assert [outcome(engine, turn)["status"] for turn in (kept, last)] == ["cancelled"] * 2


def test_a_failure_ends_the_turn_and_a_limit_holds_the_queue(engine, stand_in):
    agent = stand_in("--prompt", "first hold", state="working")
    eventually(lambda: "submitted" in engine.run("turn", "list").stdout, "the turn to begin")
    agent.order("status error:msg=QVBJIGRvd24=")
    assert outcome(engine, {"id": "t1"})["note"] == "it failed: API down"
    assert send(engine, agent, "again", "--wait")["answer"] == "did again"
    agent.order("status error:msg=dXNhZ2UgbGltaXQ=")
    engine.wait_state(agent.id, "limited")
    held(engine, send(engine, agent, "later"), "usage limit")


def test_bad_text_is_refused(engine, stand_in):
    agent = stand_in()
    for text, code, cause in [
        (" \n\x1b", 2, "empty"),
        ("x" * 300_000, 2, "256 KiB"),
        ("!rm -rf ~", 3, "deletes everything"),
    ]:
        done = engine.run("pane", "send", agent.id, "-", input=text)
        assert (done.returncode, cause in done.stderr) == (code, True)
    assert engine.run("pane", "open", "--agent", "stub", "--prompt", "").returncode == 2
    assert (len(engine.json("pane", "list")), engine.json("turn", "list")) == (1, [])
