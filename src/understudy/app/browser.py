"""Choosing the browser for a piece of work."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass

from understudy.core.home import Home
from understudy.core.settings import Settings
from understudy.surfaces.browser.launch import own_browser, running_browser
from understudy.surfaces.browser.logins import Login
from understudy.surfaces.browser.surface import BrowserSurface


@dataclass(frozen=True)
class Venue:
    """Where work happens: in the browser at `cdp_url`, or else in one of Understudy's own.

    `on_wait` is called if the work has to wait for its turn with a login.
    """

    cdp_url: str | None = None
    in_place: bool = False
    visible: bool = False
    on_wait: Callable[[], None] | None = None

    def open(
        self, home: Home, settings: Settings, address: str, account: str, *, signed_out: bool = False
    ) -> AbstractAsyncContextManager[BrowserSurface]:
        if self.cdp_url:
            return running_browser(settings, self.cdp_url, new_tab=not self.in_place)
        login = Login.of(home, address, account)
        return own_browser(settings, login, visible=self.visible, signed_out=signed_out, on_wait=self.on_wait)
