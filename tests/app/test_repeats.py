import pytest

from tests.rig.skills import fill, send, skill_for
from understudy.app.repeats import place_to_go_on
from understudy.core.errors import InputError
from understudy.core.store import Store
from understudy.skills.runs import Place, Progress, Request, Result, Runs

SKILL = skill_for("http://127.0.0.1:1", steps=[send("Create"), fill("Title", "{title}"), send("Save"), send("Post")])
AFTER_CREATE = Place(step="fill-title")


@pytest.fixture
def runs(home):
    with Store(home) as store:
        yield Runs(home, store)


def halted(runs, *written):
    journal = runs.begin("task", Request(params={}), "work")
    for step in written:
        journal.settle(journal.intend(step, step), written=True)
    runs.finish(journal.run, Result(status="halted"), Progress(resume=AFTER_CREATE if written else None))
    return runs.get(journal.run)


def test_a_run_goes_on_after_its_last_write(runs):
    assert place_to_go_on(runs, SKILL, halted(runs, "click-create"), "work", in_place=False) == AFTER_CREATE


def test_it_does_not_go_back_over_a_write_that_a_person_settled(runs):
    with pytest.raises(InputError, match="without repeating"):
        place_to_go_on(runs, SKILL, halted(runs, "click-create", "click-save"), "work", in_place=False)


def test_it_does_not_go_on_once_a_later_run_has_entered_its_values(runs):
    first, _ = halted(runs), halted(runs, "click-create")

    with pytest.raises(InputError, match="same values since"):
        place_to_go_on(runs, SKILL, first, "work", in_place=False)
