import shutil

import keyring
import keyring.backend
import keyring.backends.fail
import pytest
import trio

from wherry.api import Folders, Vault
from wherry.core.key import load_key
from wherry.runtime import RunFolder


class Ring(keyring.backend.KeyringBackend):
    priority = 0

    def __init__(self):
        self.held = {}

    def get_password(self, service, username):
        return self.held.get((service, username))

    def set_password(self, service, username, password):
        self.held[service, username] = password


@pytest.mark.parametrize("has_keyring", [True, False])
async def test_the_key_is_kept_in_the_keyring_or_else_a_private_file(
    tmp_path, monkeypatch, has_keyring
):
    ring = Ring() if has_keyring else keyring.backends.fail.Keyring()
    monkeypatch.setattr(keyring.core, "_keyring_backend", ring)
    monkeypatch.setenv("WHERRY_HOME", str(tmp_path))
    folders = Folders.create(RunFolder())
    async with trio.open_nursery() as nursery:
        key = await load_key(folders, Vault(folders), nursery)
    assert len(key) > 40
    assert [file.stat().st_mode & 0o777 for file in tmp_path.rglob("key")] == [0o600] * (
        2 - has_keyring
    )
    assert not has_keyring or list(ring.held.values()) == [key]
    shutil.rmtree(folders.run.path)
    assert await load_key(Folders.create(RunFolder()), Vault(folders), None) == key
