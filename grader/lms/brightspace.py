"""Brightspace: `<id>-<id> - <name> - <time>`, as a folder or before ` - <file>`."""

import re
from collections.abc import Iterable

from grader.lms.downloads.classes import Matches, by_pattern, note_attempts
from grader.model.dates import read_written_time
from grader.model.download import Entry, File
from grader.model.hooks import hookimpl

_TIME = (
    r"(?P<time>(?:[^\W\d_]+\.? \d\d?|\d\d? [^\W\d_]+\.?),? \d{4},? \d\d?[:_.]?\d\d(?:\s?[AP]M)?)"
)
_USUAL = re.compile(rf"(?P<id>\d+-\d+) - (?P<name>.+?) ?- {_TIME}(?: - (?P<file>.+))?")
_NUMBERED = re.compile(rf"(?P<id>\d+)_(?P<name>.+?)_{_TIME}_(?P<file>.+)")


@hookimpl
def maze_grader_entries(download: File, forced: bool) -> list[Entry] | None:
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
