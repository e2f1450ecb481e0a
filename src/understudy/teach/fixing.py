"""Taking what a person showed after a halt, and working it into the skill."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from understudy.skills import template
from understudy.skills.bindings import Bindings
from understudy.skills.generalising import spellings
from understudy.skills.model import Outcome, Skill, Step, Success, rewrite_step, templates_of
from understudy.skills.repairs import with_look
from understudy.skills.replay import Shown
from understudy.skills.sites import Move
from understudy.skills.template import Hole
from understudy.surfaces.screen import Screen
from understudy.surfaces.target import Look, Target
from understudy.teach.aligning import ENTERING, REPEATABLE, Alignment, writes
from understudy.teach.checks import marked_text
from understudy.teach.deeds import Deed, deeds_of
from understudy.teach.drafting import Writer
from understudy.teach.folding import fold
from understudy.teach.goal import Goal
from understudy.teach.parameters import Parameters
from understudy.teach.recording import Recording


@dataclass(frozen=True)
class Mending:
    """What came of a showing.

    Attributes:
        shown: How the run goes on; None if it cannot.
        wrote: The person did, or may have done, one of the task's commit steps.
    """

    shown: Shown | None
    wrote: bool


def mend_outcome(bindings: Bindings, halted: Step, recording: Recording) -> Shown | None:
    """For a step that was done and could not be confirmed: the skill with the sign that the person marked."""
    deeds = fold(deeds_of(recording.observations), "")
    mark = next((deed for deed in reversed(deeds) if deed.verb == "prove"), None)
    skill, says = bindings.skill, mark and marked_text(mark, _known_values(bindings))
    if not says:
        return None
    if skill.success and skill.success.after == halted.id:
        skill = replace(skill, success=Success(after=halted.id, says=says, marked=True))
    else:
        skill = skill.with_step(replace(halted, expect=Outcome(says=says, marked=True)))
    return Shown(skill, halted.id, performed=True, before=Screen([]))


def mend(bindings: Bindings, halted: Step, recording: Recording, move: Move) -> Mending:
    """The skill with the halted step as the person showed it, and the step from which the run goes on."""
    skill, alignment = bindings.skill, Alignment(bindings, halted)
    acts = [deed for deed in fold(deeds_of(recording.observations), "") if deed.verb != "prove"]
    own, beyond = alignment.split(acts)
    cannot_go_on = Mending(None, wrote=any(writes(deed) or alignment.is_commit_step(deed) for deed in acts))
    reach = alignment.reach(beyond)
    if reach is None or not (own or reach) or alignment.repeats_a_write(acts):
        return cannot_go_on
    if reach and (halted.output or (halted.commit and (not own or alignment.is_still_to_do(own)))):
        return cannot_go_on  # They went on past something that the task needs.
    steps = _steps_of(own, bindings, recording.secrets, halted, move)
    index = skill.position(halted.id)
    if not reach and alignment.is_still_to_do(own):
        mended = _spliced(skill, index, [*steps, halted])
        return Mending(Shown(mended, halted.id, performed=False, before=own[-1].screen), wrote=False)
    if own and not steps:
        return cannot_go_on
    used = template.names(*(text for step in steps for text in templates_of(step)))
    # Someone who picks another row than the one named has settled this run, and has taught nothing about the next.
    is_lesson = bool(steps) and _picks_by(halted) <= used
    if steps and alignment.is_still_to_do(own):
        skill = _spliced(skill, index, [*steps, halted])
    elif is_lesson:
        skill = _spliced(skill, index, [*steps[:-1], _merged(halted, steps[-1])])
    done, deed = reach[-1] if reach else (skill.steps[skill.position(halted.id)], own[-1])
    # Replay enters the run's own value over whatever the person typed, and so tries the repair out at once.
    performed = bool(reach) or not is_lesson or done.do not in REPEATABLE or done.commit
    wrote = performed and any(step.commit for step in skill.steps[index : skill.position(done.id) + 1])
    return Mending(Shown(skill, done.id, performed, deed.screen), wrote)


def _known_values(bindings: Bindings) -> Parameters:
    skill, params = bindings.skill, Parameters(Goal(""), {})
    for text, hole in spellings(bindings).items():
        params.spellings.setdefault(hole.name, {})[text] = hole
    params.taken = {param.name for param in skill.params} | set(skill.outputs)
    return params


def _steps_of(deeds: list[Deed], bindings: Bindings, typed: Mapping[int, str], halted: Step, move: Move) -> list[Step]:
    """Shown deeds in the skill's own terms. A fix adds no parameter: what else was entered stays as it was."""
    params = _known_values(bindings)
    writer = Writer(params, typed, used_ids={step.id for step in bindings.skill.steps})

    def settled(hole: Hole) -> str:
        param = params.found.get(hole.name)
        if param is None:
            return str(hole)
        if param.type in {"secret", "file"}:
            same = [name for name, value in bindings.values.items() if value == writer.secrets.get(hole.name)]
            return str(Hole([*same, *sorted(template.names(halted.value)), hole.name][0]))
        return template.escape(param.example if isinstance(param.example, str) else ", ".join(param.example))

    return [
        replace(
            rewrite_step(step, lambda text: template.fill(text, settled, template.escape)),
            surface=move.taught if step.surface == move.site(move.taught) else step.surface,
            commit="write" in step.waits,
            expect=None,
            each=halted.each,
            sign_in=halted.sign_in,
        )
        for step in (writer.write(deeds)[0] if deeds else ())
    ]


def _merged(old: Step, new: Step) -> Step:
    """The old step, with its id and its checks, pointing at what the person used."""
    commit = old.commit or (new.commit and not old.sign_in)
    if old.do == new.do and old.target and new.target and _holes_of(old.target) == _holes_of(new.target):
        target = _remembering(old.target, new.target)
        return replace(old, target=target, waits=new.waits, answers=new.answers, to=new.to or old.to, commit=commit)
    value = old.value if {old.do, new.do} <= ENTERING else new.value
    return replace(new, id=old.id, title=old.title, output=old.output, expect=old.expect, commit=commit, value=value)


def _picks_by(step: Step) -> set[str]:
    """The parameters that say which element a step is about."""
    target = step.target
    return template.names(target.name, target.label, target.within, target.nth) if target else set()


def _holes_of(target: Target) -> tuple[object, ...]:
    return target.within, target.nth, template.names(target.name, target.label)


def _remembering(old: Target, new: Target) -> Target:
    """The old look stays as a fallback, since a site may change back, or show both by turns."""
    if old.exact or old.name == new.name:
        return new
    return with_look(replace(new, also=old.also), Look(role=old.role, name=old.name, label=old.label, attrs=old.attrs))


def _spliced(skill: Skill, index: int, steps: Sequence[Step]) -> Skill:
    return replace(skill, steps=[*skill.steps[:index], *steps, *skill.steps[index + 1 :]])
