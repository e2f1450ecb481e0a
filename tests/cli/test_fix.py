import sys

import pytest

from tests.rig.command import started, understudy
from tests.rig.site import redirect
from tests.rig.skills import FORM, fill, install, send
from understudy.skills.library import Library
from understudy.skills.model import Outcome

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a terminal")
REDESIGNED = FORM.replace("<button>Save</button>", "<button>Zorp</button><button type=button>Quux</button>")


async def test_a_later_fix_goes_on_after_the_last_write_and_is_kept_as_a_commit(desk, form, site, home):
    opened = Outcome(says="The folder was created.")
    taught = install(home, site.url, steps=[send("Create", expect=opened), fill("Title", "{title}"), send("Save")])
    manual = Library(home).folder("task") / "SKILL.md"
    manual.write_text(mine := manual.read_text("utf-8") + "\nAsk Ada first.\n", "utf-8")
    site["/"] = "<form method=post action=/create><button>Create</button></form>"
    site["/create"] = redirect("/folder")
    site["/folder"] = f"<p role=status>The folder was created.</p>{REDESIGNED}"
    run = ("run", "task", "--cdp-url", desk.cdp_url, "--json", "--param")

    halted = await understudy(*run, "title=Taxi")
    assert (halted.code, "teach fix task" in halted.last["reason"]) == (3, True)
    assert "--again" in (await understudy(*run, "title=Taxi", "--yes")).last["reason"]

    async with started("teach", "fix", "task", "--cdp-url", desk.cdp_url, "--json") as command:
        await command.says('"recording"')
        await desk.person.click("text=Zorp")
        await desk.person.page.wait_for_url("**/save")
        command.type("\n")
        fixed = await command.ended()

    assert (fixed.code, fixed.last["verified"], fixed.last["repaired"]) == (0, True, True), fixed.out
    assert [(post.path, post.data) for post in site.posts] == [("/create", {}), ("/save", {"title": "Taxi"})]
    assert (await understudy(*run, "title=Bus")).last["verified"]
    change = (await understudy("history", "--json")).lines[0]
    assert (change["subject"], "shown again by a person" in change["evidence"]) == ("Repair task", True)
    assert manual.read_text("utf-8") == mine
    await understudy("undo")
    assert Library(home).load("task") == taught


async def test_an_attended_run_asks_for_help_and_goes_on(desk, task, site):
    site["/"] = REDESIGNED
    async with started("run", "task", "--param", "title=Taxi", "--cdp-url", desk.cdp_url, terminal=True) as command:
        await command.answer("Help it in the browser")
        await command.says("Do this one step")
        await desk.person.click("text=Zorp")
        await desk.person.page.wait_for_url("**/save")
        command.type("\n")
        ended = await command.ended()

    assert (ended.code, "The skill was repaired" in ended.out) == (0, True), ended.out
    assert site.saved == [{"title": "Taxi"}]
