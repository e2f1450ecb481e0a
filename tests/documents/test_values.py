import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from understudy.core.errors import InputError
from understudy.documents import values

quick = settings(derandomize=True, deadline=None, database=None)


@quick
@given(
    st.dates(datetime.date(1969, 1, 1), datetime.date(2068, 12, 31)),
    st.sampled_from(["dd/MM/yyyy", "M/d/yy", "d.M.yyyy", "do MMMM yyyy", "MMM d, yyyy", "yyyy-MM-dd"]),
)
def test_a_date_is_read_back(day, pattern):
    assert values.parse("date", values.write("date", str(day), pattern), pattern) == str(day)


@quick
@given(st.times(), st.sampled_from(["HH:mm", "h:mm a", "hh:mma"]))
def test_a_time_is_read_back(moment, pattern):
    assert values.parse("time", values.write("time", f"{moment:%H:%M}", pattern), pattern) == f"{moment:%H:%M}"


@quick
@given(st.decimals(-(10**9), 10**9, places=3), st.sampled_from(["0.#", "#,##0.00", "#.##0,00", "# ##0,#", "#'##0.#"]))
def test_a_number_is_read_back_unrounded(number, pattern):
    plain = values.parse("number", f"{number:f}", "0.#")

    assert values.parse("number", values.write("number", plain, pattern), pattern) == plain


@pytest.mark.parametrize(("kind", "text"), [("date", "01/02/2024"), ("number", "1,234")])
def test_a_value_with_two_readings_is_refused(kind, text):
    with pytest.raises(InputError, match="could mean"):
        values.parse(kind, text)
