"""Taking what a person showed after a halt, and working it into the skill."""

from collections.abc import Sequence

from msgspec.structs import replace

from understudy.skills import template
from understudy.skills.bindings import Bindings
from understudy.skills.model import Outcome, Param, Skill, Step, Success, rewrite_step, templates_of
from understudy.skills.repairs import with_look
from understudy.skills.replay import Shown
from understudy.skills.sites import Move
from understudy.skills.template import Hole
from understudy.surfaces.describe import finds
from understudy.surfaces.locate import Found, locate
from understudy.surfaces.screen import Screen
from understudy.surfaces.target import Look
from understudy.teach import effects
from understudy.teach.deeds import Deed, deeds_of
from understudy.teach.drafting import Writer
from understudy.teach.folding import fold
from understudy.teach.goal import Goal
from understudy.teach.parameters import Parameters
from understudy.teach.recording import Recording

_ENTERING = {"fill", "insert", "choose"}


def mend(bindings: Bindings, halted: Step, recording: Recording, move: Move, *, after_acting: bool) -> Shown | None:
    """The skill with the halted step as the person showed it; None if they showed nothing.

    `after_acting` says that the step itself was done, and only its outcome could not be confirmed.
    """
    skill = bindings.skill
    deeds = fold(deeds_of(recording.observations), "")
    if not deeds:
        return None
    params = _known_values(bindings)
    writer = Writer(params, recording.secrets, used_ids={step.id for step in skill.steps})
    if after_acting:
        mark = next((deed for deed in reversed(deeds) if deed.verb == "prove"), None)
        if mark is None or mark.element is None:
            return None
        says = effects.generalised(params, mark.screen.text_of(mark.element))
        return Shown(_expecting(skill, halted, says), halted.id, performed=True, before=Screen([]))
    acts = [deed for deed in deeds if deed.verb != "prove"]
    index = skill.position(halted.id)
    own, beyond = _split(acts, skill.steps[index + 1 :], bindings)
    if not own:
        return None
    steps = [_settled(step, params, bindings, writer, halted, move) for step in writer.write(own)[0]]
    if _is_still_to_do(halted, own, bindings):
        return Shown(_spliced(skill, index, index, steps), halted.id, performed=False, before=own[-1].screen)
    *extra, last = steps
    mended = _spliced(skill, index, index + 1, [*extra, _merged(halted, last)])
    done = skill.steps[index + len(beyond)]
    return Shown(mended, done.id, performed=True, before=(beyond or own)[-1].screen)


def _known_values(bindings: Bindings) -> Parameters:
    params = Parameters(Goal(""), {})
    used = [hole for step in bindings.skill.steps for text in templates_of(step) for hole in template.holes(text)]
    for hole in used:
        if not bindings.is_secret(hole.name) and (text := bindings.text(str(hole))):
            param = bindings.skill.param(hole.name)
            if not (param and param.type in {"flag", "file"}):
                params.spellings.setdefault(hole.name, {})[text] = hole
    params.taken = {param.name for param in bindings.skill.params} | set(bindings.skill.outputs)
    return params


def _split(acts: list[Deed], following: Sequence[Step], bindings: Bindings) -> tuple[list[Deed], list[Deed]]:
    """Someone who carries on past the halted step has done the next ones too, and those must not be done again."""
    for start in range(1, len(acts)):
        rest = acts[start:]
        if len(rest) <= len(following) and all(
            _is_step(deed, step, bindings) for deed, step in zip(rest, following, strict=False)
        ):
            return acts[:start], rest
    return acts, []


def _is_step(deed: Deed, step: Step, bindings: Bindings) -> bool:
    if step.target is None or deed.element is None:
        return step.do == deed.verb
    return _same_kind(step.do, deed.verb) and finds(bindings.target(step.target), deed.screen, deed.element)


def _same_kind(one: str, other: str) -> bool:
    return (
        one == other
        or {one, other} <= _ENTERING
        or {one, other} <= {"click", "press", "tick"}
        or {one, other} == {"read", "copy"}
    )


def _is_still_to_do(halted: Step, own: list[Deed], bindings: Bindings) -> bool:
    """Whether the person only cleared the way: closed a new dialog, say, or opened a new menu."""
    last = own[-1]
    if not _same_kind(halted.do, last.verb):
        return True
    if halted.target is None or last.caused("write") or any(_is_step(deed, halted, bindings) for deed in own):
        return False
    return isinstance(locate(bindings.target(halted.target), last.after), Found)


def _settled(step: Step, params: Parameters, bindings: Bindings, writer: Writer, halted: Step, move: Move) -> Step:
    """A shown step in the skill's own terms. A fix adds no parameter: what else was entered stays as it was."""
    new: dict[str, Param] = dict(params.found)

    def hole(hole: Hole) -> str:
        if hole.name not in new:
            return str(hole)
        secret = writer.secrets.get(hole.name)
        if new[hole.name].type in {"secret", "file"}:
            same = (name for name in bindings.values if bindings.values[name] == secret)
            return f"{{{next(same, None) or next(iter(template.names(halted.value)), hole.name)}}}"
        example = new[hole.name].example
        return template.escape(example if isinstance(example, str) else ", ".join(example))

    step = rewrite_step(step, lambda text: template.fill(text, hole, template.escape))
    surface = move.taught if step.surface == move.site(move.taught) else step.surface
    wrote = "write" in step.waits
    return replace(step, each=halted.each, surface=surface, commit=wrote, expect=None, sign_in=halted.sign_in)


def _merged(old: Step, new: Step) -> Step:
    """The old step, with its id and its checks, pointing at what the person used."""
    kept = {
        "id": old.id,
        "commit": old.commit or new.commit,
        "expect": old.expect,
        "title": old.title,
        "output": old.output,
    }
    is_same = old.do == new.do and old.target is not None and new.target is not None
    if is_same and old.target and new.target:
        mine, theirs = old.target, new.target
        if (mine.within, mine.nth, template.names(mine.name, mine.label)) == (
            theirs.within,
            theirs.nth,
            template.names(theirs.name, theirs.label),
        ):
            look = Look(role=mine.role, name=mine.name, label=mine.label, attrs=mine.attrs)
            target = (
                theirs if mine.exact or look.name == theirs.name else with_look(replace(theirs, also=mine.also), look)
            )
            return replace(
                old, target=target, waits=new.waits, answers=new.answers, to=new.to or old.to, commit=kept["commit"]
            )
    return replace(new, **kept, value=old.value if {old.do, new.do} <= _ENTERING else new.value)


def _spliced(skill: Skill, start: int, stop: int, steps: list[Step]) -> Skill:
    return replace(skill, steps=[*skill.steps[:start], *steps, *skill.steps[stop:]])


def _expecting(skill: Skill, step: Step, says: str) -> Skill:
    if skill.success and skill.success.after == step.id:
        return replace(skill, success=Success(after=step.id, says=says, marked=True))
    expect = Outcome(says=says, marked=True)
    return skill.with_step(replace(step, expect=expect))
