"""Skills written out, for tests that are not about teaching them."""

from understudy.skills.library import Library
from understudy.skills.model import Param, Skill, Step, Success
from understudy.surfaces.target import Target

FORM = "<form method=post action=/save><p><label>Title <input name=title></label><p><button>Save</button></form>"


def fill(label, value, **members):
    return Step(
        id=f"fill-{label.lower()}", do="fill", target=Target(role="textbox", name=label), value=value, **members
    )


def send(label, **members):
    members = {"commit": True, "waits": ["page", "write"], **members}
    return Step(id=f"click-{label.lower()}", do="click", target=Target(role="button", name=label), **members)


def skill_for(address, **members):
    """`task`, which sends `FORM` unless told otherwise."""
    usual = {
        "goal": "File {title}",
        "params": [Param(name="title", example="Lunch")],
        "steps": [fill("Title", "{title}"), send("Save")],
        "success": Success(after="click-save", says="Your changes were saved."),
    }
    return Skill(version=1, name="task", start=f"{address}/", **usual | members)


def install(home, address, **members):
    skill = skill_for(address, **members)
    Library(home).save(skill, "Teach task", "")
    return skill
