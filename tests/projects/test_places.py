import shutil

import pytest

from wherry.api import BadInput, Refused
from wherry_plugins.projects.places import discover, real_folder
from wherry_plugins.testkit.api import Repo


def place(folder, *storage):
    return discover(real_folder(folder), storage)[0]


@pytest.fixture
def shop(repo):
    repo.commit("Start", {"src/a.py": "", "web/WHERRY.md": "", "web/ui/b.ts": ""})
    return repo


@pytest.mark.parametrize("marker", ["WHERRY.md", ".wherry/config.toml", ".git/empty"])
def test_the_nearest_marker_is_the_root(sandbox, marker):
    folder = Repo(sandbox, sandbox.home / "notes")
    for path in ("../WHERRY.md", marker, "a/b/file"):
        folder.write(path, "")
    found = place(folder.path / "a/b")
    assert (found.project.root, found.checkout) == (folder.path, folder.path)
    assert (found.project.name, found.project.git_dir) == ("notes", None)


def test_without_a_marker_it_is_the_folder_itself(sandbox):
    storage, notes = sandbox.home / ".wherry", sandbox.home / "notes"
    storage.mkdir()
    notes.mkdir()
    (sandbox.home / "link").symlink_to(notes)
    assert place(sandbox.home / "link", storage).project.root == notes


@pytest.mark.parametrize(("folder", "root"), [("src", ""), ("web/ui", "web")])
def test_a_worktree_is_the_same_project(shop, sandbox, folder, root):
    shop.git("worktree", "add", "../other")
    here, there = place(shop.path / folder), place(sandbox.home / "other" / folder)
    assert here.project == there.project
    assert (here.project.root, here.project.git_dir) == (shop.path / root, shop.path / ".git")
    assert (here.checkout, there.checkout) == (shop.path, sandbox.home / "other")


def test_f5_a_bare_repository_and_its_worktrees_are_one_project(shop, sandbox):
    shop.git("clone", "--bare", ".", "../p/.bare")
    bare = Repo(sandbox, sandbox.home / "p")
    bare.write(".git", "gitdir: ./.bare\n")
    bare.git("worktree", "add", "main")
    bare.git("worktree", "add", "../away")
    (project,) = {place(bare.path / each).project for each in (".", ".bare", "main/src", "../away")}
    assert (project.root, project.git_dir) == (bare.path, bare.path / ".bare")


def test_f5_a_bare_repository_alone_is_its_own_root(shop, sandbox):
    shop.git("clone", "--bare", ".", "../store.git")
    bare = Repo(sandbox, sandbox.home / "store.git")
    bare.git("worktree", "add", "../away")
    (project,) = {place(bare.path / each).project for each in (".", "refs", "../away")}
    assert (project.root, project.name) == (bare.path, "store")


def test_a_submodule_and_its_worktrees_are_a_project(shop, sandbox):
    origin = Repo.create(sandbox, "library")
    origin.commit()
    library = shop.add_submodule("library", origin)
    library.git("worktree", "add", sandbox.home / "away")
    assert place(sandbox.home / "away").project == place(library.path).project
    assert place(library.path).project.root == library.path


@pytest.mark.parametrize("claim", ["copy", "file", "link", "commondir", "garbage"])
def test_a_folder_cannot_claim_to_be_a_worktree(shop, sandbox, claim):
    shop.git("worktree", "add", "../real")
    download = Repo(sandbox, sandbox.home / "download")
    if claim == "copy":
        shutil.copytree(sandbox.home / "real", download.path)
    elif claim == "link":
        download.symlink(".git", shop.path / ".git")
    elif claim == "commondir":
        download.write(".git/HEAD", "ref: refs/heads/main\n")
        download.write(".git/commondir", f"{shop.path}/.git\n")
        download.write(".git/gitdir", f"{download.path}/.git\n")
    else:
        download.write(".git", f"gitdir: {shop.path}/.git\n" if claim == "file" else "gitdir: \0")
    project = place(download.path).project
    assert (project.root, project.git_dir) == (download.path, None)


def test_storage_is_refused_but_for_its_worktrees(shop, sandbox):
    storage = shop.path / "storage"
    shop.git("worktree", "add", storage / "trees/one")
    inner = Repo.create(sandbox, "shop/storage/trees/one/src/inner")
    assert place(inner.path, storage).project == place(shop.path).project
    for folder in (storage, storage / "trees", Repo.create(sandbox, "shop/storage/own").path):
        with pytest.raises(Refused, match="wherry's own storage"):
            place(folder, storage)


@pytest.mark.parametrize(
    ("path", "cause"),
    [("no", "no folder"), ("src/a.py", "is a file"), ("src/a.py/x", "cannot open"), ("\0", "name")],
)
def test_what_is_no_folder_is_bad_input(shop, path, cause):
    with pytest.raises(BadInput, match=cause):
        place(shop.path / path)
