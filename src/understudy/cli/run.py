"""`understudy run`."""

import asyncio
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from time import monotonic
from typing import Any

import click
import msgspec

from understudy.app.batch import read_rows, run_rows
from understudy.app.browser import Venue
from understudy.app.running import Options, bind_values, run_once
from understudy.cli.attending import EXIT_CODES, Narrator, given_values, need_screen, until_finished
from understudy.cli.base import common
from understudy.cli.terminal import Terminal
from understudy.core.errors import InputError
from understudy.core.home import Home
from understudy.skills import prose
from understudy.skills.ask import values_from
from understudy.skills.halt import Halt
from understudy.skills.library import Library
from understudy.skills.model import Skill, Step, Value
from understudy.skills.replay import Helper, Replay, Shown


def venue_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options that say where a skill runs."""
    for option in (
        click.option("--in-place", is_flag=True, help="Start from the open page as it is. Needs --cdp-url."),
        click.option("--cdp-url", metavar="URL", help="Use a running browser, and its logins."),
        click.option("--param", "params", multiple=True, metavar="KEY=VALUE", help="A value. Repeat a KEY for a list."),
    ):
        command = option(command)
    return command


@click.command()
@click.argument("name")
@venue_options
@click.option("--ask", metavar="TEXT", help="Take the values from a sentence that is worded like the goal.")
@click.option("--each", type=click.Path(path_type=Path), metavar="FILE", help="Run once for each row of a CSV file.")
@click.option("--again", is_flag=True, help="Start over, even if an earlier run or row entered these values.")
@click.option("--base-url", default="", metavar="URL", help="Run on another site than the one it was taught on.")
@click.option("--account", default="", metavar="NAME", help="Use this saved login, if the site has several.")
@click.option("--route", type=click.Choice(["api", "cli", "browser", "desktop"]), help="Force one route.")
@click.option("--watch", is_flag=True, help="Show the browser.")
@click.option("--dry-run", is_flag=True, help="Stop before the first step that would change anything.")
@common
def run(terminal: Terminal, name: str, params: tuple[str, ...], **flags: Any) -> None:
    """Run a skill with new values."""
    home = Home.default()
    skill = Library(home).load(name)
    if flags["route"] not in {None, "browser"}:
        raise InputError(f"{name} has no {flags['route']} route. Its only route is browser.")
    if flags["each"] and (flags["ask"] or flags["in_place"]):
        raise InputError(
            "--each starts every row afresh with the row's values, so it cannot go with --ask or --in-place."
        )
    if flags["watch"]:
        need_screen("--watch")
    narrator = Narrator(terminal)
    given = {**(values_from(skill, flags["ask"]) if flags["ask"] else {}), **given_values(params)}
    is_attended = terminal.interactive and not terminal.yes and bool(flags["watch"] or flags["cdp_url"])
    options = Options(
        Venue(flags["cdp_url"], flags["in_place"], flags["watch"], narrator.waiting),
        flags["base_url"],
        flags["account"],
        flags["dry_run"],
        flags["again"],
        helper=person_helps(terminal, ask_first=True) if is_attended else None,
        on_step=None if flags["each"] else narrator.step,
        ask_written=narrator.ask_written,
    )
    ask_for_secrets(terminal, home, skill, given)
    if flags["each"]:
        code = asyncio.run(_run_each(terminal, home, skill, flags["each"], given, options))
    else:
        code = narrator.finish(asyncio.run(run_once(home, bind_values(home, skill, given), options)))
    click.get_current_context().exit(code)


def ask_for_secrets(terminal: Terminal, home: Home, skill: Skill, given: dict[str, Value]) -> None:
    """Ask once for a secret that is not stored, as after a skill is copied to another computer."""
    library = Library(home)
    for param in skill.params:
        if param.type != "secret" or param.name in given or library.secret(skill, param.name) is not None:
            continue
        question = f"{param.name} for {skill.start} (it will be kept with your secrets):"
        if secret := terminal.ask(question, secret=True):
            library.keep_secret(skill, param.name, secret)


def person_helps(terminal: Terminal, *, ask_first: bool) -> Helper:
    async def helper(replay: Replay, step: Step, halt: Halt) -> Shown | None:
        from understudy.app.teaching import be_shown, was_performed

        if halt.cause in {"login", "refused"}:
            return None
        words, why = prose.step_words(step, replay.bindings.shown), replay.bindings.redactor.text(str(halt))
        terminal.say(f"Stuck at: {words}: {why.rstrip('.')}.")
        if was_performed(replay, halt):
            request = (
                "The step was done, so do not repeat it. If it worked, mark what proves that, with the page's bar."
            )
        else:
            request = "Do this one step in the browser."
        if ask_first and not terminal.confirm("Help it in the browser, and go on?", default=True):
            return None

        async def attend(stopped: asyncio.Event) -> None:
            terminal.result({"status": "recording", "step": step.id})
            terminal.say(f"{request} Then press Stop there, or Enter here.")
            await until_finished(stopped)

        return await be_shown(replay, step, halt, attend)

    return helper


async def _run_each(
    terminal: Terminal, home: Home, skill: Skill, path: Path, shared: dict[str, Value], options: Options
) -> int:
    rows = read_rows(home, skill, path, shared)
    tally: Counter[str] = Counter()
    began = monotonic()
    async for row in run_rows(home, skill, path, rows, options):
        result = row.result
        tally.update([result.status, *["earlier"] * row.earlier])
        status = "would be entered" if result.dry_run and result.status == "done" else result.status
        told = f"Line {row.line}: {status}. {result.reason or ''}".rstrip()
        terminal.result({"line": row.line, "earlier": row.earlier, **msgspec.structs.asdict(result)}, told)
    counts = {key: tally[key] for key in ("done", "halted", "failed", "earlier")}
    counts["not_run"] = len(rows) - tally["done"] - tally["halted"] - tally["failed"]
    status = "done" if tally["done"] == len(rows) else "halted" if tally["halted"] else "failed"
    seconds = round(monotonic() - began, 3)
    data = {"status": status, "rows": len(rows), **counts, "seconds": seconds, "dry_run": options.dry_run}
    terminal.result(data, _batch_summary(len(rows), counts, seconds, dry_run=options.dry_run))
    return EXIT_CODES[status]


def _batch_summary(rows: int, counts: dict[str, int], seconds: float, *, dry_run: bool) -> str:
    parts = [f"{counts['done']} of {rows} rows {'pass the dry run' if dry_run else 'done'}"]
    if counts["earlier"]:
        parts[0] += f" ({counts['earlier']} earlier; --again enters those once more)"
    parts += [f"{counts[key]} {key.replace('_', ' ')}" for key in ("halted", "failed", "not_run") if counts[key]]
    told = f"{', '.join(parts)}, in {seconds:.1f} s."
    if counts["not_run"]:
        told += " It stopped because the other rows would fare no better. Mend the cause, and run the same command."
    return told
