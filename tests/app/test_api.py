import datetime

import pytest

import understudy
from tests.rig.desk import configure
from tests.rig.site import SAVED, Reply
from tests.rig.skills import FORM, fill, install, send
from understudy.skills.model import Param


async def test_python_values_are_entered_as_the_skill_writes_them_even_from_a_running_loop(home, site):
    configure(home)
    site["/"] = FORM
    params = [Param(name="sum", type="number", format="#.##0,00"), Param(name="day", type="date", format="dd.MM.yyyy")]
    steps = [fill("Title", "{sum:#.##0,00} {day:dd.MM.yyyy}"), send("Save")]
    install(home, site.url, goal="File it", params=params, steps=steps)

    result = understudy.run("task", {"sum": 1.234, "day": datetime.date(2026, 3, 4)})

    assert (result.verified, site.saved) == (True, [{"title": "1,234 04.03.2026"}])
    assert (understudy.list_skills(), understudy.list_runs("task")) == (["task"], [result])


def test_rows_that_the_application_refuses_do_not_stop_a_batch(home, site, tmp_path):
    configure(home)
    site["/"] = FORM
    site["/save"] = lambda sent: SAVED if sent.data["title"] == "new" else Reply(FORM, 422)
    install(home, site.url)
    (tmp_path / "rows.csv").write_text("title\n" + "old\n" * 5 + "new\n")

    results = understudy.run_each("task", tmp_path / "rows.csv")

    assert [result.status for result in results] == ["failed"] * 5 + ["done"]


def test_only_bad_input_raises(home):
    install(home, "http://127.0.0.1:1")

    assert all(getattr(understudy, name) for name in understudy.__all__)
    for params in ({}, {"title": None}, {"title": float("nan")}):
        with pytest.raises(understudy.InputError, match="title"):
            understudy.run("task", params)
