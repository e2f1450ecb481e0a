"""Reading a CSV file as people and spreadsheets save it."""

import codecs
import csv
import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from understudy.core.errors import InputError

MOST_BYTES = 50 * 2**20
SEPARATORS = ",;\t|"
HEADER_REACH = 20  # Rows of titles that may stand above the header.
_MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]


def read_table(path: Path, column: Callable[[str], str | None]) -> list[Row]:
    """The rows of a table, with their cells under the names that `column` gives their headers.

    The header is the row that names most columns. Columns that `column` does not know are left out.
    """
    text = _decode(path)
    candidates = [(separator, _rows(path, text, separator, HEADER_REACH)) for separator in SEPARATORS]
    known, _, separator, header_line, header = max(
        (
            (sum(column(cell) is not None for cell in cells), (-line, -rank), separator, line, cells)
            for rank, (separator, rows) in enumerate(candidates)
            for line, cells in rows
        ),
        default=(0, (0, 0), ",", 0, []),
    )
    if not known:
        found = ", ".join(f"“{cell[:40]}”" for cell in header[:8]) or "nothing"
        raise InputError(f"No column of {path} is named after a parameter; its first row holds {found}.")
    names = [column(cell) for cell in header]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise InputError(f"{path} has two columns for {twice}. Rename or remove one.")
    table = []
    for line, cells in _rows(path, text, separator):
        if line <= header_line or cells == header:
            continue
        if any(cells[len(header) :]):
            raise InputError(
                f"Line {line} of {path} has more cells than the header. "
                f"Put quotes around a value with “{separator}” in it."
            )
        padded = cells + [""] * len(header)
        table.append(Row(line, {name: cell for name, cell in zip(names, padded, strict=False) if name}))
    return table


def _decode(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Give the path of a CSV file.") from error
    if len(data) > MOST_BYTES:
        raise InputError(f"{path} is larger than {MOST_BYTES // 2**20} MB. Split it into several files.")
    encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), "utf-8")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = "" if b"\0" in data else _legacy(data)
    if "\0" in text or (data.removeprefix(codecs.BOM_UTF8) and not text):
        raise InputError(f"{path} is not text in an encoding that can be told for sure. Save it as CSV UTF-8.")
    return text


def _legacy(data: bytes) -> str:
    """Western European text from Windows. Other code pages read as runs of accented letters, and are refused."""
    try:
        text = data.decode("cp1252")
    except UnicodeDecodeError:
        return ""
    strange = any(
        not text[index : index + 3].encode("ascii", "ignore") for index in range(len(text) - 2) if text[index] > "~"
    )
    return "" if strange else text


def _rows(path: Path, text: str, separator: str, most: int | None = None) -> list[tuple[int, list[str]]]:
    """The rows that are not empty, each with the line on which it starts."""
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=most is None
    )
    rows, line = [], 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                rows.append((line, [cell.strip() for cell in cells]))
            line = reader.line_num + 1
            if len(rows) == most:
                break
    except csv.Error as error:
        if most is None:
            raise InputError(f"Line {line} of {path} is not valid CSV ({error}). Check its quotes.") from error
    return rows
