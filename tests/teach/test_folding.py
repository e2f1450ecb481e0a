from tests.surfaces.browser.markup import NAME, SAVE, form, verbs

CITY = "<p><label>City <input name=city></label>"


async def test_corrections_and_idle_moves_drop_out(stage, site):
    box = "<label><input type=checkbox name=vip> VIP</label>"
    site["/"] = "<h1>New contact</h1>" + form(NAME + CITY + box) + "<div style='height:3000px'></div>"

    async def show(person):
        await person.click("h1")
        await person.type("[name=name]", "Adda")
        await person.press("Backspace", "Backspace", "a", "Tab")
        await person.keys("Rome")
        await person.click("[name=vip]")
        await person.click("[name=vip]")
        await person.page.mouse.click(900, 400)
        await person.page.mouse.wheel(0, 5000)
        await person.page.wait_for_function("scrollY > 2000")
        await person.type("[name=name]", "Ada King")
        await person.click(SAVE)

    assert verbs(await stage.teach("Register Ada King of Rome", show)) == ["fill", "fill", "click"]
    await stage.done("Register Grace of Paris")
    assert site.saved == [{"name": "Grace", "city": "Paris"}]


async def test_typing_over_a_value_that_starts_the_same_is_a_fill(stage, site):
    site["/"] = form("<label>Name <input name=name value=A></label>")

    async def show(person):
        await person.type("input", "Ada")
        await person.click(SAVE)

    assert verbs(await stage.teach("Rename", show)) == ["fill", "click"]


async def test_scrolling_that_enables_a_step_stays(stage, site):
    terms = """<div id=terms style="height:100px; overflow:auto"
      onscroll="save.disabled = this.scrollTop + 110 < this.scrollHeight"><p style="height:900px">Terms</p></div>"""
    site["/"] = form(NAME + terms) + "<script>save.disabled = true</script>"

    async def show(person):
        await person.type("input", "Ada")
        await person.hover("#terms")
        await person.page.mouse.wheel(0, 2000)
        await person.click(SAVE)

    assert verbs(await stage.teach("Sign as Ada", show)) == ["fill", "scroll", "click"]
    await stage.done("Sign as Grace")
    assert site.saved == [{"name": "Grace"}]


async def test_a_copied_value_is_read_afresh_and_pasted(stage, site):
    page = "<p>Reference: <b>VALUE</b></p>" + form("<label>Payment for <input name=for></label>")
    site["/"] = page.replace("VALUE", "INV 2041")

    async def show(person):
        box = await person.find("b").bounding_box()
        await person.page.mouse.move(box["x"] + 1, box["y"] + 8)
        await person.page.mouse.down()
        await person.page.mouse.move(box["x"] + box["width"], box["y"] + 8, steps=4)
        await person.page.mouse.up()
        await person.press("ControlOrMeta+c")
        await person.click("input")
        await person.press("ControlOrMeta+v")
        await person.click(SAVE)

    assert verbs(await stage.teach("Pay the invoice", show)) == ["read", "fill", "click"]
    site["/"] = page.replace("VALUE", "CR 7")

    await stage.done()
    assert site.saved == [{"for": "CR 7"}]
