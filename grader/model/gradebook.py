"""What a plugin says about one system's gradebook."""

import re
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(slots=True)
class Row:
    cells: list[str]
    line: int
    written: str  # exactly as in the file

    def cell(self, column: int | None) -> str:
        """Return a cell's text, tidied, or "" if there is no such cell."""
        if column is None or column >= len(self.cells):
            return ""
        text = " ".join(self.cells[column].replace("\u200b", "").replace("\ufeff", "").split())
        # How spreadsheets keep leading zeros, and quotes that came after a space.
        return text.removeprefix("=").strip('"') if text.endswith('"') else text.removeprefix("'")


@dataclass(frozen=True)
class Gradebook:
    """The functions are given the headings, in lower case, and the rows below them."""

    recognises: Callable[[list[str], list[Row]], bool]
    # Returns the columns that can take a score.
    score_columns: Callable[[list[str]], list[int]]
    # Returns what the system takes the given column to be out of, as written, or "".
    maximum: Callable[[list[str], list[Row], int], str]
    # The heading of the id that this system's own downloads carry, if they carry one.
    own_id: str | None = None
    # What its first headings would be in English, for a file in another language.
    first_headings: tuple[str, ...] = ()
    # Given one row and the score's column, returns why the system takes no score there, or "".
    why_closed: Callable[[list[str], Row, int], str] = lambda headings, row, column: ""
    # Given one row, returns whether that work was never submitted.
    is_draft: Callable[[list[str], Row], bool] = lambda headings, row: False
    # Returns the column for a comment on the score in the given one, if there is any.
    comment_column: Callable[[list[str], int], int | None] = lambda headings, column: None
    # Headings to add for comments, each with its cell. "{}" is the comment.
    comment_layout: tuple[tuple[str, str], ...] = ()
    # Given all the rows, returns by line why it cannot be told whether some should take a score.
    rows_to_hold: Callable[[list[str], list[Row], int], dict[int, str]] = lambda *_: {}
    # Given the columns that say who a row is, the score's and any comment's, returns those that
    # its importer is to get. Then only the rows that are filled in are written. Without this, the
    # file stays whole.
    imported: Callable[[list[str], set[int], int, int | None], set[int]] | None = None
    advice: str = ""  # on uploading the file


def columns_like(pattern: str, headings: list[str]) -> list[int]:
    """Return the columns in whose headings the pattern is found."""
    return [column for column, heading in enumerate(headings) if re.search(pattern, heading)]


def part_of(pattern: str, heading: str) -> str:
    """Return what the pattern's group finds in a heading, or ""."""
    found = re.search(pattern, heading)
    return found[1] if found else ""
