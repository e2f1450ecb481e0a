"""The ways in which a step ends a run."""

from typing import Literal

Cause = Literal["target", "value", "login", "outcome", "refused", "rejected", "broken"]


class Halt(Exception):  # noqa: N818
    """The run cannot go on by itself.

    Attributes:
        cause: `rejected` and `broken` make the run fail; the others wait for a person.
        unwritten: It is certain that the step changed nothing.
    """

    def __init__(self, cause: Cause, why: str, *, unwritten: bool = False) -> None:
        super().__init__(why)
        self.cause = cause
        self.unwritten = unwritten

    @property
    def status(self) -> Literal["halted", "failed"]:
        return "failed" if self.cause in {"rejected", "broken"} else "halted"
