import pytest

from understudy.demo import checks
from understudy.demo.ledger import Claim
from understudy.demo.stages import StageError
from understudy.skills.runs import Result

CLAIM = Claim("EX-1044-73", "Bluegate Rail", "Travel", "86.40", "Train")
DONE = Result(status="done", verified=True)


@pytest.mark.parametrize(
    ("result", "filed", "told"),
    [
        (Result(status="halted", reason="Lost."), [], "halted"),
        (DONE, [], "no new claim"),
        (DONE, [CLAIM, CLAIM], "2 new claims"),
        (DONE, [Claim("EX-1044-73", "Bluegate Rail", "Travel", "8.64", "Train")], "was meant"),
        (Result(status="done"), [CLAIM], "no success check"),
    ],
)
def test_a_run_is_not_taken_at_its_word(result, filed, told):
    with pytest.raises(StageError, match=told):
        checks.filed_once(result, filed, CLAIM.values)


def test_the_reference_must_be_the_new_claims_own():
    with pytest.raises(StageError, match="EX-1041-12"):
        checks.read_out(Result(status="done", outputs={"no": "EX-1041-12"}), CLAIM, required=False)
    with pytest.raises(StageError, match="no reference"):
        checks.read_out(DONE, CLAIM, required=True)
    assert checks.read_out(DONE, CLAIM, required=False) is None


def test_a_halt_counts_only_at_the_vendor_and_with_nothing_sent():
    with pytest.raises(StageError, match="sent the form"):
        checks.halted_cleanly(Result(status="halted", reason="the list has no “X”"), 1, "X")
    with pytest.raises(StageError, match="did not halt"):
        checks.halted_cleanly(Result(status="halted", reason="The tab crashed."), 0, "X")


@pytest.mark.parametrize("filed", [[], [CLAIM, CLAIM]])
def test_another_task_is_called_so(filed):
    with pytest.raises(StageError, match="some other task"):
        checks.demonstrated(filed)


def test_advice_that_would_not_find_the_demos_skill_is_left_out():
    reason = "Step 2: it holds “9.50”. If the page has changed, show this step with `understudy teach fix x`."
    assert checks.cause(Result(status="halted", reason=reason)) == "Step 2: it holds “9.50”."
