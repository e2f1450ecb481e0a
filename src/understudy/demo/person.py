"""A scripted person. The recorder gets nothing from them but key and pointer events, as it would from anyone."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files

from playwright.async_api import Locator, Page

from understudy.core.errors import UnderstudyError

_BEAT, _WATCHED_BEAT = 0.2, 0.6  # Seconds between actions. No person is faster than the first.
_WATCHED_KEY = 55  # Milliseconds between keys.
_GLIDE = 20  # Frames that the pointer takes to get anywhere.
_BAR_PATIENCE = 10.0  # Seconds.


class Person:
    def __init__(self, page: Page, *, watched: bool) -> None:
        self.page = page
        self._watched = watched

    @asynccontextmanager
    async def present(self) -> AsyncIterator[None]:
        """Draw their pointer on the pages that are opened meanwhile, if anyone is there to see it."""
        pointer = files(__package__).joinpath("pointer.js").read_text("utf-8") if self._watched else ""
        async with await self.page.add_init_script(pointer):
            yield

    async def pause(self) -> None:
        await asyncio.sleep(_WATCHED_BEAT if self._watched else _BEAT)

    async def point_at(self, target: Locator) -> None:
        await target.scroll_into_view_if_needed()
        if box := await target.bounding_box():
            await self._glide(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    async def click(self, target: Locator) -> None:
        await self.point_at(target)
        await target.click()
        await self.pause()

    async def type(self, field: Locator, text: str) -> None:
        await self.click(field)
        await self._keys(text)

    async def choose(self, select: Locator, label: str) -> None:
        """Type the start of a choice into the closed list. An open one is the system's on macOS, and hears no keys."""
        await self.point_at(select)
        await select.focus()
        await self._keys(label.split()[0])

    async def press_on_bar(self, label: str) -> None:
        await self._glide(*await self._bar_button(label))
        await self.page.mouse.down()
        await self.page.mouse.up()
        await self.pause()

    async def _keys(self, text: str) -> None:
        await self.page.keyboard.type(text, delay=_WATCHED_KEY * self._watched)
        await self.pause()

    async def _glide(self, x: float, y: float) -> None:
        await self.page.mouse.move(x, y, steps=_GLIDE if self._watched else 1)

    async def _bar_button(self, label: str) -> tuple[float, float]:
        """Where a button of the recorder's bar is. Only the browser's own tools can see into the bar."""
        tools = await self.page.context.new_cdp_session(self.page)
        for _ in range(int(_BAR_PATIENCE / _BEAT)):
            for node in (await tools.send("Accessibility.getFullAXTree"))["nodes"]:
                if (node.get("role", {}).get("value"), node.get("name", {}).get("value")) == ("button", label):
                    box = await tools.send("DOM.getBoxModel", {"backendNodeId": node["backendDOMNodeId"]})
                    left, top, _, _, right, bottom, *_ = box["model"]["border"]
                    return (left + right) / 2, (top + bottom) / 2
            await asyncio.sleep(_BEAT)
        raise UnderstudyError(f"The recorder's bar shows no “{label}” button.")
