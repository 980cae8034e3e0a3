"""Registers Python."""

import builtins
import os
import platform
import re
import shutil
import sys
from collections.abc import Collection, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from grader.languages.python import discovery
from grader.languages.python.dumps import DUMP_STARTS
from grader.languages.python.loader import PythonLoader
from grader.languages.python.sources import read_python
from grader.model.assignment import Assignment
from grader.model.checks import CheckKind
from grader.model.editing import Editor
from grader.model.hooks import hookimpl
from grader.model.language import Language, Loader, Probes
from grader.model.node import Node
from grader.model.policy import Policy
from grader.model.submission import Discovery, Submission

# Bytecode could outlive an edit of the same length, and `clear` complains if there is no TERM.
_FOR_PROCESSES = {"PYTHONDONTWRITEBYTECODE": "1", "TERM": "xterm"}
# What ordinary programs read, and is nobody's secret
_SYSTEM_DATA = (
    *("/dev/urandom", "/etc/mime.types", "/usr/share/fonts", "/usr/share/zoneinfo"),
    *("/usr/lib/locale", "/usr/share/terminfo", "/lib/terminfo"),
)


class Python(Language):
    title, suffix = "Python", ".py"
    other_suffixes = ".pyw", ".ipynb"
    driver = Path(__file__).with_name("calls.py")
    libraries_are_files = False

    def __init__(self, assignment: Assignment, drivers: Sequence[str]) -> None:
        super().__init__(assignment, drivers)
        self._folders: list[str] = []  # that are made for the class

    @classmethod
    def version(cls) -> str:
        return platform.python_version()

    @classmethod
    def discover(cls, submission: Submission, assignment: Assignment) -> Discovery:
        return discovery.discover(submission, assignment)

    @classmethod
    def read_source(cls, name: str, data: bytes) -> str:
        return read_python(name, data)

    @classmethod
    def read_libraries(cls, node: Node) -> dict[str, bytes]:
        from grader.languages.python.libraries import distribution_of

        versions = {}
        for entry in node.sequence():
            if not (installed := distribution_of(entry.text())):
                raise entry.error(
                    f"'{entry.text()}' is not installed beside the grader. "
                    f"Run: pip install {entry.text()}"
                )
            versions[entry.text()] = f"{installed.name}=={installed.version}".encode()
        return versions

    @classmethod
    def modules_in(cls, files: Mapping[str, bytes], given: Mapping[str, str]) -> set[str]:
        return {name for file in files for name in file.rpartition(".")[0].split("/")} - {
            "__init__"
        }

    @classmethod
    def is_for_testing(cls, path: str, content: bytes) -> bool:
        names = (Path(part).stem for part in path.split("/"))
        return any(re.fullmatch(r"tests?|test_.*|.*_test|conftest", name) for name in names)

    @classmethod
    def problem_with_function(cls, name: str, modules: Collection[str]) -> str:
        first, dot, _ = name.partition(".")
        known = first in {*sys.stdlib_module_names, *vars(builtins), *modules}
        if dot and first.islower() and not (known or find_spec(first)):
            return (
                f"'{first}' is no module, so this would never match. Write the module's full "
                "name, as in numpy.sort, or just the function's."
            )
        return ""

    @classmethod
    def probes(cls) -> Probes:
        source = Path(__file__).with_name("probe.py").read_text("utf-8")
        return Probes({"probe.py": source}, ("PermissionError", "KeyError"))

    def policy(self) -> Policy:
        return self._policy(real_files=False)

    def policy_for(self, kind: CheckKind) -> Policy:
        return self._policy(kind.real_files, kind.starts_processes)

    def _policy(self, real_files: bool, processes: bool = False) -> Policy:
        assignment, limits = self.assignment, self.assignment.limits
        kinds = [check.kind for check in assignment.checks if check.kind.real_files == real_files]
        others = (check.kind for check in assignment.checks if check.kind not in kinds)
        paths = {self.driver_of(kind, assignment.language) for kind in others}
        unused = {path.read_text("utf-8") for path in paths if path}
        names = (*(name for kind in kinds for name in kind.libraries), *assignment.libraries)
        setup: dict[str, Any] = {
            "real_files": real_files,
            "imitates_guards": not any(kind.tries_guards for kind in kinds),
            "given": assignment.given,
            "drivers": ["" if source in unused else source for source in self.drivers],
            **{"libraries": {}, "metadata": [], "preload": [], "environment": {}},
            "wall_seconds": limits.wall_seconds,
            "item_wall_seconds": limits.item_wall_seconds,
        }
        readable = [os.path.dirname(os.__file__)]
        readable += [path for path in sys.path if os.path.basename(path) == "lib-dynload"]
        runnable: list[str] = []
        if names:
            from grader.languages.python import commands, libraries  # slow to import

            allowed = libraries.libraries(tuple(dict.fromkeys(names)))
            readable += allowed.paths
            setup |= {"libraries": allowed.modules, "metadata": allowed.metadata}
            setup["preload"] = [name for name in assignment.libraries if name in allowed.modules]
            if "matplotlib" in allowed.modules:
                setup["preload"].append("matplotlib.pyplot")
            if processes:
                self._folders.append(folder := commands.write_commands(allowed))
                runnable = [folder, commands.PYTHON, "/bin", "/usr/bin"]
                readable.append(folder)
                path = os.pathsep.join([folder, "/usr/bin", "/bin"])
                setup["environment"] = {"PATH": path, "PYTHONPATH": folder, **_FOR_PROCESSES}
        return Policy(
            limits.memory_mb,
            readable=(*readable, *(_SYSTEM_DATA if real_files else ())),
            runnable=tuple(runnable),
            scratch=real_files or any(kind.needs_scratch for kind in kinds),
            processes=processes,
            opens_libraries=bool(names),
            unreadable=("site-packages", "dist-packages"),  # which hold the grader and its rubrics
            resident="grader.languages.python.child.serve",
            setup=setup,
            dump_starts=DUMP_STARTS,
        )

    def close(self) -> None:
        while self._folders:
            shutil.rmtree(self._folders.pop(), ignore_errors=True)

    def editor(self, files: Mapping[str, str], asked: Collection[str]) -> Editor:
        from grader.languages.python.edits.editor import PythonEditor  # right work needs none

        return PythonEditor(files, asked, self.assignment)

    def loader(self, found: Discovery) -> Loader:
        return PythonLoader(found, self.assignment, self.drivers)


@hookimpl
def maze_grader_languages() -> Mapping[str, type[Language]]:
    return {"python": Python}
