"""A CSV file that can be written back with only some cells changed."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from grader.core.errors import UsageError
from grader.core.files import read_bytes
from grader.core.gradebook import Row
from grader.core.text import sniff_encoding

MAX_BYTES = 50 * 1024 * 1024
DELIMITERS = ",;\t|"


class Table:
    def __init__(self, path: Path) -> None:
        self.path = path
        data = read_bytes(path, MAX_BYTES)
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise UsageError(f"{path}: this is a workbook or a zip. Save it as CSV, and give that.")
        self._bom, self._encoding = sniff_encoding(data)
        try:
            self._text = data[len(self._bom) :].decode(self._encoding)
        except UnicodeDecodeError:
            raise UsageError(f"{path}: is not valid {self._encoding}. Export it again.") from None

    def rows(self, delimiter: str) -> Iterator[Row]:
        """Yield the rows, as read with that delimiter."""
        lines = io.StringIO(self._text, newline="").readlines()
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t")
        first = 0
        try:
            for cells in reader:
                yield Row(cells, first + 1, "".join(lines[first : reader.line_num]))
                first = reader.line_num
        except csv.Error as error:
            raise UsageError(
                f"{self.path}:{first + 1}: this is not CSV ({error}). Export it again."
            ) from None

    def encode(self, rows: list[Row]) -> bytes:
        """Return the rows in the file's own encoding."""
        return self._bom + "".join(row.written for row in rows).encode(self._encoding)


def set_cell(row: Row, column: int, text: str, delimiter: str) -> None:
    """Change one cell, keeping the row's line end and its habit of quoting."""
    row.cells += [""] * (column + 1 - len(row.cells))
    row.cells[column] = text
    body = row.written.rstrip("\r\n")
    quote_all = body.startswith('"') and body.count('"') >= 2 * len(row.cells)
    out = io.StringIO()
    csv.writer(
        out, delimiter=delimiter, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    ).writerow(row.cells)
    row.written = out.getvalue().removesuffix("\r\n") + row.written[len(body) :]
