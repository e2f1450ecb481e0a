"""From a text that one run saw to a template that the next run's text will fit."""

import re
from collections.abc import Mapping

from understudy.core.redaction import MASK
from understudy.skills import template
from understudy.skills.bindings import Bindings
from understudy.skills.model import templates_of
from understudy.skills.template import WILDCARD, Hole
from understudy.surfaces import words

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
# A date in words, or any word with a digit in it.
_COMPUTED = rf"\b(?:\d\d? )?{_MONTH}\.? \d[\d, ]*\d|[\w-]*\d(?:[\w.,:/-]*\w)?"


def generalise(text: str, holes: Mapping[str, Hole], *, computed: bool = False) -> str:
    """Make holes of the values in a text. With `computed`, what the application numbered or dated may be anything."""
    patterns = [words.whole(value) for value in sorted(holes, key=len, reverse=True)]
    parts = re.split(f"({'|'.join([*patterns, MASK, *[_COMPUTED] * computed])})", text)
    return "".join(
        str(holes.get(part, WILDCARD)) if index % 2 else template.escape(part) for index, part in enumerate(parts)
    )


def spellings(bindings: Bindings) -> dict[str, Hole]:
    """The texts that a run has entered or picked, each with the hole that gave it."""
    holes = (hole for step in bindings.skill.steps for text in templates_of(step) for hole in template.holes(text))
    shown = {param.name for param in bindings.skill.params if param.type not in {"secret", "flag", "file"}}
    texts = {bindings.text(str(hole)).strip(): hole for hole in holes if hole.name in shown | bindings.outputs.keys()}
    return {text: hole for text, hole in texts.items() if text}
