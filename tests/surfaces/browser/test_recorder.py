"""What stays out of a recording, and the bar."""

import asyncio

import pytest

from tests.rig.site import Reply
from tests.rig.stage import Person
from tests.surfaces.browser.markup import NAME, SAVE, form, verbs
from understudy.app import teaching
from understudy.surfaces.browser.surface import BrowserSurface
from understudy.teach.drafting import Brief

RECEIPT = "<p id=thanks>Thank you for the order</p><p>Number: <b>NUMBER</b></p>"


async def test_another_tabs_activity_does_not_land_in_the_recording(stage, site, home):
    site["/"] = form(NAME)
    site["/mail"] = form("<label>Message <input name=message></label>")

    async with stage.surface() as own:
        person = Person(own.tabs.current)
        await person.page.goto(site.url)

        async def attend(_):
            await person.type("input", "Ada")
            other = Person(await person.page.context.new_page())
            await other.page.goto(site.url + "/mail")
            await other.type("input", "private words")
            await other.click(SAVE)
            await person.click(SAVE)

        shared = BrowserSurface(own.tabs, 15, private=False)
        draft = await teaching.record(home, shared, Brief("task", "Register Ada"), attend)

    assert verbs(draft.skill) == ["fill", "click"]
    assert not [path for path in home.folder().rglob("*") if path.is_file() and b"private words" in path.read_bytes()]


async def test_events_that_a_script_makes_are_not_recorded(stage, site):
    site["/"] = form(NAME + "<label>Code <input id=code></label><label><input type=checkbox id=box> Box</label>")

    async def show(person):
        await person.type("input", "Ada")
        await person.page.evaluate("""() => {
          code.value = "made up";
          for (const type of ["pointerdown", "input", "change"]) code.dispatchEvent(new Event(type, { bubbles: true }));
          code.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
          box.click();
        }""")
        await person.click(SAVE)

    assert verbs(await stage.teach("Register Ada", show)) == ["fill", "click"]


async def test_stop_ends_the_recording_and_takes_the_bar_away(stage, site, home):
    site["/"] = form(NAME)

    async with stage.surface() as surface:
        person = Person(surface.tabs.current)
        await person.page.goto(site.url)

        async def attend(stopped):
            await person.type("input", "Ada")
            await person.bar_button("Stop")
            await person.bar("Stop")
            await asyncio.wait_for(stopped.wait(), 60)

        draft = await teaching.record(home, surface, Brief("task", "Enter Ada"), attend)
        assert await person.page.locator("understudy-bar").count() == 0

    assert verbs(draft.skill) == ["fill"]


STRICT = "default-src 'none'; form-action 'self'; require-trusted-types-for 'script'"
PLACES = {
    "page": lambda receipt: receipt,
    "strict policy": lambda receipt: Reply(receipt, headers={"Content-Security-Policy": STRICT}),
    "modal": lambda receipt: f"<dialog id=box>{receipt}</dialog><script>box.showModal()</script>",
    "frame": lambda receipt: f"<h1>Shop</h1><iframe srcdoc='{receipt}'></iframe>",
}


@pytest.mark.parametrize("place", PLACES)
async def test_the_bar_marks_a_value_and_success_and_is_never_a_step(stage, site, place):
    site["/"] = form(NAME)
    site["/save"] = PLACES[place](RECEIPT.replace("NUMBER", "A17"))

    async def show(person):
        await person.type("input", "Ada")
        await person.click(SAVE)
        receipt = person.page.frame_locator("iframe") if place == "frame" else person.page
        for button, marked in (("Read a value", "b"), ("Mark success", "#thanks")):
            await person.mark(button, receipt.locator(marked))

    skill = await stage.teach("Order for Ada", show)
    site["/save"] = PLACES[place](RECEIPT.replace("NUMBER", "B52"))

    assert verbs(skill) == ["fill", "click", "read"]
    assert (skill.success.says, skill.success.marked) == ("Thank you for the order", True)
    assert (await stage.done("Order for Grace")).outputs == {"number": "B52"}
