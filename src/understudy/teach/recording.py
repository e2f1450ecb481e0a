"""A demonstration as it was observed: kept on disk as it happens, and never with a secret in it."""

from collections.abc import Callable, Iterable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from understudy.core.errors import InputError
from understudy.core.files import check_version, write_atomic
from understudy.core.redaction import MASK, Redactor
from understudy.surfaces.element import Element
from understudy.surfaces.screen import Screen
from understudy.surfaces.surface import Consequence, Gesture, Observation, Sight

VERSION = 1
MOST_GESTURES = 2_000
MOST_SIGHTS_IN_A_ROW = 8  # A page with a clock on it never stops changing. The first sights and the last are kept.


class Recording:
    """Observations in order. A secret field's gestures carry `MASK`; what was typed is in `secrets`, by field."""

    def __init__(
        self, path: Path | None, known: Iterable[str] = (), on_secret: Callable[[], None] | None = None
    ) -> None:
        self.observations: list[Observation] = []
        self.secrets: dict[int, str] = {}
        self._path, self._known, self._on_secret = path, list(known), on_secret
        self._redactor = Redactor(self._known)
        self._typing_secret = 0
        self._gestures = self._sights = self._written = 0
        self._rewrite()

    @property
    def is_full(self) -> bool:
        return self._gestures >= MOST_GESTURES

    @property
    def may_have_written(self) -> bool:
        return any(isinstance(seen, Consequence) and seen.kind == "write" for seen in self.observations)

    def add(self, observation: Observation) -> None:
        if isinstance(observation, Gesture):
            self._add_gesture(observation)
        elif isinstance(observation, Sight) and self._sights >= MOST_SIGHTS_IN_A_ROW:
            last = max(index for index, seen in enumerate(self.observations) if isinstance(seen, Sight))
            self._drop(last)
            self.observations.append(_redacted(observation, self._redactor))
            return
        else:
            self._sights += isinstance(observation, Sight)
            self.observations.append(_redacted(observation, self._redactor))
        # A page may echo a secret as it is typed, so nothing is written until all of it is known.
        if self._path and not self._typing_secret:
            with self._path.open("ab") as file:
                file.write(_lines(self.observations[self._written :]))
            self._written = len(self.observations)

    def close(self) -> None:
        self._finish_secret()
        self._rewrite()

    def _add_gesture(self, gesture: Gesture) -> None:
        if gesture.ref != self._typing_secret or not gesture.secret:
            self._finish_secret()
        last = max((index for index, seen in enumerate(self.observations) if isinstance(seen, Gesture)), default=None)
        earlier = None if last is None else self.observations[last]
        if (
            isinstance(earlier, Gesture)
            and (earlier.kind, earlier.ref) == ("fill", gesture.ref)
            and gesture.kind == "fill"
        ):
            # The screens between two keys of one word say nothing, and may show half a secret.
            for index in reversed(range((last or 0) + 1, len(self.observations))):
                if isinstance(self.observations[index], Sight):
                    self._drop(index)
        else:
            self._gestures += 1
        self._sights = 0
        if gesture.secret:
            self._typing_secret, self.secrets[gesture.ref] = gesture.ref, gesture.values[0]
            gesture = replace(gesture, values=[MASK * bool(gesture.values[0])])
        self.observations.append(_redacted(gesture, self._redactor))

    def _drop(self, index: int) -> None:
        del self.observations[index]
        self._written -= index < self._written

    def _finish_secret(self) -> None:
        """Take a secret out of all that was seen before it was known to be one."""
        if not self._typing_secret:
            return
        self._typing_secret = 0
        self._redactor = redactor = Redactor([*self._known, *self.secrets.values()])
        last_typed = {seen.ref: seen for seen in self.observations if isinstance(seen, Gesture) and seen.kind == "fill"}
        twins = {ref for ref, seen in last_typed.items() if seen.values[0] in self.secrets.values() and not seen.secret}
        self.secrets |= {ref: last_typed[ref].values[0] for ref in twins}
        self.observations = [
            # An ordinary field that was given a secret holds one too, and held parts of it on the way.
            replace(seen, values=[MASK], kept="", secret=True)
            if isinstance(seen, Gesture) and seen.kind == "fill" and seen.ref in twins
            else _redacted(seen, redactor)
            for seen in self.observations
        ]
        if self._on_secret:
            self._on_secret()
        self._rewrite()

    def _rewrite(self) -> None:
        if self._path:
            write_atomic(self._path, _lines([{"version": VERSION}, *self.observations]))
            self._written = len(self.observations)


def read_recording(path: Path) -> list[Observation]:
    """The observations of a file, up to where a crash cut it off."""
    observations: list[Observation] = []
    decoder: msgspec.json.Decoder[Observation] = msgspec.json.Decoder(Observation)
    try:
        with path.open("rb") as file:
            check_version(msgspec.json.decode(file.readline(), type=dict).get("version"), VERSION, path)
            observations.extend(decoder.decode(line) for line in file if line.endswith(b"\n"))
    except (FileNotFoundError, msgspec.DecodeError) as error:
        if not observations:
            raise InputError(f"The recording {path} is missing or damaged. Record the task again.") from error
    return observations


def _lines(records: Iterable[object]) -> bytes:
    return b"".join(msgspec.json.encode(record) + b"\n" for record in records)


def _redacted(observation: Observation, redactor: Redactor) -> Observation:
    if not redactor:
        return observation
    if isinstance(observation, Consequence):
        mask = redactor.address if observation.kind in {"fetch", "write"} else redactor.text
        return replace(observation, what=mask(observation.what))
    if isinstance(observation, Gesture):
        mask = redactor.address if observation.kind == "open" else redactor.text
        return replace(observation, values=[*map(mask, observation.values)], kept=mask(observation.kept))
    screen = observation.screen
    elements = [_redacted_element(element, redactor) for element in screen.elements]
    return Sight(observation.time, Screen(elements, redactor.address(screen.address), screen.tab))


def _redacted_element(element: Element, redactor: Redactor) -> Element:
    attrs = {
        key: redactor.text(value)
        if key in {"title", "placeholder", "value"}
        else redactor.address(value)
        if key not in {"tag", "type", "name"}
        else value
        for key, value in element.attrs.items()
    }
    name, text, value = map(redactor.text, (element.name, element.text, element.value))
    return replace(element, name=name, text=text, value=value, attrs=attrs)
