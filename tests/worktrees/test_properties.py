import random
import shutil

import pytest

NAMES = ["a", "a/b", "a/b/c", "d/e.txt", "é notes.md", '"q\\', "new\nline", "-n", "*", "\udcff"]
CONTENTS = [b"", b"a\n", b"a\r\nb\r\n", b"a\r\nb\n", b"\0\xff", b"x" * 70_000]


def scribble(chance, repo):
    """One edit of a random kind, at a random path."""
    name = chance.choice(NAMES)
    path = repo.path / name
    kind = chance.choice(["write", "write", "write", "link", "delete", "chmod"])
    for parent in reversed(path.relative_to(repo.path).parents):
        if (repo.path / parent).is_symlink() or (repo.path / parent).is_file():
            (repo.path / parent).unlink()
    if kind == "chmod" and path.is_file() and not path.is_symlink():
        path.chmod(path.stat().st_mode ^ chance.choice([0o100, 0o040]))
        return
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    if kind == "link":
        repo.symlink(name, chance.choice(["a", "d", "nowhere"]))
    elif kind != "delete":
        repo.write(name, chance.choice(CONTENTS), chance.choice([0o644, 0o755, 0o600]))


def as_git_keeps(files):
    return {path: (mode & 0o170100, content) for path, (mode, content) in files.items()}


@pytest.mark.parametrize("seed", range(12))
async def test_f7_the_copy_is_exact_and_any_change_keeps_it(yard, repo, seed):
    chance = random.Random(seed)
    repo.git("config", "core.autocrlf", chance.choice(["true", "input", "false"]))
    for step in (repo.commit, lambda: repo.git("add", "--all"), lambda: None):
        for _ in range(chance.randrange(9)):
            scribble(chance, repo)
        step()
    expected = yard.files(repo.path)

    untouched, touched = await yard.create(repo), await yard.create(repo)
    assert yard.files(untouched.path) == expected
    assert (await yard.release(untouched)).removed

    while yard.files(touched.path) == expected:
        scribble(chance, touched)
    changed = yard.files(touched.path)
    assert not (await yard.release(touched)).removed
    assert yard.files(touched.path) == changed

    (ref,) = yard.recovery_refs(repo)
    repo.git("-c", "core.autocrlf=false", "worktree", "add", "--detach", "../recovered", ref)
    assert as_git_keeps(yard.files(repo.path.parent / "recovered")) == as_git_keeps(expected)
