"""Registers Python."""

import os
import platform
import sys
from collections.abc import Mapping
from pathlib import Path

from grader.core.assignment import Assignment
from grader.core.hooks import hookimpl
from grader.core.language import Language, Loader, Probes
from grader.core.node import Node
from grader.core.policy import Policy
from grader.core.submission import Discovery, Submission
from grader.languages.python import discovery
from grader.languages.python.dumps import DUMP_STARTS
from grader.languages.python.loader import PythonLoader
from grader.languages.python.sources import read_python

_PROBE_DRIVER = """\
REAL_GUARDS_ONLY = True
def attempt(program, name, targets): program.target().attempt(name, targets)
"""


class Python(Language):
    title, suffix = "Python", ".py"
    other_suffixes = ".pyw", ".ipynb"
    libraries_are_files = False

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
    def probes(cls) -> Probes:
        source = Path(__file__).with_name("probe.py").read_text("utf-8")
        return Probes({"probe.py": source}, _PROBE_DRIVER, ("PermissionError", "KeyError"))

    def policy(self) -> Policy:
        limits = self.assignment.limits
        extensions = [path for path in sys.path if os.path.basename(path) == "lib-dynload"]
        kinds = [check.kind for check in self.assignment.checks]
        names = (*(name for kind in kinds for name in kind.libraries), *self.assignment.libraries)
        modules: dict[str, str] = {}
        paths: list[str] = []
        if names:
            from grader.languages.python.libraries import libraries  # slow to import

            modules, paths = libraries(tuple(dict.fromkeys(names)))
        return Policy(
            limits.memory_mb,
            readable=(os.path.dirname(os.__file__), *extensions, *paths),
            scratch=any(kind.needs_scratch for kind in kinds),
            opens_libraries=bool(names),
            unreadable=("site-packages", "dist-packages"),  # which hold the grader and its rubrics
            resident="grader.languages.python.child.serve",
            setup={
                "given": self.assignment.given,
                "drivers": self.drivers,
                "libraries": modules,
                "preload": list(self.assignment.libraries),
                "wall_seconds": limits.wall_seconds,
            },
            dump_starts=DUMP_STARTS,
        )

    def loader(self, found: Discovery) -> Loader:
        return PythonLoader(found, self.assignment, self.drivers)


@hookimpl
def maze_grader_languages() -> Mapping[str, type[Language]]:
    return {"python": Python}
