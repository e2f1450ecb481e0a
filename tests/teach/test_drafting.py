FORM = """<form method=post action=/save>
<p><label>Title <input name=title></label>
<p><label>Category <select name=category><option>Meals<option>Office<option>Travel</select></label>
<p><label><input type=checkbox name=billable> Billable</label>
<p><button>Save</button></form>"""


async def test_a_form_becomes_a_card_in_plain_words(stage, site):
    site["/"] = FORM

    async def show(person):
        await person.type("[name=title]", "Team lunch")
        await person.choose("select", "Office")
        await person.click("[name=billable]")
        await person.click("button")

    skill = await stage.teach("File Team lunch under Office", show)

    assert skill.goal == "File {title} under {category}"
    assert stage.steps == [
        "Fill the “Title” field with “{title}”",
        "Choose “{category}” in the “Category” list",
        "Set the “Billable” box to {billable}",
        "Click the “Save” button (commit step)",
    ]
    assert (await stage.done("File Taxi home under Travel")).verified
    assert site.saved == [{"title": "Taxi home", "category": "Travel", "billable": "on"}]
