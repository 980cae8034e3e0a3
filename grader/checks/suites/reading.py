"""Gathers the files that a check's tests may need, from what their text names."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.api import Node
from grader.checks.suites.suite import Suite

MOST_BYTES = 10 * 1024 * 1024
_MOST_FILES = 2000


class Reading:
    """What is known of the tests from their text. Running them tells which files they open."""

    def __init__(self, node: Node, course: Any, home: Path) -> None:
        """`course` is the section `modules`. `home` is the folder of the tests."""
        self.node, self.course = node, course  # the option that has the tests
        self.files: dict[Path, bytes] = {}
        self.named_in_data: set[Path] = set()  # files, and folders
        self.never: set[Path] = set()  # that are not data, whatever names them
        top = course.folder_that_holds(home) or node.file.absolute().parent
        self.folders = [home, *(folder for folder in home.parents if folder.is_relative_to(top))]

    def suite(self) -> tuple[Suite, dict[str, Path]]:
        """Return the suite, and where each of its files comes from."""
        raise NotImplementedError

    def origins(self) -> dict[str, Path]:
        """Return each file by its path in the working folder."""
        holder = self.course.folder_that_holds
        outside = (path.parent for path in self.files if not holder(path))
        top = Path(os.path.commonpath([*outside, self.node.file.absolute().parent]))
        return {path.relative_to(holder(path) or top).as_posix(): path for path in self.files}

    def add(self, path: Path) -> None:
        size = path.stat().st_size + sum(map(len, self.files.values()))
        if len(self.files) >= _MOST_FILES or size > MOST_BYTES:
            raise self.node.error(
                f"with {path.name}, its data is past the limit of {MOST_BYTES >> 20} MB in "
                f"{_MOST_FILES:,} files. Use less."
            )
        self.files[path] = path.read_bytes()

    def add_declared(self, data: list[Node]) -> None:
        """Add what the option `data` lists."""
        self.named_in_data |= {entry.path() for entry in data}
        for entry in data:
            if not entry.path().exists():
                raise entry.error(f"there is no {entry.path()}. Check the path.")
            self._add_data(entry.path(), declared=True)

    def add_what_is_named(self, text: str, more_folders: Iterable[Path] = ()) -> None:
        """A string that names or matches a file or folder beside the tests may be data."""
        if 0 < len(text) < 200 and any(map(str.isalnum, text)) and not {"\n", "\0"} & set(text):
            pattern = re.sub(r"^(\.{0,2}/)*", "", text).partition("{")[0].rstrip("/")
            for folder in (*self.folders, *more_folders) if pattern and ".." not in pattern else ():
                with suppress(OSError, ValueError, NotImplementedError):
                    for path in sorted(folder.glob(pattern)):
                        if path not in self.folders:
                            self._add_data(path, declared=False)

    def _add_data(self, path: Path, declared: bool) -> None:
        language = self.course.language
        for file in [path] if path.is_file() else sorted(path.rglob("*")):
            parts = file.relative_to(path.parent).parts
            clutter = any(part.startswith((".", "__pycache__")) for part in parts)
            is_code = file.suffix in (language.suffix, *language.other_suffixes, ".class", ".jar")
            # A script that a test names is taken, unless it could be an answer or a hidden test.
            script = file == path and file.suffix in (".py", ".ipynb") and "test" not in file.stem
            private = (
                (is_code and (not script or file.stem in self.course.modules))
                or file == self.node.file.absolute()
                or self.course.holds(file)
            )
            wanted = not (clutter or file in self.never) and (declared or not private)
            if wanted and file.is_file() and file not in self.files:
                self.add(file)
