"""What a Python caller gets. `understudy/__init__.py` exports these names."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from understudy.app.batch import read_rows, run_rows
from understudy.app.browser import Venue
from understudy.app.running import Options, bind_values, runner
from understudy.core.errors import InputError
from understudy.core.home import Home
from understudy.core.store import Store
from understudy.skills.ask import values_from
from understudy.skills.library import Library
from understudy.skills.model import Value
from understudy.skills.runs import Result, Runs

Params = Mapping[str, object]


async def run_async(
    skill: str,
    params: Params | None = None,
    *,
    ask: str | None = None,
    base_url: str = "",
    cdp_url: str | None = None,
    in_place: bool = False,
    account: str = "",
    dry_run: bool = False,
) -> Result:
    """Run a skill once. A halt or a failure is a result; only bad input and a broken set-up raise."""
    home = Home.default()
    loaded = Library(home).load(skill)
    bindings = bind_values(home, loaded, {**(values_from(loaded, ask) if ask else {}), **_values(params)})
    async with runner(home, loaded, Options(Venue(cdp_url, in_place), base_url, account, dry_run)) as running:
        return await running.run(bindings)


def run(
    skill: str,
    params: Params | None = None,
    *,
    ask: str | None = None,
    base_url: str = "",
    cdp_url: str | None = None,
    in_place: bool = False,
    account: str = "",
    dry_run: bool = False,
) -> Result:
    """`run_async`, for code that has no event loop."""
    return asyncio.run(
        run_async(
            skill,
            params,
            ask=ask,
            base_url=base_url,
            cdp_url=cdp_url,
            in_place=in_place,
            account=account,
            dry_run=dry_run,
        )
    )


def run_each(
    skill: str,
    table: str | os.PathLike[str],
    params: Params | None = None,
    *,
    base_url: str = "",
    cdp_url: str | None = None,
    account: str = "",
    dry_run: bool = False,
    again: bool = False,
) -> list[Result]:
    """Run a skill for each row of a CSV file. The list is shorter than the table if the batch had to stop."""
    home, path = Home.default(), Path(table)
    loaded = Library(home).load(skill)
    rows = read_rows(home, loaded, path, _values(params))
    options = Options(Venue(cdp_url), base_url, account, dry_run)

    async def collect() -> list[Result]:
        return [row.result async for row in run_rows(home, loaded, path, rows, options, again=again)]

    return asyncio.run(collect())


def list_skills() -> list[str]:
    """The names of the published skills."""
    return Library(Home.default()).names()


def list_runs(skill: str | None = None, limit: int = 20) -> list[Result]:
    """The results of finished runs, newest first."""
    home = Home.default()
    with Store(home) as store:
        return [run.result for run in Runs(home, store).recent(limit, skill) if run.result]


def _values(params: Params | None) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for name, value in (params or {}).items():
        if value is None or isinstance(value, bytes):
            raise InputError(f"{name}: give text, a number, a date, a path or a list of these.")
        found[name] = [*map(str, value)] if isinstance(value, Sequence) and not isinstance(value, str) else str(value)
    return found
