"""Where the work happens: frames, tabs, shadow roots and the address bar."""

from contextlib import suppress
from pathlib import Path

import pytest
from playwright.async_api import Error

from tests.rig.site import Reply, Site
from tests.surfaces.browser.markup import NAME, SAVE, SAVING, form, verbs


@pytest.fixture
def elsewhere():
    other = Site()
    other.url = other.url.replace("127.0.0.1", "localhost")  # Another site, so its frames get another process.
    yield other
    other.close()


async def save_name(person):
    await person.type("[name=name]", "Ada")
    await person.click(SAVE)


@pytest.mark.parametrize("origin", ["same", "other"])
async def test_input_in_a_frame_is_not_lost(stage, site, elsewhere, origin):
    host = site if origin == "same" else elsewhere
    host["/inner"] = form(NAME)
    site["/"] = f"<h1>Portal</h1><iframe src='{host.url}/inner' width=500 height=300></iframe>"

    async def show(person):
        frame = person.page.frame_locator("iframe")
        await person.type(frame.locator("[name=name]"), "Ada")
        await person.click(frame.locator(SAVE))
        await frame.get_by_role("status").wait_for()

    await stage.teach("Register Ada", show)
    host.posts.clear()

    assert (await stage.done("Register Grace")).verified
    assert host.saved == [{"name": "Grace"}]


async def test_an_editor_in_a_frame_that_a_script_wrote(stage, site):
    site["/"] = f"""<h1>Note</h1><iframe title=Editor></iframe>{SAVING}
    <button id=save onclick="save({{ text: frames[0].document.body.innerText.trim() }})">Save</button>
    <script>const inner = frames[0].document;
    inner.open(); inner.write("<body contenteditable aria-label=Text><p><br></p></body>"); inner.close();</script>"""

    async def show(person):
        await person.click(person.page.frame_locator("iframe").locator("body"))
        await person.keys("Call Ada")
        await person.click(SAVE)

    await stage.teach("Write a note", show, text="Call Ada")
    await stage.done(text="Buy milk")
    assert site.saved == [{"text": "Buy milk"}]


async def test_a_new_tab_does_not_hang_the_recording(stage, site):
    site["/"] = "<a href=/new target=_blank>New contact</a>"
    site["/new"] = form(NAME)

    async def show(person):
        await save_name(await person.follow("a"))

    assert verbs(await stage.teach("Register Ada", show)) == ["click", "fill", "click"]
    assert (await stage.done("Register Grace")).verified
    assert site.saved == [{"name": "Grace"}]


async def test_work_goes_on_in_the_first_tab_after_a_pop_up_closes(stage, site):
    site["/"] = form("<label>Owner <input name=name></label><a href=# onclick=\"open('/pick','','popup')\">Look up</a>")
    site["/pick"] = """<label>Person <input id=person></label>
    <button onclick="opener.document.forms[0].name.value = person.value; window.close()">Use</button>"""

    async def show(person):
        popup = await person.follow("a")
        await popup.type("input", "Ada")
        async with popup.page.expect_event("close"):
            with suppress(Error):  # The tab may be gone before it has acknowledged the click.
                await popup.find("button").click()
        await person.click(SAVE)

    await stage.teach("Assign to Ada", show)
    await stage.done("Assign to Grace")
    assert site.saved == [{"name": "Grace"}]


async def test_a_value_copied_in_another_tab_is_pasted_in_the_first(stage, site):
    site["/"] = "<a href=/code target=_blank>Show the voucher</a>" + form("<label>Voucher <input name=code></label>")
    site["/code"] = "<p>Voucher: <b>KX4471</b></p>"

    async def show(person):
        there = await person.follow("a")
        await there.click("b", click_count=2)
        await there.press("ControlOrMeta+c")
        await person.page.bring_to_front()
        await person.click("input")
        await person.press("ControlOrMeta+v")
        await person.click(SAVE)

    skill = await stage.teach("Redeem the voucher", show)
    site["/code"] = "<p>Voucher: <b>ZZ9</b></p>"

    assert verbs(skill) == ["click", "read", "tab", "fill", "click"]
    await stage.done()
    assert site.saved == [{"code": "ZZ9"}]


SHADOWS = f"""<contact-card></contact-card>{SAVING}<script>
const define = (name, markup, wire) => customElements.define(name, class extends HTMLElement {{
  connectedCallback() {{ this.attachShadow({{ mode: "open" }}).innerHTML = markup; wire?.(this.shadowRoot); }}
}});
define("text-field", "<label><slot></slot> <input></label>");
define("push-button", "<button><slot></slot></button>");
define("contact-card", `<text-field>Name</text-field>
  <label>Team <select><option>Sales<option>Support<option>Legal</select></label>
  <label><input type=checkbox> Active</label>
  <push-button>Discard</push-button> <push-button><span>Save</span></push-button>`, (root) => {{
  for (const button of root.querySelectorAll("push-button")) button.onclick = () => save({{
    name: root.querySelector("text-field").shadowRoot.querySelector("input").value,
    team: root.querySelector("select").value, active: root.querySelector("input").checked, by: button.textContent,
  }});
}});
</script>"""


async def test_typing_and_clicks_in_shadow_roots_are_not_put_down_to_the_host(stage, site):
    site["/"] = SHADOWS

    async def show(person):
        await person.type("text-field input", "Ada")
        await person.choose("select", "Support")
        await person.click("[type=checkbox]")
        await person.click("text=Save")

    assert verbs(await stage.teach("Add Ada to Support", show)) == ["fill", "choose", "tick", "click"]
    await stage.done("Add Grace to Legal")
    assert site.saved == [{"name": "Grace", "team": "Legal", "active": True, "by": "Save"}]


async def test_the_first_navigation_is_not_lost(stage, site):
    site["/"] = "<h1>Welcome</h1>"
    site["/old"] = Reply(status=302, headers={"Location": "/new"})
    site["/new"] = form(NAME)

    async def show(person):
        await person.page.goto(site.url + "/old")
        await save_name(person)

    assert (await stage.teach("Register Ada", show)).start == site.url + "/old"
    await stage.done("Register Grace")
    assert site.saved == [{"name": "Grace"}]


async def test_a_typed_address_and_back_are_steps(stage, site):
    site["/"] = "<a href=/new>New contact</a>"
    site["/new"] = form(NAME)
    site["/help"] = "<p>Owner: <b>Ada</b>"

    async def show(person):
        await person.click("a")
        await person.page.goto(site.url + "/help")
        await person.pause()
        await person.page.go_back()
        await save_name(person)

    assert verbs(await stage.teach("Register Ada", show)) == ["click", "open", "back", "fill", "click"]
    await stage.done("Register Grace")
    assert site.saved == [{"name": "Grace"}]


async def test_forward_is_not_taken_for_back(stage, site):
    site["/"] = "<a href=/new>New contact</a>"
    site["/new"] = form(NAME)

    async def show(person):
        await person.click("a")
        await person.page.go_back()
        await person.pause()
        await person.page.go_forward()
        await save_name(person)

    assert verbs(await stage.teach("Register Ada", show)) == ["click", "back", "open", "fill", "click"]
    await stage.done("Register Grace")
    assert site.saved == [{"name": "Grace"}]


async def test_back_within_a_single_page_application(stage, site):
    site["/"] = f"""<main id=list><a href=#help>Help</a>{form(NAME)}</main><main id=help hidden>Read this.</main>
    <script>onhashchange = () => {{ list.hidden = !!location.hash; help.hidden = !location.hash; }}</script>"""

    async def show(person):
        await person.click("a")
        await person.page.go_back()
        await save_name(person)

    assert verbs(await stage.teach("Register Ada", show)) == ["click", "back", "fill", "click"]
    await stage.done("Register Grace")
    assert site.saved == [{"name": "Grace"}]


async def test_a_run_at_another_zoom_and_scale_hits_the_same_controls(stage, site):
    page = form(NAME + "<button name=draft>Keep as draft</button>")
    site["/"] = page
    await stage.teach("Register Ada", save_name)
    site["/"] = "<style>html { zoom: 1.75 }</style>" + page

    await stage.done("Register Grace", context={"device_scale_factor": 2.5, "viewport": {"width": 420, "height": 300}})
    assert site.saved == [{"name": "Grace"}]


async def test_replay_does_not_go_on_after_an_error(stage, site):
    site["/"] = form(NAME)
    onward = "<form method=post action=/invite><button>Send invitation</button></form>"
    site["/save"] = onward

    async def show(person):
        await save_name(person)
        await person.click("text=Send invitation")

    await stage.teach("Register Ada", show)
    site["/save"] = Reply(onward, 500)

    assert (await stage.run("Register Grace")).status != "done"
    assert [post.path for post in site.posts] == ["/save"]


async def test_a_download_is_kept_and_is_the_outcome(stage, site):
    site["/"] = "<form action=/export><label>Month <input name=month></label><button>Export</button></form>"
    site["/export"] = lambda sent: Reply(
        f"sales of {sent.data['month']}", headers={"Content-Disposition": "attachment; filename=sales.csv"}
    )

    async def show(person):
        await person.type("input", "Spring")
        async with person.page.expect_download():
            await person.click("button")

    await stage.teach("Export Spring", show)

    result = await stage.done("Export Autumn")
    assert result.verified
    assert [Path(path).read_text() for path in result.downloads] == ["sales of Autumn"]
