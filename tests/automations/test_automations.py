import plistlib
import shlex
import shutil
import sqlite3
import time
from pathlib import Path

from wherry.connection import Connection
from wherry.runtime import RunFolder
from wherry_plugins.testkit.api import Run, Say, UsageLimit, WriteFile, eventually, require

KEY = "sk-ant-api03-" + "a1B2c3D4" * 8
YEARLY = ("--cron", "@yearly")


def add(engine, name, *options):
    return engine.json("automation", "add", name, *options)


def ask(engine, verb, **arguments):
    """Without the CLI, which would be a new process for each poll."""
    with Connection(RunFolder(str(engine.sandbox.wherry_home / "run")), timeout=90) as connection:
        connection.cwd = str(engine.cwd)
        return connection.call(f"automation.{verb}", **arguments)


def run(engine, name):
    return ask(engine, "run", name=name, wait=True)


def listed(engine, name):
    return next(each for each in ask(engine, "list") if each["name"] == name)


def latest(engine, name, state, *, is_over=True):
    def found():
        runs = ask(engine, "history", name=name)
        return (
            runs and runs[0]["state"] == state and bool(runs[0]["finished"]) == is_over and runs[0]
        )

    def show():
        return engine.run("automation", "result", name).stdout + engine.logs()

    return eventually(found, f"{name} to be {state}", 60, show=show)


def export(sandbox, *names):
    with (sandbox.home / ".profile").open("a") as profile:
        profile.writelines(f"export {name}={shlex.quote(sandbox.env[name])}\n" for name in names)


def test_commands_their_output_and_their_caps(engine, project):
    for options, why in [
        (("--at", "2020-01-01T10:00", "--command", "true"), "is in the past"),
        ((*YEARLY, "--tz", "Mars/Olympus", "--command", "true"), "no time zone"),
        ((*YEARLY, "--command", "true", "--limit", "5h"), "4 hours at most"),
        ((*YEARLY, "--prompt", "hi", "--model", "m. It says:\n\nhello"), "one line"),
        ((*YEARLY, "--away", "--command", "true"), "one of --cron"),
        ((*YEARLY, "--prompt", "hi", "--agent", "claude"), "cannot find Claude Code"),
    ]:
        done = engine.run("automation", "add", "bad", *options)
        assert (done.returncode, why in done.stderr) == (2, True), done.stderr
    assert "how runs are named" in engine.run("automation", "add", "r1", "--away").stderr

    project.write("key", KEY)
    noisy = "seq 5000; cat key; echo; echo $PRIVATE; exit 3"
    words = ("noisy", "--cron", "30 2 * * *", "--tz", "New York", "--command", noisy)
    engine.json("automation", "add", *words, env={"PRIVATE": "my-own-variable"})
    times = engine.json("automation", "next", "noisy", "--from", "2027-03-13T12:00", "--count", "2")
    assert times == ["2027-03-14T03:00:00-04:00", "2027-03-15T02:30:00-04:00"]
    for _ in range(3):
        assert listed(engine, "noisy")["armed"]
        failed = run(engine, "noisy")
    assert (failed["state"], failed["note"]) == ("failed", "it exited with 3")
    assert failed["output"].endswith("5000\n[redacted]")
    assert len(failed["output"].splitlines()) == 200
    assert engine.files_with(KEY) == engine.files_with("my-own-variable") == []
    assert listed(engine, "noisy")["note"] == "it failed 3 times in a row"

    add(engine, "slow", *YEARLY, "--limit", "1s", "--command", "sleep 600")
    done = engine.run("automation", "run", "slow", "--wait")
    assert (done.returncode, "failed: its time ran out" in done.stdout) == (1, True)
    assert engine.json("pane", "list") == []
    engine.json("automation", "dismiss", "slow")
    assert [each["name"] for each in engine.json("automation", "inbox")] == ["noisy"]

    project.write(".git/info/exclude", "cache\n")
    add(engine, "idle", *YEARLY, "--worktree", "--command", "touch cache")
    assert (run(engine, "idle")["in_inbox"], engine.json("worktree", "list")) == (False, [])
    engine.json("trust", "remove", project.path)
    assert "is not trusted" in run(engine, "idle")["note"]


def test_waking_gives_one_catch_up_and_one_summary(engine, project):
    add(engine, "nightly", "--cron", "@daily", "--tz", "UTC", "--command", "echo ran >> log")
    add(engine, "timely", "--cron", "0 0 1 1 *", "--no-catch-up", "--command", "echo no >> log")
    engine.run("engine", "stop")
    with sqlite3.connect(engine.sandbox.wherry_home / "data/automations.db") as db:
        for number, days in ((1, 3), (2, 366)):
            earlier = f"json_extract(record, '$.seen') - {days * 86400}"
            db.execute(
                f"UPDATE automations SET record = json_set(record, '$.seen', {earlier})"
                f" WHERE number = {number}"
            )
    db.close()
    engine.run("engine", "start")
    latest(engine, "nightly", "done")
    assert (project.path / "log").read_text() == "ran\n"
    summary = engine.json("automation", "summary")
    assert (summary["ran"], summary["missed"]["nightly"]) == ({"nightly": 1}, 2)
    engine.open("--name", "shell")
    terminal = engine.sandbox.terminal(["wherry", "tui"], cwd=project.path)
    terminal.wait_text("Ran: nightly. Missed: nightly (2), timely")


def test_away_is_once_for_each_absence(engine, project):
    shell, log = engine.open(), project.path / "log"
    add(engine, "tidy", "--away", "--after", "1s", "--command", "echo ran >> log")
    latest(engine, "tidy", "done")
    engine.run("engine", "restart")
    engine.type(shell, "echo a script typed this", "--enter")
    add(engine, "later", "--at", "in 2s", "--command", "true")
    latest(engine, "later", "done")
    assert (log.read_text(), listed(engine, "later")["state"]) == ("ran\n", "done")
    terminal = engine.sandbox.terminal(["wherry", "pane", "attach", shell["id"]], cwd=project.path)
    terminal.wait_text("a script typed this")
    terminal.send("x")
    eventually(lambda: log.read_text() == "ran\n" * 2, "a second absence")
    assert ask(engine, "change", name="tidy", away=True)["when"]["away"] == 1


def test_an_agents_automation_is_judged_and_has_only_its_rights(stand_in, engine, project):
    def does(*words):
        return agent.run("automation", *words)

    agent = stand_in()
    add(engine, "mine", *YEARLY, "--command", "true")
    assert [does(verb, "mine")[0] for verb in ("remove", "run", "show")] == [3] * 3
    assert agent.run("cd .. && wherry automation list")[0] == 3

    engine.configure('[autonomy]\npreset = "guarded"\n')
    assert does("add", "talk", *YEARLY, "--prompt", "hello")[0] == 0
    code, said = does("add", "raw", *YEARLY, "--command", "wherry trust list")
    assert (code, "waits for the person to arm it" in said) == (4, True)
    assert does("run", "raw")[0] == does("arm", "raw")[0] == 4
    engine.json("automation", "arm", "raw")
    assert does("change", "raw", "--command", "wherry config set frontend web")[0] == 4
    assert "arm raw --revision 2`" in ask(engine, "show", name="raw")["text"]
    assert engine.run("automation", "arm", "raw", "--revision", "1").returncode == 3

    engine.json("automation", "pause", "talk")
    assert (does("pause", "talk", "--reason", "mine")[0], does("run", "talk")[0]) == (0, 3)
    assert listed(engine, "talk")["note"] == "you paused it"
    assert does("arm", "talk")[0] == 4
    engine.json("automation", "remove", "talk")
    assert does("add", "talk", *YEARLY, "--prompt", "hello")[0] == 0
    project.write(".wherry/config.toml", '[autonomy.actions]\n"pane.open" = "deny"\n')
    assert does("add", "more", *YEARLY, "--prompt", "hello")[0] == 3

    engine.json("pane", "close", agent.id)
    [asked] = engine.json("approval", "list")
    assert "wherry config set frontend web" in asked["detail"]
    engine.json("approval", "approve", asked["id"])
    assert "policy does not let an agent" in run(engine, "raw")["note"]
    project.write(".wherry/config.toml", "")
    assert "only the person can do that" in run(engine, "raw")["output"]
    assert run(engine, "talk")["output"] == "did hello"
    assert engine.json("worktree", "list") == []

    engine.configure("[autonomy]\nmost_agents = 0\n")
    assert "autonomy.most_agents" in run(engine, "talk")["note"]
    assert listed(engine, "talk")["armed"]


def test_a_tighter_preset_disarms_and_depth_is_inherited(stand_in, engine, project):
    agent, nested = stand_in(), "wherry automation add third --cron @yearly --command true"
    engine.configure("[autonomy]\nmost_depth = 2\n")
    second = shlex.join(["wherry", "automation", "add", "second", *YEARLY, "--command", nested])
    assert agent.run("automation", "add", "first", *YEARLY, "--command", second)[0] == 0
    assert run(engine, "first")["state"] == "done"
    assert "only 2 deep" in run(engine, "second")["output"]

    engine.configure('[autonomy]\npreset = "manual"\n')
    ask(engine, "change", name="first", at="in 1s")
    assert "waits to be armed" in latest(engine, "first", "refused")["note"]
    [asked] = engine.json("approval", "list")
    assert asked["kind"] == "arming"

    # Nothing of a project that is gone waits for ever.
    engine.cwd = engine.sandbox.home
    shutil.rmtree(project.path)
    engine.json("approval", "reject", asked["id"])
    assert (ask(engine, "summary")["to_arm"], ask(engine, "summary")["inbox"]) == ({}, {})
    assert f"first of {project.path}" in ask(engine, "prune")
    assert ask(engine, "prune") == []


def test_one_stop_leaves_no_agents_work_about_to_start(stand_in, engine):
    agent = stand_in()
    for name in ("a", "b", "own"):
        ask(engine, "add", name=name, cron="@yearly", command="sleep 600")
    ask(engine, "add", name="talk", cron="@yearly", prompt="hello", agent="stub")
    assert agent.run("automation", "add", "theirs", *YEARLY, "--command", "true")[0] == 0
    runs = {name: ask(engine, "run", name=name) for name in ("a", "b", "own", "talk", "theirs")}
    dropped = f"{runs['talk']['id']}, {runs['theirs']['id']}"
    assert f"paused: theirs. Queued runs dropped: {dropped}." in engine.run("agent", "stop").stdout
    assert (listed(engine, "own")["last"], listed(engine, "talk")["armed"]) == ("queued", True)
    assert agent.run("automation", "arm", "theirs")[0] == 4


def test_two_run_at_once_and_outlive_the_engine(stand_in, engine):
    for name in "abc":
        add(engine, name, *YEARLY, "--agent", "stub", "--prompt", f"shell touch {name} # hold")
        engine.json("automation", "run", name)
    a, b = (latest(engine, name, "running", is_over=False) for name in "ab")
    a, b = (stand_in(pane={"id": each["pane"]}, state="working") for each in (a, b))
    a.order("ask make install")
    assert "make install" in latest(engine, "a", "asking", is_over=False)["note"]
    engine.kill()
    assert [each["state"] for each in engine.json("automation", "inbox")] == ["asking"]
    assert listed(engine, "c")["last"] == "queued"
    b.order("finish")
    assert latest(engine, "b", "done")["files"] == ["b"]
    assert len(b.prompts()) == 1
    c = stand_in(
        pane={"id": latest(engine, "c", "running", is_over=False)["pane"]}, state="working"
    )
    engine.json("pane", "close", a.id)
    stopped = latest(engine, "a", "stopped")
    assert engine.json("automation", "result", "a")["diff"].startswith("diff --git a/a b/a")
    assert engine.json("worktree", "land", stopped["worktree"])["status"] == "landed"
    eventually(lambda: [e["name"] for e in engine.json("automation", "inbox")] == ["b"], "only b")
    engine.type(c.id, "and also")
    c.order("finish")
    latest(engine, "c", "done")
    assert "and also" in engine.read(c.id), "the person's draft was lost"


def test_a_real_agents_scheduled_run_ends_in_the_inbox_and_lands(claude, engine, project, model):
    claude.trust(project.path)
    claude.configure({"permissions": {"allow": ["Write"]}})
    export(engine.sandbox, "ANTHROPIC_API_KEY")
    model.on("write the news", WriteFile("NEWS.md", "All is well.\n"), Say("I wrote NEWS.md."))
    add(engine, "news", "--at", "in 1s", "--prompt", "Please write the news")
    latest(engine, "news", "done")
    [result] = engine.json("automation", "inbox", "--diff")
    assert (result["cause"], result["output"]) == ("schedule", "I wrote NEWS.md.")
    assert result["due"] <= result["started"] < result["finished"]
    assert result["cost"] > 0
    assert "+All is well." in result["diff"]
    assert not (project.path / "NEWS.md").exists()
    assert engine.json("automation", "land", result["id"])["status"] == "landed"
    assert project.git("show", "HEAD:NEWS.md").strip() == "All is well."
    assert engine.json("automation", "inbox") == engine.json("worktree", "list") == []


def test_a_budget_and_a_usage_limit_are_not_failures(claude, stand_in, engine, project, model):
    claude.trust(project.path)
    claude.use_subscription()
    export(engine.sandbox, "CLAUDE_CODE_OAUTH_TOKEN")
    model.on("spend", Run("ls"), Run("touch dear"))
    model.on("run dry", UsageLimit(7200))
    engine.configure("automations.daily_budget = 0.01\nsessions.prices.dear = [999, 999, 9, 9]\n")
    hourly = ("--cron", f"{(time.gmtime().tm_min + 30) % 60} * * * *", "--tz", "UTC")  # not now
    add(engine, "dry", *hourly, "--prompt", "run dry", "--agent", "claude")
    engine.json("automation", "run", "dry")
    words = ("dear", "--at", "in 1s", "--prompt", "spend", "--agent", "claude", "--model", "dear")
    assert stand_in().run("automation", "add", *words)[0] == 0
    assert "automations.daily_budget" in latest(engine, "dear", "limited")["note"]
    resets_at = latest(engine, "dry", "limited")["resets_at"]
    assert (listed(engine, "dry")["armed"], listed(engine, "dry")["next"]) == (True, resets_at)


def check_service(engine, system):
    def service(*words):
        return engine.json("automation", "service", "--system", system, *words)

    path = Path(service()["path"])
    assert path.is_relative_to(engine.sandbox.home)
    assert not path.exists()
    assert service("--install")["text"] == path.read_text()
    if system == "launchd":
        job = plistlib.loads(path.read_bytes())
        assert job["EnvironmentVariables"]["WHERRY_HOME"] == str(engine.sandbox.wherry_home)
        assert engine.sandbox.run(job["ProgramArguments"]).returncode == 0
    else:
        assert (path.parent / "default.target.wants" / path.name).resolve() == path
        done = engine.sandbox.run([require("systemd-analyze"), "verify", path])
        assert (done.returncode, done.stdout + done.stderr) == (0, "")
    service("--remove")
    assert [each for each in path.parent.rglob("*") if not each.is_dir()] == []
    path.write_text("my own")
    assert engine.run("automation", "service", "--system", system, "--install").returncode == 2
    assert path.read_text() == "my own"


def test_the_login_service(engine):
    check_service(engine, "systemd")
    check_service(engine, "launchd")
