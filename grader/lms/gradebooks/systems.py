"""The gradebooks of Canvas, Moodle, Blackboard and Brightspace."""

import re
from collections.abc import Mapping

from grader.model.gradebook import Gradebook, Row
from grader.model.hooks import hookimpl

# Moodle writes its worksheet in the teacher's language.
_NO = "no nein non não nee nej nei ne nie ei nem nu tidak không いいえ 否 아니오"
_NO += " hayır нет ні όχι לא لا"  # noqa: RUF001
_DRAFT = re.compile(
    "(draft|entwurf|brouillon|borrador|esborrany|bozza|rascunho|concept|utkast|kladde|luonnos"
    "|kladwerk|trabalho em curso|juodraštis|zirriborroa|draf|مسودة"
    r"|wersja robocza|návrh|taslak|черновик|чернетка|下書き|草稿)\s*($|[-(\uff08])"
)


def _matching(pattern: str, headings: list[str]) -> list[int]:
    return [column for column, heading in enumerate(headings) if re.search(pattern, heading)]


def _in_heading(pattern: str, heading: str) -> str:
    found = re.search(pattern, heading)
    return found[1] if found else ""


def _canvas_closed(headings: list[str], row: Row, column: int) -> str:
    reasons = {"N/A": "Not assigned this work in Canvas (N/A)", "(READ ONLY)": "Read only"}
    return reasons.get(row.cell(column).upper(), "")


CANVAS = Gradebook(
    recognises=lambda headings, _: (
        {"id", "section"} <= set(headings) and bool({"student", "lastname"} & set(headings))
    ),
    score_columns=lambda headings: _matching(r"\(\d+\)$", headings),
    maximum=lambda _, rows, column: next(
        (row.cell(column) for row in rows[:3] if _is_points_possible(row, column)), ""
    ),
    own_id="id",
    why_closed=_canvas_closed,
)


def _is_points_possible(row: Row, column: int) -> bool:
    """That row has a label, in any language, but no id."""
    unnamed = row.cell(0) and not (row.cell(1) or row.cell(2)) and row.cell(column)
    return "points possible" in row.cell(0).lower() or bool(unnamed)


def _is_worksheet(headings: list[str], rows: list[Row]) -> bool:
    """Its headings are in the user's language, but each row starts like "Participant 5531"."""
    firsts = [row.cell(0) for row in rows if row.cell(0)]
    words = {found and found[1] for found in (re.fullmatch(r"(\D+?) ?\d+", t) for t in firsts)}
    translated = len(_matching(r"\(.+\)$", headings)) > 1 and len(words) == 1 and None not in words
    return translated or ("identifier" in headings and "grade" in headings)


def _worksheet_maximum(headings: list[str], rows: list[Row], column: int) -> str:
    """In any language it follows the grade, and is the same in every row. So does a scale."""
    named = _matching("^(maximum grade|scale)$", headings)
    beside = named[0] if named else column + 1
    cells = {row.cell(beside) for row in rows} - {"", "-"}
    is_date = beside in _matching(r"\(.+\)$", headings)
    unknown = not named and ("grade" in headings or is_date or len(cells) > 1)
    return "" if unknown else min(cells, default="")


def _worksheet_closed(headings: list[str], row: Row, column: int) -> str:
    beside = _matching("^grade can be changed$", headings) or range(column + 1, column + 4)
    return "Locked in Moodle" * any(row.cell(at).lower() in _NO.split() for at in beside)


def _worksheet_comments(headings: list[str], column: int) -> int | None:
    after_the_dates = max(_matching(r"\(.+\)$", headings), default=len(headings)) + 1
    translated = [after_the_dates] * (after_the_dates < len(headings) and "grade" not in headings)
    return next(iter(_matching("^feedback comments$", headings) or translated), None)


MOODLE = Gradebook(
    recognises=_is_worksheet,
    score_columns=lambda headings: _matching("^grade$", headings),
    maximum=_worksheet_maximum,
    own_id="identifier",
    why_closed=_worksheet_closed,
    is_draft=lambda headings, row: any(
        _DRAFT.match(row.cell(at).lower()) for at in _matching("^status$", headings) or range(1, 7)
    ),
    comment_column=_worksheet_comments,
)


def _is_grade_center(headings: list[str], rows: list[Row]) -> bool:
    """In any language: family name, given name and username, and later `Title [...] |id`."""
    translated = min(_matching(r"\[.+\] *\|\d+$", headings), default=0) >= 3
    return translated or ("username" in headings and bool(_matching(r"\|\d+$", headings)))


def _grade_center_maximum(headings: list[str], rows: list[Row], column: int) -> str:
    """A column that shows letters or percentages takes those, and not points."""
    stated = _in_heading(r"\[[^\[\]:]*: *(\d[^\[\]]*)\] *\|\d+$", headings[column])
    in_points = not re.search("/|letter|text|per[cs]|pro[zc]ent|por[cs]|pourcent|%", stated)
    return _in_heading(r"([\d.,]+)", stated) if in_points else stated


BLACKBOARD = Gradebook(
    recognises=_is_grade_center,
    # A total is "up to" so many points.
    score_columns=lambda headings: _matching(
        r"^(?!(weighted )?total \[|.*\[[^\]]*: *[^\d\s][^\]]*\] *\|).*\|\d+$", headings
    ),
    maximum=_grade_center_maximum,
    own_id="username",
    first_headings=("lastname", "firstname", "username"),
    comment_column=lambda headings, column: next(
        (
            at
            for at in _matching("^feedback to (learner|user)$", headings)
            if column < at < column + 5
        ),
        None,
    ),
    comment_layout=(
        *(("Grading Notes", ""), ("Notes Format", "SMART_TEXT")),
        *(("Feedback to Learner", "{}"), ("Feedback Format", "SMART_TEXT")),
    ),
)
BRIGHTSPACE = Gradebook(
    recognises=lambda headings, _: (
        bool({"orgdefinedid", "username"} & set(headings))
        and bool(_matching("points grade|end-of-line indicator", headings))
    ),
    score_columns=lambda headings: _matching(" points grade", headings),
    maximum=lambda headings, _, column: (
        _in_heading("(pass ?/?fail|selectbox|grade symbol|text grade)", headings[column])
        or _in_heading(r"maxpoints:([\d.,]+)", headings[column])
    ),
)


@hookimpl
def maze_grader_gradebooks() -> Mapping[str, Gradebook]:
    return {
        "canvas": CANVAS,
        "moodle": MOODLE,
        "blackboard": BLACKBOARD,
        "brightspace": BRIGHTSPACE,
    }
