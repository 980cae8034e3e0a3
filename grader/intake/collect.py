"""Reads one student's source files into memory, within limits."""

import posixpath
from functools import cache
from pathlib import Path

from grader.core import plugins
from grader.core.assignment import Assignment
from grader.core.download import Entry, File, Unreadable
from grader.core.language import Language
from grader.core.submission import Submission
from grader.core.text import decode, one_line
from grader.intake.tree import open_download, open_zip_bytes

MAX_SOURCE = 256 * 1024  # one source file
MAX_ALL_SOURCE = 2 * 1024 * 1024
MAX_SOURCE_FILES = 500
MAX_ENTRIES = 50_000  # of any sort, in folders and zips
MAX_ZIP_BYTES = 100 * 1024 * 1024  # all zips together, inner ones included
MAX_ZIP_DEPTH = 3
MAX_FOLDER_DEPTH = 30

_CLUTTER = {"__macosx", "__pycache__", "node_modules", "site-packages", "thumbs.db", "desktop.ini"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")


class _PastLimit(Exception):
    """The submission as a whole is too big to grade."""


@cache
def source_suffixes() -> tuple[str, ...]:
    """Return how the names of source files end, in every language."""
    return tuple(language.suffix for language in plugins.table("languages").values())


def is_clutter(file: File) -> bool:
    """Return whether this is something that a tool left, not work."""
    return file.name.startswith(".") or file.name.lower() in _CLUTTER


def is_environment(children: list[File]) -> bool:
    """Return whether these are the contents of a virtual environment."""
    return any(child.name in _ENVIRONMENT_MARKS for child in children)


def submission_id(file: File) -> str:
    """Return the name, less .zip or the suffix of a source file."""
    stem, suffix = posixpath.splitext(file.name)
    return (
        stem if suffix.lower() in (".zip", *source_suffixes()) and not file.is_folder else file.name
    )


def own_entry(file: File) -> Entry:
    """Return the entry for a folder, zip or file that is one student's work."""
    return Entry(submission_id(file), [("" if file.is_folder else file.name, file)])


def read_submission(path: str | Path, assignment: Assignment) -> Submission:
    """Return the work in a folder, zip or source file."""
    return collect(own_entry(open_download(Path(path))), assignment.language)


def collect(entry: Entry, language: str) -> Submission:
    """Return the entry's work. What cannot be read is listed in `problems`."""
    submission = Submission(entry.id, problems=[entry.problem] if entry.problem else [])
    collector = _Collector(submission, plugins.table("languages")[language])
    try:
        for name, file in entry.parts:
            collector.add(name, file, 0, alone=len(entry.parts) == 1)
    except _PastLimit as limit:
        submission.files.clear()
        submission.problems = [f"it has {limit}, which is past the limit. Hand in only the work."]
    submission.problems = submission.problems[:20]
    return submission


class _Collector:
    def __init__(self, submission: Submission, language: type[Language]) -> None:
        self.submission, self.language = submission, language
        self.entries = self.source_bytes = self.zip_bytes = 0

    def add(self, path: str, file: File, zips: int, alone: bool = False) -> None:
        self.entries += 1
        if self.entries > MAX_ENTRIES:
            raise _PastLimit(f"over {MAX_ENTRIES:,} files")
        suffix = posixpath.splitext(path)[1].lower()
        try:
            if file.is_folder:
                self._add_folder(path, file, zips)
            elif suffix == ".zip":
                self._add_zip("" if alone else path[:-4], file, zips)
            elif suffix == self.language.suffix:
                self._add_source(path[: -len(suffix)], file)
            elif suffix in _OTHER_ARCHIVES:
                raise Unreadable("only zip archives are opened")
            elif getattr(file, "is_link", False):
                raise Unreadable("it is a link, and those are not followed")
            else:
                self.submission.others.append(path)
        except Unreadable as error:
            self.submission.problems.append(one_line(f"{path or file.name}: {error}."))

    def _add_folder(self, path: str, folder: File, zips: int) -> None:
        if path.count("/") >= MAX_FOLDER_DEPTH:
            raise Unreadable(f"folders are nested over {MAX_FOLDER_DEPTH} deep")
        children = folder.children()
        if is_environment(children):
            # The student may have made the environment in the very folder that holds the work.
            tools = {"bin", "scripts", "lib", "lib64", "include", "share", "etc", "conda-meta"}
            children = [child for child in children if child.name.lower() not in tools]
        for child in children:
            if not is_clutter(child):
                self.add(posixpath.join(path, child.name), child, zips)

    def _add_zip(self, path: str, file: File, zips: int) -> None:
        if zips >= MAX_ZIP_DEPTH:
            raise Unreadable(f"zips are nested over {MAX_ZIP_DEPTH} deep")
        data = file.read(MAX_ZIP_BYTES - self.zip_bytes)
        self.zip_bytes += len(data)
        self._add_folder(path, open_zip_bytes(file.name, data, MAX_ENTRIES), zips + 1)

    def _add_source(self, stem: str, file: File) -> None:
        data = file.read(MAX_SOURCE)
        files = self.submission.files
        self.source_bytes += len(data)
        if self.source_bytes > MAX_ALL_SOURCE:
            raise _PastLimit(f"over {MAX_ALL_SOURCE // 1024:,} KB of {self.language.title}")
        if len(files) >= MAX_SOURCE_FILES:
            raise _PastLimit(f"over {MAX_SOURCE_FILES} {self.language.title} files")
        name, copies = f"{stem}{self.language.suffix}", 0
        while name in files:
            copies += 1
            name = f"{stem} ({copies}){self.language.suffix}"
        files[name] = decode(data)
