"""Reads one student's source files into memory, within limits."""

import io
import posixpath
from functools import cache
from pathlib import Path

from grader.lms.downloads.archives import Member, archive_suffix, open_archive
from grader.lms.downloads.tree import open_download, too_big
from grader.model import plugins
from grader.model.assignment import Assignment
from grader.model.download import Entry, File, Unreadable
from grader.model.language import Language
from grader.model.submission import Submission
from grader.model.text import one_line

MAX_SOURCE = 256 * 1024  # one source file
MAX_ALL_SOURCE = 2 * 1024 * 1024
MAX_SOURCE_FILES = 500
MAX_ENTRIES = 50_000  # of any sort, in folders and archives
MAX_NOTEBOOK = 20 * 1024 * 1024  # with its pictures
MAX_ARCHIVE_BYTES = 100 * 1024 * 1024  # all together, inner ones included
MAX_DATA, MAX_ALL_DATA, MAX_DATA_FILES = 10 * 1024 * 1024, 20 * 1024 * 1024, 500
MAX_ARCHIVE_DEPTH = 3
MAX_FOLDER_DEPTH = 30

_CLUTTER = {"__macosx", "__pycache__", "node_modules", "site-packages", "thumbs.db", "desktop.ini"}
_COMPILED = ".pyc", ".pyd", ".so", ".class", ".jar"  # only the source that is read may be run
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}


class _PastLimit(Exception):
    """The submission as a whole is too big to grade."""


@cache
def source_suffixes() -> tuple[str, ...]:
    """Return how the names of source files end, in every language."""
    return tuple(end for language in plugins.table("languages").values() for end in _ends(language))


def _ends(language: type[Language]) -> tuple[str, ...]:
    return language.suffix, f"{language.suffix}.txt", *language.other_suffixes


def _suffix(name: str, suffixes: tuple[str, ...]) -> str:
    return next((end for end in suffixes if name.lower().endswith(end)), "")


def is_clutter(file: File) -> bool:
    """Return whether this is something that a tool left, not work."""
    return file.name.startswith(".") or file.name.lower() in _CLUTTER


def is_environment(children: list[File]) -> bool:
    """Return whether these are the contents of a virtual environment."""
    return any(child.name in _ENVIRONMENT_MARKS for child in children)


def submission_id(file: File) -> str:
    """Return the name, less the suffix of an archive or a source file."""
    suffix = archive_suffix(file.name) or _suffix(file.name, source_suffixes())
    return file.name[: -len(suffix)] if suffix and not file.is_folder else file.name


def open_inner_archive(file: File, most_bytes: int = MAX_ARCHIVE_BYTES) -> Member:
    """Return an archive that a student made as a folder."""
    data = file.read(most_bytes)
    root = open_archive(file.name, io.BytesIO(data), most_bytes, MAX_ENTRIES)
    root.held = max(root.held, len(data))
    return root


def own_entry(file: File) -> Entry:
    """Return the entry for a folder, zip or file that is one student's work."""
    return Entry(submission_id(file), [("" if file.is_folder else file.name, file)])


def read_submission(path: str | Path, assignment: Assignment) -> Submission:
    """Return the work in a folder, zip or source file."""
    return collect(own_entry(open_download(Path(path))), assignment.language, assignment.opens_data)


def collect(entry: Entry, language: str, with_data: bool = False) -> Submission:
    """Return the entry's work. What cannot be read is listed in `problems`."""
    submission = Submission(entry.id, problems=[entry.problem] if entry.problem else [])
    collector = _Collector(submission, plugins.table("languages")[language], with_data)
    try:
        for age, (name, file) in enumerate(entry.parts):
            collector.age = age if entry.latest_first else 0
            collector.add(name, file, 0, alone=len(entry.parts) == 1)
        collector.name_the_sources()
    except _PastLimit as limit:
        submission.problems = [f"it has {limit}, which is past the limit. Hand in only the work."]
    submission.problems = submission.problems[:20]
    return submission


class _Collector:
    def __init__(self, submission: Submission, language: type[Language], with_data: bool) -> None:
        self.submission, self.language, self.with_data = submission, language, with_data
        self.data_bytes = 0
        self.entries = self.source_bytes = self.archive_bytes = self.age = 0
        self._sources: list[tuple[str, str, str, int]] = []  # each path, its suffix, text and age

    def add(self, path: str, file: File, depth: int, alone: bool = False) -> None:
        self.entries += 1
        if self.entries > MAX_ENTRIES:
            raise _PastLimit(f"over {MAX_ENTRIES:,} files")
        packed = "" if file.is_folder else archive_suffix(path)
        try:
            if file.is_folder:
                self._add_folder(path, file, depth)
            elif packed:
                self._add_archive("" if alone else path[: -len(packed)], file, depth)
            elif suffix := _suffix(path, _ends(self.language)):
                self._add_source(path, suffix, file)
            elif getattr(file, "is_link", False):
                raise Unreadable("it is a link, and those are not followed")
            else:
                self.submission.others.append(path)
                self._add_data(path, file)
        except Unreadable as error:
            self.submission.problems.append(one_line(f"{path or file.name}: {error}."))
            self.submission.sealed |= bool(packed)

    def _add_folder(self, path: str, folder: File, depth: int) -> None:
        if path.count("/") >= MAX_FOLDER_DEPTH:
            raise Unreadable(f"folders are nested over {MAX_FOLDER_DEPTH} deep")
        children = folder.children()
        if is_environment(children):
            # The student may have made the environment in the very folder that holds the work.
            tools = {"bin", "scripts", "lib", "lib64", "include", "share", "etc", "conda-meta"}
            children = [child for child in children if child.name.lower() not in tools]
        for child in children:
            if not is_clutter(child):
                self.add(posixpath.join(path, child.name), child, depth)

    def _add_archive(self, path: str, file: File, depth: int) -> None:
        if depth >= MAX_ARCHIVE_DEPTH:
            raise Unreadable(f"archives are nested over {MAX_ARCHIVE_DEPTH} deep")
        before, self.archive_bytes = self.archive_bytes, self.archive_bytes + MAX_ARCHIVE_BYTES // 4
        root = open_inner_archive(file, max(0, MAX_ARCHIVE_BYTES - before))
        self.archive_bytes = before + root.held  # one that fails has cost time, so it counts too
        self._add_folder(path, root, depth + 1)

    def _add_source(self, path: str, suffix: str, file: File) -> None:
        data = file.read(MAX_NOTEBOOK if suffix == ".ipynb" else MAX_SOURCE)
        if suffix == ".ipynb":
            self.archive_bytes += len(data)
        if self.archive_bytes > 2 * MAX_ARCHIVE_BYTES:
            raise _PastLimit(f"over {2 * MAX_ARCHIVE_BYTES >> 20} MB of archives and notebooks")
        text = self.language.read_source(posixpath.basename(path), data)
        if len(text) > MAX_SOURCE:
            raise too_big(MAX_SOURCE)
        self.source_bytes += len(text)
        if self.source_bytes > MAX_ALL_SOURCE:
            raise _PastLimit(f"over {MAX_ALL_SOURCE // 1024:,} KB of {self.language.title}")
        if len(self._sources) >= MAX_SOURCE_FILES:
            raise _PastLimit(f"over {MAX_SOURCE_FILES} {self.language.title} files")
        self._sources.append((path, suffix, text, self.age))
        if suffix == ".ipynb":  # a test may read its other cells
            self._add_data(path, file)

    def _add_data(self, path: str, file: File) -> None:
        work = self.submission
        if not self.with_data or path in work.data or path.lower().endswith(_COMPILED):
            return
        try:
            if len(work.data) + len(work.too_large) >= MAX_DATA_FILES:
                raise Unreadable
            work.data[path] = file.read(min(MAX_DATA, MAX_ALL_DATA - self.data_bytes))
            self.data_bytes += len(work.data[path])
        except Unreadable:
            work.too_large.append(path)

    def name_the_sources(self) -> None:
        """Give each the language's own suffix. One that has it already gets first choice."""
        work, own = self.submission, self.language.suffix
        for path, suffix, text, age in sorted(
            self._sources, key=lambda one: (one[3], one[1] != own)
        ):
            stem = path[: -len(suffix)]
            name, copies = f"{stem}{own}", 0
            while name in work.files:
                copies += 1
                name = f"{stem} ({copies}){own}"
            work.files[name] = text
            if age:
                work.ages[name] = age
            if suffix != own:
                work.notes.append(one_line(f"{path} was read as {name}."))
