"""Teaching, from the start of a recording to the published skill."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import asdict

from msgspec.structs import replace

from understudy.core.errors import InputError, suggestion
from understudy.core.home import Home
from understudy.core.settings import load_settings
from understudy.skills import prose
from understudy.skills.halt import Halt
from understudy.skills.library import Library
from understudy.skills.model import Step
from understudy.skills.replay import Replay, Shown
from understudy.surfaces.surface import Observation, Surface
from understudy.teach.drafting import Brief, draft_from
from understudy.teach.drafts import Draft, Drafts
from understudy.teach.fixing import mend
from understudy.teach.recording import Recording, read_recording

# Is given an event that the bar's Stop button sets, and returns when the person has finished.
Attend = Callable[[asyncio.Event], Awaitable[None]]


async def observe(surface: Surface, recording: Recording, hint: str, attend: Attend) -> None:
    stopped = asyncio.Event()

    def add(observation: Observation) -> None:
        recording.add(observation)
        if recording.is_full:
            stopped.set()

    try:
        async with surface.record(add, stopped.set, hint):
            await attend(stopped)
    finally:
        recording.close()


async def record(home: Home, surface: Surface, brief: Brief, attend: Attend) -> Draft:
    """Record one demonstration, and keep it as a draft."""
    drafts = Drafts(home)

    def keep_private() -> None:
        drafts.keep_private(brief.name, {"brief": asdict(brief), "typed": recording.secrets})

    drafts.discard(brief.name)
    recording = Recording(drafts.unfinished(brief.name), on_secret=keep_private)
    keep_private()
    await observe(surface, recording, f"Recording {brief.name}", attend)
    return _finish(home, brief, recording.observations, recording.secrets)


def _finish(home: Home, brief: Brief, observations: list[Observation], typed: Mapping[int, str]) -> Draft:
    drafts = Drafts(home)
    try:
        draft, secrets = draft_from(brief, observations, typed)
    except InputError:
        drafts.discard(brief.name)
        raise
    drafts.save(draft)
    drafts.keep_private(brief.name, {"secrets": secrets} if secrets else None)
    drafts.archive(brief.name, load_settings(home).keep.recordings_days)
    return draft


def find_draft(home: Home, name: str | None, *, or_skill: bool = False) -> Draft:
    """A draft by name, or the only one. One whose recording was cut off is made now, from what was recorded.

    With `or_skill`, a published skill that has no draft is the start of one.
    """
    drafts, library = Drafts(home), Library(home)
    if name is None and len(drafts.names()) != 1:
        choices = (
            f"Name one of: {', '.join(drafts.names())}."
            if drafts.names()
            else "Start one with `understudy teach record`."
        )
        raise InputError(f"There are {len(drafts.names()) or 'no'} drafts. {choices}")
    name = name or drafts.names()[0]
    if draft := drafts.load(name):
        return draft
    if drafts.unfinished(name).exists():
        with home.lock(f"teach-{name}"):
            private = drafts.private(name)
            typed = {int(ref): text for ref, text in private.get("typed", {}).items()}
            brief = Brief(**private.get("brief", {"name": name, "goal": name}))
            draft = _finish(home, brief, read_recording(drafts.unfinished(name)), typed)
        draft = replace(draft, notes=["The recording was cut off. Check that its last steps are there.", *draft.notes])
        drafts.save(draft)
        return draft
    if name in library.names():
        if or_skill:
            return Draft(skill=library.load(name))
        raise InputError(f"{name} is published and has no draft. See it with `understudy skills show {name}`.")
    raise InputError(
        f"There is no draft “{name}”. {suggestion(name, drafts.names(), 'Start one with `understudy teach record`.')}"
    )


def draft_secrets(home: Home, draft: Draft) -> dict[str, str]:
    """The secrets of a draft: its own, or else those of the skill that it was made from."""
    own, library = Drafts(home).private(draft.skill.name).get("secrets", {}), Library(home)
    found = {
        param.name: own.get(param.name) or library.secret(draft.skill, param.name)
        for param in draft.skill.params
        if param.type == "secret"
    }
    return {name: secret for name, secret in found.items() if secret}


def publish(home: Home, draft: Draft) -> None:
    skill, library = draft.skill, Library(home)
    for name, secret in draft_secrets(home, draft).items():
        library.keep_secret(skill, name, secret)
    evidence = [
        f"Goal: {prose.with_names(skill.goal)}",
        f"Success: {prose.outcome_words(skill.success)}.",
        draft.trial or "Not tried yet.",
    ]
    library.save(skill, f"{'Revise' if skill.name in library.names() else 'Teach'} {skill.name}", "\n".join(evidence))
    Drafts(home).discard(skill.name)


async def be_shown(replay: Replay, step: Step, halt: Halt, attend: Attend) -> Shown | None:
    """Let a person do a step that halted, and learn it from them."""
    bindings, surface = replay.bindings, replay.watch.surface
    after_acting = halt.cause == "outcome" and not halt.unwritten
    words = prose.step_words(step, bindings.shown)
    hint = "Mark what proves that it worked" if after_acting else f"Show me: {words}"
    recording = Recording(None, [str(value) for name, value in bindings.values.items() if bindings.is_secret(name)])
    if not after_acting:
        # Whatever the person does may write, and a crash must not hide that.
        replay.open_write = replay.journal.intend(step.id, f"{words} (shown by a person)")
    await observe(surface, recording, hint, attend)
    shown = mend(bindings, step, recording, replay.move, after_acting=after_acting)
    if not after_acting and not recording.may_have_written and not (shown and shown.performed and step.commit):
        replay.close_write(written=False)
    return shown
