"""Canvas: a flat zip of `<name>[_LATE]_<user id>_<attachment id>_<file>`."""

import re
from collections import defaultdict
from collections.abc import Iterable

from grader.lms.downloads.classes import Matches, by_pattern
from grader.model.assignment import Assignment
from grader.model.download import Entry, File
from grader.model.hooks import hookimpl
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


@hookimpl
def maze_grader_entries(download: File, assignment: Assignment, forced: bool) -> list[Entry] | None:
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
