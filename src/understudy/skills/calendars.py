"""Giving a date to a field that takes no typing, by turning the pages of its calendar."""

import re
from dataclasses import dataclass
from datetime import date

from understudy.documents import values
from understudy.skills.fields import Typist
from understudy.skills.halt import Halt
from understudy.surfaces import words
from understudy.surfaces.element import FIELDS, Element
from understudy.surfaces.screen import Screen
from understudy.surfaces.surface import Action

MOST_TURNS = 240  # Months.
HEADER_SIZE = 60  # Elements before the first day, among which the month's name and its arrows are.
SHORTEST_MONTH = 28
_ARROWS = {-1: {"prev", "previous", "‹", "<", "←"}, 1: {"next", "›", ">", "→"}}


@dataclass(frozen=True)
class Month:
    """One page of a calendar. `days` are the month's own, from the first, without its neighbours'."""

    first: date
    days: list[Element]
    header: list[Element]

    def distance_to(self, day: date) -> int:
        return (day.year - self.first.year) * 12 + day.month - self.first.month


def day_runs(screen: Screen) -> list[list[Element]]:
    """Each row of texts that counts from 1 to the end of a month."""
    runs: list[list[Element]] = [[]]
    for text in screen.elements:
        number = text.text.removeprefix("0")
        if number == "1":
            runs.append([text])
        elif runs[-1] and number == str(len(runs[-1]) + 1):
            runs[-1].append(text)
    return [run for run in runs if SHORTEST_MONTH <= len(run) <= 31]


def _months(screen: Screen) -> list[Month]:
    months = []
    for days in day_runs(screen):
        start = screen.span(days[0]).start
        header = screen.elements[max(start - HEADER_SIZE, 0) : start]
        if first := _month_named_in(header):
            months.append(Month(first, days, header))
    return months


def _month_named_in(header: list[Element]) -> date | None:
    """The month and year that stand nearest to the days, as text or in fields of their own."""
    said = [word for each in header for word in words.words(each.value if each.role in FIELDS else each.text)]
    year = next((word for word in reversed(said) if re.fullmatch(r"\d{4}", word)), "")
    readings = (values.readings("date", f"1 {word} {year}") for word in reversed(said) if word.isalpha())
    return next((date.fromisoformat(plain) for meant in readings for plain in meant), None)


def _arrow(screen: Screen, month: Month, direction: int) -> Element | None:
    """The control that turns one month. Where two point the same way, the other turns a year."""

    def hints(element: Element) -> set[str]:
        markup = " ".join(element.attrs.get(key, "") for key in ("title", "class", "icon"))
        return {element.text, *words.code_words(f"{element.name} {element.text} {markup}")}

    end = screen.span(month.days[-1]).stop
    nearby = [*reversed(month.header), *screen.elements[end : end + HEADER_SIZE]]
    arrows = [
        each
        for each in nearby
        if hints(each) & _ARROWS[direction] and not hints(each) & {"year", "day", "date"} and not each.text.isdecimal()
    ]
    return next((each for each in arrows if each.is_pressable), arrows[0] if arrows else None)


async def _open(typist: Typist, field: Element) -> list[Month]:
    """Click the field, and if that brings up no calendar, the button beside it."""
    screen = typist.watch.screen
    box = screen.get(field.parent) or field
    beside = [each for each in screen.subtree(box) if each.is_pressable and "form" not in each.attrs]
    for opener in [field, *beside] if len(beside) == 1 else [field]:
        await typist.watch.surface.reach(opener)
        await typist.act(Action("click", opener), "opened the calendar")
        async for shown in typist.watch.screens():
            if months := _months(shown):
                return months
    raise Halt("value", "the field takes no typing, and shows no calendar that could be read", unwritten=True)


async def turn_to(typist: Typist, field: Element, day: date) -> Element:
    """Open a field's calendar at a date, and return the day to click."""
    months = await _open(typist, field)
    for _ in range(MOST_TURNS):
        month = min(months, key=lambda month: abs(month.distance_to(day)))
        distance = month.distance_to(day)
        if not distance and day.day <= len(month.days):
            return month.days[day.day - 1]
        arrow = _arrow(typist.watch.screen, month, 1 if distance > 0 else -1)
        if arrow is None or "disabled" in arrow.states:
            break
        await typist.act(Action("click", arrow), "turned the calendar")
        async for screen in typist.watch.screens():
            if (turned := _months(screen)) and turned[0].first != months[0].first:
                months = turned
                break
        else:
            break
    raise Halt("value", f"the calendar does not turn to {day:%Y-%m}", unwritten=True)
