"""What the story is made of: stages, and what each of them showed."""

from dataclasses import dataclass, field

from understudy.core.errors import UnderstudyError
from understudy.skills.runs import Result
from understudy.surfaces.element import Box

TITLES = {
    "teach": "Show it once",
    "publish": "It writes down what it learned",
    "replay": "It does the task with new values",
    "redesign": "The application is redesigned",
    "again": "The next run needs no repair",
    "halt": "It halts rather than guess",
}


class StageError(UnderstudyError):
    """What happened is not what the story was about to claim."""


@dataclass(frozen=True)
class Picture:
    """`box` is the control that was about to be pressed."""

    caption: str
    jpeg: bytes
    box: Box | None = None


@dataclass(frozen=True)
class Step:
    """A step of a run. `found` says how its element was found, if that was not simply as last seen."""

    number: int
    words: str
    state: str
    found: str


@dataclass
class Stage:
    """One stage as it went.

    Attributes:
        facts: Sentences that have been checked, against the application's data or the workspace's history.
        notes: Sentences that only explain.
        trouble: Why the story ended here.
    """

    name: str
    lead: str
    facts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    trouble: str = ""
    card: str = ""
    params: dict[str, str] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    result: Result | None = None
    commit: str = ""
    pictures: list[Picture] = field(default_factory=list)

    @property
    def number(self) -> int:
        return list(TITLES).index(self.name) + 1

    @property
    def title(self) -> str:
        return TITLES[self.name]

    def show(self, caption: str, jpeg: bytes | None, box: Box | None = None) -> None:
        if jpeg:
            self.pictures.append(Picture(caption, jpeg, box))
