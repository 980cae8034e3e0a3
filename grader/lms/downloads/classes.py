"""Opens a class, has the plugins say whose each file is, and holds what they share."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from grader.lms.downloads.archives import archive_suffix, open_archive
from grader.lms.downloads.collect import (
    collect,
    is_clutter,
    open_inner_archive,
    own_entry,
    source_suffixes,
)
from grader.lms.downloads.tree import DiskFile, open_download
from grader.model import plugins
from grader.model.assignment import Assignment
from grader.model.download import Entry, File, Unreadable
from grader.model.errors import UsageError
from grader.model.text import one_line

MAX_CLASS_BYTES = 1 << 30  # that a compressed tar may unpack to
Matches = list[tuple[re.Match[str], File]]
Part = tuple[str, File]


def download_formats() -> dict[str, Callable[..., list[Entry] | None]]:
    """Return each plugin's way of reading a download, under the name that `--from` takes."""
    manager = plugins.manager()
    readers = manager.hook.maze_grader_entries.get_hookimpls()
    return {
        own.plugin_name.rpartition(".")[2]: manager.subset_hook_caller(
            "maze_grader_entries", [other.plugin for other in readers if other is not own]
        )
        for own in readers
    }


def read_class(
    paths: Iterable[Path], assignment: Assignment, out: Path, source: str | None = None
) -> list[Entry]:
    """Return the entries of all these downloads."""
    distinct = {path.resolve(): path for path in paths}.values()
    return [one for path in distinct for one in _read(path, assignment, out.resolve(), source)]


def _read(path: Path, assignment: Assignment, out: Path, source: str | None) -> list[Entry]:
    if (path / assignment.id).is_dir() and (path / f"{assignment.id}.yaml").is_file():
        path /= assignment.id  # a course's samples, with a folder for each assignment
    if out == path.resolve():
        raise UsageError(f"{path}: the results cannot go among the work. Choose another --out.")
    try:
        entries = entries_in(open_class(path), assignment, source)
    except Unreadable as error:
        raise UsageError(f"{path}: cannot be read: {error}. Download it again.") from None
    if entries is None:
        raise UsageError(
            f"{path}: nothing in it is named as by {source}. Check the path and --from."
        )
    entries = [entry for entry in entries if not any(_holds(file, out) for _, file in entry.parts)]
    if not entries:
        raise UsageError(f"{path}: there is nothing in it to grade. Check the path.")
    return entries


def open_class(path: Path) -> File:
    """Return a download as a folder."""
    if (download := open_download(path)).is_folder:
        return download
    if not (suffix := archive_suffix(path.name)):
        raise UsageError(
            f"{path}: a class is a folder, zip or tar with an entry for each student. "
            "For one student's work, use `maze-grader check`."
        )
    archive = open_archive(path.name, path.open("rb"), MAX_CLASS_BYTES)
    archive.name = path.name.removesuffix(suffix)
    return archive


def entries_in(
    download: File, assignment: Assignment, source: str | None = None
) -> list[Entry] | None:
    """Return the entries as the first plugin that knows the download finds them, or as this one."""
    hook = download_formats()[source] if source else plugins.manager().hook.maze_grader_entries
    return hook(download=download, assignment=assignment, forced=bool(source))


def _holds(file: File, out: Path) -> bool:
    """Return whether this is our own output folder, or the `grades` that holds it."""
    ours = (out, out.parent) if out.parent.name == "grades" else (out,)
    return isinstance(file, DiskFile) and Path(file.path) in ours


def with_distinct_ids(entries: list[Entry]) -> list[Entry]:
    """Return the entries sorted, each with an id of its own."""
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
            entry.flag("same-name", f"Several entries are called {name}; each has its own row.")
    return sorted(entries, key=lambda entry: (entry.id.casefold(), entry.id))


def contents(folder: File) -> list[File]:
    """Return what a folder holds, less the clutter."""
    return [file for file in folder.children() if not is_clutter(file)]


def layers(download: File) -> Iterable[File]:
    """Yield the download, then each lone folder or archive that may merely wrap what is in it."""
    for _ in range(4):
        yield download
        inside = contents(download)
        if len(inside) != 1:
            return
        download = inside[0]
        try:
            if not download.is_folder:
                if not archive_suffix(download.name):
                    return
                download = open_inner_archive(download)
            download.children()
        except Unreadable:
            return  # a lone entry, whose row will say so


def by_pattern(
    download: File,
    match: Callable[[str], re.Match[str] | None],
    gather: Callable[[Matches], Iterable[Entry]],
    forced: bool,
    extras: tuple[str, ...] = (),
) -> list[Entry] | None:
    """Return the entries if most names match (if forced, any). Other files get their own rows."""
    for folder in layers(download):
        files = [file for file in contents(folder) if file.name not in extras]
        matches = [(found, file) for file in files if (found := match(file.name))]
        enough = forced or 2 * len(matches) >= len(files)
        if matches and enough and (entries := list(gather(matches))):
            return [*entries, *(stranger(file) for file in files if not match(file.name))]
    return None


def stranger(file: File) -> Entry:
    """Return the entry for a file that the download does not account for."""
    entry = own_entry(file)
    entry.flag("unknown-owner", "The download does not say whose this is.")
    return entry


def note_attempts(entry: Entry, earlier: list[list[Part]]) -> None:
    """Record that there were earlier attempts, and flag files that only those have."""
    if not earlier:
        return
    entry.remarks.append(f"The latest of {len(earlier) + 1} attempts was graded.")
    before = {name for parts in earlier for name in _source_names(parts)}
    if lost := sorted(before - _source_names(entry.parts)):
        entry.flag("partial-attempt", one_line(f"Only earlier ones have {', '.join(lost)}."))


def _source_names(parts: list[Part]) -> set[str]:
    work = collect(Entry("", parts), "python")
    names = (path.rpartition("/")[2] for path in (*work.files, *work.others))
    return {name for name in names if name.endswith(source_suffixes())}
