"""Saved browser state, so that a login lasts from one run to the next."""

import asyncio
import json
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec
from filelock import FileLock, Timeout
from playwright.async_api import BrowserContext, Error

from understudy.core.errors import UnderstudyError
from understudy.core.files import check_version, write_atomic
from understudy.core.home import Home

VERSION = 1


class SavedLogin(msgspec.Struct):
    """`state` is Playwright's: cookies, local storage and IndexedDB. `session` is session storage, by origin."""

    version: int = VERSION
    state: dict[str, Any] = {}
    session: dict[str, dict[str, str]] = {}

    def session_script(self) -> str:
        source = files(__package__).joinpath("scripts", "restore.js").read_text("utf-8")
        return f"({source})({json.dumps(self.session)})"


@dataclass(frozen=True)
class Login:
    """The one file for a site and an account."""

    path: Path

    @classmethod
    def of(cls, home: Home, address: str, account: str = "") -> "Login":
        name = "@".join(filter(None, (account, urlsplit(address).netloc.rpartition("@")[2] or "local")))
        escaped = re.sub(r"[^a-z0-9.@-]", lambda match: f"_{ord(match[0]):x}_", name.replace(":", "-"))
        return cls(home.folder("logins") / f"{escaped}.json")

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait until nothing else uses this login: a site that rotates its tokens signs out the slower of two."""
        lock = FileLock(self.path.with_suffix(".lock"), mode=0o600)
        while not lock.is_locked:
            try:
                lock.acquire(blocking=False)
            except Timeout:
                await asyncio.sleep(0.1)
        try:
            yield
        finally:
            lock.release()

    def load(self) -> SavedLogin:
        try:
            data = msgspec.json.decode(self.path.read_bytes(), type=dict[str, Any])
            check_version(data.get("version"), VERSION, self.path)
            return msgspec.convert(data, SavedLogin)
        except FileNotFoundError:
            return SavedLogin()
        except msgspec.DecodeError as error:
            raise UnderstudyError(f"The saved login {self.path} is damaged. Delete it and sign in again.") from error

    async def capture(self, context: BrowserContext, earlier: SavedLogin) -> None:
        """Write back what the browser holds now. If it has gone, the file stays as it was."""
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(10):
                state = await context.storage_state(indexed_db=True)
                for page in context.pages:
                    with suppress(Error):
                        origin, items = await page.evaluate("[origin, {...sessionStorage}]")
                        earlier.session[origin] = items
            session = {origin: items for origin, items in earlier.session.items() if items}
            write_atomic(self.path, msgspec.json.encode(SavedLogin(state=dict(state), session=session)))
