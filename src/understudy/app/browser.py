"""Choosing the browser for a piece of work."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass

from understudy.core.home import Home
from understudy.core.settings import Settings
from understudy.surfaces.browser.launch import own_browser, running_browser
from understudy.surfaces.browser.logins import Login
from understudy.surfaces.browser.surface import BrowserSurface


@dataclass(frozen=True)
class Venue:
    """Where work happens: in the browser at `cdp_url`, or else in one of Understudy's own."""

    cdp_url: str | None = None
    in_place: bool = False
    visible: bool = False

    def open(
        self, home: Home, settings: Settings, address: str, account: str, *, signed_out: bool = False
    ) -> AbstractAsyncContextManager[BrowserSurface]:
        if self.cdp_url:
            return running_browser(settings, self.cdp_url, new_tab=not self.in_place)
        return own_browser(settings, Login.of(home, address, account), visible=self.visible, signed_out=signed_out)
