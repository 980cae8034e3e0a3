"""Moodle: `<name>_<participant or group id>_assignsubmission_file`, as folders or flat."""

import re
from collections.abc import Iterable

from grader.lms.downloads.classes import Matches, by_pattern
from grader.model.download import Entry, File
from grader.model.hooks import hookimpl

_NAME = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_+assignsubmission_[a-z]+(?:_(?P<file>.*))?")


@hookimpl
def maze_grader_entries(download: File, forced: bool) -> list[Entry] | None:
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
