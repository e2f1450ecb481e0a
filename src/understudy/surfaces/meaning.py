"""Taking a control that is new for one that has gone, if their names mean the same."""

from collections.abc import Sequence

from understudy.core.embeddings import Similarity
from understudy.surfaces import signals, words
from understudy.surfaces.element import CONTROLS, FIELDS, Element
from understudy.surfaces.identity import Identity
from understudy.surfaces.target import Target

# Cosines. Less is asked of the only newcomer to a form whose other fields are all still there.
NEAR, NEAR_BY_ELIMINATION, LEAD = 0.6, 0.45, 0.1
MOST_NEWCOMERS = 60  # Names given to the embedding model at once.


def successor(
    identity: Identity, candidates: Sequence[Element], similarity: Similarity | None
) -> tuple[Element, str] | None:
    """The element that has taken the target's place, and why it seems so."""
    target, is_field = identity.target, identity.target.role in FIELDS
    present = [
        (element, names[0])
        for element in candidates
        if (is_field or element.is_pressable) and (names := signals.names_of(identity.screen, element))
    ]
    newcomers = [(element, name) for element, name in present if not identity.is_rival([name])]
    is_alone = len(newcomers) == 1 and all(
        any(words.likeness(rival, name) for _, name in present) for rival in target.rivals
    )
    fitting = [
        (element, name)
        for element, name in newcomers
        if _may_replace(target, element, name)
        and (words.both_main(target.name, name) or not identity.writes_something_else(target.name, name))
    ][:MOST_NEWCOMERS]
    submitted = target.attrs.get("type") == "submit"
    mains = [
        (element, name)
        for element, name in fitting
        if not is_field and words.both_main(target.name, name) and (is_alone or (submitted and "form" in element.attrs))
    ]
    if len(mains) == 1:
        return mains[0][0], f"“{mains[0][1]}” is the form's main button, as “{target.name}” was"
    if not (similarity and fitting):
        return None
    cosines = similarity(_spoken(target.name), [_spoken(name) for _, name in fitting])
    (best, (element, name)), *others = sorted(zip(cosines, fitting, strict=True), key=lambda pair: -pair[0])
    if best < (NEAR_BY_ELIMINATION if is_alone and is_field else NEAR) or (others and best - others[0][0] < LEAD):
        return None
    return element, f"“{name}” is new, and near in meaning to “{target.name}” ({best:.2f})"


def _may_replace(target: Target, element: Element, name: str) -> bool:
    """Whether an element is of the target's kind, and its name is not the target's with one word exchanged."""
    if words.contradict(target.name, name):
        return False
    types = {target.attrs.get("type", "text"), element.attrs.get("type", "text")}
    if target.role in FIELDS and len(types) > 1 and not ("text" in types and "password" not in types):
        return False
    if target.role in CONTROLS - FIELDS and words.sounds_like_write(name) and not words.actions(target.name):
        return False
    mine, theirs = set(words.words(target.name)), set(words.words(name))
    return not (mine & theirs and mine - theirs and theirs - mine) or words.both_main(target.name, name)


def _spoken(name: str) -> str:
    return " ".join(words.words(name))
