"""Blackboard: `<assignment>_<username>_attempt_<time>_<file>`, and a receipt for each attempt."""

import os
import re
from collections.abc import Iterable

from grader.lms.downloads.classes import Matches, by_pattern, note_attempts
from grader.model.download import Entry, File, Unreadable
from grader.model.hooks import hookimpl
from grader.model.text import decode

# The word "attempt" may be translated.
_NAME = re.compile(r"(?P<who>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")
_RECEIPT_BYTES = 1 << 20


@hookimpl
def maze_grader_entries(download: File, forced: bool) -> list[Entry] | None:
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
