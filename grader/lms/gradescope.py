"""Gradescope: a `submission_<id>` folder each, and a YAML file that says whose they are."""

import re
from pathlib import Path

from grader.lms.downloads.classes import contents, layers, stranger
from grader.lms.system import System
from grader.model.assignment import Assignment
from grader.model.download import Entry, File
from grader.model.node import Node
from grader.model.text import decode
from grader.model.yaml_file import parse_yaml

_METADATA = "submission_metadata.yml"
_MOST_BYTES = 256 * 1024 * 1024
_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)(?:\.\d+)? ?(Z|[-+]\d\d:\d\d)?")


def _entries(download: File, assignment: Assignment, forced: bool) -> list[Entry] | None:
    for folder in layers(download):
        files = {file.name: file for file in contents(folder)}
        if metadata := files.pop(_METADATA, None):
            text = re.sub(r"(?m)^\.\.\.[ \t]*$", "", decode(metadata.read(_MOST_BYTES)))
            records = parse_yaml(text, Path(_METADATA), len(text), skip=(":results",)).mapping()
            entries = [_entry(name, node, files.pop(name, None)) for name, node in records.items()]
            return entries + [stranger(file) for file in files.values()]
    return None


def _entry(folder: str, record: Node, file: File | None) -> Entry:
    members = [
        {
            key: person.get(f":{theirs}", "").text()
            for key, theirs in (("name", "name"), ("lms_id", "sid"), ("email", "email"))
        }
        for person in record.get(":submitters", []).sequence()
    ]
    names = [member["email"] or member["lms_id"] or member["name"] for member in members]
    entry = Entry("+".join(sorted(names)) or folder, [], {"source": "gradescope"})
    entry.identity["name"] = ", ".join(member["name"] for member in members)
    if len(members) == 1:
        entry.identity.update({"lms_id": members[0]["lms_id"], "email": members[0]["email"]})
    elif members:
        entry.identity.update({"group": folder, "members": members})
    if time := _time(record):
        entry.identity["time"] = time
        if any((_time(other) or "") > time for other in record.get(":history", []).sequence()):
            entry.remarks.append("A later attempt exists, but this one is the active one.")
    if file:
        entry.parts.append(("" if file.is_folder else file.name, file))
    else:
        entry.problem = f"{folder} is listed, but is not in the download."
    return entry


def _time(record: Node) -> str | None:
    found = _TIME.fullmatch(record.get(":created_at", "").text())
    return found and f"{found[1]}T{found[2]}{(found[3] or '').replace('Z', '+00:00')}"


GRADESCOPE = System("gradescope", _entries)
