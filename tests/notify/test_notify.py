from wherry_plugins.testkit.api import eventually


def test_the_command_runs_once_for_each_question_and_finish_with_text_as_text(engine, stand_in):
    file = engine.sandbox.home / "notices"
    file.touch()
    engine.json(
        "config",
        "set",
        "notify.command",
        f'echo "$WHERRY_NOTICE_EVENT $WHERRY_NOTICE_MESSAGE" >>{file}',
    )
    agent = stand_in("--name", "api", "--prompt", "hold", state="working")

    def notices(count):
        return eventually(
            lambda: file.read_text().splitlines()[count - 1 :] and file.read_text().splitlines(),
            "a notice",
        )

    agent.order("ask $(touch ~/ran) `touch ~/ran`")
    assert notices(1)[0].startswith("needs_you api needs you: approve Bash: $(touch")
    engine.kill()
    engine.type(agent.id, "1")
    engine.wait_state(agent.id, "working")
    agent.order("finish")
    assert notices(2)[1] == "finished api has finished"
    agent.run("pane", "read", engine.open()["id"])
    assert notices(3)[2].startswith("needs_you api asks to read pane shell")
    assert (len(notices(3)), (engine.sandbox.home / "ran").exists()) == (3, False)
