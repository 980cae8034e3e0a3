"""Finds what a test file needs: its conftest.py, helpers and data, and the student's modules."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.api import Node

MOST_BYTES = 10 * 1024 * 1024
_MOST_FILES = 2000


class Suite:
    """One test file, with what it needs."""

    def __init__(self, file: Node, data: list[Node], course: Any) -> None:
        """`course` is the section `modules`, which says what belongs to the student."""
        if not file.path().is_file() or file.path().suffix != ".py":
            raise file.error(f"there is no Python file {file.path()}. Check the path.")
        self._node, self._course = file, course
        self.files: dict[Path, bytes] = {}
        self.modules: dict[str, set[str]] = {}  # the student's, with the names taken from each
        self.members: set[str] = set()  # every attribute that the tests name
        test = file.path()
        # As pytest does, take each conftest.py from the assignment's folder down to the test's.
        top = file.file.absolute().parent
        self._folders = [test.parent, *(p for p in test.parent.parents if p.is_relative_to(top))]
        for path in (test, *(folder / "conftest.py" for folder in self._folders)):
            if path.is_file():
                self._add_code(path)
        for entry in data:
            if not entry.path().exists():
                raise entry.error(f"there is no {entry.path()}. Check the path.")
            self._add_data(entry.path())

    def _add(self, path: Path) -> None:
        if (
            len(self.files) >= _MOST_FILES
            or path.stat().st_size + sum(map(len, self.files.values())) > MOST_BYTES
        ):
            raise self._node.error(
                f"with {path.name}, its data is past the limit of {MOST_BYTES >> 20} MB in "
                f"{_MOST_FILES:,} files. Use less."
            )
        self.files[path] = path.read_bytes()

    def _add_code(self, path: Path) -> None:
        if path in self.files:
            return
        self._add(path)
        try:
            tree = ast.parse(self.files[path], str(path))
        except (SyntaxError, ValueError) as error:
            line, problem = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
            raise self._node.error(
                f"{path}:{line} is not valid Python ({problem}). Mend it."
            ) from None
        aliases = {}
        for module, alias, names in _imports(tree):
            if self._is_the_students(module, path):
                self.modules.setdefault(module, set()).update(names)
                aliases[alias] = module
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute):
                self.members.add(node.attr)
                if isinstance(node.value, ast.Name) and node.value.id in aliases:
                    self.modules[aliases[node.value.id]].add(node.attr)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                self._add_what_is_named(node.value)

    def _is_the_students(self, module: str, importer: Path) -> bool:
        """Return whether the tests import this from the student. If it is a helper, add it."""
        course, top = self._course, module.partition(".")[0]
        if top in course.modules:
            return True
        if top in sys.stdlib_module_names or top in ("pytest", "_pytest") or top in course.provided:
            return False
        for folder in self._folders:
            helpers = (
                [folder / f"{top}.py"]
                if (folder / f"{top}.py").is_file()
                else sorted((folder / top).rglob("*.py"))
            )
            if helpers := [path for path in helpers if not course.holds(path)]:
                for helper in helpers:
                    self._add_code(helper)
                return False
        if course.modules:
            raise self._node.error(
                f"{importer.name} imports '{top}', which is not in the starter or solution. If "
                f"it is an installed package, add `libraries: [{top}]`; if students write it, add "
                "its file to the solution."
            )
        return True

    def _add_what_is_named(self, text: str) -> None:
        """A string that names or matches a file or folder beside the tests is data."""
        if 0 < len(text) < 200 and any(map(str.isalnum, text)) and not {"\n", "\0"} & set(text):
            for folder in self._folders:
                with suppress(OSError, ValueError, NotImplementedError):
                    for path in sorted(folder.glob(text.strip("/").partition("{")[0] or "/")):
                        if ".." not in text and path not in self._folders:
                            self._add_data(path, named=False)

    def _add_data(self, path: Path, named: bool = True) -> None:
        for file in [path] if path.is_file() else sorted(path.rglob("*")):
            clutter = any(
                part.startswith((".", "__pycache__"))
                for part in file.relative_to(path.parent).parts
            )
            private = (
                file.suffix == ".py"
                or file == self._node.file.absolute()
                or self._course.holds(file)
            )
            if file.is_file() and file not in self.files and not clutter and (named or not private):
                self._add(file)


def _imports(tree: ast.Module) -> Iterator[tuple[str, str, list[str]]]:
    """Yield each module that is imported, the name that it gets, and the names taken from it."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, alias.asname or alias.name, []) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module, "", [alias.name for alias in node.names if alias.name != "*"]
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in (
            "import_module",
            "importorskip",
        ):
            yield from (
                (first.value, "", [])
                for first in node.args[:1]
                if isinstance(first, ast.Constant) and isinstance(first.value, str)
            )
