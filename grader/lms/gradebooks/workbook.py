"""A table in an Excel workbook."""

import io
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl import load_workbook

from grader.lms.gradebooks.table import MAX_BYTES, Changes, changed_cells
from grader.model.errors import UsageError
from grader.model.gradebook import Row

_MOST_CELLS = 2_000_000


class Workbook:
    """Implements `grader.lms.gradebooks.table.Table`."""

    guessed_encoding = ""

    def __init__(self, path: Path, data: bytes) -> None:
        self.path, self._data = path, data
        with self._reading():
            if (
                sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
                > MAX_BYTES
            ):
                raise ValueError(f"it unpacks to over {MAX_BYTES >> 20} MB")
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            self._values: Any = book
            shown = [s.title for s in self._values.worksheets if s.sheet_state == "visible"]
            active = getattr(book.active, "title", "")
        self.sheets: Sequence[str] = sorted(shown, key=lambda title: title != active)
        self.layouts: Sequence[str] = self.sheets

    def rows(self, layout: str) -> Iterator[Row]:
        sheet, count, rows = self._values[layout], 0, []
        with self._reading():
            sheet.reset_dimensions()  # which some programs state wrongly
            for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
                if (count := count + len(values) + 1) > _MOST_CELLS:
                    raise ValueError(f"it has over {_MOST_CELLS:,} cells")
                if values:
                    rows.append(Row(list(map(_text, values)), line, ""))
        return iter(rows)

    def written(
        self,
        layout: str,
        rows: Sequence[Row],
        columns: Sequence[int] | None,
        changes: Changes,
        mark: str,
    ) -> bytes:
        out = io.BytesIO()
        with self._reading():
            if columns:
                book: Any = openpyxl.Workbook()
                book.active.title = layout
                for line, row in enumerate(rows, 1):
                    for at, value in enumerate(changed_cells(row, columns, changes), 1):
                        cell = book.active.cell(line, at, value)
                        cell.data_type = "s" if isinstance(value, str) else "n"  # never a formula
            else:
                book = load_workbook(io.BytesIO(self._data))  # this time with its formulas
                for line, cells in changes.items():
                    for column, value in cells.items():
                        book[layout].cell(line, column + 1).value = value
            book.save(out)
        return out.getvalue()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                yield
        except Exception as error:  # a damaged workbook can raise almost anything
            raise UsageError(
                f"{self.path}: cannot be read as a workbook ({error}). Save it as CSV."
            ) from None


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value:%d %b %Y %H:%M}"
    return "" if value is None else str(value)
