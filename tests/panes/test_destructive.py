import pytest

from wherry.api import Refused
from wherry_plugins.panes.api import Profile, refuse_destructive


@pytest.mark.parametrize(
    "text",
    [
        *("rm -rf /", "rm -fr ~", "sudo /bin/rm -r -f /*", "rm --recursive $HOME/", "rm -rf .git"),
        *("cd x && rm -rf *", "!rm -rf .", "sh -c 'rm -rf /'", "ls\rX=1 rm -rf '/'", "rm -rf /\r"),
        *("git push --force", "git -C x push origin +main", "git reset --hard", "git clean -xfd"),
        *(
            "git checkout -- .",
            "mkfs.ext4 /dev/sda1",
            "dd if=x of=/dev/nvme0n1",
            "cat x > /dev/sda",
        ),
        *(":(){ :|:& };:", "chmod -R 777 /", "sudo reboot", "kill -9 -1", "\x1b[200~rm -rf /"),
    ],
)
def test_standard_refuses_and_autonomous_does_not(text):
    with pytest.raises(Refused, match="standard"):
        refuse_destructive(text, Profile.STANDARD)
    refuse_destructive(text, Profile.AUTONOMOUS)


@pytest.mark.parametrize(
    "text",
    [
        *("rm -rf build ./dist /tmp/x", "rm *", "git push --force-with-lease", "git clean -nfd"),
        *("echo 'rm -rf /'", "Never run rm -rf / here", "Don't git reset --hard", "kill -9 1234"),
        *("git checkout .github", "dd if=/dev/sda of=backup", "reboot the server in the test"),
    ],
)
def test_ordinary_commands_and_prose_pass(text):
    assert refuse_destructive(text, Profile.STANDARD) is None


def test_it_guards_typing_and_opening(engine, project):
    project.write("README.md", "unsaved")
    standard, autonomous = engine.open(), engine.open("--profile", "autonomous")
    assert engine.run("pane", "type", standard["id"], "git reset --hard", "--enter").returncode == 3
    assert engine.run("pane", "open", "--", "git", "reset", "--hard").returncode == 3
    assert (project.path / "README.md").read_text() == "unsaved"
    engine.type(autonomous, "git reset --hard", "--enter")
    engine.wait_text(autonomous, "HEAD is now")
