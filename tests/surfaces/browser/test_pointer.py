"""Menus that open under the pointer, dragging, and the questions that a click brings up."""

import pytest

from tests.surfaces.browser.markup import NAME, SAVE, SAVING, form, verbs

ENTRIES = "<button onclick=\"save({ to: 'archive' })\">Archive</button><button onclick=save({})>Print</button>"
MENUS = {
    "css": f"""<style>#menu {{ display:none; position:absolute }} #more:hover #menu {{ display:block }}</style>
        <div id=more style="width:200px"><span>More</span><div id=menu>{ENTRIES}</div></div>""",
    "script": f"""<div id=more style="width:200px" onmouseenter="this.append(entries.content.cloneNode(true))"
        onmouseleave="menu.remove()"><span>More</span></div>
        <template id=entries><div id=menu style="position:absolute">{ENTRIES}</div></template>""",
}


@pytest.mark.parametrize("kind", MENUS)
async def test_a_menu_that_opens_under_the_pointer(stage, site, kind):
    site["/"] = NAME + "<p>" + MENUS[kind] + SAVING

    async def show(person):
        await person.type("input", "Ada")
        await person.hover("text=More")
        await person.click("text=Archive")

    assert verbs(await stage.teach("Archive Ada", show)) == ["fill", "hover", "click"]
    await stage.done("Archive Grace")
    assert site.saved == [{"to": "archive"}]


async def test_a_menu_within_a_menu(stage, site):
    site[
        "/"
    ] = f"""<style>li {{ position:relative; width:100px }} li ul {{ display:none; position:absolute; padding:0 }}
    li li ul {{ left:100px; top:0 }} li:hover > ul {{ display:block }}</style>
    <ul><li><span>File</span><ul><li><span>Send to</span><ul><li>{ENTRIES}</ul></ul></ul>{SAVING}"""

    async def show(person):
        await person.hover("text=File")
        await person.hover("text=Send to")
        await person.click("text=Archive")

    assert verbs(await stage.teach("Put it away", show)) == ["hover", "hover", "click"]
    await stage.done()
    assert site.saved == [{"to": "archive"}]


async def test_a_click_that_slides_is_no_drag(stage, site):
    site["/"] = f"<div role=button onclick=save({{}}) style='padding:30px; user-select:none'>Publish</div>{SAVING}"

    async def show(person):
        await person.hover("text=Publish")
        box = await person.find("text=Publish").bounding_box()
        await person.page.mouse.down()
        await person.page.mouse.move(box["x"] + box["width"] / 2 + 12, box["y"] + box["height"] / 2)
        await person.page.mouse.up()

    assert verbs(await stage.teach("Make it public", show)) == ["click"]


def people(action, style=""):
    rows = "".join(
        f'<tr><td>{name}<td>{team}<td width=90><button onclick="{action.replace("NAME", name)}">Delete</button>'
        for name, team in (("Ada", "Sales"), ("Grace", "Legal"), ("Linus", "Support"))
    )
    return f"<style>{style}</style><table><tr><th>Name<th>Team<th>Actions{rows}</table>{SAVING}"


DELETE = "save({ deleted: 'NAME' })"


async def delete_ada(person):
    await person.hover("text=Ada")
    await person.click("tr:has-text('Ada') button")


@pytest.mark.parametrize("hiding", ["display:none", "visibility:hidden", "opacity:0"])
async def test_a_row_action_that_shows_under_the_pointer(stage, site, hiding):
    site["/"] = people(DELETE, f"tr:not(:hover) button {{ {hiding} }}")
    await stage.teach("Delete Ada", delete_ada)
    await stage.done("Delete Linus")
    assert site.saved == [{"deleted": "Linus"}]


async def test_a_confirm_is_answered_as_it_was_shown(stage, site):
    site["/"] = people(f"confirm('Delete NAME?') && {DELETE}")

    async def show(person):
        person.answer()
        await delete_ada(person)

    await stage.teach("Delete Ada", show)
    await stage.done("Delete Grace")
    assert site.saved == [{"deleted": "Grace"}]


async def test_a_confirm_that_was_never_shown_gets_no_and_halts(stage, site):
    site["/"] = people(DELETE)
    await stage.teach("Delete Ada", delete_ada)
    site["/"] = people(f"confirm('This also closes the accounts. Go on?') && {DELETE}")

    result = await stage.run("Delete Grace")

    assert "This also closes the accounts" in result.reason
    assert site.saved == []


async def test_a_prompt_takes_a_parameter_and_an_alert_is_the_outcome(stage, site):
    site["/"] = """<button onclick="const name = prompt('Name of the folder');
      fetch('/save', { method: 'POST', body: JSON.stringify({ name }) }).then(() => alert('Folder created'))
      ">New folder</button>"""

    async def show(person):
        person.page.on("dialog", lambda dialog: dialog.accept("Taxes"))
        async with person.page.expect_event("dialog", lambda dialog: dialog.type == "alert"):
            await person.click("button")

    await stage.teach("Make the folder Taxes", show)
    assert (await stage.done("Make the folder Travel")).verified
    assert site.saved == [{"name": "Travel"}]


async def test_a_modal_dialog_element(stage, site):
    site["/"] = f"<button id=new onclick=box.showModal()>New</button>{NAME}<dialog id=box>{form(NAME)}</dialog>"

    async def show(person):
        await person.click("#new")
        await person.type("dialog input", "Ada")
        await person.click(SAVE)

    await stage.teach("Register Ada", show)
    await stage.done("Register Grace")
    assert site.saved == [{"name": "Grace"}]


DRAGGING = {
    "html5": """let card;
    for (const each of document.querySelectorAll(".card")) each.draggable = true;
    ondragstart = (event) => (card = event.target);
    ondragover = (event) => event.preventDefault();
    ondrop = (event) => move(card, event.target.closest("section"));""",
    "pointer": """let card;
    onpointerdown = (event) => (card = event.target.closest(".card"));
    onpointermove = ({ x, y }) => card && (card.style = `position:fixed; left:${x - 20}px; top:${y - 10}px`);
    onpointerup = ({ x, y }) => {
      card.style = "";
      move(card, document.elementsFromPoint(x, y).find((each) => each.matches("section")));
      card = null;
    };""",
    "moving on the way": """let card;
    for (const each of document.querySelectorAll(".card")) each.draggable = true;
    ondragstart = (event) => (card = event.target);
    ondragover = (event) => { event.preventDefault(); event.target.closest("section")?.append(card); };
    ondragend = () => move(card, card.parentElement);""",
}


@pytest.mark.parametrize("kind", DRAGGING)
async def test_a_card_is_dragged_to_the_column_that_is_asked_for(stage, site, kind):
    columns = {"Backlog": ["Paint fence", "Write docs", "Plan party"], "Doing": ["Order pens"], "Review": []}
    board = "".join(
        f"<section id={name}><h2>{name}</h2>{''.join(f'<div class=card>{card}</div>' for card in cards)}</section>"
        for name, cards in columns.items()
    )
    site["/"] = f"""<style>main {{ display:flex; user-select:none }} section {{ flex:0 0 200px; height:300px }}
    .card {{ padding:8px }}</style><main>{board}</main>{SAVING}<script>
    const move = (card, column) => {{ column.append(card); save({{ [card.textContent]: column.id }}); }};
    {DRAGGING[kind]}</script>"""

    async def show(person):
        await person.drag("text=Paint fence", "#Doing")

    assert verbs(await stage.teach("Move Paint fence to Doing", show)) == ["drag"]
    await stage.done("Move Plan party to Review")
    await stage.done("Move Write docs to Review", context={"viewport": {"width": 380, "height": 500}})
    assert site.saved == [{"Plan party": "Review"}, {"Write docs": "Review"}]
