"""Finding a described element on a screen, or saying why it is not there.

Hard conditions come first and are never outvoted. The elements that pass are scored, and the best is taken only with
a clear lead. Meaning is consulted last, and only where the wording is not data.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from rapidfuzz import fuzz, process

from understudy.surfaces import signals, words
from understudy.surfaces.element import BUTTONS, CHOOSERS, CONTROLS, FIELDS, TICKS, Element
from understudy.surfaces.rows import DECLARED, Rows
from understudy.surfaces.screen import Screen
from understudy.surfaces.signals import Match
from understudy.surfaces.target import Look, Target

Similarity = Callable[[str, Sequence[str]], list[float]]
Rung = Literal["known", "scored", "meaning"]

LEAD = 0.9  # Points; one signal of ordinary weight.
ALIKE = 2.3  # Points by which two rows' like controls may differ.
# Cosines. Less is asked of the only newcomer to a form whose other controls are all still there.
MEANING, MEANING_BY_ELIMINATION, MEANING_LEAD = 0.6, 0.45, 0.1
MOST_NEWCOMERS = 60  # Names given to the embedding model at once.


@dataclass(frozen=True)
class Found:
    element: Element
    rung: Rung
    why: str


@dataclass(frozen=True)
class Missing:
    """No element can be taken. `tied` holds those that could not be told apart, if that is the cause."""

    why: str
    tied: tuple[Element, ...] = ()


def locate(
    target: Target, screen: Screen, similarity: Similarity | None = None, excluded: Iterable[Element] = ()
) -> Found | Missing:
    """Find the one element that a target describes. `excluded` are known not to be it."""
    return Search(target, screen, frozenset(element.ref for element in excluded)).result(similarity)


@dataclass
class Search:
    target: Target
    screen: Screen
    excluded: frozenset[int] = frozenset()

    def result(self, similarity: Similarity | None) -> Found | Missing:
        if matches := self.matches():
            return self._nth(matches) if self.target.nth else self._leader(matches)
        if self.target.name and not (self.target.exact or self.target.nth) and (found := self._by_meaning(similarity)):
            return found
        return Missing(self._instead())

    def matches(self) -> list[Match]:
        """Every element that could be the target, best first, counting once those that do the same thing."""
        looks: list[Look] = [self.target, *self.target.also]
        best: dict[int, Match] = {}
        for look in looks:
            for element in self._candidates(look):
                match = self._compare(look, element)
                if match and (element.ref not in best or match.score > best[element.ref].score):
                    best[element.ref] = match
        ranked = sorted(best.values(), key=lambda match: -match.score)
        if self.target.exact and (cased := [match for match in ranked if self._same_case(match.element)]):
            ranked = cased
        distinct: list[Match] = []
        claimed: set[object] = set()
        for match in ranked:
            nested = any(node.ref in claimed for node in self.screen.lineage(match.element))
            around = ("around", match.element.ref) in claimed
            effect = match.element.ref if self.target.nth else signals.effect_of(self.screen, match.element)
            if not (nested or around or effect in claimed):
                distinct.append(match)
                claimed |= {match.element.ref, effect}
                claimed |= {("around", node.ref) for node in self.screen.lineage(match.element)}
        return distinct

    @cached_property
    def _pool(self) -> list[Element]:
        """The elements that meet the conditions on their place."""
        target, screen = self.target, self.screen
        pool = self._within() if target.within else screen.elements
        if modal := screen.modal:
            pool = [element for element in pool if screen.contains(modal, element) or self._floats_over(modal, element)]
        if target.column and signals.has_column(screen, target.column):
            pool = [element for element in pool if signals.in_column(screen, element, target.column)]
        return [element for element in pool if element.ref not in self.excluded]

    def _floats_over(self, modal: Element, element: Element) -> bool:
        """A dialog's menus and frames are often kept outside it, after it."""
        after = self.screen.span(element).start > self.screen.span(modal).start
        return (after and any("floating" in node.states for node in self.screen.lineage(element))) or (
            self.screen.closest(element, "document") is not self.screen.closest(modal, "document")
            and bool(self.screen.frame_of(element))
        )

    def _within(self) -> list[Element]:
        target, screen = self.target, self.screen
        texts = screen.texts
        anchors = [text for text in texts if words.fit(target.within, text.text)] or [
            text for text in texts if words.fit(target.within, text.text, ignore_case=True)
        ]
        if target.within_column and signals.has_column(screen, target.within_column):
            anchors = [text for text in anchors if signals.in_column(screen, text, target.within_column)]
        rows, inside = Rows(screen), {}
        for anchor in anchors:
            if row := rows.around(anchor):
                members = screen.subtree(row)
            elif screen.closest(anchor, "heading"):
                members = [element for element in screen.elements if screen.section_of(element) == anchor.text]
            elif target.within_column and signals.in_column(screen, anchor, target.within_column):
                lone = rows.lone_row(anchor)
                members = [element for element in screen.subtree(lone) if not self._in_other_row(element, anchor)]
            else:
                members = []
            inside.update({element.ref: element for element in members})
        return list(inside.values())

    def _in_other_row(self, element: Element, anchor: Element) -> bool:
        row = self.screen.closest(element, *DECLARED)
        is_menu_entry = row is not None and len(self.screen.runs(row)) <= 1
        return row is not None and not is_menu_entry and not self.screen.contains(row, anchor)

    def _candidates(self, look: Look) -> list[Element]:
        """The elements of the pool on which the same action can be performed."""
        if look.role in BUTTONS:
            return [element for element in self._pool if element.is_pressable and element.role not in FIELDS]
        if look.role == "text":
            return [element for element in self._pool if element.role not in FIELDS and element.parent]
        if look.role in TICKS or look.role in {"file", "slider"}:
            return [element for element in self._pool if element.role == look.role]
        return [element for element in self._pool if element.role == "textbox" or element.role in CHOOSERS]

    def _compare(self, look: Look, element: Element) -> Match | None:
        """Score an element, if anything identifies it as the target and nothing rules it out."""
        wanted = look.label or look.name
        if look.label and not element.text and not signals.is_same_box(look, element):
            return None
        if not wanted:
            alike, identified = self._compare_wordless(look, element)
        elif self.target.exact or words.ANY in wanted:
            alike = float(any(self._fits(look, name) for name in self._names(look, element)))
            identified = alike > 0
        else:
            alike, identified = self._compare_names(look, element)
        return signals.weigh(self.target, look, self.screen, element, alike) if identified else None

    def _compare_names(self, look: Look, element: Element) -> tuple[float, bool]:
        wanted, names = look.label or look.name, self._names(look, element)
        alike, name = max(
            ((words.likeness(wanted, name), name) for name in names or self._icon(element)), default=(0.0, "")
        )
        if alike == words.SAME:
            return alike, True
        if not (alike or signals.shared_identifier(look, element)) or self._is_rival(names, alike):
            return alike, False
        if signals.shared_identifier(look, element):
            return alike, alike > 0 or not (names and words.contradict(wanted, names[0]))
        if look.role == "text" and not (look.label or element.is_pressable):
            return alike, alike == words.RENUMBERED
        return alike, not self._writes_something_else(wanted, name)

    def _writes_something_else(self, wanted: str, name: str) -> bool:
        """Whether a name adds an object that the page is not about: "Delete account", where "Delete" has gone."""
        if not words.sounds_like_write(wanted):
            return False
        screen = self.screen
        headings = [screen.text_of(element) for element in screen.elements if element.role == "heading"]
        return bool(words.new_words(name, " ".join([wanted, screen.elements[0].name, *headings])))

    def _compare_wordless(self, look: Look, element: Element) -> tuple[float, bool]:
        target, attrs = self.target, signals.lasting_attrs(element)
        icon = "" if look.role in FIELDS else signals.icon_name(look.attrs)
        if icon:
            theirs = (element.is_pressable and signals.names_of(self.screen, element)) or self._icon(element)
            if theirs and words.contradict(icon, theirs[0]):
                return 0.0, False
            if any(words.likeness(icon, name) for name in theirs):
                return words.SYNONYM, True
        if signals.shared_identifier(look, element):
            return 0.0, True
        if signals.role_of(element) != look.role or (look.role in FIELDS and self._is_rival([element.name])):
            return 0.0, False
        if target.column and signals.in_column(self.screen, element, target.column):
            return 0.0, look.role != "text" or bool(element.text) or attrs.get("tag") == look.attrs.get("tag")
        telling = [key for key in signals.TOKEN_ATTRIBUTES if key in look.attrs]
        if look.role == "text" and "icon" not in attrs:
            telling = telling[:1]  # Plain elements list their icons only while they show a pointer.
        if telling:
            return 0.0, all(signals.has_tokens(look, attrs, key) for key in telling)
        same_build = all(attrs.get(key) == look.attrs.get(key) for key in ("tag", "type"))
        return 0.0, same_build and (look.role != "text" or bool(target.within or target.nth))

    def _names(self, look: Look, element: Element) -> list[str]:
        if look.label:
            return [self.screen.text_before(element)]
        if look.role == "text" and "part" in element.states and not element.is_pressable:
            return [element.text] if element.tag == look.attrs.get("tag") else []
        return signals.names_of(self.screen, element)

    def _icon(self, element: Element) -> list[str]:
        wordless = element.is_pressable and element.role not in FIELDS
        return [name] if wordless and (name := signals.icon_name(element.attrs)) else []

    def _fits(self, look: Look, name: str, ignore_case: bool = True) -> bool:
        wanted = look.label or look.name
        if look.label or look.role in FIELDS:
            wanted, name = wanted.rstrip(":* "), name.rstrip(":* ")
        return bool(words.fit(wanted, name, ignore_case=ignore_case))

    def _same_case(self, element: Element) -> bool:
        return any(self._fits(self.target, name, ignore_case=False) for name in self._names(self.target, element))

    def _is_rival(self, names: list[str], alike: float = 0.0) -> bool:
        """Whether it is more like a control that stood beside the target than like the target."""
        likeness = max((words.likeness(rival, name) for rival in self.target.rivals for name in names[:1]), default=0)
        return likeness >= words.REWORDED and likeness > alike

    def _leader(self, matches: list[Match]) -> Found | Missing:
        best = matches[0]
        # Rows that all meet the conditions differ only in their data, which nothing but a person can rank.
        is_data = self.target.exact or bool(self.target.within)
        tied = [
            match
            for match in matches
            if best.score - match.score < LEAD
            or (is_data and _same_build(match.element, best.element) and match.unchanged)
        ]
        if len(tied) > 1:
            return Missing(f"{len(tied)} elements fit equally well", tuple(match.element for match in tied))
        reasons = ["its row"] * bool(self.target.within) + list(best.reasons)
        runner_up = (
            f"{best.score - matches[1].score:.1f} points ahead of the next" if matches[1:] else "nothing else fits"
        )
        why = f"{', '.join(reasons)}; {runner_up}"
        called = self.screen.caption(best.element).strip(":* ")
        if self.target.name and called and not is_data and words.likeness(self.target.name, called) < words.RENUMBERED:
            why = f"it is now called “{called[:60]}”; {why}"
        return Found(best.element, "known" if best.unchanged else "scored", why)

    def _nth(self, matches: list[Match]) -> Found | Missing:
        alike = self.lookalikes(matches)
        nth = self.target.nth
        number = len(alike) if nth == "last" else int(nth) if nth.isdecimal() else 0
        if not 1 <= number <= len(alike):
            return Missing(f"there are only {len(alike)} of them")
        match = alike[number - 1]
        return Found(match.element, "known" if match.unchanged else "scored", f"number {number} of {len(alike)} alike")

    def lookalikes(self, matches: list[Match]) -> list[Match]:
        """The matches that are built like the best one, in reading order."""
        alike = [match for match in matches if matches[0].score - match.score < ALIKE]
        return sorted(alike, key=lambda match: self.screen.span(match.element).start)

    def _by_meaning(self, similarity: Similarity | None) -> Found | None:
        """Take a control that is new, for one that has gone, if their names mean the same."""
        target, screen = self.target, self.screen
        is_field = target.role in FIELDS
        present = [
            (element, names[0])
            for element in self._candidates(target)
            if (is_field or element.is_pressable) and (names := signals.names_of(screen, element))
        ]
        newcomers = [(element, name) for element, name in present if not self._is_rival([name])]
        all_stayed = all(any(words.likeness(rival, name) for _, name in present) for rival in target.rivals)
        alone = all_stayed and len(newcomers) == 1
        fitting = [
            (element, name)
            for element, name in newcomers
            if not words.contradict(target.name, name)
            and _may_replace(target, element, name)
            and (words.both_main(target.name, name) or not self._writes_something_else(target.name, name))
        ][:MOST_NEWCOMERS]
        mains = [
            element
            for element, name in fitting
            if not is_field
            and words.both_main(target.name, name)
            and (alone or ("form" in element.attrs and _submits(target)))
        ]
        if len(mains) == 1:
            return Found(
                mains[0], "meaning", f"“{screen.caption(mains[0])}” is the form's main button, as “{target.name}” was"
            )
        if not (similarity and fitting):
            return None
        cosines = similarity(_spoken(target.name), [_spoken(name) for _, name in fitting])
        (best, (element, name)), *others = sorted(zip(cosines, fitting, strict=True), key=lambda pair: -pair[0])
        needed = MEANING_BY_ELIMINATION if alone and is_field else MEANING
        if best < needed or (others and best - others[0][0] < MEANING_LEAD):
            return None
        return Found(element, "meaning", f"“{name}” is new, and near in meaning to “{target.name}” ({best:.2f})")

    def _instead(self) -> str:
        """What is there in the target's place."""
        target = self.target
        if target.within and not self._pool:
            held = target.within.replace(words.ANY, "")
            return f"no row holds “{held}”; {nearest(held, {text.text for text in self.screen.texts}, 'no text shows')}"
        wanted = (target.label or target.name).replace(words.ANY, "")
        names = {
            name
            for element in self._candidates(target)
            if target.role != "text" or element.text
            for name in self._names(target, element)[:1]
        }
        return (
            f"it is not there; {nearest(wanted, names, 'nor is anything of its kind')}"
            if wanted
            else "nothing there looks like it"
        )


def nearest(wanted: str, names: set[str], otherwise: str) -> str:
    nearest = process.extract(
        wanted, sorted(name for name in names if name), scorer=fuzz.WRatio, processor=str.casefold, limit=4
    )
    return f"the nearest are {', '.join(f'“{name[:60]}”' for name, _, _ in nearest)}" if nearest else otherwise


def _same_build(one: Element, other: Element) -> bool:
    return one.role == other.role and one.tag == other.tag and one.name == other.name


def _submits(target: Target) -> bool:
    return target.attrs.get("type") == "submit"


def _may_replace(target: Target, element: Element, name: str) -> bool:
    """Whether an element is of the target's kind, and its name is not the target's with one word exchanged."""
    types = {target.attrs.get("type", "text"), element.attrs.get("type", "text")}
    if target.role in FIELDS and len(types) > 1 and not ("text" in types and "password" not in types):
        return False
    if target.role in CONTROLS - FIELDS and words.sounds_like_write(name) and not words.actions(target.name):
        return False
    mine, theirs = set(words.words(target.name)), set(words.words(name))
    return not (mine & theirs and mine - theirs and theirs - mine) or words.both_main(target.name, name)


def _spoken(name: str) -> str:
    return " ".join(words.words(name))
