"""The section `modules`: which names in the tests are the student's own."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from grader.model.files import read_folder
from grader.model.language import Language
from grader.model.node import Node

_TIMES = "cpu_seconds", "wall_seconds"


class Modules:
    """Unless they are listed, they are the modules or classes of the starter and the solution."""

    def __init__(
        self,
        root: Node,
        language: type[Language],
        libraries: Iterable[str],
        given: Mapping[str, str],
    ) -> None:
        self.language, self.given = language, given
        self.provided = {*libraries, *(path.split("/")[0].removesuffix(".py") for path in given)}
        self._folders = [root[key].path() for key in ("solution", "starter") if key in root]
        self.has_solution = "solution" in root and root["solution"].path().exists()
        self._top = root.file.absolute().parent
        self._listed = [entry.text() for entry in root.get("modules", []).sequence()]
        self.has_set_times = any(key in root.get("limits", {}) for key in _TIMES)
        self.seeks_repairs = "slip_costs" in root and root.get("repair", "true").flag()
        # What the checks learn as they are prepared, so that no public one is given it:
        self.hidden_tests: dict[Path, set[tuple[str, int]]] = {}  # by file
        self.hidden_reads: set[Path] = set()
        # What each pattern of cases matches, by whether it is hidden:
        self.case_files: dict[bool, list[set[Path]]] = {False: [], True: []}

    @cached_property
    def modules(self) -> list[str]:
        names = self._listed or self.language.modules_in(self.files(), self.given) - self.provided
        return sorted(names)

    def files(self) -> dict[str, bytes]:
        """Return the code in the solution, and any further files of the starter."""
        language, files = self.language, dict[str, bytes]()
        for name, content in (pair for top in self._folders for pair in read_folder(top).items()):
            is_code = name.endswith((language.suffix, *language.other_suffixes))
            if is_code and not language.is_for_testing(name, content):
                files.setdefault(name, content)
        return files

    def holds(self, path: Path) -> bool:
        """Return whether a file is part of the work in the starter or the solution."""
        if not (folder := self.folder_that_holds(path)):
            return False
        content = path.read_bytes() if path.is_file() else b""
        return not self.language.is_for_testing(path.relative_to(folder).as_posix(), content)

    def folder_that_holds(self, path: Path) -> Path | None:
        """Return the starter or the solution, if the file is in either."""
        own = (folder for folder in self._folders if folder != self._top)
        return next((folder for folder in own if path.is_relative_to(folder)), None)

    def dump(self, hidden: bool) -> object:
        return self.modules
