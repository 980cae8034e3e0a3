"""The gradebooks of Canvas, Moodle, Blackboard and Brightspace."""

import re
from collections.abc import Mapping

from grader.core.gradebook import Gradebook, Row
from grader.core.hooks import hookimpl


def _matching(pattern: str, headings: list[str]) -> list[int]:
    return [column for column, heading in enumerate(headings) if re.search(pattern, heading)]


def _in_heading(pattern: str, heading: str) -> str:
    found = re.search(pattern, heading)
    return found[1] if found else ""


CANVAS = Gradebook(
    recognises=lambda headings, _: (
        {"id", "section"} <= set(headings) and bool({"student", "lastname"} & set(headings))
    ),
    score_columns=lambda headings: _matching(r"\(\d+\)$", headings),
    maximum=lambda _, rows, column: next(
        (row.cell(column) for row in rows if "points possible" in row.cell(0).lower()), ""
    ),
    own_id="id",
)


def _is_worksheet(headings: list[str], rows: list[Row]) -> bool:
    """Its headings are in the user's language, but each row starts like "Participant 5531"."""
    firsts = [row.cell(0) for row in rows if row.cell(0)]
    words = {found and found[1] for found in (re.fullmatch(r"(\D+?) ?\d+", t) for t in firsts)}
    translated = len(_matching(r"\(.+\)$", headings)) > 1 and len(words) == 1 and None not in words
    return translated or ("identifier" in headings and "grade" in headings)


def _worksheet_maximum(headings: list[str], rows: list[Row], column: int) -> str:
    beside = headings.index("maximum grade") if "maximum grade" in headings else None
    return next((row.cell(beside) for row in rows if row.cell(beside)), "")


MOODLE = Gradebook(
    recognises=_is_worksheet,
    score_columns=lambda headings: _matching("^grade$", headings),
    maximum=_worksheet_maximum,
    own_id="identifier",
)
BLACKBOARD = Gradebook(
    recognises=lambda headings, _: "username" in headings and bool(_matching(r"\|\d+$", headings)),
    score_columns=lambda headings: _matching(r"^(?!(weighted )?total \[).*\|\d+$", headings),
    maximum=lambda headings, _, column: _in_heading(r"total pts: ([\d.,]+)", headings[column]),
    own_id="username",
)
BRIGHTSPACE = Gradebook(
    recognises=lambda headings, _: (
        bool({"orgdefinedid", "username"} & set(headings))
        and bool(_matching("points grade|end-of-line indicator", headings))
    ),
    score_columns=lambda headings: _matching(" points grade", headings),
    maximum=lambda headings, _, column: _in_heading(r"maxpoints:([\d.,]+)", headings[column]),
)


@hookimpl
def maze_grader_gradebooks() -> Mapping[str, Gradebook]:
    return {
        "canvas": CANVAS,
        "moodle": MOODLE,
        "blackboard": BLACKBOARD,
        "brightspace": BRIGHTSPACE,
    }
