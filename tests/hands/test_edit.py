import codecs
import json
import random
from collections import Counter

import pytest

from wherry.api import BadInput
from wherry_plugins.hands.rewriting import Edit, diff, rewritten


@pytest.mark.parametrize(
    ("text", "fields", "cause"),
    [
        ("a\nb\na\n", {"old": "a", "new": "c"}, "lines 1 and 3"),
        ("aaa", {"old": "aa", "new": "c"}, "more than once"),
        ("\tx = 1\n", {"old": "  x = 1", "new": ""}, "other spaces or tabs"),
        ("a", {"old": "z", "new": ""}, "does not have"),
        ("a", {"old": "a"}, "give either"),
        ("a", {"old": "", "new": "b"}, "give either"),
        ("a", {"old": "a", "new": "b", "content": "c"}, "give either"),
        ("a", {"old": "a", "new": "a"}, "would not change"),
        (None, {"path": "new/", "content": "a"}, "names a folder"),
        (None, {"old": "a", "new": "b"}, "there is no file"),
        ("caf\udce9 a", {"old": " a", "new": " é"}, "older encoding"),
        ("a", {"content": "\udce9"}, "not valid UTF-8"),
        ("a", {"content": "\0"}, "NUL"),
        ("a" * 9999, {"old": "a", "new": "b" * 999, "all": True}, "too large"),
    ],
)
def test_an_edit_that_is_unclear_says_why(text, fields, cause):
    with pytest.raises(BadInput, match=cause):
        rewritten("f", text, Edit(**{"path": "f", **fields}))


def test_the_diff_shows_a_last_line_end():
    assert diff("f", "a\n", "a") == (
        "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+a\n\\ No newline at end of file\n"
    )


@pytest.mark.parametrize("size", [8, 700])
def test_git_can_apply_the_diff(size, repo):
    chance, patch, wanted = random.Random(size), "", {}
    for number in range(30):
        kinds = chance.choice([2, size, size * 9])
        old = [f"{chance.randrange(kinds)}\f\n" for _ in range(chance.randrange(size))]
        new = [*old, "last"]
        for _ in range(chance.randrange(size // 4)):
            at, source = chance.randrange(len(new) + 1), chance.randrange(size)
            new[at : at + chance.randrange(3)] = old[source : source + chance.randrange(3)]
        new.insert(0, "first\n" * (new == old))
        repo.write(f"f{number}", "".join(old))
        wanted[f"f{number}"] = "".join(new)
        patch += diff(f"f{number}", "".join(old), "".join(new))
    repo.write("patch", patch)
    repo.git("apply", "patch")
    assert {name: (repo.path / name).read_text() for name in wanted} == wanted


@pytest.mark.parametrize("line", ["key {}\nold\n", "same\nold\n"])
def test_a_long_files_diff_has_only_what_changed(line):
    before = "".join(line.format(number) for number in range(20_000))
    shown = diff("f", before, before.replace("old", "new")).splitlines()[3:]
    assert Counter(each for each in shown if each[0] != " ") == {"-old": 20_000, "+new": 20_000}


def test_a_byte_order_mark_is_not_doubled():
    for fields in ({"content": "\ufeffb\r\n"}, {"old": "\ufeffa", "new": "\ufeffb"}):
        assert rewritten("f", "a\n", Edit("f", **fields)) == "b\n"


def test_a_file_keeps_its_encoding_line_ends_and_mode(engine, project):
    forms = {
        "crlf": lambda text: text.replace("\n", "\r\n").encode(),
        "bom": lambda text: text.encode("utf-8-sig"),
        "wide": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        "latin": lambda text: text.encode("latin-1"),
    }
    for name, form in forms.items():
        project.write(name, form("café\none\ntwo\n"), 0o750)
        engine.json("edit", name, "--old", "one\r\ntwo", "--new", "1\n2\n3")
        assert (project.path / name).read_bytes() == form("café\n1\n2\n3\n")
        assert (project.path / name).stat().st_mode & 0o777 == 0o750


def test_an_agents_edit_waits_and_is_void_once_the_file_changes(stand_in, engine, project):
    project.commit("More", {"a.py": "one\ntwo\nthree\n"})
    project.symlink("out", str(engine.sandbox.home))
    stand_in()
    agent = stand_in()
    file = type(project.path)(agent.pane["dir"]) / "a.py"

    def ask(*words):
        code, said = agent.run("edit", *words)
        assert code == 4, said
        return engine.json("approval", "list")[0]

    asked = ask("a.py", "--old", "two", "--new", "2")
    assert (asked["summary"], asked["dir"]) == ("edit a.py (+1 -1)", agent.pane["dir"])
    assert asked["detail"].endswith("@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n")
    file.write_text("one\ntwo\nthree\n" + "\n" * 9 + "far from the diff\n")
    assert "has changed since" in engine.run("approval", "approve", asked["id"]).stderr
    assert "two" in file.read_text()

    engine.json("approval", "reject", ask("a.py", "--content", "gone")["id"])
    secret = "ghp_" + "a1B2" * 9
    asked = ask("new/b.py", "--content", f"key = '{secret}'\n")
    engine.json("engine", "restart")
    engine.json("approval", "approve", asked["id"])
    assert (file.parent / "new/b.py").read_text() == f"key = '{secret}'\n"
    assert json.loads(agent.run("approval", "wait", asked["id"])[1])["lines"] == "+1 -0"
    (made,) = engine.json("action", "list")
    shown = engine.run("action", "show", made["id"]).stdout
    assert "+key = " in shown
    assert secret not in shown

    assert "a.py is a file" in agent.run("edit", "a.py/b", "--content", "x")[1]
    for path in (project.path / "a.py", "out/x", "../x", ".git", "sub/.git/hooks/x"):
        assert agent.run("edit", str(path), "--content", "x")[0] == 3, path
    assert engine.json("approval", "list") == []
