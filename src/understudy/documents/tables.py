"""Reading a CSV file as people and spreadsheets save it."""

import codecs
import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from understudy.core.errors import InputError

MOST_BYTES = 50 * 2**20
SEPARATORS = ",;\t|"
HEADER_REACH = 20  # Rows of titles that may stand above the header.
_TOTAL = re.compile(r"(grand |sub-?)?totals?:?|sum:?", re.IGNORECASE)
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
    separator, header_line, header = _find_header(path, text, column)
    names = [column(cell) for cell in header]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise InputError(f"{path} has two columns for {twice}. Rename or remove one.")
    table = []
    for line, cells in _rows(path, text, separator):
        if line <= header_line or cells == header:
            continue
        if doubt := _doubt(cells, len(header), separator):
            raise InputError(f"Line {line} of {path} {doubt}")
        padded = cells + [""] * len(header)
        table.append(Row(line, {name: cell for name, cell in zip(names, padded, strict=False) if name}))
    return table


def _find_header(path: Path, text: str, column: Callable[[str], str | None]) -> tuple[str, int, list[str]]:
    """The separator, and the header with its line. Of equals, the earlier line and the commoner separator win."""
    candidates = [
        (separator, line, cells)
        for separator in SEPARATORS
        for line, cells in _rows(path, text, separator, HEADER_REACH)
    ]
    if not candidates:
        raise InputError(f"{path} is empty. Give it a header that names the parameters, and a row for each run.")

    def known(cells: list[str]) -> int:
        return sum(column(cell) is not None for cell in cells)

    separator, line, header = max(candidates, key=lambda candidate: (known(candidate[2]), -candidate[1]))
    if not known(header):
        found = ", ".join(f"“{cell[:40]}”" for cell in header[:8])
        raise InputError(f"No column of {path} is named after a parameter; its first row holds {found}.")
    return separator, line, header


def _doubt(cells: list[str], width: int, separator: str) -> str | None:
    """Why a row may not be a record. Entering one that is not would be a wrong write."""
    if any(cells[width:]):
        return f"has more cells than the header. Put quotes around a value with “{separator}” in it."
    if len(cells) == 1 < width:
        return (
            f"has one cell, and the header has {width}. Remove it if it is a note, or else end it with “{separator}”."
        )
    label, *figures = filter(None, cells)
    if _TOTAL.fullmatch(label) and figures and not any(map(str.isalpha, "".join(figures))):
        return "looks like a total of the other rows. Remove it, or call it something else."
    return None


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
