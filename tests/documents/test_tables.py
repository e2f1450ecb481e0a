import pytest

from understudy.core.errors import InputError
from understudy.documents.tables import read_table


def rows_of(tmp_path, data):
    (tmp_path / "rows.csv").write_bytes(data)
    table = read_table(tmp_path / "rows.csv", lambda header: header.lower() if header.lower() in {"a", "b"} else None)
    return [row.cells for row in table]


@pytest.mark.parametrize(
    "data",
    [
        'a,b\nCafé,"1,5"\n'.encode(),
        "A;B;other\r\nCafé;1,5;x\r\n;;\r\n".encode("cp1252"),
        "Expenses\n\na\tb\nCafé\t1,5".encode("utf-16"),
        "sep=;\rb;a\r1,5; Café \r".encode("utf-8-sig"),
    ],
)
def test_a_table_is_read_however_it_was_saved(tmp_path, data):
    assert rows_of(tmp_path, data) == [{"a": "Café", "b": "1,5"}]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"a,b\nTea,2\nTotal,2\n", "Line 3 .* total"),
        (b"a,b\nTea,2\nExported on Monday\n", "Line 3 .* a note"),
        (b"x,y\n1,2\n", "No column"),
        (b"a,A\n1,2\n", "two columns"),
        (b"a,b\n1,2,5\n", "Line 2 .* more cells"),
        (b'a,b\n1,"2\n3,4\n', "Line 2 .* quotes"),
        ("a,b\nПривет,1\n".encode("cp1251"), "CSV UTF-8"),
        (b"PK\x03\x04\x00\x00", "CSV UTF-8"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(tmp_path, data, cause):
    with pytest.raises(InputError, match=cause):
        rows_of(tmp_path, data)
