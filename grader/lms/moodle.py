"""Moodle: `<name>_<participant or group id>_assignsubmission_file`, as folders or flat.

Its worksheet is in the teacher's language, so what a column or a cell means is told by its shape.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from grader.lms.downloads.classes import Matches, by_pattern
from grader.lms.system import System, Upload
from grader.model.assignment import Assignment
from grader.model.download import Entry, File
from grader.model.gradebook import Gradebook, Row, columns_like
from grader.model.results import Identity

_NAME = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_+assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_DATES = r"\(.+\)$"  # the headings "Last modified (submission)" and "Last modified (grade)"
_NUMBER = re.compile(r"\d[\d.,\u066b]*")
_FILL_ANYWAY = "(--drafts fills these)"


def _entries(download: File, assignment: Assignment, forced: bool) -> list[Entry] | None:
    return by_pattern(download, _NAME.fullmatch, _gather, forced)


def _gather(matches: Matches) -> Iterable[Entry]:
    entries: dict[str, Entry] = {}
    for found, file in matches:
        key = "_".join(filter(None, (found["name"], found["id"])))
        if key not in entries:
            entry = entries[key] = Entry(key, [], {"source": "moodle", "name": found["name"]})
            if found["id"]:
                entry.identity["lms_id"] = found["id"]
            else:
                entry.flag(
                    "unknown-owner", "Moodle files the work of all who have no group under this."
                )
        entries[key].parts.append((found["file"] or ("" if file.is_folder else file.name), file))
    return entries.values()


def _is_worksheet(headings: list[str], rows: list[Row]) -> bool:
    """Its headings are in the user's language, but each row starts like "Participant 5531"."""
    firsts = [row.cell(0) for row in rows if row.cell(0)]
    words = {found and found[1] for found in (re.fullmatch(r"(\D+?) ?\d+", t) for t in firsts)}
    translated = len(columns_like(_DATES, headings)) > 1 and len(words) == 1 and None not in words
    return translated or ("identifier" in headings and "grade" in headings)


def _worksheet_maximum(headings: list[str], rows: list[Row], column: int) -> str:
    """In any language it follows the grade, and is the same in every row. So does a scale."""
    named = columns_like("^(maximum grade|scale)$", headings)
    beside = named[0] if named else column + 1
    cells = {row.cell(beside) for row in rows} - {"", "-"}
    is_date = beside in columns_like(_DATES, headings)
    unknown = not named and ("grade" in headings or is_date or len(cells) > 1)
    return "" if unknown else min(cells, default="")


def _worksheet_comments(headings: list[str], column: int) -> int | None:
    after_the_dates = max(columns_like(_DATES, headings), default=len(headings)) + 1
    translated = (
        [after_the_dates] if after_the_dates < len(headings) and "grade" not in headings else []
    )
    return next(iter(columns_like("^feedback comments$", headings) or translated), None)


def _maximum_column(headings: list[str], row: Row) -> int:
    """It is the last number before the dates. A scale is followed by one more column."""
    dates = min(columns_like(_DATES, headings), default=len(headings))
    numbers = (at for at in range(dates - 1, dates - 4, -1) if _NUMBER.fullmatch(row.cell(at)))
    return next(numbers, dates - 2)


def _statuses(headings: list[str], row: Row) -> dict[int, str]:
    """Return each cell that may be the status, less what Moodle adds to it, such as how late."""
    columns = columns_like("^status$", headings)
    if not columns and "grade" not in headings:
        before_the_grade = range(1, _maximum_column(headings, row) - 1)
        emails = [at for at in before_the_grade if "@" in row.cell(at)]
        worded = (at for at in before_the_grade if any(map(str.isalpha, row.cell(at))))
        columns = [at for at in worded if at > max(emails, default=0)]
    return {at: re.split(r" -(?: |$)", row.cell(at))[0] for at in columns}


def _brackets(text: str) -> list[bool]:
    """Return, for each character that can be seen but a full stop, whether it is a bracket."""
    kinds = map(unicodedata.category, text)
    return [kind in ("Ps", "Pe") for kind in kinds if kind not in ("Cf", "Po", "Zs")]


def _is_draft(headings: list[str], row: Row) -> bool:
    """Of the statuses, only the draft's ends in a bracket, as "Draft (not submitted)" does."""
    statuses = _statuses(headings, row)
    if "status" not in headings:  # then the second column is probably the name
        statuses.pop(1, None)
    return [_brackets(text)[-1:] for text in statuses.values()] == [[True]]


def _why_closed(headings: list[str], row: Row, column: int) -> str:
    changeable = columns_like("^grade can be changed$", headings)
    return "Locked in Moodle" if any(row.cell(at).lower() == "no" for at in changeable) else ""


def _rows_to_hold(headings: list[str], rows: list[Row], column: int) -> dict[int, str]:
    """Few grades are locked, so of two words in that column the rarer is taken for "No"."""
    held = {}
    dates = min(columns_like(_DATES, headings), default=0) if "grade" not in headings else 0
    at = next(iter(columns_like("^grade can be changed$", headings)), dates - 1)
    words = Counter(row.cell(at).lower() for row in rows if at > column and row.cell(at))
    rarer = {word for word in words if words[word] == min(words.values()) and word != "yes"}
    with_a_status = any(_statuses(headings, row).keys() - {1} for row in rows)
    for row in rows:
        statuses = _statuses(headings, row)
        blank = not all(statuses.values()) or (with_a_status and not statuses.keys() - {1})
        if len(words) > 1 and (word := row.cell(at).lower()) in rarer:
            held[row.line] = f"May be locked in Moodle, going by '{word}' {_FILL_ANYWAY}"
        if blank or any(any(_brackets(text)) for text in statuses.values()):
            held[row.line] = f"It cannot be told whether the work was submitted {_FILL_ANYWAY}"
    return held


def _imported(headings: list[str], who: set[int], score: int, comment: int | None) -> set[int]:
    """The importer needs the date of each grade, and takes any comment that differs as a change."""
    return {0, *who, score, *columns_like(_DATES, headings)[:2], *([comment] if comment else [])}


def _feedback_path(id: str, who: Identity) -> str:
    name = re.sub(r"[_/\\]", " ", id.rpartition("_")[0]).strip(" .~") or "Student"
    return f"{name}_{who['lms_id']}_assignsubmission_file_/feedback.html" if "lms_id" in who else ""


_GRADEBOOK = Gradebook(
    recognises=_is_worksheet,
    score_columns=lambda headings: columns_like("^grade$", headings),
    maximum=_worksheet_maximum,
    own_id="identifier",
    why_closed=_why_closed,
    is_draft=_is_draft,
    comment_column=_worksheet_comments,
    rows_to_hold=_rows_to_hold,
    imported=_imported,
    advice=(
        "Moodle skips each row whose grade or feedback has changed since you exported the "
        "worksheet, as it has if you have uploaded feedback files. Outside English it may skip any "
        'row that has a grade. To replace those too, tick "Allow updating records that have been '
        'modified more recently in Moodle than in the spreadsheet".'
    ),
)
_UPLOAD = Upload(
    "html",
    _feedback_path,
    "The download has no participant or group id",
    'In the assignment\'s settings, tick "Feedback files". Then choose "Upload multiple feedback '
    "files in a zip\", after the worksheet. A team's file is named by its group id, which some "
    "versions take for a participant's: confirm only if Moodle lists the team's own members.",
)
MOODLE = System("moodle", _entries, _GRADEBOOK, _UPLOAD, internal_ids=True)
