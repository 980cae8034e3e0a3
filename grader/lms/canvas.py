"""Canvas: a flat zip of `<name>[_LATE]_<user id>_<attachment id>_<file>`."""

import re
from collections import defaultdict
from collections.abc import Iterable

from grader.lms.downloads.classes import Matches, by_pattern
from grader.lms.system import System, Upload
from grader.model.assignment import Assignment
from grader.model.download import Entry, File
from grader.model.gradebook import Gradebook, Row, columns_like
from grader.model.results import Identity
from grader.model.text import one_line

_REST = r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<text>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"(?P<late>(?i:late)_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]+){_REST}")
_NUMBERED = r"(?:_\d\d?(?=(?i:_late)?_\d{3,}_\d+_))?"  # the end of a name such as team_1
_LETTER = r"[\w\x80-\U0010ffff-]"  # Canvas keeps combining marks, which Python's \w leaves out
_NAMED = re.compile(
    rf"(?P<name>{_LETTER}*?{_NUMBERED})(?P<late>_(?i:late))?_(?P<id>[1-9]\d*){_REST}"
)
_RESUBMITTED = re.compile(r"-(\d+|[0-9a-f-]{36})(?=(\.\w+){1,2}$)")


def _match(name: str) -> re.Match[str] | None:
    return _ANONYMOUS.fullmatch(name) or _NAMED.fullmatch(name)


def _match_strictly(name: str) -> re.Match[str] | None:
    found = _match(name)
    # Canvas writes names in lower case, and sends only files.
    return found if found and not re.search("[A-Z]", found["name"]) and "." in name else None


def _entries(download: File, assignment: Assignment, forced: bool) -> list[Entry] | None:
    starter = assignment.folders.get("starter")
    expected = {path.name for path in starter.rglob("*.*")} if starter else set()

    def gather(matches: Matches) -> Iterable[Entry]:
        # Each upload has its own number. These only look alike, as do `pset_3_2026_<student>.zip`.
        uploads = {(found["name"], found["id"], found["attachment"]) for found, _ in matches}
        if matches[1:] and len(uploads) == 1 and not forced:
            return []
        students: dict[str, Matches] = defaultdict(list)
        for found, file in sorted(matches, key=lambda pair: -int(pair[0]["attachment"] or 0)):
            students[found["id"]].append((found, file))
        return [_entry(own, expected) for own in students.values()]

    return by_pattern(download, _match if forced else _match_strictly, gather, forced)


def _entry(uploads: Matches, expected: set[str]) -> Entry:
    """Return one student's entry from their uploads, the latest first."""
    latest = uploads[0][0]
    entry = Entry(f"{latest['name']}_{latest['id']}", [], latest_first=True)
    entry.identity = {"source": "canvas", "late": any(found["late"] for found, _ in uploads)}
    if latest.re is _NAMED:
        entry.identity.update({"name": latest["name"], "lms_id": latest["id"]})
    if latest["attachment"]:
        entry.identity["address"] = f"{latest['id']}_{latest['attachment']}"
    # Other names keep their number, which may be the student's own; imports see past it.
    plain = expected | {found["file"] for found, _ in uploads}
    parts: dict[str, File] = {}
    for found, file in uploads:
        name = found["file"] or found["text"]
        name = original if (original := _RESUBMITTED.sub("", name)) in plain else name
        if parts.setdefault(name, file) is not file:
            entry.remarks.append(f"{one_line(name)} was handed in again, and the later was graded.")
    entry.parts = list(parts.items())
    return entry


def _why_closed(headings: list[str], row: Row, column: int) -> str:
    reasons = {"N/A": "Not assigned this work in Canvas (N/A)", "(READ ONLY)": "Read only"}
    return reasons.get(row.cell(column).upper(), "")


def _is_points_possible(row: Row, column: int) -> bool:
    """That row has a label, in any language, but no id."""
    unnamed = row.cell(0) and not (row.cell(1) or row.cell(2)) and row.cell(column)
    return "points possible" in row.cell(0).lower() or bool(unnamed)


def _imported(headings: list[str], who: set[int], score: int, _: int | None) -> set[int]:
    """Canvas takes any cell that differs, even a blank, as a change of grade."""
    identity = (
        "student|lastname|firstname|(sis user |sis login |integration )?id|root account|section"
    )
    return {*columns_like(f"^({identity})$", headings), score}


def _attempt(who: Identity) -> str:
    """A later upload has a higher number."""
    return who["address"].partition("_")[2].zfill(30) if "address" in who else ""


def _feedback_path(id: str, who: Identity) -> str:
    """Canvas takes the first two numbers for the user and the upload, so the name has none."""
    if "address" not in who:
        return ""
    name = re.sub("[^a-z]|^anon$|^late$", "", id.rpartition("_")[0]) or "student"
    return f"{name if 'lms_id' in who else 'anon'}_{who['address']}_feedback.txt"


_GRADEBOOK = Gradebook(
    recognises=lambda headings, _: (
        {"id", "section"} <= set(headings) and bool({"student", "lastname"} & set(headings))
    ),
    score_columns=lambda headings: columns_like(r"\(\d+\)$", headings),
    maximum=lambda _, rows, column: next(
        (row.cell(column) for row in rows[:3] if _is_points_possible(row, column)), ""
    ),
    own_id="id",
    why_closed=_why_closed,
    imported=_imported,
)
_UPLOAD = Upload(
    "full",
    _feedback_path,
    "No upload is known to attach it to (as with a text entry)",
    "In Canvas, choose Re-Upload Submissions on the assignment. Each upload adds another comment.",
)
CANVAS = System("canvas", _entries, _GRADEBOOK, _UPLOAD, internal_ids=True, attempt=_attempt)
