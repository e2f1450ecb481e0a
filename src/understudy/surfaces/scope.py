"""The hard conditions on where a target is: its row, its column, and the dialog that is in the way."""

from understudy.surfaces import signals, words
from understudy.surfaces.element import Element
from understudy.surfaces.rows import DECLARED, Rows
from understudy.surfaces.screen import Screen
from understudy.surfaces.target import Target


def scope(target: Target, screen: Screen) -> list[Element]:
    """The elements that are in the right place to be the target."""
    pool = _within(target, screen) if target.within else screen.elements
    if modal := screen.modal:
        pool = [element for element in pool if _is_over(screen, modal, element)]
    if target.column and signals.has_column(screen, target.column):
        pool = [element for element in pool if signals.in_column(screen, element, target.column)]
    return pool


def _is_over(screen: Screen, modal: Element, element: Element) -> bool:
    """Whether an element belongs to a dialog. Its menus are often kept after it, and its frames always are."""
    if screen.contains(modal, element):
        return True
    if screen.closest(element, "document") is not screen.closest(modal, "document"):
        return bool(screen.frame_of(element))
    is_after = screen.span(element).start > screen.span(modal).start
    return is_after and any("floating" in node.states for node in screen.lineage(element))


def _within(target: Target, screen: Screen) -> list[Element]:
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
            members = [element for element in screen.subtree(lone) if not _in_other_row(screen, element, anchor)]
        else:
            members = []
        inside.update({element.ref: element for element in members})
    return list(inside.values())


def _in_other_row(screen: Screen, element: Element, anchor: Element) -> bool:
    row = screen.closest(element, *DECLARED)
    is_menu_entry = row is not None and len(screen.runs(row)) <= 1
    return row is not None and not is_menu_entry and not screen.contains(row, anchor)
