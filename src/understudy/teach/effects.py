"""What followed a deed: whether it may have changed something, what to wait for, and what shows that it worked."""

import re
from pathlib import PurePath

from understudy.documents import values
from understudy.skills import template
from understudy.skills.fields import reads_as
from understudy.skills.model import Outcome, Wait
from understudy.skills.sites import path_of
from understudy.skills.template import WILDCARD
from understudy.surfaces import messages, signals, words
from understudy.surfaces.element import FIELDS
from understudy.surfaces.screen import Screen
from understudy.surfaces.surface import Consequence
from understudy.teach.deeds import Deed
from understudy.teach.parameters import Parameters

PROMPT = 0.4  # Seconds from a press to a request that it plainly caused.
ENTERING = {"fill", "insert", "choose", "tick", "upload"}
PASSIVE = {"read", "copy", "prove", "hover", "scroll", "open", "back", "tab"}


def is_commit(deed: Deed, later: list[Deed]) -> bool:
    """Whether a deed changed, or might have changed, something outside the page."""
    if deed.verb in PASSIVE:
        return False
    writes = deed.caused("write")
    if _sent(deed):
        return True
    acts = [other for other in later if other.verb not in PASSIVE]
    name = _name(deed)
    if not acts:
        is_plain_link = deed.element is not None and deed.element.role == "link" and _left_page(deed) and not writes
        is_reported = any(
            words.sounds_like("success", text) for text in messages.announcements(deed.after, deed.screen)
        )
        return not (is_plain_link or deed.caused("download")) or words.sounds_like_write(name) or is_reported
    if any(answer.accept for answer in deed.answers) or deed.value == "ControlOrMeta+s":
        return True
    if deed.verb != "click" or not words.sounds_like_write(name):
        return bool(writes) and (deed.verb == "drag" or deed.value == "Enter" or "add" in words.actions(name))
    # A Delete that only leads to "Are you sure?" is harmless by itself.
    confirmation = acts[0]
    return bool(writes) or not (
        confirmation.verb == "click" and not deed.screen.get(confirmation.ref) and confirmation.caused("write")
    )


def _sent(deed: Deed) -> list[Consequence]:
    """Its writes to a server. Pages use storage and sockets too, but also just to remember which panel is open."""
    writes = (each for each in deed.consequences if each.kind == "write")
    return [each for each in writes if not each.what.startswith(("storage", "socket"))]


def is_side_effect(deed: Deed, later: list[Deed]) -> bool:
    """Whether its write was the page's own doing, such as a preview or a saved draft, on the way to the real one."""
    if not _sent(deed) or _left_page(deed) or words.sounds_like_write(_name(deed)):
        return False
    is_prompt = deed.verb == "click" and _sent(deed)[0].time - deed.time < PROMPT
    return not is_prompt and any(_sent(other) for other in later)


def _name(deed: Deed) -> str:
    if deed.element is None or deed.element.role in FIELDS:
        return ""
    return deed.screen.caption(deed.element) or signals.icon_name(deed.element.attrs)


def _left_page(deed: Deed) -> bool:
    return not deed.after.same_document(deed.screen)


def waits_of(deed: Deed, later: list[Deed]) -> list[Wait]:
    if deed.verb in {"read", "copy", "hover"}:
        return []
    after, screen = deed.after, deed.screen
    waits: list[Wait] = []
    if any(later.tab > screen.tab for later in deed.later) and deed.verb != "open":
        waits.append("tab")
    elif after.tab == screen.tab and (_left_page(deed) or after.address != screen.address):
        waits.append("page")
    if _sent(deed):
        waits += ["write"] * (not is_side_effect(deed, later))
    elif deed.caused("fetch") and not waits and deed.verb != "choose":
        waits.append("request")
    is_field = deed.element is not None and deed.element.role in FIELDS
    if (
        not waits
        and deed.verb in {"click", "press"}
        and not (is_field and deed.verb == "click")
        and after.content != screen.content
    ):
        waits.append("change")
    return waits


def outcome_of(deed: Deed, params: Parameters, entered: set[str], *, is_last: bool, by_value: bool) -> Outcome:
    """The signs of a deed's success. `entered` names the parameters that the steps up to it have used.

    `by_value` says that a value picked the control, so that another value may well lead elsewhere.
    """
    before = deed.screen
    screens = [screen for screen in deed.later if screen.tab == before.tab or screen is deed.after] or [before]
    after = screens[-1]
    if downloads := deed.caused("download"):
        return Outcome(download=PurePath(downloads[0]).suffix or "any")
    says = _message(deed, screens, params)
    tolerates = [generalised(params, text) for text in messages.troubles(after, before)]
    signs_out = messages.is_sign_in(after)
    if not is_last:
        return Outcome(says=says, signs_out=signs_out, tolerates=tolerates)
    control = deed.element
    closes = (
        control is not None
        and not by_value
        and not messages.still_offers(after, before, control)
        and after.tab == before.tab
    )
    shows, hides = _values_moved(before, after, params, entered, closes)
    if not (deed.consequences or _left_page(deed)):
        # A menu closes, and its entries go, whether or not anything came of the click. A dialog or a form means it.
        closes = closes and control is not None and bool(before.dialog_of(control) or "form" in control.attrs)
        hides = [] if by_value else hides
    moved = path_of(after.address) != path_of(before.address) and not by_value and after.tab == before.tab
    address = _path_pattern(after.address, params) if moved else ""
    return Outcome(
        says=says, shows=shows, hides=hides, address=address, closes=closes, signs_out=signs_out, tolerates=tolerates
    )


def _message(deed: Deed, screens: list[Screen], params: Parameters) -> str:
    """The pattern of the message that reported a deed's success, if one did."""
    news = [
        *deed.caused("notice"),
        *(text for screen in screens for text in messages.announcements(screen, deed.screen)),
    ]
    notices = {*deed.caused("notice"), *(text for screen in screens for text in messages.notices(screen, deed.screen))}
    troubles = {text for screen in screens for text in messages.troubles(screen, deed.screen)}
    patterns = {text: generalised(params, text) for text in news if text not in troubles}
    praise = [
        text
        for text in patterns
        if words.sounds_like("success", text) and not words.sounds_like("trouble", patterns[text])
    ]
    # In another language only its dress tells. The last one counts, since "Saving…" comes before "Saved".
    others = [text for text in reversed(patterns) if text in notices and deed.caused("write")]
    ranked = sorted(praise, key=lambda text: not template.names(patterns[text])) + others
    return patterns[ranked[0]] if ranked else ""


def generalised(params: Parameters, text: str) -> str:
    """A message with the run's values as holes, and whatever the application computed as wildcards."""
    return params.substitute(text, digits=True)


def _values_moved(
    before: Screen, after: Screen, params: Parameters, entered: set[str], closes: bool
) -> tuple[list[str], list[str]]:
    """The typed values that the screen now shows, and the picked ones that it no longer does."""
    shows: list[str] = []
    numbers: list[str] = []
    hides: list[str] = []
    for param in (param for param in params.found.values() if param.name in entered):
        text, hole = str(param.example), f"{{{param.name}}}"
        if len(text) < 2 or not (param.type == "text" or (param.type == "choice" and param.optional)):
            continue
        was_listed, is_listed = (
            any(run.text == text for run in screen.texts if not messages.is_announced(screen, run))
            for screen in (before, after)
        )
        if param.optional and was_listed and not is_listed:
            hides.append(hole)
            continue
        starts_afresh = param.type == "text" and (closes or not after.same_document(before))
        for pattern, sign in ((text, hole), (words.ANY + text, f"{WILDCARD}{hole}{WILDCARD}")):
            if messages.count(after, pattern) > (0 if starts_afresh else messages.count(before, pattern)):
                (numbers if values.readings("number", text) else shows).append(sign)
                break
    # A number may be written differently next time, so it is a sign only when no words are.
    return shows or numbers, hides


def _path_pattern(address: str, params: Parameters) -> str:
    known = {word for spelt in params.spellings.values() for value in spelt for word in words.words(value)}

    def is_variable(segment: str) -> bool:
        return bool(re.search(r"[\d%•]", segment)) or bool(known & set(words.words(segment)))

    return "/".join(
        WILDCARD if is_variable(segment) else template.escape(segment) for segment in path_of(address).split("/")
    )


def signing_in(deeds: list[Deed]) -> list[Deed]:
    """The deeds that only sign in, when the task itself is something else."""
    signing = [deed for deed in deeds if messages.is_sign_in(deed.screen) and deed.verb not in PASSIVE]
    rest = deeds[deeds.index(signing[-1]) + 1 :] if signing else []
    if not any(deed.secret for deed in signing) or not rest or signing[-1].screen.get(rest[0].ref):
        return []
    lead = deeds[: deeds.index(signing[0])][-1:]
    return [deed for deed in lead if "sign in" in words.actions(_name(deed))] + signing


def is_passing(deed: Deed, later: list[Deed]) -> bool:
    """Whether the field had gone, or had lost its value again, by the time of the next commit."""
    if deed.verb not in ENTERING or deed.element is None:
        return False
    if deed.verb not in {"fill", "insert"} and not deed.after.get(deed.ref):
        return _left_page(deed)
    holds_text = deed.verb in {"fill", "choose"} and bool(deed.value) and deed.element.tag != "select"
    for index, other in enumerate(later):
        now = other.screen.get(deed.ref)
        if holds_text and now and not now.value:
            return True
        # A suggestion, or the application's own tidying, put something else there.
        if now and deed.verb == "fill" and not (deed.secret or deed.masked or reads_as(now.value, deed.value)):
            return True
        if (other.ref == deed.ref and other.verb in ENTERING) or is_commit(other, later[index + 1 :]):
            break
    return False
