"""What the jail adds to a command."""

import subprocess
from contextlib import chdir

from .agents import connect
from .checkouts import repository
from .contenders import Wherry
from .search import timed


def rows():
    with Wherry() as contender:
        top = repository(contender.sandbox, 1).path
        contender.engine.json("trust", "add", top)
        with chdir(top), connect(contender.sandbox) as connection:
            connection.call("jail.on")

            def run(**options):
                assert connection.call("run", command=["true"], **options)["exit_code"] == 0

            bare = timed(lambda: subprocess.run(["bash", "-c", "true"], check=True), 30)[1]
            jailed, real = timed(run, 30)[1], timed(lambda: run(real=True), 30)[1]
    return {"over `run --real`, ms": jailed - real, "over a bare shell, ms": jailed - bare}, {}
