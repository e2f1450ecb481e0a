"""From a recording to a skill, with the questions that the demonstration left open."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast
from urllib.parse import quote, quote_plus

from msgspec.structs import replace

from understudy.core.errors import InputError
from understudy.core.redaction import MASK, Redactor
from understudy.skills import prose, template
from understudy.skills.model import VERSION, Outcome, Skill, Step, Success, templates_of
from understudy.skills.sites import site_of
from understudy.skills.template import TAKEN, Hole
from understudy.surfaces import messages, words
from understudy.surfaces.element import FIELDS, Element
from understudy.surfaces.screen import Screen
from understudy.surfaces.surface import Observation, Sight, Verb
from understudy.teach import effects
from understudy.teach.deeds import Deed, deeds_of
from understudy.teach.drafts import Draft, Question
from understudy.teach.folding import fold
from understudy.teach.goal import Goal
from understudy.teach.loops import fold_loops
from understudy.teach.parameters import Parameters
from understudy.teach.targets import Describer


@dataclass(frozen=True)
class Brief:
    """What the person said before showing the task."""

    name: str
    goal: str
    given: Mapping[str, str] = field(default_factory=dict)
    start: str = ""
    account: str = ""


def draft_from(
    brief: Brief, observations: Sequence[Observation], typed: Mapping[int, str]
) -> tuple[Draft, dict[str, str]]:
    """The draft, and its secrets by parameter. `typed` holds what went into each secret field."""
    writer = Writer(Parameters(Goal(brief.goal.strip()), brief.given), typed)
    deeds = fold(deeds_of(observations), brief.goal)
    sights = [seen.screen for seen in observations if isinstance(seen, Sight)]
    start = brief.start or (sights[0].address if sights else "")
    if deeds and deeds[0].verb == "open":
        start = deeds.pop(0).value
    steps, success = writer.write(deeds)
    if not steps:
        raise InputError("Nothing was recorded. Do the task in the browser while the bar shows, then stop.")
    params, redactor = writer.params, Redactor(typed.values())
    skill = Skill(
        version=VERSION,
        name=brief.name,
        goal=template.fill(params.goal.template(), str, lambda text: template.escape(_unsaid(text, typed))),
        start=redactor.address(start),
        account=brief.account,
        params=[replace(param, example=_masked(param.example, redactor)) for param in params.found.values()],
        steps=steps,
        success=success,
    )
    notes = [
        f"“{redactor.text(value)}” was never entered or picked, so there is no parameter {name}."
        for name, value in brief.given.items()
        if name not in params.found
    ]
    if success is None:
        notes.append(
            "Nothing showed that the task worked, so its runs will not be verified. To say what does, use --success."
        )
    guesses = [name for name in writer.describer.guesses if name in params.found]
    questions = [
        Question(
            f"You picked “{params.found[name].example}” from a list. Will that differ from run to run?", name, True
        )
        for name in guesses
    ]
    return Draft(skill=skill, questions=[*questions, *writer.questions], notes=notes), writer.secrets


def _unsaid(text: str, typed: Mapping[int, str]) -> str:
    """A goal's own words. A secret of a letter or two that is also one of them gives nothing away."""
    return Redactor(secret for secret in typed.values() if len(secret) > 3).text(text)


def _masked(example: str | list[str], redactor: Redactor) -> str | list[str]:
    return redactor.text(example) if isinstance(example, str) else [*map(redactor.text, example)]


@dataclass
class Writer:
    """Writes the steps for some deeds."""

    params: Parameters
    typed: Mapping[int, str]
    used_ids: set[str] = field(default_factory=set)
    secrets: dict[str, str] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.describer = Describer(self.params)
        self._reads: dict[Deed, Step] = {}
        self._passwords: set[str] = set()

    def write(self, deeds: list[Deed]) -> tuple[list[Step], Success | None]:
        acts = [deed for deed in deeds if deed.verb != "prove"]
        signing = _signing_in(acts)
        # Values first, so that a row which is picked early is known by a value that is typed later.
        entered = {deed: self._value(deed, deed in signing) for deed in sorted(acts, key=lambda deed: not deed.secret)}
        steps: list[Step] = []
        origins: dict[str, Deed] = {}
        front = acts[0].screen.tab if acts else 0
        for index, deed in enumerate(acts):
            if deed.screen.tab != front and deed.verb != "open":
                steps.append(Step(id=self._id("switch", "tab"), do="tab", value=str(deed.screen.tab)))
            opened = [
                screen.tab for screen in deed.later if screen.tab > max(each.screen.tab for each in acts[: index + 1])
            ]
            front = max(opened, default=deed.screen.tab)
            if deed in self._reads and deed.verb == "fill":
                steps.append(self._reads[deed])
            step = self._step(deed, entered[deed], acts[:index], acts[index + 1 :], deed in signing)
            if not (deed.verb == "hover" and step.target and step.target.within and not step.target.name):
                steps.append(step)
                origins[step.id] = deed
        return self._with_outcomes(fold_loops(steps, self.params), origins, deeds)

    def _value(self, deed: Deed, signing: bool) -> str:
        params, element = self.params, deed.element
        hint = (deed.screen.caption(element) or element.attrs.get("name", "")) if element else ""
        if deed.verb in {"read", "copy"} and element:
            self._reads[deed] = self._read(deed.screen, element, deed.value)
        elif deed.secret and deed.value:
            return self._secret(self.typed.get(deed.ref, ""), hint, element)
        elif (
            deed.verb == "fill"
            and signing
            and deed.value not in params.given.values()
            and not params.goal.places(deed.value)
        ):
            return template.escape(deed.value)
        elif deed.verb == "insert":
            if (whole := deed.values[1]) in params.given.values():
                deed.verb, deed.how, deed.following, deed.values = "fill", "", "", [whole]
                return self._value(deed, signing)
            lead, core, tail = deed.value.partition(deed.value.strip() or deed.value)
            return lead + params.entered(core, hint, "text") + tail
        elif deed.verb == "fill" and element:
            return self._retyped(deed, hint) or params.entered(deed.value, hint, "text", element.attrs.get("type", ""))
        elif deed.verb == "choose" and element:
            return self._choice(deed, hint or "choice", element)
        elif deed.verb == "upload":
            name = next(
                (key for key, path in params.given.items() if re.split(r"[/\\]", path)[-1] in deed.values), None
            )
            return str(
                params.add(
                    name or params.name_for(hint if element and element.role == "file" else "file", "file"),
                    "file",
                    ", ".join(deed.values),
                )
            )
        return template.escape(deed.value) if deed.verb == "press" else ""

    def _secret(self, secret: str, hint: str, field: Element | None) -> str:
        params = self.params
        is_password = field is not None and "secret" in field.states
        same = next((name for name, value in self.secrets.items() if value == secret and secret), None)
        # A user name that happens to equal the password is still another parameter.
        if same and is_password == (same in self._passwords):
            return str(Hole(same))
        given = [name for name, value in params.given.items() if value == secret and name not in params.found]
        name = max(given, key=lambda name: words.likeness(name, hint), default="") or params.name_for(hint, "password")
        self.secrets[name] = secret
        self._passwords |= {name} if is_password else set()
        places = params.goal.places(secret)
        is_shared = sum(value == secret for value in self.typed.values()) > 1 and not is_password
        return str(params.add(name, "secret", "", places=places[:1] if is_shared else places))

    def _choice(self, deed: Deed, hint: str, box: Element) -> str:
        params, goal = self.params, self.params.goal
        if "multiple" in box.states and box.tag == "select":
            return self._several(deed.values, hint)
        declared = (
            deed.value in params.given.values() or params.known(deed.value) or goal.places(deed.value, ignore_case=True)
        )
        if not declared and template.holes(partly := params.with_parts(deed.value, hint, "choice")):
            return template.fill(partly, str, lambda text: template.WILDCARD if text else "")
        return params.entered(deed.value, hint, "choice")

    def _several(self, items: list[str], hint: str) -> str:
        params, goal = self.params, self.params.goal
        spans = sorted(span for item in items for span in goal.places(item)[:1])
        given = next(
            (name for name, value in params.given.items() if {item.strip() for item in value.split(",")} == set(items)),
            None,
        )
        hole = params.add(given or params.name_for(hint), "list", items)
        if items and len(spans) == len(items):
            whole = (spans[0][0], spans[-1][1])
            worded = len(spans) > 1 and " and " in goal.text[spans[-2][1] : spans[-1][0]]
            goal.claim([whole], Hole(hole.name, "and" if worded else ""))
        return str(hole)

    def _read(self, screen: Screen, element: Element, taken: str) -> Step:
        whole = element.value if element.role in FIELDS else screen.text_of(element)
        target = self.describer.target(screen, element, as_value=True)
        lead, found, tail = words.tidy(whole).partition(words.tidy(taken) or words.tidy(whole) or " ")
        pattern = ""
        if found and (lead or tail):
            around = [
                effects.generalised(self.params, text) if len(text) < 120 else template.WILDCARD
                for text in (lead, tail)
            ]
            pattern = TAKEN.join(around)
            if element.role not in FIELDS and any(map(str.isalpha, lead + tail)):
                target = replace(target, name=template.WILDCARD.join(around), label="", nth="", exact=False)
        hints = (
            " ".join(words.words(lead)[-1:]),
            screen.column_of(element),
            "" if template.names(target.label) else target.label,
        )
        hint = next(
            filter(None, (*hints, target.name if element.role in FIELDS else "", element.attrs.get("id"))), "value"
        )
        name = self.params.name_for(hint)
        self.params.add_output(name, found if pattern else whole)
        return Step(
            id=self._id("read", name),
            do="read",
            target=target,
            value=pattern,
            output=name,
            surface=screen.site_of(element),
        )

    def _retyped(self, deed: Deed, hint: str) -> str:
        """A value that was read off the screen and typed. Where the goal names its label, that is what was meant."""
        params, screen, text = self.params, deed.screen, words.tidy(deed.value)
        if text in params.given.values() or params.known(text) or params.goal.places(text, ignore_case=True):
            return ""
        sources = [
            run
            for run in screen.texts
            if run.text == text and not screen.closest(run, *FIELDS, "link", "button", "option")
        ]
        label = screen.text_before(sources[0]).rstrip(": ") if len(sources) == 1 else ""
        if label and params.goal.places(label, ignore_case=True):
            self._reads[deed] = self._read(screen, sources[0], "")
            return str(Hole(self._reads[deed].output))
        if not label or len(text) < 3:
            return ""
        hole = params.add(params.name_for(hint), "text", deed.value)
        target = Describer(Parameters(Goal(""), {})).target(screen, sources[0], as_value=True)
        if not template.names(target.within, target.nth):
            read = Step(
                id=self._id("read", hole.name),
                do="read",
                target=target,
                output=hole.name,
                surface=screen.site_of(sources[0]),
            )
            text = f"“{text}” was on the page, after “{label}”. Should it be read from there each time?"
            self.questions.append(Question(text, hole.name, False, read))
        return str(hole)

    def _step(self, deed: Deed, value: str, earlier: list[Deed], later: list[Deed], signing: bool) -> Step:
        screen, element = deed.screen, deed.element
        if deed.verb in {"read", "copy"}:
            return replace(self._reads[deed], at_sign_in=messages.is_sign_in(screen))
        if deed.verb == "open":
            value = self._address(deed.value)
        searched = next((other for other in reversed(earlier) if other.verb == "fill"), None)
        is_new = searched is not None and not searched.screen.get(deed.ref)
        # A button that shows a list's current choice is known by its label, since its own text will differ.
        as_value = (
            deed.verb == "choose" and element is not None and element.role not in FIELDS
        ) or deed.verb == "scroll"
        target = self.describer.target(screen, element, as_value=as_value, is_new=is_new) if element else None
        if (
            deed.verb == "tick"
            and element
            and target
            and element.role == "checkbox"
            and not template.names(target.name, target.within, target.nth)
        ):
            value = self._flag(deed, screen.caption(element))
        sign = deed.to and _sign_of(screen, screen.dropping_place(element, deed.to)) if element else None
        return Step(
            id=self._id(
                deed.verb,
                prose.with_names(target.name or target.within)
                if target
                else deed.value
                if deed.verb == "press"
                else "",
            ),
            do=cast(Verb, deed.verb),
            target=target,
            value=value,
            how="" if deed.verb == "tick" and value else deed.how,
            following=template.escape(deed.following),
            to=self.describer.target(screen, sign) if sign else None,
            point=deed.point,
            answers=[
                replace(
                    answer,
                    question=effects.generalised(self.params, answer.question),
                    text=self.params.entered(answer.text, answer.question, "text"),
                )
                for answer in deed.answers
            ],
            surface=""
            if deed.verb in {"open", "back"}
            else screen.site_of(element)
            if element
            else site_of(screen.address),
            commit=not signing and effects.is_commit(deed, later),
            sign_in=signing,
            at_sign_in=messages.is_sign_in(screen),
            passing=_is_passing(deed, later),
            waits=effects.waits_of(deed),
        )

    def _flag(self, deed: Deed, caption: str) -> str:
        params = self.params
        name = next((key for key in params.given if key not in params.found and words.likeness(key, caption)), None)
        return str(
            params.add(
                name or params.name_for(caption, "ticked"), "flag", "no" if deed.how == "off" else "yes", optional=True
            )
        )

    def _address(self, address: str) -> str:
        text = template.escape(address)
        for name, value in self.params.given.items():
            for spelling in (quote(value, safe=""), quote_plus(value)):
                if value and re.search(pattern := rf"(?<=[/=]){re.escape(spelling)}(?=$|[/&#?])", text):
                    self.params.named_by_person(value, name, "text")
                    text = re.sub(pattern, str(Hole(name, "url")), text)
        return text

    def _with_outcomes(
        self, steps: list[Step], origins: dict[str, Deed], deeds: list[Deed]
    ) -> tuple[list[Step], Success | None]:
        acting = [step for step in steps if step.id in origins and step.do not in effects.PASSIVE]
        last = next((step for step in reversed(acting) if step.commit), acting[-1] if acting else None)
        entered: set[str] = set()
        success = None
        for index, step in enumerate(steps):
            entered |= template.names(*templates_of(step))
            if step is last or step.commit or (step.id in origins and origins[step.id].caused("download")):
                outcome = effects.outcome_of(origins[step.id], self.params, entered, is_last=step is last)
                if step is last and outcome.has_signs:
                    success = Success(
                        after=step.id, **{key: getattr(outcome, key) for key in Outcome.__struct_fields__}
                    )
                elif outcome != Outcome():
                    steps[index] = replace(step, expect=outcome)
        for index, mark in enumerate(deeds):
            shown = [step for step in steps if step.id in origins and origins[step.id] in deeds[:index]]
            if mark.verb == "prove" and mark.element and shown:
                steps, success = self._marked(steps, success, shown, mark, mark.element)
        return steps, success

    def _marked(
        self, steps: list[Step], inferred: Success | None, shown: list[Step], mark: Deed, sign: Element
    ) -> tuple[list[Step], Success]:
        """The person's own sign of success. What was inferred stays as the check of its step, if that is another."""
        after = next((step for step in reversed(shown) if step.do != "read"), shown[-1])
        if inferred and inferred.after != after.id:
            outcome = Outcome(**{key: getattr(inferred, key) for key in Outcome.__struct_fields__})
            steps = [replace(step, expect=outcome) if step.id == inferred.after else step for step in steps]
        whole = next(node for node in mark.screen.lineage(sign) if "part" not in node.states)
        runs = mark.screen.runs(whole)
        best = next(
            (run for run in runs if template.names(effects.generalised(self.params, run.text))),
            max(runs, key=lambda run: len(run.text), default=None),
        )
        text = messages.sentence(mark.screen, best) if best else ""
        if not text:
            raise InputError("What was marked as success has no text. Record again, and mark a message or a value.")
        says = effects.generalised(self.params, mark.value if mark.value and mark.value in text else text)
        partly = bool(mark.value) and words.tidy(mark.value) != text and mark.value in text
        return steps, Success(
            after=after.id,
            says=f"{{*}}{says}{{*}}" if partly else says,
            marked=True,
            signs_out=messages.is_sign_in(mark.screen),
        )

    def _id(self, verb: str, subject: str) -> str:
        return new_id(verb, subject.replace(MASK, ""), self.used_ids)


def new_id(verb: str, subject: str, used: set[str]) -> str:
    """A step's id, which is readable, and stays with the step whatever else changes."""
    stem = "-".join((verb, *words.words(subject)[:3]))[:40]
    found = next(
        name for number in range(1, len(used) + 2) if (name := f"{stem}-{number}" if number > 1 else stem) not in used
    )
    used.add(found)
    return found


def _signing_in(deeds: list[Deed]) -> list[Deed]:
    """The deeds that only sign in, when the task itself is something else."""
    signing = [deed for deed in deeds if messages.is_sign_in(deed.screen) and deed.verb not in {"open", "read", "copy"}]
    rest = deeds[deeds.index(signing[-1]) + 1 :] if signing else []
    if not any(deed.secret for deed in signing) or not rest or signing[-1].screen.get(rest[0].ref):
        return []
    leads = [
        deed
        for deed in deeds[: deeds.index(signing[0])][-1:]
        if deed.element and "sign in" in words.actions(deed.element.name)
    ]
    return leads + signing


def _is_passing(deed: Deed, later: list[Deed]) -> bool:
    """Whether the field had lost its value again by the time of the next commit."""
    if deed.verb not in {"fill", "insert", "choose", "tick", "upload"} or deed.element is None:
        return False
    if deed.verb in {"choose", "tick", "upload"} and not deed.after.get(deed.ref):
        return not deed.after.same_document(deed.screen)
    for index, other in enumerate(later):
        now = other.screen.get(deed.ref)
        if now and deed.verb in {"fill", "choose"} and deed.value and not now.value and deed.element.tag != "select":
            return True
        if other.ref == deed.ref and other.verb in {"fill", "insert", "choose", "tick"}:
            return False
        if effects.is_commit(other, later[index + 1 :]):
            break
    return False


def _sign_of(screen: Screen, place: Element) -> Element:
    """What a place to drop things is known by: its heading, or its first text."""
    return next(iter(screen.runs(place)), place)
