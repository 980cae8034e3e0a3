"""A plain folder with an entry for each student, which may be git clones."""

import re
from collections import Counter

from grader.core.assignment import Assignment
from grader.core.download import Entry, File
from grader.core.errors import UsageError
from grader.core.hooks import hookimpl
from grader.intake.classes import contents, layers
from grader.intake.collect import collect, own_entry, source_suffixes
from grader.intake.git import commit_time, is_clone
from grader.intake.tree import DiskFile

_SAMPLE = 12  # entries looked into, to tell a class from one student's work
_CLONES = re.compile(r"(.+)(?:-submissions|_submissions_\d{4}_[\dT_]+)")
_PARTS_OF_A_PROJECT = {"src", "tests"}


@hookimpl(trylast=True)
def maze_grader_entries(download: File, assignment: Assignment) -> list[Entry]:
    if _is_one_student(download, assignment):
        raise UsageError(
            f"{download.name} looks like one student's work, not a class. Use `maze-grader check` "
            "for that, or give `grade` a folder with a folder or zip for each student."
        )
    *outer, inner = layers(download)
    doubtful = isinstance(download, DiskFile) or len(outer) > 1 or inner.name.endswith(".zip")
    if outer and _is_class(inner, assignment, doubtful):
        download = inner
    named = _CLONES.fullmatch(download.name)
    files = [file for file in contents(download) if not (named and file.name == "scores.csv")]
    return [_entry(file, f"{named[1]}-" if named else None) for file in files]


def _entry(file: File, prefix: str | None) -> Entry:
    entry = own_entry(file)
    if file.is_folder and (prefix or is_clone(file)):
        entry.id = entry.id.removeprefix(prefix or "")
        entry.identity = {"source": "git", "lms_id": entry.id}
        if re.search(r"(^|-)group-\d+$", entry.id):
            entry.identity["group"] = entry.id
        if time := commit_time(file):
            entry.identity["time"] = time
    return entry


def _definers(files: list[File], assignment: Assignment) -> list[tuple[File, set[str]]]:
    """Return the entries that define some of what was asked for, with the names of those."""
    roles = assignment.roles.values()
    wanted = {name for role in roles for name in (role.methods if role.module else [role.name])}
    definers = []
    for file in files[:_SAMPLE]:
        code = "\n".join(collect(own_entry(file), assignment.language).files.values())
        if names := wanted.intersection(re.findall(r"(?m)^(?:\w+ +)*?(?:class|def) +(\w+)", code)):
            definers.append((file, names))
    return definers


def _repeats(definers: list[tuple[File, set[str]]]) -> bool:
    return any(n > 1 for n in Counter(name for _, names in definers for name in names).values())


def _is_one_student(folder: File, assignment: Assignment) -> bool:
    files = contents(folder)
    if len(files) > 4 * _SAMPLE:
        return False
    names = {file.name for file in files}
    definers = _definers(files, assignment)
    loose = all(file.name.lower().endswith(source_suffixes()) for file, _ in definers)
    if names & {"maze-grader.yaml", *assignment.packages} and loose:
        return True
    if _repeats(definers):
        return False
    return bool(names & _PARTS_OF_A_PROJECT) or (loose and len(definers) > 1)


def _is_class(folder: File, assignment: Assignment, doubtful: bool) -> bool:
    """A zip usually wraps a class in one folder. Any other wrapper may be a class of one."""
    if _CLONES.fullmatch(folder.name):
        return True
    if _is_one_student(folder, assignment):
        return False
    files = contents(folder)
    packed = [file for file in files if not file.name.lower().endswith(source_suffixes())]
    if doubtful:
        return _repeats(_definers(packed, assignment))
    return len(files) > 1
