"""Running a skill once for each row of a table."""

from collections import Counter
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from understudy.app.running import Options, account_for, runner
from understudy.core.errors import InputError
from understudy.core.home import Home
from understudy.documents.tables import read_table
from understudy.skills.arguments import bind, column_name
from understudy.skills.bindings import Bindings
from understudy.skills.library import Library
from understudy.skills.model import Skill, Value
from understudy.skills.runs import Result, digest

MOST_SETBACKS = 5  # Rows in a row that come to nothing. The fault then lies with the site or the skill, not the rows.


@dataclass(frozen=True)
class RowResult:
    """`line` is where the row starts in its file. `earlier` says that an earlier command had done it."""

    line: int
    result: Result
    earlier: bool = False


def read_rows(home: Home, skill: Skill, path: Path, shared: Mapping[str, Value]) -> list[tuple[int, Bindings]]:
    """The values of every row, all checked before the first is run."""
    table = read_table(path, partial(column_name, skill))
    if not table:
        raise InputError(f"{path} has a header and no rows. Add a row for each run.")
    columns = table[0].cells.keys()
    if both := sorted(columns & shared.keys()):
        raise InputError(f"{both[0]} is both a column of {path} and given with --param. Leave one out.")
    if lacking := [param.name for param in skill.needed if param.name not in {*columns, *shared}]:
        raise InputError(
            f"{path} has no column for {', '.join(lacking)}. Add one, or give a value for all rows with --param."
        )
    stored_secret = cache(partial(Library(home).secret, skill))
    secrets = {param.name for param in skill.params if param.type == "secret"}
    rows = []
    for row in table:
        # An empty cell for a secret means the stored one. For anything else it means empty.
        cells = {name: cell for name, cell in row.cells.items() if cell or name not in secrets}
        try:
            rows.append((row.line, bind(skill, {**shared, **cells}, stored_secret)))
        except InputError as error:
            raise InputError(f"Line {row.line} of {path}: {error}") from None
    return rows


async def run_rows(
    home: Home, skill: Skill, path: Path, rows: list[tuple[int, Bindings]], options: Options
) -> AsyncIterator[RowResult]:
    """Each row's result as it comes. Unless asked for again, a row that this file has entered is not run twice."""
    account, *others = {account_for(bindings, options) for _, bindings in rows}
    if others:
        raise InputError(f"The rows of {path} sign in as different people. Give each of them a file of their own.")
    seen: Counter[str] = Counter()
    setbacks = 0
    async with runner(home, skill, replace(options, account=account)) as running:
        for line, bindings in rows:
            work = running.work(bindings)
            seen[work] += 1
            key = digest(str(path.resolve()), work, seen[work])
            if earlier := running.precedent(bindings, key):
                yield RowResult(line, earlier, earlier=earlier.status == "done")
                continue
            result = await running.run(bindings, key)
            yield RowResult(line, result)
            progress = running.runs.get(result.run or "").progress
            cause = progress.cause if progress else ""
            # An application that objects to a row's values is working.
            setbacks = 0 if cause in {"", "rejected"} else setbacks + 1
            if setbacks >= MOST_SETBACKS or cause in {"login", "refused"}:
                return
