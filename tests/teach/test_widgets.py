import json

import pytest

from tests.rig.site import Reply
from tests.surfaces.browser.markup import SAVE, form, verbs

CITIES = ["Berlin", "Bern", "Lisbon", "London", "New York", "York"]
OPTIONS = "".join(f"<option>{city}" for city in CITIES)

# `offer` draws entries into #list, and `take` puts one into #box and the form.
LIST_SCRIPT = f"""<style>#list {{ position:absolute; background:white }} #box {{ width:150px }}</style><script>
const cities = {json.dumps(CITIES)};
const take = (city) => {{
  box[box.matches("input") ? "value" : "textContent"] = document.forms[0].city.value = city;
  list.replaceChildren();
  pane.hidden = true;
  box.ariaExpanded &&= "false";
}};
const offer = (names) => {{
  pane.hidden = false;
  box.ariaExpanded &&= "true";
  list.replaceChildren(...names.map((city) => Object.assign(document.createElement("div"), {{
    textContent: city, role: list.role && "option", onclick: () => take(city),
  }})));
}};
const starting = (text) => cities.filter((city) => city.toLowerCase().startsWith(text.toLowerCase()));
let active = -1;
onkeydown = (event) => {{
  if (event.key === "ArrowDown") active++;
  if (event.key === "Enter" && list.children[active]) event.preventDefault(), list.children[active].click();
}};
</script>"""
HELD = "<input type=hidden name=city>"
COMBOBOX = "role=combobox aria-expanded=false aria-label=City tabindex=0"
PANE = "<div id=pane hidden><div id=list role=listbox></div></div>"
BARE_PANE = "<div id=pane hidden><div id=list></div></div>"
LISTS = {
    "native": f"<label>City <select name=city>{OPTIONS}</select></label>",
    "aria": f"{HELD}<div id=box {COMBOBOX} onclick=offer(cities)>Berlin</div>{PANE}",
    "search box": f"""{HELD}<div id=box {COMBOBOX} onclick="offer(cities.slice(0, 2)); query.focus()">Berlin</div>
        <div id=pane hidden><input id=query oninput=offer(starting(this.value))>
        <div id=list role=listbox></div></div>""",
    "stand-in": f"""<label for=real>City</label><select id=real name=city hidden>{OPTIONS}</select>
        <div id=box onclick=offer(cities)>Berlin</div>{BARE_PANE}""",
    "no roles": f"{HELD}<div>City</div><div id=box onclick=offer(cities)>Berlin</div>{BARE_PANE}",
}


def page_with(kind):
    return form(LISTS[kind]) + (LIST_SCRIPT if kind != "native" else "")


async def teach_list(stage, site, kind):
    site["/"] = page_with(kind)

    async def show(person):
        if kind == "native":
            await person.choose("select", "Lisbon")
        else:
            await person.click("#box")
            if kind == "search box":
                await person.keys("li")
            await person.click("#list >> text=Lisbon")
        await person.click(SAVE)

    assert verbs(await stage.teach("Move to Lisbon", show)) == ["choose", "click"]


@pytest.mark.parametrize(
    ("taught", "builds"),
    [
        ("native", ["aria", "search box", "stand-in"]),
        ("aria", ["aria", "native"]),
        ("search box", ["search box", "native"]),
        ("stand-in", ["stand-in", "native"]),
        ("no roles", ["no roles"]),
    ],
)
async def test_a_list_is_one_choice_however_it_is_built(stage, site, taught, builds):
    await teach_list(stage, site, taught)
    for build in builds:
        site["/"] = page_with(build)
        await stage.done(city="York")
    assert site.saved == [{"city": "York"}] * len(builds)


async def test_a_choice_that_a_drawn_list_lacks_halts(stage, site):
    await teach_list(stage, site, "aria")
    assert "no “Lisburn”" in (await stage.run("Move to Lisburn")).reason
    assert site.saved == []


@pytest.mark.parametrize("by", ["pointer", "keys"])
@pytest.mark.parametrize("roles", [True, False])
async def test_suggestions_that_are_fetched_after_a_delay(stage, site, by, roles):
    site["/cities"] = lambda sent: Reply(
        json.dumps([city for city in CITIES if sent.data["q"].lower() in city.lower()])
    )
    field = f"""{HELD}<label>City <input id=box autocomplete=off {COMBOBOX if roles else ""}
      oninput="clearTimeout(this.timer); this.timer = setTimeout(async () =>
        offer(await (await fetch('/cities?q=' + this.value)).json()), 400)"></label>"""
    site["/"] = form(field + (PANE if roles else BARE_PANE)) + LIST_SCRIPT

    async def show(person):
        await person.type("#box", "lis")
        await person.find("#list >> text=Lisbon").wait_for()
        await (person.click("#list >> text=Lisbon") if by == "pointer" else person.press("ArrowDown", "Enter"))
        await person.click(SAVE)

    assert verbs(await stage.teach("Move to Lisbon", show)) == ["choose", "click"]
    await stage.done("Move to York")
    assert site.saved == [{"city": "York"}]


async def test_a_click_on_the_frame_around_a_search_field_opens_its_list(stage, site):
    field = f"<input id=box {COMBOBOX} style='width:4px' oninput=offer(starting(this.value))>"
    frame = f"<div id=frame style='width:300px' onclick='box.focus(); offer(cities)'>Select… {field}</div>"
    site["/"] = form(HELD + frame + PANE) + LIST_SCRIPT

    async def show(person):
        await person.click("#frame")
        await person.click("#list >> text=Lisbon")
        await person.click(SAVE)

    assert verbs(await stage.teach("Move to Lisbon", show)) == ["choose", "click"]
    await stage.done("Move to York")
    assert site.saved == [{"city": "York"}]


async def test_several_choices_from_a_list_that_stays_open(stage, site):
    entries = "".join(f"<div role=option>{city}</div>" for city in CITIES)
    site["/"] = form(f"""<select id=real name=city multiple hidden>{OPTIONS}</select>
    <div id=box role=combobox aria-label=Cities onclick="list.hidden = !list.hidden">Pick some</div>
    <div id=list role=listbox hidden onclick="real[[...this.children].indexOf(event.target)].selected ^= true;
      box.textContent = real.selectedOptions.length + ' picked'">{entries}</div>""")

    async def show(person):
        for target in ("#box", "#list >> text=Berlin", "#list >> text=Lisbon", SAVE):
            await person.click(target)

    assert verbs(await stage.teach("Visit Berlin and Lisbon", show)) == ["choose", "click"]
    await stage.done("Visit Bern, London and York")
    assert site.saved == [{"city": ["Bern", "London", "York"]}]


async def test_a_second_choice_that_joins_the_first_is_no_correction(stage, site):
    site["/"] = form(f"""<div><span id=chips></span><input id=box {COMBOBOX} oninput="window.list.innerHTML =
      cities.filter((city) => city.startsWith(this.value)).map((city) => `<div role=option>${{city}}</div>`).join('')">
    </div><div id=list role=listbox onclick="const city = event.target.textContent; box.value = this.innerHTML = '';
      chips.innerHTML += `<div>${{city}}<input type=hidden name=city value='${{city}}'></div>`"></div>
    <script>const cities = {json.dumps(CITIES)}</script>""")

    async def show(person):
        for city in ("Berlin", "Lisbon"):
            await person.type("#box", city[:2])
            await person.click(f"#list >> text={city}")
        await person.click(SAVE)

    await stage.teach("Visit Berlin and Lisbon", show)
    await stage.done("Visit Bern, London and York")
    assert site.saved == [{"city": ["Bern", "London", "York"]}]


def calendar(attributes):
    """Like most, it keeps the date itself, and takes no notice of what a script puts into a read-only field."""
    field = f"<input type=hidden name=due><label>Due <input id=due {attributes}></label><div id=pane></div>"
    return f"""{form(field)}<style>#pane {{ position:absolute; background:white; left:300px }}</style><script>
    let month = new Date(Date.UTC(2027, 1, 1));
    const set = (date) => {{ document.forms[0].due[0].value = shown.value = date; pane.innerHTML = ""; }};
    const turn = (by) => {{ month.setUTCMonth(month.getUTCMonth() + by); draw(); }};
    const shown = document.getElementById("due");
    const draw = () => {{
      const days = Array.from({{ length: 42 }}, (_, index) => new Date(+month + (index - 3) * 864e5));
      pane.innerHTML = `<button type=button onclick=turn(-1) aria-label="Previous month">‹</button>
        <b>${{month.toLocaleString("en", {{ month: "long", year: "numeric", timeZone: "UTC" }})}}</b>
        <button type=button onclick=turn(1) aria-label="Next month">›</button><table>` + days.map((day, index) =>
          `${{index % 7 ? "" : "<tr>"}}<td onclick="set('${{day.toJSON().slice(0, 10)}}')">${{day.getUTCDate()}}`)
        .join("");
    }};
    shown.onclick = draw;
    shown.oninput = () => shown.readOnly || set(shown.value);
    </script>"""


@pytest.mark.parametrize("attributes", ["", "readonly"])
async def test_clicks_in_a_calendar_become_a_date(stage, site, attributes):
    site["/"] = calendar(attributes)

    async def show(person):
        await person.click("#due")
        await person.click("[aria-label='Next month']")
        await person.click("td:text-is('14')")
        await person.click(SAVE)

    assert verbs(await stage.teach("Make it due on 14 March 2027", show)) == ["fill", "click"]
    await stage.done("Make it due on 2 May 2027")
    await stage.done("Make it due on 30 December 2026")
    assert site.saved == [{"due": "2027-05-02"}, {"due": "2026-12-30"}]
