"""Brightspace: `<id>-<id> - <name> - <time>`, as a folder or before ` - <file>`."""

import re
from collections.abc import Iterable

from grader.lms.downloads.classes import Matches, by_pattern, note_attempts
from grader.lms.system import System, Upload
from grader.model.assignment import Assignment
from grader.model.dates import read_written_time
from grader.model.download import Entry, File
from grader.model.gradebook import Gradebook, columns_like, part_of
from grader.model.results import Identity

_TIME = (
    r"(?P<time>(?:[^\W\d_]+\.? \d\d?|\d\d? [^\W\d_]+\.?),? \d{4},? \d\d?[:_.]?\d\d(?:\s?[AP]M)?)"
)
_USUAL = re.compile(rf"(?P<id>\d+-\d+) - (?P<name>.+?) ?- {_TIME}(?: - (?P<file>.+))?")
_NUMBERED = re.compile(rf"(?P<id>\d+)_(?P<name>.+?)_{_TIME}_(?P<file>.+)")


def _entries(download: File, assignment: Assignment, forced: bool) -> list[Entry] | None:
    return by_pattern(
        download,
        lambda name: _USUAL.fullmatch(name) or _NUMBERED.fullmatch(name),
        _gather,
        forced,
        extras=("index.html",),
    )


def _gather(matches: Matches) -> Iterable[Entry]:
    # Sources differ on which number is the student's, so both tell students apart.
    students: dict[str, dict[str, list[tuple[str, File]]]] = {}
    names = {}  # at each attempt: the student's, and the folder's
    for found, file in matches:
        names[found["id"], found["time"]] = found["name"], found[0][: found.end("time")]
        path = found["file"] or ("" if file.is_folder else file.name)
        students.setdefault(found["id"], {}).setdefault(found["time"], []).append((path, file))
    for number, attempts in students.items():
        times = {written: read_written_time(written) for written in attempts}
        latest = max(attempts, key=lambda written: times[written] or "")
        name, folder = names[number, latest]
        entry = Entry(f"{name}_{number}", attempts[latest])
        entry.identity = {
            "source": "brightspace",
            "name": name,
            "lms_id": number,
            "address": folder,
        }
        if time := times[latest]:
            entry.identity["time"] = time
        if len(attempts) > 1 and not all(times.values()):
            entry.flag(
                "attempt-unclear", f"Not every attempt's date could be read; {latest} was graded."
            )
        else:
            note_attempts(entry, [parts for time, parts in attempts.items() if time != latest])
        yield entry


def _feedback_path(id: str, who: Identity) -> str:
    name, _, numbers = id.rpartition("_")
    folder = who.get("address", f"{numbers} - {name}")
    return f"{folder}/feedback.html" if re.match(r"\d+-\d+ - ", folder) else ""


def _imported(headings: list[str], who: set[int], score: int, _: int | None) -> set[int]:
    """Its makers say to leave names and emails out."""
    return {*columns_like("^(orgdefinedid|username|end-of-line indicator)$", headings), score}


def _account(who: Identity) -> str:
    """The second number is the assignment's."""
    return who.get("lms_id", "").partition("-")[0]


_GRADEBOOK = Gradebook(
    recognises=lambda headings, _: (
        bool({"orgdefinedid", "username"} & set(headings))
        and bool(columns_like("points grade|end-of-line indicator", headings))
    ),
    score_columns=lambda headings: columns_like(" points grade", headings),
    maximum=lambda headings, _, column: (
        part_of("(pass ?/?fail|selectbox|grade symbol|text grade)", headings[column])
        or part_of(r"maxpoints:([\d.,]+)", headings[column])
    ),
    imported=_imported,
    advice="Importing grades publishes them, so upload any feedback files first.",
)
_UPLOAD = Upload(
    "html",
    _feedback_path,
    "The download lacks Brightspace's two ids",
    "In Brightspace, choose Add Feedback Files, then Publish All Feedback.",
)
BRIGHTSPACE = System(
    "brightspace",
    _entries,
    _GRADEBOOK,
    _UPLOAD,
    account=_account,
    attempt=lambda who: who.get("time", ""),
)
