"""`agent connect` changes its own entries in another tool's settings, and nothing else."""

import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wherry.api import BadInput
from wherry_plugins.mcp import edits, jsontext
from wherry_plugins.mcp.api import Entry, OwnFile

CLAUDE = """{
    "hooks": {"PreToolUse": [{"command": "mine"}]},
    "mcpServers": {
        "théirs": {"command": "x"}
    }
}
"""
CODEX = """# my settings
model_provider = "mine"  # not theirs

[mcp_servers.theirs]
command = "x"

[model_providers.mine]
base_url = "http://localhost:1/v1"
"""


def connect(engine, name, **options):
    return engine.json("agent", "connect", name, "--yes", **options)


def test_d1_connecting_twice_and_disconnecting_gives_the_same_bytes(engine, sandbox):
    file = sandbox.home / ".claude.json"
    file.write_text(CLAUDE)
    shown = engine.run("agent", "connect", "claude")
    assert (shown.returncode, file.read_text()) == (3, CLAUDE)
    connect(engine, "claude")
    once = file.read_text()
    added = [line[1:] for line in shown.stderr.splitlines() if line.startswith("+ ")]
    assert added == [line for line in once.splitlines() if line not in CLAUDE.splitlines()]
    assert set(json.loads(once)["mcpServers"]) == {"théirs", "wherry"}
    assert connect(engine, "claude")["files"] == [str(file)]
    assert file.read_text() == once
    [backup] = sandbox.wherry_home.glob("data/mcp/backups/*/.claude.json")
    assert backup.read_text() == CLAUDE
    assert engine.run("agent", "disconnect", "claude").returncode == 3
    engine.json("agent", "disconnect", "claude", "--yes")
    assert file.read_text() == CLAUDE


def test_d2_toml_keeps_its_comments_and_a_broken_file_is_untouched(engine, sandbox):
    (file := sandbox.home / ".codex/config.toml").parent.mkdir()
    file.write_text(CODEX + "[oops")
    refused = engine.run("agent", "connect", "codex", "--yes")
    assert (refused.returncode, file.read_text()) == (2, CODEX + "[oops")
    assert str(file) in refused.stderr
    file.write_text(CODEX)
    connect(engine, "codex")
    assert set(CODEX.splitlines()) < set(file.read_text().splitlines())
    assert set(tomllib.loads(file.read_text())["mcp_servers"]) == {"theirs", "wherry"}
    later = "\n# added since\n[later]\na = 1\n"
    file.write_text(file.read_text() + later)
    engine.json("agent", "disconnect", "codex", "--yes")
    assert file.read_text() == CODEX + later


def test_d3_a_link_is_followed_and_its_mode_kept(engine, sandbox):
    target, link = sandbox.home / "dots.json", sandbox.home / ".claude.json"
    target.write_text(CLAUDE)
    target.chmod(0o640)
    link.symlink_to(target)
    connect(engine, "claude")
    assert link.is_symlink()
    assert "wherry" in json.loads(target.read_text())["mcpServers"]
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("name", "variable"), [("codex", "CODEX_HOME"), ("claude", "CLAUDE_CONFIG_DIR")]
)
def test_d4_disconnect_finds_an_overridden_home_without_the_variable(name, variable, engine):
    home = engine.sandbox.home
    [file] = connect(engine, name, env={variable: "elsewhere"})["files"]
    assert list((home / "elsewhere").iterdir()) == [Path(file)]
    assert not (home / ".codex").exists()
    assert not (home / ".claude.json").exists()
    engine.kill()
    engine.json("agent", "disconnect", name, "--yes")
    assert list((home / "elsewhere").iterdir()) == []


@pytest.mark.parametrize(("answer", "code"), [("y", 0), ("", 3)])
def test_a_terminal_is_shown_the_change_and_asked(answer, code, engine, sandbox):
    terminal = sandbox.terminal(["wherry", "agent", "connect", "codex"])
    terminal.wait_text("Make it? [y/N]")
    assert "+[mcp_servers.wherry]" in terminal.text()
    terminal.send(f"{answer}\r")
    assert terminal.wait_exit() == code
    assert (sandbox.home / ".codex/config.toml").exists() == (code == 0)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", None),
        ("a.json", "{}"),
        ("a.json", '{"servers":{}}'),
        ("a.json", '\ufeff{\r\n\t"a": 1\r\n}\r\n'),
        ("a.json", '// top {\n{\n  // "servers": 1\n  "url": "a//b", /* c */\n}\n'),
        ("a.json", '{"servers": { // none yet\n}}'),
        ("a.toml", None),
        ("a.toml", "a = 1\n"),
        ("a.toml", "a = 1\n\n[servers]\n"),
        ("a.toml", "servers.x.command = 'x'\nb = 2\n"),
        ("a.toml", "servers = { x = { command = 'x' } }\n"),
        ("a.toml", "[servers.x]\na = 1\n\n[other]\n\n[servers.y]\na = 2\n"),
        ("a.toml", "[servers.x]\na = 1\n\n# about other\n[other]\na = 1\n"),
        ("a.toml", "a = 1\r\n\r\n[b]\r\nc = 1\r\n"),
    ],
)
def test_an_entry_goes_in_changes_and_comes_out_without_a_trace(name, text):
    entry = Entry(Path(name), ("servers", "wherry"), {"command": "old", "args": []})
    first, owned = edits.add(text, entry, [])
    second, _ = edits.add(first, Entry(entry.file, entry.path, {"command": "new"}), [owned])
    assert ("old" in first, "old" in second, "new" in second) == (True, False, True)
    assert edits.take_out(first, owned) == edits.take_out(second, owned) == text


@pytest.mark.parametrize(
    ("item", "text", "why"),
    [
        (Entry(Path("a.json"), ("s", "wherry"), 1), '{"s": {"wherry": 2}}', "did not write"),
        (Entry(Path("a.json"), ("s", "wherry"), 1), '{"s": []}', "not a table"),
        (Entry(Path("a.json"), ("s", "wherry"), 1), "[]", "no object"),
        (OwnFile(Path("a"), "ours"), "theirs", "did not write"),
    ],
)
def test_what_is_someone_elses_is_never_replaced(item, text, why):
    with pytest.raises(BadInput, match=why):
        edits.add(text, item, [])


WORDS = st.text('ab"\\/*{},: é', max_size=4)
VALUES = st.recursive(
    WORDS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner), max_leaves=4
)


@given(
    st.dictionaries(WORDS, VALUES, min_size=1, max_size=4), st.sampled_from([None, 2]), st.data()
)
def test_any_json_key_can_be_replaced_or_removed(data, indent, choose):
    key, text = choose.draw(st.sampled_from(sorted(data))), json.dumps(data, indent=indent)
    assert json.loads(jsontext.put(text, [key], [1])) == data | {key: [1]}
    assert json.loads(jsontext.remove(text, [key])) == {k: v for k, v in data.items() if k != key}
