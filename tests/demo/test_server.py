from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest

from understudy.demo.server import INPUT_NAMES, ExpenseApp

VALUES = {"vendor": "Bluegate Rail", "category": "Travel", "amount": "12.5", "description": "</textarea><b>x"}
FORMS = {"classic": "/claims/new", "redesign": "/compose"}


@pytest.fixture(params=FORMS)
def app(request):
    with ExpenseApp(request.param) as started:
        yield started


def ask(app, path, values=None):
    connection = HTTPConnection(urlsplit(app.url).netloc)
    body = values and urlencode({INPUT_NAMES[app.look][field]: value for field, value in values.items()})
    connection.request("POST" if values else "GET", path, body)
    with connection.getresponse() as response:
        return response.status, response.headers["Location"] or response.read().decode()


def test_a_saved_claim_is_shown_with_its_reference_and_its_text_escaped(app):
    _, location = ask(app, FORMS[app.look], VALUES)
    claim, (_, page) = app.ledger.claims[-1], ask(app, location)
    assert claim.values == VALUES | {"amount": "12.50"}
    assert page.count(claim.reference) == 2
    assert "&lt;b&gt;x" in page
    assert "//" not in page


@pytest.mark.parametrize(
    "wrong", [{"vendor": "Nobody"}, {"category": ""}, {"amount": "0"}, {"amount": "NaN"}, {"description": "x" * 201}]
)
def test_a_faulty_form_comes_back_and_is_not_kept(app, wrong):
    before = app.ledger.claims
    status, page = ask(app, FORMS[app.look], VALUES | wrong)
    assert (status, app.ledger.claims, app.submissions) == (422, before, 1)
    assert 'role="alert"' in page
    assert "<b>x" not in page


def test_nothing_else_is_served(app):
    assert [ask(app, path)[0] for path in ("/classic.html", "/../server.py")] == [404, 404]
