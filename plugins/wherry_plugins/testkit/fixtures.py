"""The pytest plugin. Load it with `pytest_plugins = ["wherry_plugins.testkit.fixtures"]`."""

from collections.abc import Iterator

import pytest

from wherry_plugins.testkit.engine import Engine
from wherry_plugins.testkit.repo import Repo
from wherry_plugins.testkit.sandbox import Sandbox


@pytest.fixture
def sandbox(request: pytest.FixtureRequest) -> Iterator[Sandbox]:
    """A clean environment, which for a test marked `agents` has only loopback."""
    with Sandbox(isolated=request.node.get_closest_marker("agents") is not None) as made:
        yield made


@pytest.fixture
def engine(sandbox: Sandbox) -> Iterator[Engine]:
    """A throwaway wherry, not yet started."""
    with Engine(sandbox) as made:
        yield made


@pytest.fixture
def repo(sandbox: Sandbox) -> Repo:
    """The repository ~/shop, with no commits yet."""
    return Repo.create(sandbox)


@pytest.fixture
def project(engine: Engine, repo: Repo) -> Repo:
    """`repo` with a README.md committed, trusted, and made the folder that `engine` acts in."""
    repo.commit("Start", {"README.md": "# shop\n"})
    engine.json("trust", "add", repo.path)
    engine.cwd = repo.path
    return repo
