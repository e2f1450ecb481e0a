from urllib.parse import quote, quote_plus

from hypothesis import given, settings
from hypothesis import strategies as st

from understudy.core.redaction import MASK, Redactor


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("abc *~'(%+/é😀", min_size=1).map(lambda text: f"secret{text}word"))
def test_a_secret_is_masked_however_an_address_spells_it(secret):
    spellings = [secret, quote(secret), quote_plus(secret, "*").replace("~", "%7e"), quote(quote(secret), safe="")]

    assert {Redactor([secret]).address(f"/in?key={text}&x=1") for text in spellings} == {f"/in?key={MASK}&x=1"}


def test_a_short_secret_is_left_where_it_is_a_coincidence():
    redactor = Redactor(["admin"])

    assert redactor.address("/admin/?key=admin") == f"/admin/?key={MASK}"
    assert redactor.text("administration") == "administration"
