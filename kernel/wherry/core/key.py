"""The security key, and the vault that keeps it."""

import logging
import secrets
from contextlib import suppress
from pathlib import Path

import trio

from wherry.core.folders import Folders
from wherry.runtime import make_private, write_private

log = logging.getLogger(__name__)

# A locked keyring shows a dialog and waits, perhaps on a desk where nobody is sitting.
KEYRING_SECONDS = 3.0
# Loading the keyring would slow the first command. Nothing is lost if a new key is never kept.
KEEP_AFTER_SECONDS = 1.0


class Vault:
    """Named secrets, in the system's keyring, or in owner-only files where there is none."""

    def __init__(self, folders: Folders) -> None:
        self._folder = folders.data / "keys"
        self._service = f"wherry ({folders.data})"

    async def get(self, name: str) -> str | None:
        with suppress(FileNotFoundError):
            return await trio.Path(self._folder, name).read_text()
        return await self._ask_keyring(name, None)

    async def set(self, name: str, secret: str) -> None:
        file = self._folder / name
        if await self._ask_keyring(name, secret) == secret:
            await trio.Path(file).unlink(missing_ok=True)
        else:
            make_private(self._folder)
            await trio.to_thread.run_sync(write_private, file, secret.encode())

    async def _ask_keyring(self, name: str, replacement: str | None) -> str | None:
        def ask() -> str | None:
            import keyring  # takes 0.2 s to find its backends

            if replacement is not None:
                keyring.set_password(self._service, name, replacement)
            return keyring.get_password(self._service, name)

        with trio.move_on_after(KEYRING_SECONDS):
            try:
                return await trio.to_thread.run_sync(ask, abandon_on_cancel=True)
            except Exception as error:  # backends raise their own libraries' errors too
                log.info("no keyring: %s", type(error).__name__)
        return None


async def load_key(folders: Folders, vault: Vault, nursery: trio.Nursery) -> str:
    """The person's key, made on first use.

    The CLI reads a copy in the run folder, since opening the keyring takes ten times as long as
    a whole call.
    """
    copy, made = Path(folders.run.key), folders.data / "key.made"
    with suppress(FileNotFoundError):
        if key := await trio.Path(copy).read_text():
            return key

    async def keep(key: str) -> None:
        await trio.sleep(KEEP_AFTER_SECONDS)
        await vault.set("key", key)
        await trio.Path(made).touch()

    if not (key := (made.exists() and await vault.get("key")) or ""):
        key = secrets.token_urlsafe(32)
        nursery.start_soon(keep, key)
    await trio.to_thread.run_sync(write_private, copy, key.encode())
    return key
