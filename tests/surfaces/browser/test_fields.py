"""Text, ticks, native lists and files, from the keys that entered them to what the server is sent."""

import pytest

from tests.surfaces.browser.markup import NAME, SAVE, SAVING, form, verbs

TEAM = "<label>Team <select name=team><option>Sales<option>Support<option>Legal</select></label>"


async def test_a_select_is_still_recorded_after_altgr(stage, site):
    site["/"] = form(NAME + TEAM)

    async def show(person):
        await person.type("input", "ada")
        # As Windows reports it: Control and Alt go down with AltGr, and the page is never told that they came up.
        await person.send("Input.dispatchKeyEvent", type="rawKeyDown", key="Control", modifiers=2)
        await person.send("Input.dispatchKeyEvent", type="rawKeyDown", key="AltGraph", modifiers=3)
        await person.send("Input.dispatchKeyEvent", type="rawKeyDown", key="@", code="KeyQ", modifiers=3)
        await person.send("Input.insertText", text="@")
        await person.keys("home")
        await person.choose("select", "Support")
        await person.click(SAVE)

    assert verbs(await stage.teach("Add ada@home to Support", show)) == ["fill", "choose", "click"]
    await stage.done("Add grace@work to Legal")
    assert site.saved == [{"name": "grace@work", "team": "Legal"}]


async def test_several_choices_in_a_select_are_one_list(stage, site):
    site["/"] = form(TEAM.replace("<select", "<select multiple"))

    async def show(person):
        await person.click("text=Sales")
        await person.click("text=Support", modifiers=["ControlOrMeta"])
        await person.click(SAVE)

    assert verbs(await stage.teach("Join teams", show)) == ["choose", "click"]
    await stage.done(team=["Support", "Legal"])
    assert site.saved == [{"team": ["Support", "Legal"]}]


@pytest.mark.parametrize("style", ["", "display:none", "position:absolute;opacity:0;width:0;height:0"])
async def test_boxes_and_radios_however_they_are_styled(stage, site, style):
    sizes = "".join(
        f"<input type=radio name=size id={size} value={size}><label for={size}>{size}</label>"
        for size in ("Small", "Medium", "Large")
    )
    site["/"] = f"<style>input {{ {style} }}</style>" + form(
        f"<fieldset><legend>Size</legend>{sizes}</fieldset><label><input type=checkbox name=gift><i>Gift</i></label>"
    )

    async def show(person):
        await person.click("text=Small")
        await person.click("text=Medium")
        await person.click("text=Gift")
        await person.click(SAVE)

    assert verbs(await stage.teach("Order a Medium one", show)) == ["tick", "tick", "click"]
    await stage.done("Order a Large one")
    await stage.done(size="Small", gift="no")
    assert site.saved == [{"size": "Large", "gift": "on"}, {"size": "Small"}]


@pytest.mark.parametrize("by", ["pointer", "key"])
async def test_a_switch_is_set_and_not_flipped(stage, site, by):
    page = f"""<button role=switch id=alerts aria-checked=STATE
      onclick="this.ariaChecked = this.ariaChecked !== 'true'">Alerts</button>
    <button id=save onclick="save({{ alerts: alerts.ariaChecked }})">Save</button>{SAVING}"""
    site["/"] = page.replace("STATE", "false")

    async def show(person):
        await (person.click("#alerts") if by == "pointer" else person.press("Tab", "Space"))
        await person.click(SAVE)

    await stage.teach("Change the settings", show)
    site["/"] = page.replace("STATE", "true")

    await stage.done()
    await stage.done(alerts="no")
    assert site.saved == [{"alerts": "true"}, {"alerts": "false"}]


async def test_a_native_date_field(stage, site):
    site["/"] = form("<label>Due <input type=date name=due></label>")

    async def show(person):
        await person.click("input", position={"x": 8, "y": 8})
        await person.keys("03142027")
        await person.click(SAVE)

    assert verbs(await stage.teach("Set the due date to 14 March 2027", show)) == ["fill", "click"]
    await stage.done("Set the due date to 2 April 2028")
    assert site.saved == [{"due": "2028-04-02"}]


MASKS = {
    "rewriting": "phone.oninput = () => (phone.value = dress(phone.value.replace(/\\D/g, '')))",
    "key by key": """phone.onbeforeinput = (event) => event.preventDefault();
    phone.onkeydown = (event) => {
      if (event.key === "Delete") phone.value = "";
      if (/^\\d$/.test(event.key)) phone.value = dress(phone.value.replace(/\\D/g, "") + event.key);
      if (event.key.length === 1 && !event.ctrlKey) event.preventDefault();
    }""",
}


@pytest.mark.parametrize("mask", MASKS)
async def test_a_masked_field(stage, site, mask):
    site["/"] = form("<label>Phone <input id=phone name=phone></label>") + (
        f"<script>const dress = (digits) => digits.replace(/^(\\d{{3}})(\\d)/, '($1) $2'); {MASKS[mask]}</script>"
    )

    async def show(person):
        await person.type("input", "5551234")
        await person.click(SAVE)

    await stage.teach("Set the phone", show, number="5551234")
    await stage.done(number="2079460")
    assert site.saved == [{"phone": "(207) 9460"}]


def editor(content=""):
    return f"""<div id=text contenteditable aria-label=Text style="min-height:80px">{content}</div>{SAVING}
    <button id=bold onmousedown="event.preventDefault()" onclick="document.execCommand('bold')">Bold</button>
    <button id=save onclick="save({{
      lines: text.innerText.replaceAll('\\u00a0', ' ').split(/\\n+/),
      bold: [...text.querySelectorAll('b')].map((b) => b.innerText),
    }})">Save</button>"""


async def test_rich_text_of_several_lines(stage, site):
    site["/"] = editor()

    async def show(person):
        await person.type("#text", "Dear Ada\nThank you")
        await person.click(SAVE)

    assert verbs(await stage.teach("Write", show, text="Dear Ada\nThank you")) == ["fill", "click"]
    await stage.done(text="One\nTwo\nThree")
    assert site.saved == [{"lines": ["One", "Two", "Three"], "bold": []}]


async def test_an_editor_with_a_model_of_its_own(stage, site):
    site["/"] = f"""{editor()}<script>let model = "";
    const add = (event, piece) => {{
      event.preventDefault();
      model += piece;
      text.replaceChildren(...model.split("\\n").map((line) => Object.assign(document.createElement("p"), {{
        textContent: line,
      }})));
    }};
    text.onbeforeinput = (event) => add(event, event.data?.replaceAll("\\n", "") ?? "\\n");
    text.onpaste = (event) => add(event, event.clipboardData.getData("text/plain"));</script>"""

    async def show(person):
        await person.type("#text", "Dear Ada\nThank you")
        await person.click(SAVE)

    await stage.teach("Write", show, text="Dear Ada\nThank you")
    await stage.done(text="One\nTwo")
    assert site.saved == [{"lines": ["One", "Two"], "bold": []}]


@pytest.mark.parametrize("by", ["shortcut", "button"])
async def test_bold_that_is_switched_on_mid_way(stage, site, by):
    site["/"] = editor()

    async def show(person):
        await person.type("#text", "Due on ")
        await (person.press("ControlOrMeta+b") if by == "shortcut" else person.click("#bold"))
        await person.keys("Monday")
        await person.click(SAVE)

    await stage.teach("Write", show, lead="Due on", day="Monday")
    await stage.done(lead="Closed until", day="Friday")
    assert site.saved == [{"lines": ["Closed until Friday"], "bold": ["Friday"]}]


INSERTIONS = {
    "start": (["ControlOrMeta+Home"], "urgent ", "later Pay the new bill"),
    "end": (["ControlOrMeta+End"], " urgent", "Pay the new bill later"),
    "middle": (["ControlOrMeta+Home", *["ArrowRight"] * 8], "urgent ", "Pay the later new bill"),
}


@pytest.mark.parametrize("where", INSERTIONS)
@pytest.mark.parametrize("kind", ["editor", "textarea"])
async def test_an_insertion_keeps_the_text_that_is_there(stage, site, kind, where):
    keys, typed, expected = INSERTIONS[where]
    page = editor("TEXT") if kind == "editor" else form("<label>Text <textarea id=text name=t>TEXT</textarea></label>")
    site["/"] = page.replace("TEXT", "Pay the rent")

    async def show(person):
        await person.click("#text")
        await person.press(*keys)
        await person.keys(typed)
        await person.click(SAVE)

    assert verbs(await stage.teach("Add the word urgent", show)) == ["insert", "click"]
    site["/"] = page.replace("TEXT", "Pay the new bill")

    await stage.done("Add the word later")
    assert site.saved == [{"lines": [expected], "bold": []} if kind == "editor" else {"t": expected}]


async def test_the_enter_of_an_input_method_is_no_submit(stage, site):
    site["/"] = form(NAME + "<label>City <input name=city></label>")

    async def show(person):
        await person.click("[name=name]")
        for text in ("y", "やま", "山田"):
            await person.send("Input.imeSetComposition", text=text, selectionStart=len(text), selectionEnd=len(text))
        await person.send("Input.dispatchKeyEvent", type="rawKeyDown", key="Enter", windowsVirtualKeyCode=229)
        await person.send("Input.insertText", text="山田")
        await person.type("[name=city]", "Kyoto")
        await person.press("Enter")

    assert verbs(await stage.teach("Register 山田 of Kyoto", show)) == ["fill", "fill", "press"]
    await stage.done("Register 鈴木 of 東京")
    assert site.saved == [{"name": "鈴木", "city": "東京"}]


async def test_a_shortcut_is_a_step(stage, site):
    site["/"] = f"""{NAME}{SAVING}<script>onkeydown = (event) => {{
      if (!event.ctrlKey || event.key !== "s") return;
      event.preventDefault();
      save({{ name: document.querySelector("input").value }});
    }}</script>"""

    async def show(person):
        await person.type("input", "Ada")
        await person.press("Control+s")

    assert verbs(await stage.teach("Register Ada", show)) == ["fill", "press"]
    await stage.done("Register Grace")
    assert site.saved == [{"name": "Grace"}]


SENDING_FILE = f"""{SAVING}
<button id=save onclick="file.text().then((text) => save({{ [file.name]: text }}))">Save</button>
<p id=chosen></p><script>let file; const take = (files) => (chosen.textContent = (file = files[0]).name);</script>"""
UPLOADS = {
    "plain": "<label>Receipt <input id=pick type=file onchange='take(this.files)'></label>",
    "behind a label": "<label id=pick>Attach<input type=file hidden onchange='take(this.files)'></label>",
    "behind a button": """<button id=pick onclick="real.click()">Attach</button>
        <input id=real type=file hidden onchange="take(this.files); this.value = ''">""",
    "detached": """<button id=pick onclick="const input = document.createElement('input');
        input.type = 'file'; input.onchange = () => take(input.files); input.click()">Attach</button>""",
    "drop zone": """<div id=pick style="padding:40px" ondragover="event.preventDefault()"
        ondrop="event.preventDefault(); take(event.dataTransfer.files)">Drop a file here</div>""",
}


@pytest.mark.parametrize("kind", UPLOADS)
async def test_a_hidden_file_input_works_and_the_path_is_not_lost(stage, site, tmp_path, kind):
    site["/"] = UPLOADS[kind] + SENDING_FILE
    taught, new = tmp_path / "march.txt", tmp_path / "april.txt"
    taught.write_text("old")
    new.write_text("new")

    async def show(person):
        if kind == "drop zone":
            for stage_of_drag in ("dragEnter", "dragOver", "drop"):
                data = {"items": [], "files": [str(taught)], "dragOperationsMask": 1}
                await person.send("Input.dispatchDragEvent", type=stage_of_drag, x=60, y=50, data=data)
        else:
            await person.upload("#pick", taught)
        await person.click(SAVE)

    skill = await stage.teach("Send a receipt", show, receipt=str(taught))

    assert verbs(skill) == ["upload", "click"]
    assert skill.param("receipt").type == "file"
    await stage.done(receipt=str(new))
    assert site.saved == [{"april.txt": "new"}]
