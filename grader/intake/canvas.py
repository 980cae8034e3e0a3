"""Canvas: a flat zip of `<name>[_LATE]_<user id>_<attachment id>_<file>`."""

import re
from collections.abc import Iterable

from grader.core.assignment import Assignment
from grader.core.download import Entry, File
from grader.core.hooks import hookimpl
from grader.intake.classes import Matches, by_pattern

_REST = r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<text>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"(?P<late>(?i:late)_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]+){_REST}")
_NUMBERED = r"(?:_\d\d?(?=(?i:_late)?_\d{3,}_\d+_))?"  # the end of a name such as team_1
_NAMED = re.compile(rf"(?P<name>[\w-]*?{_NUMBERED})(?P<late>_(?i:late))?_(?P<id>[1-9]\d*){_REST}")
_RESUBMITTED = re.compile(r"-(\d+|[0-9a-f-]{36})(?=\.\w+$)")


def _match(name: str) -> re.Match[str] | None:
    found = _ANONYMOUS.fullmatch(name) or _NAMED.fullmatch(name)
    # Canvas writes names in lower case, and sends only files.
    return found if found and found["name"] == found["name"].lower() and "." in name else None


@hookimpl
def maze_grader_entries(download: File, assignment: Assignment) -> list[Entry] | None:
    starter = assignment.folders.get("starter")
    expected = {path.name for path in starter.rglob("*.*")} if starter else set()

    def gather(matches: Matches) -> Iterable[Entry]:
        # Each upload has its own number. These only look alike, as do `pset_3_2026_<student>.zip`.
        if matches[1:] and len({(f["name"], f["id"], f["attachment"]) for f, _ in matches}) == 1:
            return []
        entries: dict[str, Entry] = {}
        for found, file in matches:
            key = f"{found['name']}_{found['id']}"
            entry = entries.setdefault(key, Entry(key, [], {"source": "canvas", "late": False}))
            entry.identity["late"] |= bool(found["late"])
            if found.re is _NAMED:
                entry.identity.update({"name": found["name"], "lms_id": found["id"]})
            name = found["file"] or found["text"]
            # Other names keep their suffix, which may be the student's own; imports see past it.
            original = _RESUBMITTED.sub("", name)
            entry.parts.append((original if original in expected else name, file))
        return entries.values()

    return by_pattern(download, _match, gather)
