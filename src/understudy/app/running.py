"""Running a skill: from its values to its result, its report, and the repairs that it earned."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlsplit

from msgspec.structs import replace

from understudy.app.browser import Venue
from understudy.core import embeddings
from understudy.core.errors import InputError
from understudy.core.files import write_atomic
from understudy.core.home import Home
from understudy.core.policy import EventLog, Pipeline, SiteGuard, WriteBudget
from understudy.core.settings import Settings, load_settings
from understudy.core.store import Store
from understudy.skills import report
from understudy.skills.arguments import bind
from understudy.skills.bindings import Bindings
from understudy.skills.halt import Halt
from understudy.skills.library import Library
from understudy.skills.model import Skill, Value
from understudy.skills.replay import Helper, Replay
from understudy.skills.runs import Journal, Place, Progress, Request, Result, Run, Runs, digest
from understudy.skills.sites import Move, site_of, web_address
from understudy.skills.trail import Mark
from understudy.skills.watch import Watch
from understudy.surfaces.surface import Surface


@dataclass(frozen=True)
class Options:
    """How to run.

    Attributes:
        is_draft: The skill is not in the workspace, so no repair is kept there.
        helper: Asked to take over a step that halts.
        ask_written: Asked whether an earlier commit step of unknown outcome took effect; None if nobody can say.
    """

    venue: Venue = Venue()  # noqa: RUF009
    base_url: str = ""
    account: str = ""
    dry_run: bool = False
    is_draft: bool = False
    helper: Helper | None = None
    on_step: Callable[[Mark], Awaitable[None]] | None = None
    ask_written: Callable[[Run], bool | None] | None = None


def bind_values(home: Home, skill: Skill, given: Mapping[str, Value]) -> Bindings:
    return bind(skill, given, lambda name: Library(home).secret(skill, name))


@asynccontextmanager
async def runner(home: Home, skill: Skill, options: Options) -> AsyncIterator["Runner"]:
    """A browser that is ready to run a skill, once or many times."""
    if options.venue.in_place and not options.venue.cdp_url:
        raise InputError("--in-place needs a page that is already open. Give its browser with --cdp-url.")
    settings = load_settings(home)
    move = Move(site_of(skill.start), options.base_url and web_address(options.base_url))
    # A skill that does nothing but sign in would find nothing to do with a login in hand.
    signed_out = skill.steps[0].at_sign_in and not skill.steps[0].sign_in
    account = options.account or skill.account
    with Store(home) as store:
        Runs(home, store).prune(settings.keep.runs_days)
        async with options.venue.open(
            home, settings, move.address(skill.start), account, signed_out=signed_out
        ) as surface:
            yield Runner(home, settings, store, surface, skill, move, options)


class Runner:
    def __init__(
        self, home: Home, settings: Settings, store: Store, surface: Surface, skill: Skill, move: Move, options: Options
    ) -> None:
        self.skill = skill
        self.runs = Runs(home, store)
        self._home, self._settings, self._surface, self._move, self._options = home, settings, surface, move, options
        self._pipeline = Pipeline([EventLog(store), SiteGuard(), WriteBudget(settings.run.max_writes)])
        self._similarity = embeddings.load_similarity() if settings.meaning.enabled else None

    def work(self, bindings: Bindings) -> str:
        """Equal for runs that would make the same change."""
        return digest(self._move.site(self._move.taught), self._options.account or self.skill.account, bindings.public)

    async def run(self, bindings: Bindings, row: str | None = None) -> Result:
        options = self._options
        if not options.dry_run and (doubt := self._doubt(self.work(bindings))):
            return doubt
        request = Request(params=dict(bindings.public), base_url=options.base_url, account=options.account)
        journal = self.runs.begin(self.skill.name, request, self.work(bindings), row)
        return await self._replay(
            bindings, journal, None if options.venue.in_place else self._move.address(self.skill.start)
        )

    async def resume(self, run: Run, bindings: Bindings) -> Result:
        """Go on with a run that halted, without repeating a commit step that it made."""
        progress = run.progress or Progress()
        in_place = self._options.venue.in_place
        place = progress.halted if in_place else progress.resume
        if run.open_write or (run.has_written and (place is None or not _follows_last_write(self.skill, run, place))):
            raise InputError(
                f"Run {run.id} may already have made its last change, so it cannot go on. "
                f"To change how its success is recognised, use `understudy teach refine {run.skill} --success TEXT`."
            )
        if place and place.step not in {step.id for step in self.skill.steps}:
            raise InputError(
                f"{run.skill} has changed since run {run.id}, which therefore cannot go on. Start a new run."
            )
        address = None if in_place else place.address if place else self._move.address(self.skill.start)
        return await self._replay(bindings, self.runs.reopen(run.id), address, place)

    def _doubt(self, work: str) -> Result | None:
        """The halt that keeps a write of unknown outcome from being repeated."""
        earlier = self.runs.in_doubt(self.skill.name, work)
        if earlier is None or earlier.open_write is None:
            return None
        if self._options.ask_written and (written := self._options.ask_written(earlier)) is not None:
            self.runs.settle(earlier, written=written)
            return (
                Result(status="done", reason=f"Run {earlier.id} had already done this.", run=earlier.id)
                if written
                else None
            )
        reason = (
            f"Run {earlier.id} had the same values, and nobody knows what came of “{earlier.open_write.summary}”. "
            f"{_settle_advice(earlier.id)}"
        )
        return Result(status="halted", reason=reason, outcome_unknown=True, run=earlier.id)

    async def _replay(
        self, bindings: Bindings, journal: Journal, address: str | None, start: Place | None = None
    ) -> Result:
        options, started = self._options, datetime.now().astimezone()
        bindings.skill = self.skill
        watch = Watch(self._surface, self._settings.run.patience, self._settings.run.timeout)
        move = await self._move_here() if options.venue.in_place else self._move
        replay = Replay(
            bindings,
            watch,
            self._pipeline,
            journal,
            move,
            self._similarity,
            options.dry_run,
            options.helper,
            options.on_step,
        )
        replay.resume_at = start if start and not options.venue.in_place else None
        halt = None
        try:
            await replay.run(address, start)
        except Halt as stopped:
            halt = stopped
        path = self.runs.report_path(journal.run)
        result = Result(
            status=halt.status if halt else "done",
            verified=replay.verified and not halt and not _held_back(replay),
            seconds=round(replay.trail.seconds, 3),
            reason=_reason(replay, halt),
            outputs=bindings.public_outputs,
            downloads=replay.trail.downloads,
            dry_run=options.dry_run,
            outcome_unknown=replay.open_write is not None,
            run=journal.run,
            report=str(path),
        )
        progress = Progress(halted=replay.halted_at, resume=replay.resume_at, cause=halt.cause if halt else "")
        self.runs.finish(journal.run, result, progress)
        if self._keep_repairs(replay, result):
            result = replace(result, repaired=True)
            self.runs.finish(journal.run, result, progress)
        write_atomic(path, report.render(result, replay.trail, bindings, f"{started:%Y-%m-%d %H:%M}"))
        return result

    async def _move_here(self) -> Move:
        """The page that the person points at may be the same application on another port."""
        here = site_of((await self._surface.look()).address)
        has_secrets = any(param.type == "secret" for param in self.skill.params)
        same_host = urlsplit(here).hostname == urlsplit(self._move.taught).hostname
        return Move(self._move.taught, here) if same_host and not (self._move.base or has_secrets) else self._move

    def _keep_repairs(self, replay: Replay, result: Result) -> bool:
        """The gate: a repair is kept only if the run that it made possible passed the skill's own check."""
        repairs = replay.repairs
        # Where there is no check to pass, a person's own showing is all the evidence there can be.
        vouched = result.status == "done" and repairs.shown and self.skill.success is None and not result.dry_run
        if not repairs.notes or self._options.is_draft or not (result.verified or vouched):
            return False
        repaired = repairs.applied_to(replay.skill) if result.verified else replay.skill
        proof = next((mark.evidence for mark in reversed(replay.trail.marks) if mark.commit and mark.evidence), "")
        verdict = (
            f"Run {result.run} was verified{f': {proof}' if proof else ''}."
            if result.verified
            else f"Run {result.run} was done."
        )
        evidence = "\n".join([*(f"- {note}" for note in repairs.notes), "", verdict])
        kept = Library(self._home).save(repaired, f"Repair {self.skill.name}", evidence, replacing=self.skill)
        self.skill = repaired if kept else self.skill
        return kept


def _follows_last_write(skill: Skill, run: Run, place: Place) -> bool:
    last = [write.step for write in run.writes if write.outcome == "written"][-1]
    return place.step != last or bool(skill.steps[skill.position(last)].each)


def _held_back(replay: Replay) -> Mark | None:
    return next((mark for mark in replay.trail.marks if mark.state == "held back"), None)


def _reason(replay: Replay, halt: Halt | None) -> str | None:
    """The step, what it sought, what was seen instead, and what to do about it."""
    if halt is None:
        held = _held_back(replay)
        return f"Stopped before step {held.number}, which would commit: {held.words}." if held else None
    name, marks = replay.skill.name, replay.trail.marks
    why = replay.bindings.redactor.text(str(halt)).rstrip(".")
    told = f"Step {marks[-1].number}, {marks[-1].words[0].lower()}{marks[-1].words[1:]}: {why}." if marks else f"{why}."
    if replay.open_write is not None:
        return f"{told} It may or may not have taken effect. {_settle_advice(replay.journal.run)}"
    advice = {
        "login": f" Sign in with `understudy login {name}`, then run it again.",
        "target": f" If the page has changed, show this step with `understudy teach fix {name}`.",
    }
    return told + advice.get(halt.cause, "")


def _settle_advice(run: str) -> str:
    return f"Look in the application, then say which with `understudy runs settle {run} --written` or `--not-written`."
