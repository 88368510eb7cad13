"""States of a stand-in agent, through a real engine."""

BOX = "> []"
BASH = {"tool_name": "Bash", "tool_input": {"command": "make"}}


def test_e1_a_prompt_or_turn_that_ends_without_a_hook_is_noticed(stub):
    stub.hook("PermissionRequest", **BASH)
    stub.show("Allow it?")
    stub.expect("needs_you", "Allow it?", activity="Bash: make")
    stub.show(BOX)
    stub.expect("idle")

    stub.hook("PreToolUse", **BASH)
    stub.show(f"busy\n{BOX}")
    stub.expect("working", "busy", activity="Bash: make")
    stub.show(f"Interrupted\n{BOX}")
    stub.expect("idle", activity=None)


def test_e2_a_failure_is_shown_with_its_reason_until_the_next_turn(stub):
    stub.hook("StopFailure", error="server_error", last_assistant_message="It\nbroke.")
    stub.expect("failed", activity="It broke.")
    stub.hook("StopFailure", error="rate_limit")
    stub.expect("limited", activity="rate_limit")
    stub.hook("UserPromptSubmit")
    stub.hook("Stop")
    stub.expect("idle")


def test_e3_an_unfamiliar_spinner_is_unknown_until_the_person_names_it(stub, engine):
    stub.show(f"pondering {{}}\n{BOX}")
    stub.hook("UserPromptSubmit")
    stub.expect("unknown")
    assert engine.run("pane", "wait", stub.id, "--state", "idle", "--timeout", "3").returncode == 4
    why = engine.run("pane", "explain", stub.id).stdout
    assert "is unknown: its last hook event was UserPromptSubmit, and the screen is changing" in why
    assert "ready: its input box" in why

    engine.json("config", "set", "agents.rules.stub.working", "^pondering")
    stub.expect("working")
    assert "your pattern agents.rules.stub.working" in engine.run("pane", "explain", "stub").stdout


def test_a_bad_rule_is_refused_by_name(engine):
    for key, pattern, cause in [("a.working", "(", "regular expression"), ("a.busy", "x", "KIND")]:
        done = engine.run("config", "set", f"agents.rules.{key}", pattern)
        assert (done.returncode, cause in done.stderr) == (2, True)


def test_e4_a_childs_question_needs_the_person_while_the_parent_works(stub):
    stub.status("state=working")
    stub.status("state=blocked:kind=permission:id=child", "approve Bash: make")
    stub.hook("PreToolUse", **BASH)
    stub.expect("needs_you", activity="approve Bash: make")
    stub.status("state=clear:id=child")
    stub.expect("working", activity="Bash: make")

    stub.status("state=clear")
    stub.show("busy\nAllow it?")
    stub.hook("PermissionRequest", agent_id="child", **BASH)
    stub.hook("PreToolUse", **BASH)
    stub.expect("needs_you", activity="a prompt")


def test_i3_a_reply_that_quotes_a_limit_or_a_prompt_changes_nothing(stub):
    stub.status("state=idle")
    stub.expect("idle")
    stub.states()
    stub.status("state=working")
    stub.expect("working")
    stub.show(f"You've hit your limit. Allow it?\n{BOX}")
    stub.status("state=done")
    stub.expect("idle", "hit your limit")
    assert stub.states() == ["working", "idle"]
    stub.status("state=error")
    stub.expect("limited")
