"""What the benchmarks share: a scratch home, a browser, and the comparison of two things in one run."""

import os
import statistics
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from playwright.async_api import Browser, async_playwright

from understudy.core.browsers import find_browser
from understudy.core.home import Home

Work = Callable[[], Awaitable[object]]


@contextmanager
def scratch_home() -> Iterator[Home]:
    with TemporaryDirectory() as folder:
        os.environ["UNDERSTUDY_HOME"] = str(Path(folder, "home"))
        yield Home.default()


@asynccontextmanager
async def chromium() -> AsyncIterator[Browser]:
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=find_browser(""))


async def compare(what: str, work: Work, baseline: Work, *, bar: float, rounds: int) -> bool:
    """Time both by turns, after one round to warm up, and print the ratio of their medians."""
    times: tuple[list[float], list[float]] = [], []
    for _ in range(rounds + 1):
        for each, taken in zip((work, baseline), times, strict=True):
            began = perf_counter()
            await each()
            taken.append(perf_counter() - began)
    ours, theirs = (statistics.median(taken[1:]) for taken in times)
    holds = ours / theirs <= bar
    verdict = "within" if holds else "OVER"
    print(f"{what}: {ours / theirs:.2f} times ({ours * 1000:.0f} ms against {theirs * 1000:.0f} ms), {verdict} {bar:g}")
    return holds
