"""Holding a run's own account against the application's data. Each check returns what may be claimed, or raises."""

import re
from collections.abc import Mapping, Sequence

from understudy.demo.ledger import Claim
from understudy.demo.stages import StageError
from understudy.skills.runs import Result

_REFERENCE = re.compile(r"EX-\d+-\d+")


def demonstrated(filed: Sequence[Claim]) -> Claim:
    if len(filed) != 1:
        raise StageError(
            f"The demonstration filed {len(filed) or 'no'} claims, so it was some other task than filing one. "
            "Understudy can learn other tasks, but this demo has new values and checks only for that one."
        )
    return filed[0]


def filed_once(result: Result, filed: Sequence[Claim], expected: Mapping[str, str]) -> str:
    if result.status != "done":
        raise StageError(f"The run {result.status}, and the application has {_count(filed)}. {cause(result)}")
    if len(filed) != 1:
        raise StageError(f"The run says that it is done, but the application has {_count(filed)}.")
    if filed[0].values != expected:
        raise StageError(f"The application holds “{filed[0]}”, but “{Claim('', **expected)}” was meant.")
    if not result.verified:
        raise StageError("The claim was filed, but the skill has no success check that could verify it.")
    return f"The application holds one new claim, as asked: {filed[0]}."


def read_out(result: Result, claim: Claim, *, required: bool) -> str | None:
    """None if no reference was read, and none had to be."""
    read = {name: found[0] for name, value in result.outputs.items() if (found := _REFERENCE.search(str(value)))}
    for name, reference in read.items():
        if reference == claim.reference:
            return f"It read out {name} = {reference}, which is that claim's reference."
    if read or required:
        what = ", ".join(read.values()) or "no reference"
        raise StageError(f"The run read out {what}, but the claim's reference is {claim.reference}.")
    return None


def halted_cleanly(result: Result, submissions: int, vendor: str) -> str:
    if submissions:
        raise StageError(f"The run sent the form, though there is no vendor {vendor}.")
    if result.status != "halted" or f"no “{vendor}”" not in (result.reason or ""):
        raise StageError(f"The run did not halt at the unknown vendor. It is {result.status}: {cause(result)}")
    return "Nothing was written: the application was sent no form, and has no new claim."


def cause(result: Result) -> str:
    """A run's reason, less the commands that it advises: they would look for the skill in the person's own home."""
    return re.sub(r"(?<=\.) [^.`]*`understudy .*", "", result.reason or "")


def _count(filed: Sequence[Claim]) -> str:
    return f"{len(filed) or 'no'} new claim{'s' * (len(filed) > 1)}"
