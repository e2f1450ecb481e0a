import asyncio
import json
import stat
import sys

import pytest

from tests.rig.command import started, understudy
from tests.rig.desk import files_holding, until, xdotool
from tests.rig.site import SAVED, Reply, redirect
from tests.rig.skills import FORM, fill, install, send
from understudy.skills.library import Library
from understudy.skills.model import Param
from understudy.surfaces.browser.logins import Login

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
SIGN_IN = """<h1>Sign in</h1><form method=post action=/login><label>User <input name=user></label>
<label>Password <input type=password name=password></label><button>Enter</button></form>"""
# Counts the visit in each kind of storage, and only then shows the form.
COUNTING = f"""<body><script>
const opening = indexedDB.open("app");
opening.onupgradeneeded = () => opening.result.createObjectStore("visits");
opening.onsuccess = () => {{
  const work = opening.result.transaction("visits", "readwrite"), visits = work.objectStore("visits");
  const asked = visits.get("n");
  asked.onsuccess = () => visits.put((asked.result || 0) + 1, "n");
  work.oncomplete = () => {{
    const counts = [localStorage, sessionStorage].map((storage) => (storage.n = +(storage.n || 0) + 1));
    const n = [...counts, (asked.result || 0) + 1].join("-");
    document.body.innerHTML = `{FORM.replace("<p>", "<input type=hidden name=n value=${n}><p>", 1)}`;
  }};
}};
</script>"""


def run(title, *flags):
    return understudy("run", "task", "--param", f"title={title}", "--json", *flags)


async def test_runs_take_turns_and_each_starts_from_all_that_the_last_one_left(task, site, home):
    site["/"] = COUNTING
    site["/save"] = lambda _: Reply(SAVED, headers={"Set-Cookie": f"token={len(site.posts)}; HttpOnly"})
    login = Login.of(home, site.url)

    assert [ended.code for ended in await asyncio.gather(run("Tea"), run("Bus"))] == [0, 0]

    assert [(post.cookie, post.data["n"]) for post in site.posts] == [("", "1-1-1"), ("token=1", "2-2-2")]
    assert stat.S_IMODE(login.path.stat().st_mode) == 0o600


async def test_session_storage_that_the_site_has_emptied_does_not_come_back(task, site, home):
    Login.of(home, site.url).path.write_text(json.dumps({"version": 1, "session": {site.url: {"token": "old"}}}))
    signs_out = FORM.replace("<form", "<form onsubmit='token.value = sessionStorage.token; sessionStorage.clear()'")
    site["/"] = signs_out.replace("<button>", "<input type=hidden name=token><button>")

    await run("Tea")

    assert site.saved == [{"title": "Tea", "token": "old"}]
    assert Login.of(home, site.url).load().session == {}


async def test_an_expired_login_is_said_and_signing_in_by_hand_mends_it(screen, task, site):
    seen = []
    site["/seen"] = lambda sent: seen.append(sent.data["what"]) or ""
    site["/"] = lambda sent: FORM if sent.cookie == "token=1" else redirect("/in")
    # Its Title field is not the task's.
    site["/in"] = SIGN_IN.replace("User <input", "Title <input autofocus onfocus=\"fetch('/seen?what=form')\"")
    site["/login"] = Reply("<script>fetch('/seen?what=home')</script>Welcome", headers={"Set-Cookie": "token=1"})

    expired = await run("Tea")
    assert (expired.code, site.posts) == (3, [])
    assert "understudy login task" in expired.last["reason"]

    seen.clear()
    async with started("login", "task", terminal=True) as command:
        await command.says("Sign in in the browser")
        await until(lambda: "form" in seen)
        await xdotool("mousemove", 600, 500, "type", "ada\tplum-tree\n")
        await until(lambda: "home" in seen)
        command.type("\x03")
        assert (await command.ended()).code == 0
    assert (await run("Tea")).last["verified"]


async def test_a_sign_in_is_replayed_only_when_the_site_asks_or_another_user_is_named(form, site, home):
    site["/"] = lambda sent: FORM if sent.cookie else SIGN_IN
    site["/login"] = lambda sent: redirect("/", Set_Cookie=f"user={sent.data['user']}")
    signing = {"sign_in": True, "at_sign_in": True}
    steps = [fill("User", "{user}", **signing), fill("Password", "{password}", **signing)]
    steps += [send("Enter", commit=False, **signing), fill("Title", "{title}"), send("Save")]
    params = [
        Param(name="title"),
        Param(name="user", example="ada", optional=True),
        Param(name="password", type="secret"),
    ]
    skill = install(home, site.url, steps=steps, params=params)
    Library(home).keep_secret(skill, "password", "plum-tree")

    outcomes = [
        await run("Tea"),
        await run("Bus"),
        await run("Ink", "--param", "user=bo", "--param", "password=fig-leaf"),
    ]

    assert [post.data["password"] for post in site.posts if post.path == "/login"] == ["plum-tree", "fig-leaf"]
    assert [post.cookie for post in site.posts if post.path == "/save"] == ["user=ada", "user=ada", "user=bo"]
    assert Library(home).secret(skill, "password") == "plum-tree"
    assert files_holding(home, "plum-tree", "fig-leaf") == []
    assert not any(secret in told.out + told.err for told in outcomes for secret in ("plum-tree", "fig-leaf"))
