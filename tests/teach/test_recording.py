"""No password is written down, however it comes to be seen."""

import base64
import re
from pathlib import Path

import pytest

from tests.rig.desk import files_holding
from tests.rig.skills import FORM
from understudy.skills.library import Library
from understudy.teach.passwords import passwords_in

SECRET = "plum~tree*9 é"
SHOW = "<button type=button id=show onclick=\"key.type = 'text'\">Show</button>"


def sign_in(method="post", field="type=password", extra=""):
    return f"""<form method={method} action=/in><label>User <input name=user></label>
    <label>Key <input id=key name=key {field}></label>{extra}<button id=go>Sign in</button></form>"""


def signs_in(user="ada"):
    async def show(person):
        await person.type("[name=user]", user)
        await person.type("#key", SECRET)
        await person.click("#go")

    return show


@pytest.mark.parametrize(
    ("page", "user", "given"),
    [
        (sign_in("get"), "ada", {}),
        (sign_in(field="type=password oninput='echo.textContent = value'", extra="<p id=echo></p>"), "ada", {}),
        (sign_in(field="type=text"), "ada", {"password": SECRET}),
        (sign_in(), SECRET, {}),
    ],
    ids=["in an address", "echoed", "in a plain field", "equal to the user name"],
)
async def test_a_password_is_sent_and_kept_nowhere_else(stage, site, home, page, user, given):
    sent = []
    site["/"] = page
    site["/in"] = lambda request: sent.append(request.data) or f"<p role=status>Welcome, {request.data['key']}.</p>"

    skill = await stage.teach(f"Sign in as {user} with {SECRET}", signs_in(user), **given)
    result = await stage.done(**{param.name: user for param in skill.needed})

    assert sent == [{"user": user, "key": SECRET}] * 2
    assert files_holding(home, "plum") == []
    assert "plum" not in repr(result)


async def test_a_password_that_is_shown_half_way_stays_a_secret(stage, site, home):
    site["/"] = sign_in(extra=SHOW)

    async def show(person):
        await person.type("#key", "plum")
        await person.click("#show")
        await person.click("#key")
        await person.press("End")
        await person.keys("-tree")
        await person.click("#go")

    await stage.teach("Sign in", show)
    await stage.done()

    assert site.saved == [{"user": "", "key": "plum-tree"}]
    assert files_holding(home, "plum") == []


async def test_a_password_that_is_named_and_never_typed_is_not_kept(stage, site, home):
    site["/"] = FORM

    async def show(person):
        await person.type("input", "Lunch")
        await person.click("button")

    await stage.teach("With plum-tree, and the password fig9leaf, file Lunch", show, password="plum-tree")

    assert files_holding(home, "plum", "fig9") == []
    assert "plum" not in repr(stage.draft)


async def test_pictures_and_records_do_not_depend_on_the_password(stage, site, home):
    site["/"] = sign_in()
    site["/in"] = lambda sent: f"<p role=status>Welcome.</p><p style='font: 20px monospace'>{sent.data['key']}</p>"
    skill = await stage.teach("Sign in as ada", signs_in())

    def last_picture(result):
        return base64.b64decode(re.findall(r'base64,([^"]+)', Path(result.report).read_text("utf-8"))[-1])

    one, other = [await stage.done(user=secret, key=secret) for secret in ("fig-leaf-1", "oak-bark-2")]

    assert last_picture(one) == last_picture(other)
    assert files_holding(home, "fig-leaf", "oak-bark") == []
    assert Library(home).secret(skill, "key") == SECRET


@pytest.mark.parametrize(
    ("goal", "found"),
    [
        ('Enter the password "fig leaf" and go', ["fig leaf"]),
        ("Sign in (password: hunter2, user ada)", ["hunter2"]),
        ("Reset the password of Ada 2", []),
    ],
)
def test_a_goal_names_a_password_only_where_it_says_so(goal, found):
    assert passwords_in(goal, {"pin_code": "560001"}) == found
