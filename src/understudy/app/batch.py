"""Running a skill once for each row of a table."""

from collections import Counter
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from understudy.app.running import Options, Runner, runner
from understudy.core.errors import InputError
from understudy.core.home import Home
from understudy.documents.tables import read_table
from understudy.skills.arguments import bind, column_name
from understudy.skills.bindings import Bindings
from understudy.skills.library import Library
from understudy.skills.model import Skill, Value
from understudy.skills.runs import Result, digest

MOST_SETBACKS = 5  # Rows in a row that are not done. The fault then lies with the site or the skill, not the rows.


@dataclass(frozen=True)
class RowResult:
    """`line` is where the row starts in its file. `earlier` says that an earlier command had done it."""

    line: int
    result: Result
    earlier: bool = False


def read_rows(home: Home, skill: Skill, path: Path, shared: Mapping[str, Value]) -> list[tuple[int, Bindings]]:
    """The values of every row, all checked before the first is run."""
    stored_secret = cache(partial(Library(home).secret, skill))
    rows = []
    for row in read_table(path, partial(column_name, skill)):
        if both := sorted(row.cells.keys() & shared.keys()):
            raise InputError(f"{both[0]} is both a column of {path} and given with --param. Leave one out.")
        if lacking := [
            param.name
            for param in skill.params
            if not param.optional and param.type != "secret" and param.name not in {*row.cells, *shared}
        ]:
            raise InputError(
                f"{path} has no column for {', '.join(lacking)}. Add one, or give a value for all rows with --param."
            )
        cells = {name: cell for name, cell in row.cells.items() if cell or not _has_fallback(skill, name)}
        try:
            rows.append((row.line, bind(skill, {**shared, **cells}, stored_secret)))
        except InputError as error:
            raise InputError(f"Line {row.line} of {path}: {error}") from None
    if not rows:
        raise InputError(f"{path} has a header and no rows.")
    return rows


def _has_fallback(skill: Skill, name: str) -> bool:
    """An empty cell for a secret means the stored one. For anything else it means empty."""
    param = skill.param(name)
    return param is not None and param.type == "secret"


async def run_rows(
    home: Home, skill: Skill, path: Path, rows: list[tuple[int, Bindings]], options: Options, *, again: bool = False
) -> AsyncIterator[RowResult]:
    """Each row's result as it comes. Unless `again`, a row that this file has already entered is not run twice."""
    seen: Counter[str] = Counter()
    setbacks = 0
    async with runner(home, skill, options) as running:
        for line, bindings in rows:
            work = running.work(bindings)
            seen[work] += 1
            key = digest(str(path.resolve()), work, seen[work])
            if not again and (earlier := _earlier(running, key)):
                yield RowResult(line, earlier, earlier=True)
                continue
            result = await running.run(bindings, key)
            yield RowResult(line, result)
            setbacks = 0 if result.status == "done" else setbacks + 1
            progress = running.runs.get(result.run).progress if result.run and setbacks else None
            if setbacks >= MOST_SETBACKS or (progress and progress.cause in {"login", "refused"}):
                return


def _earlier(running: Runner, key: str) -> Result | None:
    for run in running.runs.of_row(running.skill.name, key):
        if not run.has_written:
            continue
        if run.result and run.result.status == "done":
            return replace(run.result, seconds=0.0, reason=f"Done earlier, by run {run.id}.")
        last_commit = [step.id for step in running.skill.steps if step.commit][-1:]
        if not run.open_write and [run.writes[-1].step] == last_commit and run.writes[-1].outcome == "written":
            return Result(status="done", reason=f"Entered earlier, by run {run.id}.", run=run.id)
        reason = f"Run {run.id} did part of this row. Finish it with `understudy teach fix {run.id}`, or use --again."
        return Result(status="halted", reason=reason, run=run.id)
    return None
