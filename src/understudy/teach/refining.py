"""The changes that a person can make to a draft."""

import re
from typing import cast

from msgspec.structs import replace

from understudy.core.errors import InputError, suggestion
from understudy.skills import prose, template
from understudy.skills.arguments import convert
from understudy.skills.bindings import Bindings
from understudy.skills.model import Param, Skill, Step, Success, rewrite_skill, templates_of
from understudy.skills.sites import site_of, web_address
from understudy.surfaces import words
from understudy.surfaces.surface import Verb
from understudy.surfaces.target import Target
from understudy.teach.drafting import new_id
from understudy.teach.drafts import Question

STEP_FORMS = {
    "click NAME": r"click (?P<button>.+)",
    "fill FIELD with VALUE": r"fill (?P<textbox>.+?) with (?P<value>.+)",
    "choose VALUE in LIST": r"choose (?P<value>.+) in (?P<combobox>.+?)",
    "tick BOX": r"tick (?P<checkbox>.+)",
    "press KEY": r"press (?P<value>\S+)",
    "open ADDRESS": r"open (?P<value>\S+)",
    "read LABEL as NAME": r"read (?P<label>.+) as (?P<output>\w+)",
}


def answer(skill: Skill, question: Question, yes: bool) -> Skill:
    if yes == question.default or not skill.param(question.param):
        return skill
    if question.read is None:
        return drop_param(skill, question.param)
    first = next(
        index for index, step in enumerate(skill.steps) if question.param in template.names(*templates_of(step))
    )
    params = [param for param in skill.params if param.name != question.param]
    return replace(skill, params=params, steps=[*skill.steps[:first], question.read, *skill.steps[first:]])


def rename(skill: Skill, old: str, new: str) -> Skill:
    """Rename a parameter or an output; or, by its number or id, give a step the person's own words."""
    if not skill.param(old) and old not in skill.outputs:
        if old.isdecimal() or any(step.id == old for step in skill.steps):
            return skill.with_step(replace(step_called(skill, old), title=new))
        _param(skill, old)
    skill = rewrite_skill(skill, lambda text: template.rename(text, old, new))
    steps = [
        replace(step, **{key: new for key in ("each", "output") if getattr(step, key) == old}) for step in skill.steps
    ]
    return replace(
        skill, steps=steps, params=[replace(param, name=new) if param.name == old else param for param in skill.params]
    )


def drop_param(skill: Skill, name: str) -> Skill:
    """Fix a parameter at the value that was demonstrated."""
    param = _param(skill, name)
    if param.type in {"secret", "file", "list"}:
        raise InputError(f"{name} is a {param.type}, which cannot be fixed. Drop the step that uses it instead.")
    bindings = Bindings(skill, {name: convert(param, param.example)})

    def fixed(text: str) -> str:
        return template.fill(
            text,
            lambda hole: template.escape(bindings.text(str(hole))) if hole.name == name else str(hole),
            template.escape,
        )

    return replace(rewrite_skill(skill, fixed), params=[other for other in skill.params if other is not param])


def add_param(skill: Skill, name: str, value: str) -> Skill:
    """Make a parameter of a text wherever the steps have it as a constant."""
    pattern = re.compile(words.whole(value))

    def opened(text: str) -> str:
        return template.fill(
            text, str, lambda literal: f"{{{name}}}".join(map(template.escape, pattern.split(literal)))
        )

    changed = rewrite_skill(skill, opened) if value.strip() else skill
    if changed.steps == skill.steps:
        raise InputError(f"No step has the text “{value}”. To enter a new value, add a step with {{{name}}} in it.")
    return replace(changed, params=[*skill.params, Param(name=name, example=value)])


def drop_step(skill: Skill, step: Step) -> Skill:
    steps = [other for other in skill.steps if other.id != step.id]
    used = template.names(*(text for other in steps for text in templates_of(other))) | {other.each for other in steps}
    unused = {param.name for param in skill.params} - used
    success = skill.success
    if success and (success.after == step.id or unused & template.names(success.says)):
        success = None
    elif success:
        kept = {
            key: [text for text in getattr(success, key) if not template.names(text) & unused]
            for key in ("shows", "hides")
        }
        success = replace(success, **kept)
    goal = template.fill(skill.goal, lambda hole: "…" if hole.name in unused else str(hole), template.escape)
    return replace(
        skill, goal=goal, steps=steps, success=success, params=[param for param in skill.params if param.name in used]
    )


def add_step(skill: Skill, wording: str, position: int) -> Skill:
    """Put a step, written in one of `STEP_FORMS`, at a position from 0. Names in braces become parameters."""
    match = next(
        filter(None, (re.fullmatch(form, wording.strip(), re.IGNORECASE) for form in STEP_FORMS.values())), None
    )
    if match is None:
        raise InputError(f"“{wording}” is not a step. Write one of: {'; '.join(STEP_FORMS)}.")
    parts = {key: text.strip("\"“”'") for key, text in match.groupdict().items()}
    verb = cast(Verb, wording.split()[0].lower())
    role = next((key for key in parts if key not in {"value", "output", "label"}), "")
    target = (
        Target(role=role, name=parts[role])
        if role
        else Target(role="text", label=parts["label"])
        if verb == "read"
        else None
    )
    value = parts.get("value", "")
    neighbour = skill.steps[min(position, len(skill.steps) - 1)]
    step = Step(
        id=new_id(verb, parts.get(role, ""), {other.id for other in skill.steps}),
        do=verb,
        target=target,
        value=web_address(value)
        if verb == "open"
        else re.sub(r"(?i)^(ctrl|cmd)\+", "ControlOrMeta+", value)
        if verb == "press"
        else value,
        output=parts.get("output", ""),
        surface=neighbour.surface or site_of(skill.start),
        # Nobody has seen what it does.
        commit=(verb == "click" and words.sounds_like_write(parts[role]))
        or (verb in {"click", "press"} and position == len(skill.steps)),
    )
    new = sorted(template.names(*templates_of(step)) - {param.name for param in skill.params} - set(skill.outputs))
    params = [*skill.params, *(Param(name=name) for name in new)]
    return replace(skill, params=params, steps=[*skill.steps[:position], step, *skill.steps[position:]])


def set_success(skill: Skill, says: str) -> Skill:
    """Have the last acting step judged by a text that the page then shows."""
    last = next((step for step in reversed(skill.steps) if step.do != "read"), skill.steps[-1])
    return replace(
        skill, success=Success(after=last.id, says=f"{{*}}{says}{{*}}", marked=True) if says.strip() else None
    )


def set_goal(skill: Skill, goal: str) -> Skill:
    for name in template.names(goal):
        _param(skill, name)
    formats = {hole.name: hole for hole in template.holes(skill.goal)}
    return replace(
        skill,
        goal=template.fill(
            goal, lambda hole: str(hole if hole.format else formats.get(hole.name, hole)), template.escape
        ),
    )


def step_called(skill: Skill, called: str) -> Step:
    """A step by its number on the card, or by its id."""
    for number, step in enumerate(skill.steps, 1):
        if called in {str(number), step.id}:
            return step
    raise InputError(
        f"There is no step {called}. The steps run from 1 to {len(skill.steps)}, the last being: {prose.step_words(skill.steps[-1])}."
    )


def _param(skill: Skill, name: str) -> Param:
    if param := skill.param(name):
        return param
    names = [param.name for param in skill.params]
    raise InputError(f"There is no parameter “{name}”. {suggestion(name, names, 'See `understudy teach show`.')}")
