from hypothesis import given, settings
from hypothesis import strategies as st

from understudy.skills import template

TEXT = st.text("{}:*ab ")


@settings(derandomize=True, deadline=None, database=None)
@given(TEXT, TEXT, TEXT)
def test_text_around_a_hole_and_in_it_stays_text(before, value, after):
    text = template.rename(f"{template.escape(before)}{{a:url}}{template.escape(after)}", "a", "b")

    assert template.holes(text) == [template.Hole("b", "url")]
    assert template.fill(text, lambda _: value) == before + value + after
