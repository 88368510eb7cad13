import pytest

from wherry_plugins.testkit.api import Repo


def test_files_links_and_submodules_are_committed_as_given(sandbox, repo):
    library = Repo.create(sandbox, "library")
    library.commit(files={"lib.txt": "lib"})
    repo.write("bin/run", "#!/bin/sh\n", mode=0o755)
    repo.symlink("link", "nowhere")
    first = repo.commit("Start", {"data": b"\0\r\n"})
    inner = repo.add_submodule("vendor/library", library)

    modes = {line.split()[3]: line.split()[0] for line in repo.git("ls-files", "-s").splitlines()}
    assert modes == {
        ".gitmodules": "100644",
        "bin/run": "100755",
        "data": "100644",
        "link": "120000",
        "vendor/library": "160000",
    }
    assert repo.git("rev-parse", "main~") == first
    assert repo.git("show", "HEAD:data") == "\0\r"
    assert repo.git("status", "--porcelain") == ""
    assert (inner.path / "lib.txt").read_text() == "lib"


def test_a_failing_git_command_fails_the_test(repo):
    with pytest.raises(AssertionError, match="does not have any commits"):
        repo.git("log")
