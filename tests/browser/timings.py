"""The figures in docs/performance.md: `python tests/browser/timings.py`."""

import os
import re
import runpy
import statistics
import time
from collections import defaultdict
from pathlib import Path

from wherry.connection import Connection
from wherry.runtime import RunFolder
from wherry_plugins.testkit.api import Engine, Sandbox

RUNS = 21


def main():
    world_of = runpy.run_path(Path(__file__).with_name("conftest.py"))["World"]
    with Sandbox(isolated=True) as sandbox, Engine(sandbox) as engine:
        agent, times = world_of(engine).agent(), defaultdict(list)
        os.environ.update(agent.env)
        os.chdir(engine.cwd)
        connection = Connection(RunFolder(str(sandbox.wherry_home / "run")))

        def timed(page, verb, **arguments):
            began = time.perf_counter()
            connection.call(f"browser.{verb}", **arguments)
            times[page, verb].append(time.perf_counter() - began)

        timed("browser not running", "open", url=agent.url)
        for page, path, button in (("small", "/", "Pay"), ("3,000 links", "/links?3000", "Last")):
            for _ in range(RUNS):
                timed(page, "open", url=agent.url + path)
                timed(page, "snapshot")
                (line,) = connection.call("browser.snapshot", find=button)["snapshot"]
                timed(page, "click", ref=re.search(r"\[(e\d+)", line)[1])
                timed(page, "screenshot")
    for (page, verb), taken in times.items():
        print(f"{page}: {verb} {statistics.median(taken) * 1000:.0f} ms")
    print(f"load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
