"""A table in a file, which can be written back with only some cells changed."""

import codecs
import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Protocol

from grader.model.errors import UsageError
from grader.model.files import read_bytes
from grader.model.gradebook import Row
from grader.model.text import encoding_of

MAX_BYTES, MAX_ROWS, MAX_CELLS = 50 * 1024 * 1024, 400_000, 4_000_000
Changes = Mapping[int, Mapping[int, str | Decimal]]  # new cells, by line and column


class Table(Protocol):
    path: Path
    guessed_encoding: str  # if the file does not show how its letters are to be read, or ""
    sheets: Sequence[str]
    layouts: Sequence[str]  # the ways in which it might be read: its delimiters, or its sheets

    def rows(self, layout: str) -> Iterator[Row]:
        """Yield the rows."""

    def written(
        self,
        layout: str,
        rows: Sequence[Row],
        columns: Sequence[int] | None,
        changes: Changes,
        mark: str,
    ) -> bytes:
        """Return a file of these rows, changed. With no columns, it is otherwise as it was.

        `mark` is the decimal mark.
        """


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
        self.path, self._encoding = path, codecs.lookup(encoding_of(data)).name.removesuffix("-sig")
        if self._encoding in ("utf-16", "utf-32"):  # so that it is written back in the same order
            self._encoding += "-le" if data.startswith(b"\xff") else "-be"
        self.guessed_encoding = (
            "" if self._encoding.startswith(("utf", "ascii")) else self._encoding
        )
        try:
            text = data.decode(self._encoding)
        except UnicodeDecodeError:
            raise UsageError(f"{path}: is not text. Export it again, as CSV.") from None
        self._bom = "\ufeff" if text.startswith("\ufeff") else ""
        if max(text.count("\n"), text.count("\r")) > MAX_ROWS:
            raise UsageError(f"{path}: it has over {MAX_ROWS:,} lines. Export just this course.")
        self._lines = io.StringIO(text.removeprefix(self._bom), newline="").readlines()

    def rows(self, layout: str) -> Iterator[Row]:
        reader = csv.reader(self._lines, delimiter=layout, skipinitialspace=layout != "\t")
        first = count = 0
        try:
            for cells in reader:
                if (count := count + len(cells)) > MAX_CELLS:
                    raise UsageError(
                        f"{self.path}: it has over {MAX_CELLS:,} cells. Export fewer columns."
                    )
                yield Row(cells, first + 1, "".join(self._lines[first : reader.line_num]))
                first = reader.line_num
        except csv.Error as error:
            raise UsageError(
                f"{self.path}:{first + 1}: this is not CSV ({error}). Export it again."
            ) from None

    def written(
        self,
        layout: str,
        rows: Sequence[Row],
        columns: Sequence[int] | None,
        changes: Changes,
        mark: str,
    ) -> bytes:
        lines = (
            _line(row, changed_cells(row, columns, changes), layout, mark)
            if columns or row.line in changes
            else row.written
            for row in rows
        )
        return (self._bom + "".join(lines)).encode(self._encoding)


def changed_cells(row: Row, columns: Sequence[int] | None, changes: Changes) -> list[str | Decimal]:
    """Return these cells of a row, or all of them, after the changes."""
    cells: dict[int, str | Decimal] = {**dict(enumerate(row.cells)), **changes.get(row.line, {})}
    return [cells.get(at, "") for at in columns or range(max(cells) + 1)] if cells else []


def _line(row: Row, cells: list[str | Decimal], delimiter: str, mark: str) -> str:
    """Return the cells as a line, with the row's own line end and its habit of quoting."""
    body, out = row.written.rstrip("\r\n"), io.StringIO()
    quote_all = body.startswith('"') and body.count('"') >= 2 * len(row.cells)
    csv.writer(
        out, delimiter=delimiter, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    ).writerow(c if isinstance(c, str) else f"{c.normalize():f}".replace(".", mark) for c in cells)
    return out.getvalue().removesuffix("\r\n") + row.written[len(body) :]
