"""An element is described on one page, and sought on another. `rel=it` marks the right one, and is no signal."""

# ruff: noqa: E501

import pytest
from msgspec.structs import replace

from understudy.core.embeddings import load_similarity
from understudy.surfaces.describe import sketch
from understudy.surfaces.locate import Found, locate
from understudy.surfaces.target import Target

BUTTONS = "<button rel=it>Save</button> <button>Save and add another</button> <button>Cancel</button>"


def field(label, attributes=""):
    return f"<p><label>{label} <input {attributes}></label></p>"


def marked(screen):
    return next((element for element in screen.elements if element.attrs.get("rel") == "it"), None)


@pytest.fixture
def seek(stage):
    async def seek(before, after, similarity=None):
        async with stage.surface() as surface:
            page = surface.tabs.current
            if isinstance(before, str):
                await page.set_content(before)
                screen = await surface.look()
                before = sketch(screen, marked(screen))
            await page.set_content(after)
            screen = await surface.look()
        expected = marked(screen)
        return locate(before, screen, similarity), expected

    return seek


FOUND = {
    "moved among its neighbours": (BUTTONS, "<a href=/>Cancel</a><p><button>Save and add another</button><input type=submit rel=it value=SAVE>"),
    "given a synonym": (BUTTONS, "<button>Cancel</button><button rel=it>Submit</button><button>Save and add another</button>"),
    "given an object that the page is about": ("<button rel=it>Delete</button>", "<h1>Expenses</h1><button rel=it>Delete expense</button>"),
    "given an icon font": ("<a href=/a rel=it>Add group</a>", "<a href=/b rel=it><span class=material-icons>add</span> Add group</a>"),
    "turned into an icon": ("<button rel=it>Delete</button>", "<button><i class='fa fa-edit'></i></button><button rel=it><i class='fa fa-trash'></i></button>"),
    "turned from an icon into words": ("<button rel=it><i class='fa fa-trash'></i></button>", "<button>Edit</button><button rel=it>Remove</button>"),
    "given a new count": ("<a href=#a rel=it>Inbox (3)</a>", "<a href=#b rel=it>Inbox (12)</a>"),
    "renamed at the same address": ("<a href=/books rel=it>Ledger</a>", "<a href=/x>Help</a><a href=/books rel=it>Accounts</a>"),
    "marked as required": (field("Name:", "rel=it"), field("Company") + field("Name * (required)", "rel=it")),
    "labelled only by the text above": (field("City", "rel=it"), "<div><div>Street</div><input></div><div><div>City</div><input rel=it></div>"),
    "labelled only by the text below": (field("City", "rel=it"), "<div><input><div>Street</div></div><div><input rel=it><div>City</div></div>"),
    "labelled by bare text": (field("City", "rel=it"), "Street: <input> City: <input rel=it> Country: <input>"),
    "unlabelled, after a table of other data": ("<table><tr><td>Year<td>1950</table><input rel=it>", "<table><tr><td>Country<td>Peru</table><input rel=it>"),
    "left with a placeholder": (field("City", "rel=it"), "<input placeholder=Street><input placeholder=City rel=it>"),
    "given its neighbour's id": (field("Email", "id=a rel=it") + field("Phone", "id=b"), field("Phone", "id=a") + field("Email", "id=b rel=it")),
    "shown twice in one form": ("<form><button rel=it>Save</button></form>", "<form><button rel=it>Save</button><p>…</p><button>Save</button></form>"),
    "in a dialog, over its like": ("<dialog open><button rel=it>Delete</button></dialog>", "<button>Delete</button><div role=dialog><button rel=it>Delete</button></div>"),
}  # fmt: skip

REFUSED = {
    "only its neighbours are left": (BUTTONS, "<button>Save and add another</button> <button>Cancel</button>"),
    "its place and id went to its opposite": ("<button id=go rel=it>Approve</button>", "<button id=go>Reject</button>"),
    "the only button destroys": ("<form><button rel=it>Save</button></form>", "<form><button>Delete</button></form>"),
    "the new button does more": ("<button rel=it>Delete</button>", "<button>Delete all</button>"),
    "the new button does less": ("<button rel=it>Save</button>", "<button>Save draft</button>"),
    "the new button acts on something else": ("<h1>Invoice</h1><button rel=it>Delete</button>", "<h1>Invoice</h1><button>Delete account</button>"),
    "the new button says no": ("<button rel=it>Save</button>", "<button>Don't save</button>"),
    "the new button undoes it": ("<button rel=it>Publish</button>", "<button>Unpublish</button>"),
    "another field took its place": (field("Email", "id=a rel=it"), field("Phone", "id=a")),
    "its counterpart took its place": (field("Billing address", "rel=it"), field("Shipping address")),
    "the other half of a name took its place": (field("First name", "rel=it"), field("Last name")),
    "another party took its place": (field("Vendor", "rel=it"), field("Customer")),
    "only a numbered neighbour is left": (field("Line 1", "rel=it") + field("Line 2"), field("Line 2")),
    "there are now two": (field("Street", "rel=it"), field("Street") + field("Street")),
    "another icon of the same font is left": ("<button rel=it><i class='fa fa-fw fa-bolt'></i></button>", "<button><i class='fa fa-fw fa-bomb'></i></button>"),
    "a modal dialog is in the way": ("<button rel=it>Save</button>", "<button>Save</button><div role=dialog aria-modal=true>News</div>"),
}  # fmt: skip


@pytest.mark.parametrize("change", FOUND)
async def test_an_element_is_found_with_no_model_after_it_was(seek, change):
    found, expected = await seek(*FOUND[change])
    assert isinstance(found, Found), found
    assert found.element.ref == expected.ref


@pytest.mark.parametrize("change", REFUSED)
async def test_nothing_is_taken_even_by_meaning_when(seek, change):
    found, _ = await seek(*REFUSED[change], load_similarity())
    assert not isinstance(found, Found), found


async def test_a_new_word_is_found_by_meaning_and_only_with_the_model(seek):
    similarity = load_similarity()
    if similarity is None:
        pytest.skip("the embedding model is not installed")
    pages = field("Job", "rel=it") + field("City"), field("City") + field("Occupation", "rel=it")

    found, expected = await seek(*pages, similarity)
    without, _ = await seek(*pages)

    assert (found.element.ref, found.rung) == (expected.ref, "meaning")
    assert "“Occupation”" in without.why


DELETE = Target(role="button", name="Delete", within="Ada", attrs={"tag": "button"})
LISTS = {
    "table": ("<table>{}</table>", "<tr><td>{name}</td><td>{button}</td></tr>"),
    "list": ("<ul>{}</ul>", "<li><b>{name}</b> <i>new</i> {button}</li>"),
    "cards": ("<div>{}</div>", "<div class=card><div class=top><p class=who>{name}</p><p>today</p></div><div>{button}</div></div>"),
    "bare divs": ("<div>{}</div>", "<div><span>{name}</span><span>today</span>{button}</div>"),
}  # fmt: skip


def rows(kind, *people):
    frame, row = LISTS[kind]
    return frame.format("".join(row.format(name=name, button=button) for name, button in people))


@pytest.mark.parametrize("kind", LISTS)
async def test_a_row_is_known_by_its_exact_value(seek, kind):
    other, own = "<button>Delete</button>", "<button rel=it>Delete</button>"
    found, expected = await seek(DELETE, rows(kind, ("Ada Lovelace", other), ("Ada", own), ("Adam", other)))
    assert found.element.ref == expected.ref


@pytest.mark.parametrize("kind", LISTS)
@pytest.mark.parametrize(
    "people",
    [
        [("Adam", "<button>Delete</button>"), ("Ada Lovelace", "<button>Delete</button>")],
        [("Ada", "<em>locked</em>"), ("Bo", "<button>Delete</button>")],
        [("Ada", "<button>Delete</button>"), ("Ada", "<button>Delete</button>")],
    ],
    ids=["only longer names", "its row has no button", "two rows have the value"],
)
async def test_no_other_row_is_taken(seek, kind, people):
    found, _ = await seek(DELETE, rows(kind, *people))
    assert not isinstance(found, Found), found


async def test_a_value_in_another_column_is_not_the_row(seek):
    table = "<table><tr><th>Owner<th>Reviewer<th></tr><tr><td>Bo<td>Ada<td><button>Delete</button></table>"
    found, _ = await seek(replace(DELETE, within_column="Owner"), table)
    assert "no row holds “Ada”" in found.why


async def test_of_two_names_that_differ_in_case_the_exact_one_is_taken(seek):
    found, expected = await seek(
        Target(role="button", name="ok", exact=True), "<button>Ok</button><button rel=it>ok</button>"
    )
    assert found.element.ref == expected.ref
