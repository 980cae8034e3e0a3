"""Opens a class, has the plugins say whose each file is, and holds what they share."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from grader.core import plugins
from grader.core.assignment import Assignment
from grader.core.download import Entry, File, Unreadable
from grader.core.errors import UsageError
from grader.core.text import one_line
from grader.intake.collect import (
    MAX_ENTRIES,
    MAX_ZIP_BYTES,
    collect,
    is_clutter,
    own_entry,
    source_suffixes,
)
from grader.intake.tree import DiskFile, open_download, open_zip, open_zip_bytes

Matches = list[tuple[re.Match[str], File]]
Part = tuple[str, File]


def read_class(path: Path, assignment: Assignment, out: Path) -> list[Entry]:
    """Return an entry for each student, sorted, each with an id of its own."""
    if (path / assignment.id).is_dir() and (path / f"{assignment.id}.yaml").is_file():
        path /= assignment.id  # a course's samples, with a folder for each assignment
    download, out = open_download(path), out.resolve()
    if out == path.resolve():
        raise UsageError(f"{path}: the results cannot go among the work. Choose another --out.")
    try:
        if not download.is_folder:
            if path.suffix.lower() != ".zip":
                raise UsageError(
                    f"{path}: a class is a folder or zip with an entry for each student. "
                    "For one student's work, use `maze-grader check`."
                )
            download = open_zip(path.stem, path)
        hook = plugins.manager().hook.maze_grader_entries
        entries: list[Entry] = hook(download=download, assignment=assignment)
    except Unreadable as error:
        raise UsageError(f"{path}: cannot be read: {error}. Download it again.") from None
    entries = [entry for entry in entries if not any(_holds(file, out) for _, file in entry.parts)]
    if not entries:
        raise UsageError(f"{path}: there is nothing in it to grade. Check the path.")
    return _with_distinct_ids(entries)


def _holds(file: File, out: Path) -> bool:
    """Return whether this is our own output folder, or the `grades` that holds it."""
    ours = (out, out.parent) if out.parent.name == "grades" else (out,)
    return isinstance(file, DiskFile) and Path(file.path) in ours


def _with_distinct_ids(entries: list[Entry]) -> list[Entry]:
    for entry in entries:
        entry.id = one_line(entry.id, 150) or "unnamed"
    # Without regard to case, since each id names a file.
    counts = Counter(entry.id.casefold() for entry in entries)
    seen: set[str] = set()
    for entry in entries:
        name, copy = entry.id, 1
        while entry.id.casefold() in seen or (copy > 1 and entry.id.casefold() in counts):
            copy += 1
            entry.id = f"{name} ({copy})"
        seen.add(entry.id.casefold())
        if counts[name.casefold()] > 1:
            entry.flags.append("same-name")
            entry.remarks.append(f"Several entries are called {name}; each has its own row.")
    return sorted(entries, key=lambda entry: (entry.id.casefold(), entry.id))


def contents(folder: File) -> list[File]:
    """Return what a folder holds, less the clutter."""
    return [file for file in folder.children() if not is_clutter(file)]


def layers(download: File) -> Iterable[File]:
    """Yield the download, then each lone folder or zip that may merely wrap what is in it."""
    for _ in range(4):
        yield download
        inside = contents(download)
        if len(inside) != 1:
            return
        download = inside[0]
        try:
            if not download.is_folder:
                if not download.name.lower().endswith(".zip"):
                    return
                download = open_zip_bytes(download.name, download.read(MAX_ZIP_BYTES), MAX_ENTRIES)
            download.children()
        except Unreadable:
            return  # a lone entry, whose row will say so


def by_pattern(
    download: File,
    match: Callable[[str], re.Match[str] | None],
    gather: Callable[[Matches], Iterable[Entry]],
    extras: tuple[str, ...] = (),
) -> list[Entry] | None:
    """Return the entries, if most names match. Any other file gets a row of its own."""
    for folder in layers(download):
        files = [file for file in contents(folder) if file.name not in extras]
        matches = [(found, file) for file in files if (found := match(file.name))]
        if matches and 2 * len(matches) >= len(files) and (entries := list(gather(matches))):
            return [*entries, *(stranger(file) for file in files if not match(file.name))]
    return None


def stranger(file: File) -> Entry:
    """Return the entry for a file that the download does not account for."""
    entry = own_entry(file)
    entry.flags.append("unknown-owner")
    entry.remarks.append("The download does not say whose this is.")
    return entry


def note_attempts(entry: Entry, earlier: list[list[Part]]) -> None:
    """Record that there were earlier attempts, and flag files that only those have."""
    if not earlier:
        return
    entry.remarks.append(f"The latest of {len(earlier) + 1} attempts was graded.")
    before = {name for parts in earlier for name in _source_names(parts)}
    if lost := sorted(before - _source_names(entry.parts)):
        entry.flags.append("partial-attempt")
        entry.remarks.append(one_line(f"Only earlier ones have {', '.join(lost)}."))


def _source_names(parts: list[Part]) -> set[str]:
    work = collect(Entry("", parts), "python")
    names = (path.rpartition("/")[2] for path in (*work.files, *work.others))
    return {name for name in names if name.endswith(source_suffixes())}
