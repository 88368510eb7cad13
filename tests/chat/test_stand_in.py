"""An ACP agent that misbehaves, and keys that come at the wrong moment."""

from pathlib import Path

from wherry_plugins.testkit.api import AgentPane


def test_odd_messages_stray_keys_and_endings(engine, project):
    engine.configure(f'[chat.agents]\nodd = "python3 {Path(__file__).with_name("stand_in.py")}"')
    pane, frozen = AgentPane(engine, "odd"), AgentPane(engine, "odd")
    pane.send("odd")
    pane.expect("idle", "I got cancelled.")
    assert "no way to approve it just once" in engine.read(pane.id)
    pane.send("fail")
    pane.expect("failed", "out of luck")

    pane.send("ask")
    first = pane.approval()
    pane.keys("\x1b[200~Thankk\x1b[201~\x7f ")
    engine.wait_text(pane.id, "y approves once")
    pane.keys("you")
    engine.wait_text(pane.id, "y approves once")
    assert pane.approval() == first
    pane.keys("n")
    engine.wait_text(pane.id, "I got no.")
    second = pane.approval()
    assert second["detail"] == "make clean"
    engine.json("approval", "approve", second["id"])
    pane.expect("idle", "❯ Thank you")
    pane.keys("\x03")

    pane.send("die")
    pane.expect("exited", "I broke.", exit_code=1)
    frozen.send("freeze")
    engine.wait_text(frozen.id, "Frozen.")
    frozen.keys("\x04\x04")
    frozen.expect("exited")
