"""Anywhere but a dev server asks first, and hears nothing before the yes."""

import json
import shlex
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest

from wherry_plugins.testkit.api import eventually

pytestmark = [pytest.mark.engine, pytest.mark.browser]

SERVER = Path(__file__).with_name("dev_server.py")


def test_loading_scripting_and_requests_each_ask(agent, elsewhere, world):
    agent("open", elsewhere.url, code=4)
    assert elsewhere.site in agent.question()["summary"]
    assert elsewhere.connections == 0
    assert 'heading "Cart"' in agent.approve()["snapshot"]
    assert "ReferenceError" in agent("click", agent.ref("Pay"))
    agent("requests", code=4)
    assert "200" in agent.approve()[0]
    for _ in range(2):
        agent("eval", "6 * 7", code=4)
        assert "6 * 7" in agent.question()["detail"]
        assert agent.approve()["value"] == "42"

    for url in (f"{elsewhere.url}/html?other", agent.url):
        agent("eval", "1;\ndocument.title", code=4)
        asked = agent.question()
        assert (asked["detail"], "\n" in asked["summary"]) == ("1;\ndocument.title", False)
        agent("open", url)
        assert "has changed" in world.engine.run("approval", "approve", asked["id"]).stderr
    assert elsewhere.site not in agent("requests")
    agent("requests", "--elsewhere", code=4)
    assert elsewhere.site in "".join(agent.approve())

    agent("open", elsewhere.url)
    world.agent()("open", elsewhere.url, code=4)
    assert [each["agent"] for each in world.engine.json("browser", "allowed")] == [agent.id]
    agent("revoke", elsewhere.site, code=3)
    world.engine.json("browser", "revoke", elsewhere.site)
    assert "The person revoked" in agent("snapshot", code=2)
    agent("open", elsewhere.url, code=4)


WAYS = {
    "link": '<a href="URL">Go</a>',
    "redirect": '<a href="/redirect?URL">Go</a>',
    "script": "<button onclick=\"location = 'URL'\">Go</button>",
    "popup": "<button onclick=\"window.open('URL')\">Go</button>",
    "new tab": '<a href="URL" target=_blank rel=noopener>Go</a>',
    "form": '<form action="URL" method=post><button>Go</button></form>',
    "meta refresh": '<meta http-equiv=refresh content="0;url=URL">',
    "iframe": '<iframe src="URL"></iframe>',
}


@pytest.mark.parametrize("way", WAYS)
def test_each_way_there_asks(agent, elsewhere, world, way):
    html = WAYS[way].replace("URL", elsewhere.url)
    if "Go" in html:
        agent.show(html)
        assert "Nothing was sent" in agent("click", agent.ref("Go"), code=4)
    else:
        world.engine.run("browser", "open", f"{agent.url}/html?{quote(html)}", env=agent.env)
    assert elsewhere.site in agent.question()["summary"]
    assert elsewhere.connections == 0
    report = agent.approve()["report"]
    if way == "form":
        assert "Submit it again" in report["notes"][0]
        assert "Cart" in agent("click", agent.ref("Go"))
    elif way != "iframe":
        assert 'heading "Cart"' in report["snapshot"]
    eventually(lambda: elsewhere.connections, "the load")
    if way in ("popup", "new tab"):
        agent("close", report["page"])


def test_a_page_cannot_fill_the_inbox(agent, elsewhere):
    said = agent.show("".join(f'<iframe src="http://ad{n}.test"></iframe>' for n in range(9)))
    assert (len(agent.questions()), said.count("waits for the person")) == (3, 3)
    assert "were held back" in said


def test_what_a_local_page_sends_elsewhere_is_held_back(agent, elsewhere):
    url, script = elsewhere.url, quote(f"fetch('{elsewhere.url}').catch(() => done())")
    said = agent.show(
        f"""<link rel=preconnect href={url}><link rel=prefetch href={url}/next>
        <script type=speculationrules>{{"prerender": [{{"urls": ["{url}/soon"]}}]}}</script>
        <img src="{url}/a.png"><img src="/redirect?{url}"><script src="{url}/js?x=1"></script>"""
    )
    assert f"Requests to {elsewhere.site} were held back" in said
    failures = agent.value(f"""
        const worker = '/js?const done = () => postMessage(0);{script}';
        const shared = '/js?let done; onconnect = e => {{'
          + 'done = () => e.ports[0].postMessage(0);{script} }}';
        navigator.sendBeacon('{url}');
        await navigator.serviceWorker.register('/js?const done = () => 0;{script}');
        (await Promise.all([
          fetch('{url}', {{mode: 'no-cors'}}).catch(() => 0),
          fetch('http://127.0.0.1:{elsewhere.port}', {{mode: 'no-cors'}}).catch(() => 0),
          new Promise(done => new WebSocket('ws://{elsewhere.site}').onerror = done),
          new Promise(done => new EventSource('{url}').onerror = done),
          new Promise(done => new Worker(worker).onmessage = done),
          new Promise(done => new SharedWorker(shared).port.onmessage = done),
        ])).length""")
    assert (failures, elsewhere.connections, agent.questions()) == (6, 0, [])
    assert f"ws://{elsewhere.site}/ held back" in agent("requests")
    agent("allow", elsewhere.site, code=4)
    agent.approve()
    agent("go", "reload")
    assert agent.value("x") == 1


def test_a_loopback_port_is_a_dev_server_only_while_it_is_the_projects(agent, elsewhere, world):
    engine, sandbox, home = world.engine, world.sandbox, world.sandbox.home
    agent("open", str(elsewhere.port), code=4)
    engine.json("browser", "allow", str(elsewhere.port))
    agent("open", str(elsewhere.port))
    assert agent.value("1") == 1

    def serve(folder, *port):
        (home / "port").unlink(missing_ok=True)
        server = sandbox.terminal(["python3", "-IS", SERVER, home / "port", *port], cwd=folder)
        eventually((home / "port").exists, "the server")
        return server, (home / "port").read_text()

    worktree = engine.json("worktree", "create", "served")["dir"]
    server, port = serve(worktree)
    agent("open", port)
    world.agent(world.project())("open", port, code=4)
    server.send("\x03")
    server.wait_exit()
    assert "Cart" in agent("snapshot")
    serve(home, port)
    for words in (("open", port), ("eval", "1"), ("snapshot",)):
        agent(*words, code=4)


def test_wherrys_own_pages_and_files_are_refused(agent, world):
    engine, link = world.engine, world.sandbox.home / "link"
    engine.open("--", "sh", "-c", f"wherry web --no-open --json > {shlex.quote(str(link))}; cat")
    url = json.loads(eventually(lambda: link.exists() and link.read_text(), "the web app"))["url"]
    port = urlsplit(url).port
    assert "wherry's own" in agent("open", url, code=3)
    assert engine.run("browser", "allow", str(port)).returncode == 3
    assert "wherry's own" in agent("open", f"{agent.url}/redirect?{url}", "--new")
    engine.json("browser", "allow", f"elsewhere.test:{port}")
    assert "cannot be reached" in agent("open", f"elsewhere.test:{port}", code=1)
    file = (engine.cwd / "README.md").as_uri()
    for refused in (
        file,
        "chrome://version",
        f"view-source:{agent.url}",
        "data:,x",
        "JavaScript:f()",
    ):
        assert "only http and https" in agent("open", refused, code=3)
    agent.show(f'<a href="{file}">Go</a><iframe src="{file}"></iframe>')
    assert "# shop" not in agent("click", agent.ref("Go")) + agent("snapshot")
    assert agent.value(f"fetch('{url}', {{mode: 'no-cors'}}).catch(() => 'no')") == "no"
    assert agent.questions() == []
