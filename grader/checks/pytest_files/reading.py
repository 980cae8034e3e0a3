"""Finds what a test file may need: its conftest.py, helpers and data, and the student's modules."""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grader.api import Node
from grader.checks.suites.reading import Reading
from grader.checks.suites.suite import Suite

_STARTS_PROCESSES = re.compile(
    r"subprocess\w*|create_subprocess_\w+|multiprocessing|ProcessPoolExecutor|os\.(system|popen|fork)"
)
_RUNS_SCRIPTS = re.compile(r"runpy|reload|exec|exec_module|load_source|sys\.modules")
_IMPORTING = "import_module", "importorskip", "__import__", "run_module"


class PytestReading(Reading):
    def __init__(self, file: Node, data: list[Node], course: Any) -> None:
        test = file.path()
        if not test.is_file() or test.suffix != ".py":
            raise file.error(f"there is no Python file {test}. Check the path.")
        super().__init__(file, course, test.parent)
        self._modules: dict[str, set[str]] = {}  # the student's, with the names taken from each
        self._words: set[str] = set()  # every name, attribute and `module.attribute`
        self._members: set[str] = set()
        self._strings: set[str] = set()
        self._takes_names = False
        # As pytest does, take each conftest.py from the assignment's folder down to the test's.
        for name in ("conftest.py", "__init__.py"):
            for path in (test, *(folder / name for folder in self.folders)):
                if path == test or (path.is_file() and not course.holds(path)):
                    self._add_code(path)
        self.add_declared(data)

    def suite(self) -> tuple[Suite, dict[str, Path]]:
        """Return the suite, and where each of its files comes from."""
        for pattern in (r"(?<![\w.-]){}\.(py|ipynb)\b", r"(?<![\w.-]){}\b"):
            for name in self.course.modules:  # as in `runpy.run_path("greet.py")`
                if any(re.search(pattern.format(re.escape(name)), s) for s in self._strings):
                    self._modules.setdefault(name, set())
            if self._modules:
                break
        else:  # tests that name no module still earn nothing without the work
            self._modules = {name: set() for name in self.course.modules}
        origins = self.origins()
        modules = {
            name: (sorted(taken), sorted(self._members)) for name, taken in self._modules.items()
        }
        starts_processes = any(map(_STARTS_PROCESSES.fullmatch, self._words))
        suite = Suite(
            file=next(name for name, path in origins.items() if path == self.node.path()),
            files={name: self.files[path] for name, path in origins.items()},
            modules=modules,
            home=self._home_of(next(iter(modules), "")),
            starts_processes=starts_processes,
            runs_scripts=any(map(_RUNS_SCRIPTS.fullmatch, self._words)),
            takes_names=self._takes_names,
        )
        return suite, origins

    def _home_of(self, module: str) -> str:
        """Return the folder of the work, such as `src`, from which a module is imported."""
        pattern = rf"(?:(.*)/)?{re.escape(module.replace('.', '/'))}(\.py|\.ipynb|/.*)"
        matches = (re.fullmatch(pattern, file) for file in self.course.files())
        return next((match[1] or "" for match in matches if match), "")

    def _add_code(self, path: Path) -> None:
        if path in self.files:
            return
        self.add(path)
        try:
            tree = ast.parse(self.files[path], str(path))
        except (SyntaxError, ValueError) as error:
            line, problem = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
            raise self.node.error(
                f"{path}:{line} is not valid Python ({problem}). Mend it."
            ) from None
        aliases = {}
        for module, alias, names in _imports(tree):
            self._words.update(module.split("."), names, (f"{module}.{name}" for name in names))
            if module.startswith("."):
                level = len(module) - len(module.lstrip("."))
                self._add_helper([path.parents[level - 1]], module.lstrip("."), names)
            elif self._is_the_students(module, names):
                self._modules.setdefault(module, set()).update(set(names) - {"*"})
                self._takes_names |= bool(names)
                aliases[alias] = module
        self._read_uses(tree, aliases)

    def _read_uses(self, tree: ast.Module, aliases: dict[str, str]) -> None:
        reloaded: list[ast.expr] = []
        for node in ast.walk(tree):  # which comes to a call before its arguments
            if isinstance(node, ast.Call) and _called(node) == "reload":
                reloaded += node.args
            elif isinstance(node, ast.Name):
                self._words.add(node.id)
                self._takes_names |= node.id in aliases and node not in reloaded
            elif isinstance(node, ast.Attribute):
                owner = getattr(node.value, "id", "")
                self._members.add(node.attr)
                self._words |= {node.attr, f"{owner}.{node.attr}"}
                if owner in aliases:
                    self._modules[aliases[owner]].add(node.attr)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                self._strings.add(node.value)
                self.add_what_is_named(node.value)

    def _is_the_students(self, module: str, names: list[str]) -> bool:
        """Return whether the tests import this from the student. If it is a helper, add it."""
        course, top = self.course, module.partition(".")[0]
        if top in course.modules or module in course.modules:
            return True
        if top in sys.stdlib_module_names or top in ("pytest", "_pytest") or top in course.provided:
            return False
        return not (self._add_helper(self.folders, module, names) or course.modules)

    def _add_helper(self, folders: list[Path], module: str, names: list[str]) -> bool:
        """Add the files that an import would run, and return whether there are any."""
        parts = module.split(".") if module else []
        stems = [parts[:depth] for depth in range(1, len(parts) + 1)] + [[*parts, n] for n in names]
        for folder in folders:
            places = [folder.joinpath(*stem) for stem in stems]
            files = [file for at in places for file in (Path(f"{at}.py"), at / "__init__.py")]
            files = [file for file in files if file.is_file() and not self.course.holds(file)]
            for file in files:
                self._add_code(file)
            if files:
                return True
        return False


def _called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def _imports(tree: ast.Module) -> Iterator[tuple[str, str, list[str]]]:
    """Yield each module that is imported, the name that it gets, and the names taken from it."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.name, alias.asname or alias.name.partition(".")[0], []
        elif isinstance(node, ast.ImportFrom):
            yield "." * node.level + (node.module or ""), "", [alias.name for alias in node.names]
        elif isinstance(node, ast.Call) and _called(node) in _IMPORTING:
            for first in node.args[:1]:
                if isinstance(first, ast.Constant) and isinstance(first.value, str):
                    yield first.value, "", ["*"] if _called(node) != "run_module" else []
