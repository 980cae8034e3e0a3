"""Blackboard: `<assignment>_<username>_attempt_<time>_<file>`, and a receipt for each attempt."""

import os
import re
from collections.abc import Iterable

from grader.lms.downloads.classes import Matches, by_pattern, note_attempts
from grader.lms.system import System
from grader.model.assignment import Assignment
from grader.model.download import Entry, File, Unreadable
from grader.model.gradebook import Gradebook, Row, columns_like, part_of
from grader.model.text import decode

# The word "attempt" may be translated.
_NAME = re.compile(r"(?P<who>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")
_RECEIPT_BYTES = 1 << 20


def _entries(download: File, assignment: Assignment, forced: bool) -> list[Entry] | None:
    return by_pattern(download, _NAME.fullmatch, _gather, forced)


def _gather(matches: Matches) -> Iterable[Entry]:
    students: dict[str, Matches] = {}
    for found, file in matches:
        students.setdefault(found["who"], []).append((found, file))
    # Both the assignment's name and a username may hold underscores.
    title = os.path.commonprefix(list(students)).rpartition("_")[0]  # noqa: RUF071
    for who, files in students.items():
        times = sorted({found["time"] for found, _ in files})
        latest = [(found, file) for found, file in files if found["time"] == times[-1]]
        receipt = "".join(_text(file) for found, file in latest if not found["file"])
        person = re.match(r"[^:\n]+: (.*) \((.+)\)\s*$", receipt.partition("\n")[0])
        username = who.removeprefix(f"{title}_")
        if person and who.endswith(f"_{person[2]}"):
            username = person[2]
        entry = Entry(username, [], {"source": "blackboard", "lms_id": username})
        entry.identity["time"] = f"{times[-1][:10]}T{times[-1][11:].replace('-', ':')}"
        if person:
            entry.identity["name"] = person[1]
        # The last such line, because a student's comment comes before it and may imitate it.
        listed = re.findall(
            r"Original filename: (.*)\n\s*Filename: (.*)", receipt.rpartition("\nFiles:")[2]
        )
        originals = {
            stored.strip(): re.split(r"[/\\]", name.strip())[-1] for name, stored in listed
        }
        entry.parts = [
            (originals.get(file.name) or found["file"], file)
            for found, file in latest
            if found["file"]
        ]
        attempts = (
            [(m["file"], f) for m, f in files if m["time"] == t and m["file"]] for t in times
        )
        note_attempts(entry, list(attempts)[:-1])
        yield entry


def _text(file: File) -> str:
    try:
        return "" if file.is_folder else decode(file.read(_RECEIPT_BYTES))
    except Unreadable:
        return ""  # the file names say enough


def _is_grade_center(headings: list[str], rows: list[Row]) -> bool:
    """In any language: family name, given name and username, and later `Title [...] |id`."""
    translated = min(columns_like(r"\[.+\] *\|\d+$", headings), default=0) >= 3
    return translated or ("username" in headings and bool(columns_like(r"\|\d+$", headings)))


def _grade_center_maximum(headings: list[str], rows: list[Row], column: int) -> str:
    """A column that shows letters or percentages takes those, and not points."""
    stated = part_of(r"\[[^\[\]:]*: *(\d[^\[\]]*)\] *\|\d+$", headings[column])
    in_points = not re.search("/|letter|text|per[cs]|pro[zc]ent|por[cs]|pourcent|%", stated)
    return part_of(r"([\d.,]+)", stated) if in_points else stated


def _comment_column(headings: list[str], score: int) -> int | None:
    """It is among the four columns that follow its score, if no other score comes between."""
    next_score = min((at for at in columns_like(r"\|\d+$", headings) if at > score), default=10**9)
    named = columns_like("^feedback to (learner|user)$", headings)
    return next((at for at in named if score < at < min(score + 5, next_score)), None)


def _imported(headings: list[str], who: set[int], score: int, comment: int | None) -> set[int]:
    scores = columns_like(r"\|\d+$", headings)
    notes = range(score + 1, min(comment + 2, len(headings))) if comment is not None else ()
    return {*who, score, *(at for at in notes if at not in scores)}


_GRADEBOOK = Gradebook(
    recognises=_is_grade_center,
    # A total is "up to" so many points.
    score_columns=lambda headings: columns_like(
        r"^(?!(weighted )?total \[|.*\[[^\]]*: *[^\d\s][^\]]*\] *\|).*\|\d+$", headings
    ),
    maximum=_grade_center_maximum,
    own_id="username",
    first_headings=("lastname", "firstname", "username"),
    comment_column=_comment_column,
    comment_layout=(
        *(("Grading Notes", ""), ("Notes Format", "SMART_TEXT")),
        *(("Feedback to Learner", "{}"), ("Feedback Format", "SMART_TEXT")),
    ),
    imported=_imported,
)
BLACKBOARD = System("blackboard", _entries, _GRADEBOOK, attempt=lambda who: who.get("time", ""))
