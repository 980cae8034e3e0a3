"""The section `modules`: which names in an `import` are the student's own."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from grader.model.files import read_folder
from grader.model.node import Node

_TIMES = "cpu_seconds", "wall_seconds"


class Modules:
    """Unless they are listed, they are the files and packages of the starter and the solution."""

    def __init__(self, root: Node, libraries: Iterable[str], given: Mapping[str, str]) -> None:
        self.given = given
        self.provided = {*libraries, *(path.split("/")[0].removesuffix(".py") for path in given)}
        self._folders = [root[key].path() for key in ("solution", "starter") if key in root]
        self._top = root.file.absolute().parent
        self._files = [
            re.sub(r"\.ipynb$", ".py", name)
            for folder in self._folders
            for name in read_folder(folder)
            if name.endswith((".py", ".ipynb")) and not _is_for_testing(Path(name))
        ]
        listed = [entry.text() for entry in root.get("modules", []).sequence()]
        names = {name for file in self._files for name in file[:-3].split("/")} - {"__init__"}
        self.modules = sorted(listed or names - self.provided)
        self.has_set_times = any(key in root.get("limits", {}) for key in _TIMES)
        # What the checks learn as they are prepared, so that no public one is given it:
        self.hidden_tests: dict[Path, set[tuple[str, int]]] = {}  # by file
        self.hidden_reads: set[Path] = set()

    def holds(self, path: Path) -> bool:
        """Return whether a file is part of the work in the starter or the solution."""
        folder = self.folder_that_holds(path)
        return bool(folder and not _is_for_testing(path.relative_to(folder)))

    def folder_that_holds(self, path: Path) -> Path | None:
        """Return the starter or the solution, if the file is in either."""
        own = (folder for folder in self._folders if folder != self._top)
        return next((folder for folder in own if path.is_relative_to(folder)), None)

    def home_of(self, module: str) -> str:
        """Return the folder of the work, such as `src`, from which a module is imported."""
        pattern = re.compile(rf"(?:(.*)/)?{re.escape(module.replace('.', '/'))}(\.py|/.*)")
        return next((found[1] or "" for found in map(pattern.fullmatch, self._files) if found), "")

    def dump(self, hidden: bool) -> object:
        return self.modules


def _is_for_testing(path: Path) -> bool:
    return any(re.fullmatch(r"tests?|test_.*|.*_test|conftest", Path(p).stem) for p in path.parts)
