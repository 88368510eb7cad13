import signal

import pytest

from wherry_plugins.testkit.api import Cell, eventually


def shown(sandbox, output):
    terminal = sandbox.terminal(["printf", "%s", output], size=(10, 3))
    assert terminal.wait_exit() == 0
    return terminal


def test_cells_hold_text_style_and_erased_backgrounds(sandbox):
    terminal = shown(sandbox, "\x1b[1;31me\u0301\x1b[0;44m\x1b[K\n\x1b[48;2;1;2;3m\x1b[K")
    first, second, third = terminal.cells()
    assert first[0] == Cell("e\u0301", fg=("palette", 1), bold=True)
    assert first[1:] == [Cell(bg=("palette", 4))] * 9
    assert second == [Cell(bg=("rgb", (1, 2, 3)))] * 10
    assert third == [Cell()] * 10


def test_the_cursor_modes_and_bytes_can_be_read(sandbox):
    terminal = shown(sandbox, "\x1b[?2004h\x1b[2;5H")
    assert terminal.cursor == (4, 1)
    assert (terminal.mode(2004), terminal.mode(1049)) == (True, False)
    assert terminal.raw == b"\x1b[?2004h\x1b[2;5H"


@pytest.mark.parametrize(
    ("query", "last", "answer"),
    [(r"\e[6n", "R", "[1;1"), (r"\e[c", "c", "[?62"), (r"\e]11;?\a", r"\a", "]11;rgb:0000")],
)
def test_queries_are_answered(sandbox, query, last, answer):
    script = f"stty -echo -icanon; printf '{query}'; read -rd $'{last}' got; echo \"${{got:1}}\""
    sandbox.terminal(["bash", "-c", script]).wait_text(answer)


def test_long_history_is_kept_whole(sandbox):
    terminal = sandbox.terminal(["seq", "20000"])
    terminal.wait_exit()
    assert terminal.history().split() == [str(number) for number in range(1, 20001)]


def test_resizing_reaches_the_program(sandbox):
    terminal = sandbox.terminal(["sh", "-c", "stty size; read _; stty size"], size=(80, 24))
    terminal.wait_text("24 80")
    terminal.resize(50, 10)
    terminal.send("\r")
    terminal.wait_text("10 50")


def test_a_paused_terminal_reads_nothing_and_loses_nothing(sandbox):
    terminal = sandbox.terminal(["sh", "-c", "read _; echo early; touch wrote; seq 50000"])
    terminal.pause()
    terminal.send("\r")
    eventually((sandbox.home / "wrote").exists, "the program to write")
    assert terminal.raw == b""
    terminal.resume()
    assert terminal.wait_exit() == 0
    assert len(terminal.history().split()) == 50001


def test_a_large_input_arrives_whole(sandbox):
    data = bytes(range(256)) * 2000
    script = f"stty raw -echo; echo ready; head -c {len(data)} > got"
    terminal = sandbox.terminal(["sh", "-c", script])
    terminal.wait_text("ready")
    terminal.send(data)
    assert terminal.wait_exit() == 0
    assert (sandbox.home / "got").read_bytes() == data


def test_closing_hangs_up(sandbox):
    with sandbox.terminal(["sh", "-c", "echo ready; exec sleep 600"]) as terminal:
        terminal.wait_text("ready")
    assert terminal.wait_exit() == -signal.SIGHUP
