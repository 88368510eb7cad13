INSTALL = ["python3", "-m", "wherry_plugins.testkit.install", "agents", "--only", "codex"]


def test_without_npm_it_says_so_and_succeeds(sandbox):
    done = sandbox.run(INSTALL)
    assert (done.returncode, done.stdout[:20]) == (0, "npm is not installed")
    assert not (sandbox.home / "agents").exists()


def test_a_failed_install_is_reported_and_tried_again(sandbox):
    sandbox.script("npm", "echo tried >> tries; exit 7")
    for _ in range(2):
        done = sandbox.run(INSTALL)
        assert done.returncode == 1
        assert done.stderr.startswith("cannot install codex in ")
    assert (sandbox.home / "tries").read_text() == "tried\ntried\n"
