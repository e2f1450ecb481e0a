"""The task of the story: its values, how the scripted person does it, and how a skill's parameters bear on it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Self

from understudy.demo.ledger import FIELDS, Claim
from understudy.demo.person import Person
from understudy.skills import template
from understudy.skills.model import Skill


def _claim(*values: str) -> dict[str, str]:
    return dict(zip(FIELDS, values, strict=True))


NAME = "file-expense"
SHOWN = _claim("Bluegate Rail", "Travel", "86.40", "Train to the spring fair")
GOAL = "Claim {amount} paid to {vendor} under {category} for {description}".format(**SHOWN)
OPEN_GOAL = "File an expense claim"  # A person picks their own values, so their goal can name none.
NEW_VALUES = {
    "replay": _claim("Harbourlight Hotels", "Lodging", "249.00", "Two nights for the site visit"),
    "redesign": _claim("Kestrel Software", "Software", "120.75", "Design tool licence"),
    "again": _claim("Copperleaf Catering", "Meals", "58.20", "Breakfast for the workshop"),
    # One word away from a vendor that does exist, so that a guess would be tempting.
    "halt": _claim("Bluegate Air", "Travel", "310.00", "Flight to the autumn fair"),
}
INSTRUCTIONS = (
    "In the browser, press New claim, fill in the form with any values, and press Save.",
    "Then press Read a value on the bar, and click the reference number in the green message.",
    "Finish with Stop on the bar, or Enter here.",
)


async def demonstrate(person: Person, photograph: Callable[[str], Awaitable[None]]) -> None:
    page = person.page
    await person.pause()
    await person.click(page.get_by_role("link", name="New claim"))
    await person.choose(page.get_by_label("Vendor"), SHOWN["vendor"])
    await person.choose(page.get_by_label("Category"), SHOWN["category"])
    await person.type(page.get_by_label("Amount"), SHOWN["amount"])
    await person.type(page.get_by_label("Description"), SHOWN["description"])
    await photograph("The form is filled in, while the bar shows that recording is on.")
    await person.click(page.get_by_role("button", name="Save"))
    reference = page.locator("#saved-ref")
    await reference.wait_for()
    await person.press_on_bar("Read a value")
    await person.point_at(reference)
    await photograph("The reference number is marked as a value to read out.")
    await person.click(reference)
    await person.press_on_bar("Stop")


@dataclass(frozen=True)
class Lesson:
    """What one demonstration taught: the claim that it filed, and the form's field for each parameter."""

    claim: Claim
    fields: dict[str, str]

    @classmethod
    def of(cls, skill: Skill, claim: Claim) -> Self:
        fields = {
            name: step.target.attrs["name"]
            for step in skill.steps
            if step.target and step.target.attrs.get("name") in FIELDS
            for name in template.names(step.value)
        }
        return cls(claim, fields)

    def params(self, values: Mapping[str, str]) -> dict[str, str]:
        return {name: values[field] for name, field in self.fields.items()}

    def expected(self, values: Mapping[str, str]) -> dict[str, str]:
        """What a run with those parameters should file. A field that has none stays as it was shown."""
        return self.claim.values | {field: values[field] for field in self.fields.values()}
