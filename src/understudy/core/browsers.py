"""Finding a Chrome, Chromium or Edge on this machine."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from understudy.core.errors import InputError

_COMMANDS = (
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "microsoft-edge-stable",
)
_MACOS_APPLICATIONS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_PLAYWRIGHT_PROGRAMS = ("chrome-linux*/chrome", "chrome-mac*/*.app/Contents/MacOS/*", "chrome-win*/chrome.exe")


def find_browser(configured: str) -> Path | None:
    """The configured browser, else one that is installed, else Playwright's own download.

    A configured browser that is not there is an error: another one is never used in its place.
    """
    if not configured:
        return next(filter(None, map(_program, _candidates())), None)
    if browser := _program(Path(configured).expanduser()):
        return browser
    raise InputError(
        f"`browser.path` is {configured}, which is not a program. "
        "Correct it, or run `understudy config unset browser.path` to have one found."
    )


def has_screen() -> bool:
    """Whether a browser's window could be shown."""
    return sys.platform in {"darwin", "win32"} or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _program(name: str | Path) -> Path | None:
    found = shutil.which(str(name))
    return Path(found).absolute() if found else None


def _candidates() -> Iterator[str | Path]:
    yield from _COMMANDS
    if sys.platform == "darwin":
        for name in _MACOS_APPLICATIONS:
            for root in (Path("/"), Path.home()):
                yield root / "Applications" / f"{name}.app/Contents/MacOS/{name}"
    elif sys.platform == "win32":
        roots = [os.environ.get(name) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")]
        yield from (Path(root, program) for program in _WINDOWS_PROGRAMS for root in roots if root)
    for download in sorted(_playwright_cache().glob("chromium-[0-9]*"), reverse=True):
        for pattern in _PLAYWRIGHT_PROGRAMS:
            yield from download.glob(pattern)


def _playwright_cache() -> Path:
    if chosen := os.environ.get("PLAYWRIGHT_BROWSERS_PATH"):
        return Path(chosen)
    if sys.platform == "darwin":
        caches = Path.home() / "Library/Caches"
    elif sys.platform == "win32":
        caches = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local")
    else:
        caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return caches / "ms-playwright"
