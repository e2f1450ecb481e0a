"""Saved browser state, so that a login lasts from one run to the next."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec
from filelock import FileLock, Timeout
from playwright.async_api import BrowserContext, Error, Page

from understudy.core.errors import UnderstudyError
from understudy.core.files import check_version, write_atomic
from understudy.core.home import Home

VERSION = 1
GLANCE = 0.3  # Seconds between looks at session storage, which is gone the moment that a person closes the window.
PAGE_PATIENCE = 3.0  # Seconds. A tab that still waits for its next page answers nothing.
CAPTURE_PATIENCE = 30.0


class SavedLogin(msgspec.Struct):
    """`state` is Playwright's: cookies, local storage and IndexedDB. `session` is session storage, by origin."""

    version: int = VERSION
    state: dict[str, Any] = {}
    session: dict[str, dict[str, str]] = {}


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
    async def turn(self, on_wait: Callable[[], None] | None = None) -> AsyncIterator[None]:
        """Wait until nothing else uses this login: a site that rotates its tokens signs out the slower of two."""
        lock = FileLock(self.path.with_suffix(".lock"), mode=0o600)
        while not lock.is_locked:
            try:
                lock.acquire(blocking=False)
            except Timeout:
                if on_wait:
                    on_wait()
                    on_wait = None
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

    @asynccontextmanager
    async def in_use(self, page: Page, saved: SavedLogin, *, visible: bool) -> AsyncIterator[None]:
        """Give a new tab its session storage, and write back all that the browser holds at the end."""
        for origin, items in saved.session.items():
            await _restore_session(page, origin, items)
        session = dict(saved.session)
        watching = asyncio.create_task(_watch_session(page.context, session)) if visible else None
        try:
            yield
        finally:
            if watching:
                watching.cancel()
            await self._capture(page.context, session)

    async def _capture(self, context: BrowserContext, session: dict[str, dict[str, str]]) -> None:
        """If the browser has gone, the file stays as it was."""
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(CAPTURE_PATIENCE):
                try:
                    await asyncio.wait_for(_note_session(context, session), PAGE_PATIENCE)
                except TimeoutError:
                    await asyncio.gather(*(page.close() for page in context.pages))
                state = await context.storage_state(indexed_db=True)
            kept = {origin: items for origin, items in session.items() if items}
            write_atomic(self.path, msgspec.json.encode(SavedLogin(state=dict(state), session=kept)))


async def _restore_session(page: Page, origin: str, items: dict[str, str]) -> None:
    source = files(__package__).joinpath("scripts", "restore.js").read_text("utf-8")
    script = await page.add_init_script(f"({source})({json.dumps({origin: items})})")

    # A site that signs out empties its storage, and must not get the old token back with the next page.
    async def withdraw(_: Page) -> None:
        if page.url.startswith(f"{origin}/"):
            page.remove_listener("domcontentloaded", withdraw)
            with suppress(Error):
                await script.__aexit__(None, None, None)

    page.on("domcontentloaded", withdraw)


async def _note_session(context: BrowserContext, session: dict[str, dict[str, str]]) -> None:
    # The first tab comes last, so that what it holds wins.
    for page in reversed(context.pages):
        with suppress(Error):
            origin, items = await page.evaluate("[origin, {...sessionStorage}]")
            session[origin] = items


async def _watch_session(context: BrowserContext, session: dict[str, dict[str, str]]) -> None:
    while True:
        await asyncio.sleep(GLANCE)
        await _note_session(context, session)
