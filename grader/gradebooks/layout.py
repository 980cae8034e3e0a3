"""What a plugin says about one system's gradebook."""

from collections.abc import Callable
from dataclasses import dataclass

from grader.gradebooks.table import Row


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
