"""A table in a file, which can be written back with only some cells changed."""

import csv
import io
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Protocol

from grader.model.errors import UsageError
from grader.model.files import read_bytes
from grader.model.gradebook import Row
from grader.model.text import encoding_of

MAX_BYTES = 50 * 1024 * 1024
Cell = tuple[Row, int]  # and its column


class Table(Protocol):
    path: Path
    sheets: Sequence[str]
    layouts: Sequence[str]  # the ways in which it might be read: its delimiters, or its sheets

    def rows(self, layout: str) -> Iterator[Row]:
        """Yield the rows."""

    def changed(self, layout: str, cells: Sequence[tuple[Cell, str | Decimal]], mark: str) -> bytes:
        """Return the file with these cells set. `mark` is the decimal mark."""


def open_table(path: Path) -> Table:
    """Return the table in a CSV file or an Excel workbook."""
    data = read_bytes(path, MAX_BYTES)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UsageError(f"{path}: this is an old or locked workbook. Save it as CSV or as .xlsx.")
    if data.startswith(b"PK\x03\x04"):
        from grader.lms.gradebooks.workbook import Workbook  # slow to import

        return Workbook(path, data)
    return TextTable(path, data)


class TextTable:
    sheets: Sequence[str] = ()
    layouts: Sequence[str] = ",;\t|"

    def __init__(self, path: Path, data: bytes) -> None:
        self.path, self._encoding = path, encoding_of(data)
        if self._encoding in ("utf_16", "utf_32"):  # so that it is written back in the same order
            self._encoding += "_le" if data.startswith(b"\xff") else "_be"
        try:
            text = data.decode(self._encoding)
        except UnicodeDecodeError:
            raise UsageError(f"{path}: is not text. Export it again, as CSV.") from None
        self._bom = "\ufeff" * text.startswith("\ufeff")
        self._lines = io.StringIO(text.removeprefix(self._bom), newline="").readlines()

    def rows(self, layout: str) -> Iterator[Row]:
        reader = csv.reader(self._lines, delimiter=layout, skipinitialspace=layout != "\t")
        first = 0
        try:
            for cells in reader:
                yield Row(cells, first + 1, "".join(self._lines[first : reader.line_num]))
                first = reader.line_num
        except csv.Error as error:
            raise UsageError(
                f"{self.path}:{first + 1}: this is not CSV ({error}). Export it again."
            ) from None

    def changed(self, layout: str, cells: Sequence[tuple[Cell, str | Decimal]], mark: str) -> bytes:
        rows = {row.line: row for row in self.rows(layout)}
        for (row, column), value in cells:
            text = value if isinstance(value, str) else f"{value.normalize():f}".replace(".", mark)
            _set_cell(rows[row.line], column, text, layout)
        return (self._bom + "".join(row.written for row in rows.values())).encode(self._encoding)


def _set_cell(row: Row, column: int, text: str, delimiter: str) -> None:
    """Change one cell, keeping the row's line end and its habit of quoting."""
    body = row.written.rstrip("\r\n")
    quote_all = body.startswith('"') and body.count('"') >= 2 * len(row.cells)
    row.cells += [""] * (column + 1 - len(row.cells))
    row.cells[column] = text
    out = io.StringIO()
    csv.writer(
        out, delimiter=delimiter, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    ).writerow(row.cells)
    row.written = out.getvalue().removesuffix("\r\n") + row.written[len(body) :]
