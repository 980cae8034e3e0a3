"""A plain folder with an entry for each student, which may be git clones."""

import re
from collections import Counter
from pathlib import PurePosixPath

from grader.languages.runner import language_of
from grader.lms.downloads.archives import archive_suffix
from grader.lms.downloads.classes import contents, layers
from grader.lms.downloads.collect import collect, own_entry, source_suffixes
from grader.lms.downloads.git import commit_time, is_clone
from grader.lms.downloads.tree import DiskFile
from grader.model.assignment import Assignment
from grader.model.download import Entry, File
from grader.model.errors import UsageError
from grader.model.hooks import hookimpl

_SAMPLE = 12  # entries looked into, to tell a class from one student's work
_CLONES = re.compile(r"(.+)(?:-submissions|_submissions_\d{4}_[\dT_]+)")
_PARTS_OF_A_PROJECT = {"src", "tests"}


@hookimpl(trylast=True)
def maze_grader_entries(download: File, assignment: Assignment, forced: bool) -> list[Entry]:
    if not forced and _is_one_student(download, assignment):
        raise UsageError(
            f"{download.name} looks like one student's work, not a class. Use `maze-grader check` "
            "for that, or give `grade` a folder with a folder or zip for each student."
        )
    *outer, inner = layers(download)
    doubtful = isinstance(download, DiskFile) or len(outer) > 1 or archive_suffix(inner.name)
    if outer and _is_class(inner, assignment, bool(doubtful)):
        download = inner
    named = _CLONES.fullmatch(download.name)
    files = [file for file in contents(download) if not (named and file.name == "scores.csv")]
    entries = [_entry(file, f"{named[1]}-" if named else None, assignment) for file in files]
    clones = {entry.id: entry for entry in entries if entry.identity.get("source") == "git"}
    for entry in clones.values():
        if (first := clones.get(re.sub(r"-\d\d?$", "", entry.id), entry)) is not entry:
            reason = f"{entry.id} may be a second repository of {first.id}'s."
            entry.flag("same-name", reason)
            first.flag("same-name", reason)
    return entries


def _entry(file: File, prefix: str | None, assignment: Assignment) -> Entry:
    entry = own_entry(file)
    if file.is_folder and (prefix or is_clone(file)):
        entry.id = entry.id.removeprefix(prefix or "")
        entry.identity = {"source": "git", "lms_id": entry.id}
        if re.search(r"(^|-)group-\d+$", entry.id):
            entry.identity["group"] = entry.id
        if is_clone(file) and (time := commit_time(file, _graded_files(entry, assignment))):
            entry.identity["time"] = time
    return entry


def _graded_files(entry: Entry, assignment: Assignment) -> list[str]:
    """Return the files that play a role and all that those name: not, say, tests from staff."""
    found = language_of(assignment).discover(collect(entry, assignment.language), assignment)
    used = list({place.file for place in (*found.places.values(), *found.methods.values())})
    for path in used:
        words = set(re.findall(r"\w+", found.files.get(path, "")))
        used += [
            other
            for other in found.files
            if PurePosixPath(other.removesuffix("/__init__.py")).stem in words and other not in used
        ]
    return used or list(found.files)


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
