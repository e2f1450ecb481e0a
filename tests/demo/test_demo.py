import re
from pathlib import Path

from understudy.demo.home import fresh_home
from understudy.demo.stages import TITLES


def test_the_whole_story_holds_and_leaves_the_real_home_alone(cli, home):
    outcome = cli("demo", "--json")
    assert outcome.code == 0, outcome.out + outcome.err
    *lines, last = outcome.lines
    stages = {line["stage"]: line for line in lines}
    assert list(stages) == list(TITLES)
    runs = [line["result"] for line in lines[2:]]
    assert [run["status"] for run in runs] == ["done", "done", "done", "halted"]
    assert [run["repaired"] for run in runs] == [False, True, False, False]
    assert "“Vendor” is now “Supplier”" in " ".join(stages["redesign"]["facts"])
    assert {path.name for path in home.path.iterdir()} == {"demo", "locks"}

    report = Path(last["report"])
    page = report.read_text("utf-8")
    assert page.count('src="data:image') == page.count("src=") >= len(TITLES)
    assert [report.parent / link for link in re.findall(r'href="([^#"]+)"', page)] == [Path(r["report"]) for r in runs]


def test_a_stage_that_goes_wrong_is_told_and_still_leaves_a_report(cli, home):
    cli("config", "set", "browser.path", home.path / "no-browser")
    outcome = cli("demo")
    assert outcome.code == 1
    assert "stopped at stage 1 of 6" in outcome.out
    assert "not a program" in (home.path / "demo/report.html").read_text("utf-8")


def test_a_person_cannot_demonstrate_in_a_hidden_browser(cli):
    assert cli("demo", "--yourself", "--headless").code == 2


def test_the_last_demos_home_is_replaced(home):
    old = fresh_home(home).folder("runs", "old")
    fresh_home(home)
    assert not old.exists()


def test_a_folder_that_no_demo_made_is_kept(cli, home):
    mine = home.folder("demo") / "notes.txt"
    mine.touch()
    assert (cli("demo").code, mine.exists()) == (2, True)
