"""Which of the machine's programs a test may use, and what happens when one is missing."""

import functools
import os
import shutil
from typing import NoReturn

# An allow-list, because any folder of the machine's PATH may also hold a signed-in agent CLI.
_ORDINARY = """
    [ base64 basename cat chmod cksum comm cp cut date dd df dirname du echo env expr false fold
    head hostname id kill ln locale ls md5sum mkdir mkfifo mktemp mv nice nl nohup nproc od paste
    printenv printf pwd readlink realpath rm rmdir seq sha1sum sha256sum shuf sleep sort split stat
    stty sync tac tail tee test timeout touch tr true truncate tty uname uniq wc whoami yes
    awk cmp diff file find getconf grep gzip ps sed setsid tar which xargs
    clear infocmp reset tput
    bash dash fish sh zsh
    git git-lfs git-receive-pack git-upload-pack less node tmux vi vim
"""


@functools.cache
def ordinary_programs() -> dict[str, str]:
    """The path of each allowed program that this machine has."""
    return {name: path for name in _ORDINARY.split() if (path := shutil.which(name))}


def unavailable(reason: str) -> NoReturn:
    """Skip the test. Under CI=true fail it, since CI installs all that the tests need."""
    import pytest

    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def require(program: str) -> str:
    """The path of a program of this machine, without which the test is skipped."""
    return shutil.which(program) or unavailable(f"{program} is not installed")
