"""Which row, card or post a piece of text belongs to, whether or not the markup says so."""

from bisect import bisect_left
from collections import defaultdict

from understudy.surfaces.element import Element
from understudy.surfaces.screen import Screen

DECLARED = ("row", "listitem", "article", "option", "treeitem", "group")
LONE_ROW_SIZE = 40  # Elements. A list of one has no second row to show where a row ends.


class Rows:
    """Finds rows by repetition: a row has a sibling of the same build, with text of the same kind in it."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._depths: dict[int, int] = {}
        self._alike: dict[tuple[str, str, int], list[int]] = defaultdict(list)
        for position, element in enumerate(screen.elements):
            self._depths[element.ref] = self._depths.get(element.parent, 0) + 1
            if element.text:
                self._alike[self._kind(element)].append(position)

    def around(self, text: Element) -> Element | None:
        """The smallest row that holds a piece of text and something more."""
        screen, alike = self._screen, self._alike[self._kind(text)]
        for node in screen.lineage(text):
            parent = screen.get(node.parent)
            if parent is None or node.role in DECLARED:
                return node if parent else None
            if node.role == "cell" or not self._is_composite(node):
                continue
            inner, outer = screen.span(node), screen.span(parent)
            neighbours = (bisect_left(alike, inner.start) - 1, bisect_left(alike, inner.stop))
            for other in (alike[index] for index in neighbours if 0 <= index < len(alike)):
                if other in outer and self._is_twin(node, screen.elements[other]):
                    return node
        return None

    def lone_row(self, text: Element) -> Element:
        """The most that could be the row of a text that is in no list."""
        small = [node for node in self._screen.lineage(text) if len(self._screen.span(node)) <= LONE_ROW_SIZE]
        return small[-1] if small else text

    def is_listed(self, element: Element) -> bool:
        """Whether its text is one entry among others of the same kind."""
        runs = self._screen.runs(element)
        if not runs:
            return False
        others = (self._screen.elements[position] for position in self._alike[self._kind(runs[0])])
        return any(other.text != runs[0].text for other in others)

    def _kind(self, text: Element) -> tuple[str, str, int]:
        return text.tag, text.attrs.get("class", "").partition(" ")[0], self._depths[text.ref]

    def _is_composite(self, node: Element) -> bool:
        span = self._screen.span(node)
        leaves = (position for position in span if len(self._screen.span(self._screen.elements[position])) == 1)
        return len(span) > 1 and (bool(node.text) or (next(leaves, None), next(leaves, None))[1] is not None)

    def _is_twin(self, node: Element, other_text: Element) -> bool:
        twin = next(other for other in self._screen.lineage(other_text) if other.parent == node.parent)
        if twin.tag != node.tag:
            return False
        if node.classes & twin.classes:
            return True
        mine, theirs = ([child.tag for child in self._screen.children(side)] for side in (node, twin))
        return (
            not (node.classes and twin.classes)
            and (mine[: len(theirs)] == theirs[: len(mine)])
            and (self._tags(node) <= self._tags(twin) or self._tags(twin) <= self._tags(node))
        )

    def _tags(self, node: Element) -> set[str]:
        return {element.tag for element in self._screen.subtree(node)}
