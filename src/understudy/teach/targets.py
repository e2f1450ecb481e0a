"""Describing what a deed pointed at, with parameters wherever the choice depended on a value."""

import re
from dataclasses import dataclass, field

from msgspec.structs import replace

from understudy.skills import template
from understudy.skills.template import WILDCARD, Hole
from understudy.surfaces import describe, signals, words
from understudy.surfaces.element import FIELDS, TICKS, Element
from understudy.surfaces.rows import Rows
from understudy.surfaces.screen import Screen
from understudy.surfaces.target import Target
from understudy.teach.parameters import Parameters

LONE_ROW_TEXTS = 8


@dataclass
class Describer:
    """`guesses` holds the parameters that were made only because something was picked from a list."""

    params: Parameters
    guesses: list[str] = field(default_factory=list)

    def target(self, screen: Screen, element: Element, *, as_value: bool = False, is_new: bool = False) -> Target:
        """`as_value` describes a place whose text will differ. `is_new` says that a search has just brought it up."""
        literal = describe.sketch(screen, element, as_value=as_value)
        rows = Rows(screen)
        name = self._name(screen, element, literal, rows)
        label = self.params.picked(literal.label.rstrip(": "), "label", from_goal=True) if literal.label else None
        if name or label:
            literal = self._as_data(screen, element, literal)
        is_record = literal.exact
        literal = replace(literal, exact=bool(name or label))  # As it will be once it has a value.
        twins = describe.twins(literal, screen, element)
        anchor, within = self._row(screen, element, rows, bool(twins), is_new, name)
        nth = ""
        if anchor:
            if not name and not as_value and self._is_data(screen, element, literal, rows):
                literal = self._by_column(screen, element, literal)
            literal = describe.placed(literal, screen, anchor)
        elif twins or not describe.finds(literal, screen, element):
            literal, within, nth = self._set_apart(screen, element, literal)
        elif not name and not as_value and self._is_data(screen, element, literal, rows):
            literal, name, nth = self._from_list(screen, element, literal)
        if (
            literal.within
            and not describe.finds(literal, screen, element)
            and (count := describe.counted(literal, screen, element))
        ):
            literal = count[0]
        return replace(
            literal,
            name=name or self._constant(literal.name),
            label=str(label) if label else self._constant(literal.label),
            within=within,
            exact=literal.exact and (is_record or bool(self.guesses) or not (name or label)),
            nth=nth or literal.nth,
            section=""
            if self.params.substitute(literal.section) != template.escape(literal.section)
            else literal.section,
            attrs={
                key: value
                for key, value in literal.attrs.items()
                if key in {"tag", "type", "class"} or not self._holds_value(value)
            },
        )

    def _constant(self, text: str) -> str:
        return self.params.substitute(text, only=set())

    def _holds_value(self, text: str) -> bool:
        return any(len(value) > 3 and value in text for spelt in self.params.spellings.values() for value in spelt)

    def _name(self, screen: Screen, element: Element, literal: Target, rows: Rows) -> str:
        """The element's name as a template, if a value decides it."""
        if not literal.name:
            return ""
        params, is_tick = self.params, element.role in TICKS
        is_field = element.role in FIELDS and not is_tick
        has_peers = self._has_peers(screen, element, rows)
        hint = self._hint(screen, element)
        names = (
            [literal.name] if element.role in FIELDS else [literal.name, *(run.text for run in screen.runs(element))]
        )
        for text in dict.fromkeys(names):
            is_command = not is_tick and bool(words.actions(text)) and len(words.words(text)) <= 3
            if (is_field and not params.goal.quoted()) or (is_field and params.known(text)):
                continue
            if is_command and params.known(text) and not params.goal.places(text) and text not in params.given.values():
                continue
            if hole := params.picked(text, hint, from_goal=has_peers and not is_command and not is_field):
                return str(hole)
        if element.role in {"radio", "option"}:
            return str(params.add(params.name_for(hint), "choice", literal.name, optional=True))
        if is_field:
            return ""
        partly = params.with_parts(literal.name, hint, "choice", optional=True) if has_peers else ""
        partly = partly if template.names(partly) else params.substitute(literal.name)
        return self._loosened(screen, element, partly) if template.names(partly) else ""

    def _loosened(self, screen: Screen, element: Element, text: str) -> str:
        """Around a value, keep the words that are the control's own, and let the record's other data be anything."""

        def around(literal: str) -> str:
            core = literal.strip()
            is_shared = any(
                core in (other.name or other.text)
                for other in screen.elements
                if other.role == element.role and not screen.contains(element, other)
            )
            is_own = not any(map(str.isalnum, core)) or (
                not re.search(r"\d", core) and (is_shared or words.actions(core))
            )
            return template.escape(literal) if is_own else WILDCARD

        return template.fill(text, str, around)

    def _has_peers(self, screen: Screen, element: Element, rows: Rows) -> bool:
        if element.role in TICKS:
            return any(other.role == element.role and other is not element for other in screen.elements)
        return rows.is_listed(element)

    def _hint(self, screen: Screen, element: Element) -> str:
        """What to call the parameter that names an element."""
        if element.role in TICKS:
            group = screen.closest(element, "group")
            return (screen.section_of(element) if group else "") or element.attrs.get("name", "") or "option"
        column = describe.column_for(screen, element).removeprefix(".") if element.text else screen.column_of(element)
        return column or ("item" if element.role == "text" else element.role)

    def _as_data(self, screen: Screen, element: Element, literal: Target) -> Target:
        """Drop all that is true of this one value's element alone."""
        column = screen.column_of(element) or (describe.column_for(screen, element) if literal.role == "text" else "")
        attrs = {
            key: value
            for key, value in literal.attrs.items()
            if key in {"tag", "type"} or (key == "name" and element.role == "radio")
        }
        is_record = bool(column) or bool(screen.closest(element, "row", "article"))
        return replace(literal, attrs=attrs, rivals=[], column=column, exact=is_record)

    def _is_data(self, screen: Screen, element: Element, literal: Target, rows: Rows) -> bool:
        """Whether its name is a record's content, which no other record shares, rather than a control's."""
        if element.role in FIELDS - TICKS or not literal.name or screen.closest(element, "navigation"):
            return False
        if element.role in TICKS:
            return bool(screen.column_of(element)) and not any(
                other.name == element.name for other in screen.elements if other is not element
            )
        if words.actions(literal.name) and not screen.column_of(element):
            return False
        runs = screen.runs(element)
        row = rows.around(runs[0]) if runs else None
        is_unique = (
            sum(text.text == literal.name for text in screen.runs(screen.get(row.parent) or row)) <= 1 if row else False
        )
        is_record = row is not None and row.role != "group" and len(screen.runs(row)) > 1
        numbered = bool(re.search(r"\d", element.attrs.get("href", "0")))
        return (
            is_record
            and is_unique
            and numbered
            and element.role != "button"
            and (rows.is_listed(element) or bool(screen.column_of(element)))
        )

    def _by_column(self, screen: Screen, element: Element, literal: Target) -> Target:
        return replace(
            literal, name="", rivals=[], column=screen.column_of(element) or describe.column_for(screen, element)
        )

    def _row(
        self, screen: Screen, element: Element, rows: Rows, has_twins: bool, is_new: bool, name: str
    ) -> tuple[Element | None, str]:
        """The text that says which row is meant, with its template, if a value decides that."""
        params = self.params
        if element.role in FIELDS and not has_twins and not screen.column_of(element):
            return None, ""
        anchors = [text for text in describe.anchors(screen, element) if not screen.closest(text, *FIELDS)]
        if not has_twins:
            anchors = [
                text
                for text in anchors
                if ((row := rows.around(text)) and row.role != "group" and not screen.closest(text, "heading"))
                or screen.closest(text, "article")
            ]
        if is_new and not anchors and element.role not in FIELDS:
            small = [node for node in screen.lineage(element) if len(screen.runs(node)) <= LONE_ROW_TEXTS]
            anchors = (
                [
                    text
                    for text in screen.runs(small[-1])
                    if params.known(text.text) and describe.column_for(screen, text)
                ]
                if small
                else []
            )
        anchors = [
            text
            for text in anchors
            if not screen.closest(text, "button") and not (name and screen.contains(element, text))
        ]
        in_table = bool(screen.column_of(element))
        for text in anchors:
            hint = describe.column_for(screen, text).removeprefix(".") or "row"
            is_telling = sum(other.text == text.text for other in anchors) and not words.actions(text.text)
            is_shared = (
                sum(
                    other.text == text.text and other.tag == text.tag and other.classes == text.classes
                    for other in screen.texts
                )
                > 1
            )
            may_come_from_goal = bool(is_telling) and not is_shared and (has_twins or in_table or not name)
            if (hole := params.picked(text.text, hint, from_goal=may_come_from_goal)) and str(hole) != name:
                if not is_shared or describe.finds(
                    describe.placed(describe.sketch(screen, element), screen, text), screen, element
                ):
                    return text, str(hole)
        for text in anchors if has_twins and not name else ():
            partly = params.with_parts(text.text, "row", "choice", optional=True)
            if holes := template.holes(partly if template.names(partly) else params.substitute(text.text)):
                return text, f"{WILDCARD}{holes[0]}{WILDCARD}"
        return None, ""

    def _set_apart(self, screen: Screen, element: Element, literal: Target) -> tuple[Target, str, str]:
        """Tell an element from its twins when no value does: by a position in the goal, its row, or its place."""
        count = describe.counted(literal, screen, element)
        if count and (nth := self._position(*count[1:])):
            return count[0], "", nth
        for anchor in describe.anchors(screen, element):
            placed = describe.placed(literal, screen, anchor)
            if (
                any(map(str.isalnum, anchor.text))
                and len(anchor.text) <= describe.NAME_LENGTH
                and describe.finds(placed, screen, element)
            ):
                is_section = screen.closest(anchor, "heading") and not screen.closest(
                    anchor, "article", "listitem", "row"
                )
                if is_section or (element.role in FIELDS and not screen.column_of(element)):
                    return placed, self._constant(anchor.text), ""
                return (
                    placed,
                    str(self._guess(anchor.text, describe.column_for(screen, anchor).removeprefix(".") or "row")),
                    "",
                )
        has_own_identifier = any(
            key in literal.attrs and not signals.GENERATED.search(literal.attrs[key]) for key in signals.IDENTIFYING
        )
        if count is None or (has_own_identifier and describe.finds(literal, screen, element)):
            return literal, "", ""
        target, number, total = count
        return target, "", "last" if number == total > 2 else str(number)

    def _position(self, number: int, total: int) -> str:
        goal = self.params.goal
        if span := next(goal.ordinals(number), None):
            name = self.params.add(self.params.name_for("position"), "number", str(number), optional=True).name
            self.params.spellings[name] = {}
            goal.claim([span], Hole(name, "ordinal"))
            return str(Hole(name))
        return "last" if number == total and words.mentions(goal.text, "last") else ""

    def _from_list(self, screen: Screen, element: Element, literal: Target) -> tuple[Target, str, str]:
        """An entry that was picked from a list for no reason that the demonstration shows."""
        data = self._as_data(screen, element, literal)
        count = describe.counted(replace(data, name="", exact=False), screen, element) if data.column else None
        if count and (nth := self._position(*count[1:])):
            return count[0], "", nth
        return replace(data, exact=True), str(self._guess(literal.name, self._hint(screen, element))), ""

    def _guess(self, text: str, hint: str) -> Hole:
        hole = self.params.add(self.params.name_for(hint), "choice", text, optional=True)
        self.guesses.append(hole.name)
        return hole
