"""Putting a value into a field of any kind, and knowing that it is there."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from understudy.documents import values
from understudy.skills.finding import Perform
from understudy.skills.halt import Halt
from understudy.skills.watch import CALM, LATE, Watch
from understudy.surfaces import words
from understudy.surfaces.element import FIELDS, Element
from understudy.surfaces.locate import Found, locate, nearest
from understudy.surfaces.screen import Screen
from understudy.surfaces.surface import Action, NotPerformedError, Verb
from understudy.surfaces.target import Target

MOST_SCROLLS = 40


@dataclass(frozen=True)
class Entry:
    """What a field is meant to hold: for `tick`, `yes` or `no`; for `choose`, a pattern for each choice."""

    verb: Verb
    target: Target
    element: Element
    values: list[str]

    def field_on(self, screen: Screen) -> Element | None:
        """The field now, even if the page has drawn it anew."""
        if element := screen.get(self.element.ref):
            return element
        found = locate(self.target, screen)
        return found.element if isinstance(found, Found) else None

    def fault(self, screen: Screen) -> str | None:
        """How the field differs from what was meant. One that is out of sight has no fault that could be seen."""
        field = self.field_on(screen)
        if field is None or self._holds(screen, field):
            return None
        name = screen.caption(field).strip(":* ") or "the field"
        if self.verb == "tick":
            return f"“{name}” is {'' if 'checked' in field.states else 'not '}ticked"
        meant = ", ".join(self.values).replace(words.ANY, "…")
        return (
            f"“{name}” is empty"
            if "secret" in field.states
            else f"“{name}” holds “{field.value[:200]}”, not “{meant[:200]}”"
        )

    def _holds(self, screen: Screen, field: Element) -> bool:
        if self.verb == "tick":
            return ("checked" in field.states) == (self.values == ["yes"])
        if "secret" in field.states:
            return bool(field.value) == bool(self.values[0])
        if self.verb == "insert":
            return all(words.tidy(text) in words.tidy(field.value) for text in self.values)
        if self.verb == "upload":
            # Many pages take the files out of the field as soon as they have them.
            return not field.value or field.value.split("\n") == [Path(path).name for path in self.values]
        if self.verb == "fill":
            return reads_as(field.value, self.values[0])
        held = field.value.split("\n") if field.value else []
        if field.tag != "select":
            # A drawn list may show its choice anywhere in its box, and shorten it.
            box = [node for node in list(screen.lineage(field))[:4] if len(screen.span(node)) <= 40] or [field]
            held += [run.text for run in screen.runs(box[-1])]
        elif len(held) != len(self.values):
            return False
        return all(
            any(_is_choice(pattern, text, drawn=field.tag != "select") for text in held) for pattern in self.values
        )


def _is_choice(pattern: str, text: str, *, drawn: bool) -> bool:
    if words.fit(pattern, text, ignore_case=True):
        return True
    return drawn and words.mentions(text, pattern.replace(words.ANY, ""))


def reads_as(held: str, meant: str) -> bool:
    """Whether a field holds a value, allowing for the way in which the page has chosen to write it."""
    if words.tidy(held).casefold() == words.tidy(meant).casefold():
        return True
    if values.readings("number", meant) and re.search(r"[.,-]", meant):
        return values.mean_the_same(re.sub(r"^[^\d-]+|\D+$", "", held), meant)
    if values.mean_the_same(held.strip("$€£¥% "), meant):
        return True
    # A mask adds spaces, brackets and dashes. It may not drop anything, nor turn digits into a fraction.
    masked = re.compile(r"[\s()/+-]")
    return masked.sub("", held).casefold() == masked.sub("", meant).casefold() and len(held) >= len(meant)


@dataclass
class Typist:
    watch: Watch
    perform: Perform

    async def act(self, action: Action, name: str) -> Screen:
        before = self.watch.screen
        await self.perform(action, name)
        return await self.watch.follow(before, ())

    async def confirm(self, entry: Entry) -> str | None:
        """Wait for a field to hold its value, and return the fault if it does not."""
        fault = None
        async for screen in self.watch.screens():
            if (fault := entry.fault(screen)) is None or self.watch.calm():
                break
        return fault

    async def native_choices(self, element: Element, wanted: list[str]) -> list[str] | None:
        """The labels to choose, once the list has them; None if the application draws the list itself."""
        offered: list[str] = []
        async for _ in self.watch.screens():
            options = await self.watch.surface.options(element)
            if options is None:
                return None
            offered = options
            fitting = [
                [label for label in offered if words.fit(pattern, label)]
                or [label for label in offered if words.fit(pattern, label, ignore_case=True)]
                for pattern in wanted
            ]
            if len(wanted) > 1 and "multiple" not in element.states:
                raise Halt("value", "the list takes one choice, and was given several", unwritten=True)
            if twice := next((labels for labels in fitting if len(labels) > 1), None):
                raise Halt("value", f"{len(twice)} choices fit equally well, such as “{twice[0]}”", unwritten=True)
            if all(fitting):
                return [labels[0] for labels in fitting]
        missing = next(pattern for pattern, labels in zip(wanted, fitting, strict=True) if not labels).replace(
            words.ANY, ""
        )
        raise Halt(
            "value", f"the list has no “{missing}”; {nearest(missing, set(offered), 'it is empty')}", unwritten=True
        )

    async def open_to(self, box: Element, pattern: str) -> Element:
        """Open a list that the application draws, and find a choice in it, by searching or scrolling if need be."""
        watch, text = self.watch, pattern.replace(words.ANY, "").strip()
        closed = watch.screen
        searches = list(dict.fromkeys([text, *words.words(text)[:1], text[:3]]))
        if "editable" in box.states:
            await self.act(Action("fill", box, [searches.pop(0)]), "searched the list")
        else:
            await watch.surface.reach(box)
            await self.act(Action("click", box), "opened the list")
        scrolled_from, scrolls = None, 0
        while True:
            async for screen in watch.screens():
                entries = _entries(screen, closed, box)
                if watch.ready and (choice := _choice(screen, entries, pattern)):
                    return choice
                search = next((each for each in screen.elements if {"focused", "editable"} <= each.states), None)
                is_new = search is not None and (
                    search.ref == box.ref or not closed.get(search.ref) or closed.contains(box, search)
                )
                if search and is_new and searches and watch.calm(LATE if search.value else CALM):
                    await self.act(Action("fill", search, [searches.pop(0)]), "searched the list")
                    break
                if (
                    entries
                    and not is_new
                    and watch.calm()
                    and screen.content != scrolled_from
                    and scrolls < MOST_SCROLLS
                ):
                    scrolled_from, scrolls = screen.content, scrolls + 1
                    with suppress(NotPerformedError):
                        await self.act(Action("scroll", entries[-1], how="0.9"), "scrolled the list")
                    break
            else:
                seen = {entry.name or entry.text for entry in _entries(watch.screen, closed, box)}
                raise Halt(
                    "value", f"the list has no “{text}”; {nearest(text, seen, 'it shows nothing')}", unwritten=True
                )


def _entries(screen: Screen, closed: Screen, box: Element) -> list[Element]:
    """What an open list offers: its declared options, or else whatever text has come with it."""
    options = [
        each
        for each in screen.elements
        if each.role == "option"
        and not (closed.get(each.ref) and closed.get(each.parent) and "collapsed" in box.states)
    ]
    return options or [
        text
        for text in screen.texts
        if not closed.get(text.ref) and not screen.closest(text, "alert", *(FIELDS - {"listbox"}))
    ]


def _choice(screen: Screen, entries: list[Element], pattern: str) -> Element | None:
    allowed = {entry.ref for entry in entries if "disabled" not in entry.states}
    role = "option" if entries and entries[0].role == "option" else "text"
    target = Target(role=role, name=pattern, exact=True)
    found = locate(target, screen, excluded=[each for each in screen.elements if each.ref not in allowed])
    if not isinstance(found, Found) and found.tied:
        raise Halt(
            "value", f"{len(found.tied)} choices fit “{pattern.replace(words.ANY, '…')}” equally well", unwritten=True
        )
    return found.element if isinstance(found, Found) else None
