"""The section `modules`: which names in an `import` are the student's own."""

from collections.abc import Iterable
from pathlib import Path

from grader.core.files import read_folder
from grader.core.node import Node


class Modules:
    """Unless they are listed, they are the files and packages of the starter and the solution."""

    def __init__(self, root: Node, provided: Iterable[str]) -> None:
        self.provided = set(provided)  # by the given packages and the libraries
        self._folders = [root[key].path() for key in ("starter", "solution") if key in root]
        self._top = root.file.absolute().parent
        listed = [entry.text() for entry in root.get("modules", []).sequence()]
        paths = (
            Path(name) for folder in self._folders if not listed for name in read_folder(folder)
        )
        names = {
            name for path in paths if path.suffix == ".py" for name in (*path.parts[:-1], path.stem)
        }
        tests = {name for name in names if name.startswith("test") or name == "conftest"}
        self.modules = sorted({*listed, *(names - tests - self.provided)})

    def holds(self, path: Path) -> bool:
        """Return whether a file is part of the starter or the solution."""
        return any(path.is_relative_to(folder) for folder in self._folders if folder != self._top)

    def dump(self, hidden: bool) -> object:
        return self.modules
