"""Who is calling, what policy lets them do, and the approvals in between."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

from wherry_plugins.testkit.api import eventually

PROBE = '''
import os, subprocess, trio, attrs
from wherry.api import *
from wherry_plugins.agents.api import Adapter, Setup

@operation("probe.who", access=Access.always(Verdict.ALLOW), reads=True)
async def who(call: Call, request: Nothing) -> str:
    """Name the caller."""
    return call.caller.id

async def asked(call, request):
    link = os.path.realpath(os.environ["HOME"] + "/link")
    return Target(link, "ring the bell", limits=(Limit("rings", 2, 3600, "two rings an hour"),))

@operation("probe.ring", access=Access.always(Verdict.ASK), target=asked)
async def ring(call: Call, request: Nothing) -> str:
    """Append the caller to a file."""
    with open(os.environ["HOME"] + "/rings", "a") as file: print(call.caller.id, file=file)
    if os.path.exists(os.environ["HOME"] + "/hang"): await trio.sleep_forever()
    return "rang"

@operation("probe.relay", access=Access.always(Verdict.ALLOW))
async def relay(call: Call, request: Nothing) -> str:
    """Ring for the caller."""
    return await call.context.dispatch(call, ring, Nothing())

@operation("probe.child")
async def child(call: Call, request: Nothing) -> int:
    """Run wherry as git would run a hook."""
    return (await trio.run_process(["wherry", "probe", "who"], check=False)).returncode

async def setup(launch): return Setup([])

@hookimpl
def wherry_agent_adapter(context):
    return Adapter(name="sh", title="sh", program="sh", install="", setup=setup)

@hookimpl
def wherry_plugin():
    return Plugin(summary="", operations=[who, ring, relay, child])
'''


@pytest.fixture(autouse=True)
def probe(sandbox, engine):
    engine.install_plugin("probe", PROBE)


class Inside:
    """Runs shell lines in a pane, without the engine's help."""

    def __init__(self, engine, *options):
        self.folder = engine.sandbox.root / f"inside-{len(engine.json('pane', 'list', '--all'))}"
        self.folder.mkdir()
        loop = f"while :; do [ -e {self.folder}/job ] && . {self.folder}/job; sleep 0.02; done"
        (self.folder / "sh").write_text(loop)
        agent = "--agent" in options
        engine.sandbox.script("looper", f". {self.folder}/sh")
        engine.json("config", "set", "agents.paths.sh", str(engine.sandbox.bin / "looper"))
        self.pane = engine.open(*options, *([] if agent else ["--", "sh", self.folder / "sh"]))
        self.id = self.pane["id"]

    def run(self, line, wrap="{}"):
        folder = self.folder
        (folder / "code").unlink(missing_ok=True)
        script = f"{line} >{folder}/out 2>&1; echo $? >{folder}/tmp; mv {folder}/tmp {folder}/code"
        (folder / "draft").write_text(
            f"rm {folder}/job; " + wrap.format(f"sh -c {shlex.quote(script)}")
        )
        (folder / "draft").rename(folder / "job")
        eventually((folder / "code").exists, line)
        return int((folder / "code").read_text()), (folder / "out").read_text()


@pytest.fixture
def agent(probe, engine, project):
    return Inside(engine, "--agent", "sh")


def rings(engine):
    file = engine.sandbox.home / "rings"
    return file.read_text().split() if file.exists() else []


def ask(engine, agent, line="wherry probe ring"):
    code, output = agent.run(line)
    assert code == 4, output
    approval = engine.json("approval", "list")[-1]
    assert approval["id"] in output
    return approval["id"]


def test_an_agents_descendants_are_that_agent_whatever_they_present(engine, agent):
    env = engine.sandbox.env
    cleared = f"env -i PATH={env['PATH']} WHERRY_HOME={env['WHERRY_HOME']}"
    orphaned = f"({cleared} setsid sh -c 'sleep 0.2; exec \"$@\"' - {{}} &)"
    for wrap in ("{}", cleared + " {}", orphaned):
        assert agent.run("wherry probe who --json", wrap) == (0, f'"{agent.id}"\n')
    engine.kill()
    assert agent.run("wherry probe who --json", orphaned) == (0, f'"{agent.id}"\n')


def test_an_orphan_that_has_lost_its_mark_is_nobody(engine, agent):
    wrap = "(env -u WHERRY_TOKEN setsid bash -c 'ulimit -x 5; sleep 0.2; exec \"$@\"' - {} &)"
    code, output = agent.run("wherry probe who", wrap)
    assert (code, "needs the key" in output) == (3, True)


def test_an_agent_is_still_one_while_the_plugins_that_started_it_are_off(engine, agent):
    engine.json("config", "set", "plugins.disabled", "terminals")
    engine.json("engine", "restart")
    assert agent.run("wherry config set plugins.disabled ''")[0] == 3
    engine.json("config", "set", "plugins.disabled", "")
    engine.json("engine", "restart")


def test_the_persons_own_pane_is_the_person_and_the_engines_child_is_not(engine, project):
    assert Inside(engine).run("wherry probe who --json") == (0, '"person"\n')
    assert engine.json("probe", "child") == 3


def test_a_token_beats_the_key_and_dies_with_its_pane(engine, agent):
    token = {"WHERRY_TOKEN": agent.run("echo $WHERRY_TOKEN")[1].strip()}
    assert engine.json("probe", "who", env=token) == agent.id
    stored = b"".join(file.read_bytes() for file in engine.sandbox.wherry_home.rglob("*.db*"))
    assert token["WHERRY_TOKEN"].encode() not in stored
    engine.json("pane", "close", agent.id)
    key = engine.sandbox.wherry_home / "run" / "key"
    saved = key.read_text()
    key.write_text("wrong")
    assert engine.run("probe", "who", env=token).returncode == 3
    key.write_text(saved)


def test_what_is_the_persons_alone_is_refused_and_logged(engine, agent):
    shell = engine.open()
    approval = ask(engine, agent)
    for words in (
        f"approval approve {approval}",
        "config set autonomy.preset manual",
        "trust add /",
        "engine stop",
        f"pane attach {shell['id']} --json",
    ):
        code, output = agent.run(f"wherry {words}")
        assert (code, "needs the key" in output) == (3, True), words
    refused = [each["operation"] for each in engine.json("log") if each["outcome"] == "refused"]
    assert refused == [
        "approval.approve",
        "config.set",
        "trust.add",
        "engine.stop",
        "pane.attach",
    ]


def test_a_pane_cannot_pass_for_the_engine_at_the_host(engine, agent):
    address = engine.sandbox.wherry_home / "run" / "host.sock"
    program = (
        f"import socket; s = socket.socket(socket.AF_UNIX); s.connect('{address}');"
        "s.sendall(b'{\"engine\": []}\\n'); print(s.recv(999))"
    )
    assert "cannot act as the engine" in agent.run(f"python3 -c {shlex.quote(program)}")[1]


def test_an_approval_survives_a_crash_and_runs_once_as_the_agent(engine, agent):
    approval = ask(engine, agent)
    assert ask(engine, agent) == approval
    engine.kill()
    (listed,) = engine.json("approval", "list")
    assert (listed["pane"], listed["summary"], rings(engine)) == (agent.id, "ring the bell", [])
    assert agent.run(f"wherry approval wait {approval} --timeout 0")[0] == 4
    with ThreadPoolExecutor(4) as pool:
        codes = pool.map(lambda _: engine.run("approval", "approve", approval).returncode, range(4))
    assert (sorted(codes), rings(engine)) == ([0, 2, 2, 2], [agent.id])
    assert agent.run(f"wherry approval wait {approval}") == (0, '"rang"\n')


def test_an_approval_cut_off_by_a_crash_is_not_run_again(engine, agent):
    approval = ask(engine, agent)
    (engine.sandbox.home / "hang").touch()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(engine.run, "approval", "approve", approval)
        eventually(lambda: rings(engine), "it to run")
        engine.kill()
    assert engine.run("approval", "approve", approval).returncode == 2
    assert "was not run again" in agent.run(f"wherry approval wait {approval}")[1]
    assert len(rings(engine)) == 1


@pytest.mark.parametrize("change", ["policy", "target"])
def test_an_approval_is_checked_again(engine, agent, change):
    approval = ask(engine, agent)
    if change == "policy":
        engine.json("config", "set", "autonomy.actions.probe.ring", "deny")
    else:
        (engine.sandbox.home / "link").symlink_to("/")
    done = engine.run("approval", "approve", approval)
    assert (done.returncode, change in done.stderr, rings(engine)) == (3, True, [])


def test_an_approval_can_be_rejected_and_expires_with_its_pane(engine, agent):
    approval = ask(engine, agent, "wherry probe relay")
    engine.json("approval", "reject", approval, "--reason", "too loud")
    assert agent.run(f"wherry approval wait {approval}") == (
        3,
        "wherry: the person rejected it: too loud\n",
    )
    approval = ask(engine, agent)
    engine.json("pane", "close", agent.id)
    eventually(lambda: engine.json("approval", "list") == [], "it to expire")
    assert "expired" in engine.run("approval", "approve", approval).stderr
    assert rings(engine) == []


def test_saved_rules_apply_at_once_within_limits_and_a_project_can_only_tighten(
    engine, project, agent
):
    project.write(".wherry/config.toml", "[autonomy.actions]\n'probe.ring' = 'allow'\n")
    ask(engine, agent)
    engine.json("config", "set", "autonomy.actions.probe.ring", "allow")
    assert [agent.run("wherry probe ring")[0] for _ in range(2)] == [0, 0]
    engine.kill()
    assert agent.run("wherry probe ring") == (3, "wherry: two rings an hour\n")
    project.write(".wherry/config.toml", "[autonomy.actions]\n'probe.*' = 'deny'\n")
    assert agent.run("wherry probe who")[0] == 3


def test_an_agent_must_ask_to_touch_the_persons_shell_and_what_it_opens_is_an_agent(engine, agent):
    shell = engine.open()
    engine.json("config", "set", "autonomy.preset", "guarded")
    assert agent.run(f"wherry pane read {agent.id}")[0] == 0
    ask(engine, agent, f"wherry pane read {shell['id']}")
    approval = ask(
        engine,
        agent,
        "SECRET=hunter2 wherry pane open -- sh -c 'wherry probe who; echo end$SECRET'",
    )
    assert "sh -c 'wherry probe who" in engine.json("approval", "list")[-1]["summary"]
    opened = engine.json("approval", "approve", approval)["outcome"]
    assert opened["opened_by"] == agent.id
    assert engine.wait_text(opened, "end").split() == [json.dumps(opened["id"]), "end"]
    assert agent.run(f"wherry pane close {opened['id']}")[0] == 0
