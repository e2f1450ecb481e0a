"""Looking at a page and locating one row's button, with 20,000 elements against 2,000."""

import asyncio
import sys
from pathlib import Path

from measuring import Work, chromium, compare
from playwright.async_api import Browser

from understudy.surfaces.browser.surface import BrowserSurface
from understudy.surfaces.browser.tabs import Tabs
from understudy.surfaces.locate import Found, locate
from understudy.surfaces.target import Target

# Ten elements each.
ROWS = {
    "table": "<tr><td><input type=checkbox><td><a href='/{n}'>Order {n}</a><td>Open"
    "<td><b>{n}.00</b><td><button>Delete</button>",
    "cards": "<div class=card><div class=top><input type=checkbox><a href='/{n}'>Order {n}</a><span>Open</span></div>"
    "<p><b>{n}.00</b></p><div class=tools><button>Edit</button><button>Delete</button></div></div>",
}
FRAMES = {"table": "<table>{}</table>", "cards": "<div>{}</div>"}
TARGETS = {
    "a button by its row": Target(role="button", name="Delete", within="Order 137"),
    "a link by its value": Target(role="link", name="Order 137", exact=True),
    "a reworded field": Target(role="textbox", name="Notes"),
}


async def locating(browser: Browser, layout: str, elements: int, target: Target) -> Work:
    page = await browser.new_page()
    rows = "".join(ROWS[layout].format(n=n) for n in range(elements // 10))
    await page.set_content(f"<label>Comments <input></label>{FRAMES[layout].format(rows)}")
    assert await page.evaluate("document.querySelectorAll('*').length") in range(elements, elements + 20)
    surface = BrowserSurface(Tabs(page, Path()), 60, private=True)

    async def work() -> None:
        assert isinstance(locate(target, await surface.look()), Found)

    return work


async def main() -> bool:
    held = []
    async with chromium() as browser:
        for layout in ROWS:
            for name, target in TARGETS.items():
                large, small = [await locating(browser, layout, size, target) for size in (20_000, 2_000)]
                held.append(await compare(f"{name}, in {layout}", large, small, bar=12, rounds=11))
                for context in browser.contexts:
                    await context.close()
    return all(held)


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
