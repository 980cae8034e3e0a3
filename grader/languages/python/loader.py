"""Loads a Python submission into a child, and words its faults."""

from __future__ import annotations

import ast
import posixpath
import re
import sys
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, ClassVar

from grader.languages.python.blame import excuse_student
from grader.languages.python.definitions import parse, syntax_fault
from grader.languages.python.dumps import dump_frames
from grader.languages.python.inert import is_inert, modules_to_watch
from grader.languages.python.modules import plain_name, without_suffix
from grader.languages.python.pardons import cause_of_missing_name, next_pardons, runnable_files
from grader.model.assignment import Assignment
from grader.model.checks import CheckKind, Failure
from grader.model.code import Code, Line
from grader.model.editing import Edit, Watch
from grader.model.faults import OVERRUNS, WORDING, Fault, Frame, Wording
from grader.model.flags import Flag
from grader.model.language import MOST_STEPS, Child, Loader, Said
from grader.model.submission import SKIP_PAUSES, Discovery, Pardon, Place, is_notebook
from grader.model.text import one_line, quote
from grader.model.wire import encode_request, has_shape

_REPORT = {"printed": bool, "patched": [str], "steps": int}
_repeated_request = lru_cache(maxsize=256)(encode_request)
_TOP_LEVEL_STEPS = 20_000_000  # a count ends top-level code, so that no machine's speed does
_SCRATCH = re.compile(r".*?maze-grader-\w+(?:/up)*(?:/work)?(/.*)")  # the path of a real file


class PythonLoader(Loader):
    load_patience = 10  # for a loop within C code, which has no lines to count
    overflow, unwritten = "RecursionError", "NotImplementedError"
    wording: ClassVar[Wording] = {
        **WORDING,
        "crash": (
            "a crash of the interpreter",
            "crashed the Python interpreter or ended its process.",
        ),
        unwritten: ("not written yet", "is not written yet."),
        overflow: (
            "runaway recursion",
            "raised RecursionError: calls were nested about 1,000 deep. Use a loop instead.",
        ),
        "ModuleNotFoundError": (
            "a missing module",
            "raised {error}. Only the standard library, what the assignment provides and your own "
            "files are there when your work is graded.",
        ),
        "EOFError": ("waiting for input", "waits for input, but there is none to read."),
        "PermissionError": (
            "use of files, the network or processes",
            "raised {error}. Graded code cannot use files that are not its own, the network or "
            "other processes.",
        ),
    }

    def __init__(self, found: Discovery, assignment: Assignment, drivers: Sequence[str]) -> None:
        super().__init__(found, assignment)
        self.greeting = found.imports
        self._drivers = drivers
        self._tried: dict[str, Failure | None] = {"": None}  # file -> why it cannot be loaded
        self._said: dict[str, Said] = {}  # by file
        self._missing_libraries: set[str] = set()  # a remark on each, or ""
        self._counting: tuple[object, ...] = 0, False, *Watch()  # as the tracer takes it
        self._stops_softly = False  # by an exception, so that the next trial can have the child
        self._load_limit = 0  # of steps, if every load is counted
        self._load_steps = 0  # the most that a load has taken
        self._watched, self._inert = modules_to_watch(found), is_inert(found, assignment.packages)

    def counting(self, found: Discovery, steps: int = 0, watch: Watch | None = None) -> Loader:
        loader, steps = copy(self), steps or MOST_STEPS
        loader._stops_softly = not self._catches_all
        loader.found, loader._tried, loader._said = found, {"": None}, {}
        loader.greeting = found.imports
        loader._counting = steps, watch is not None, *(watch or Watch())
        loader._load_limit = steps + 2 * self._load_steps
        return loader

    def trying(
        self, found: Discovery, edits: Sequence[Edit], steps: int
    ) -> Iterator[Loader | None]:
        for edit in edits:
            edited = replace(found, files=edit.applied(found.files))
            if found.pardons:  # only they need the new tree, which costs as much as a try
                if not (tree := parse(edited.files[edit.file])):
                    yield None
                    continue
                edited = replace(edited, trees=found.trees | {edit.file: tree})
            loader = self.counting(edited, steps)
            loader.assignment = self.assignment.impatient
            yield loader

    def cost_of_a_start(self, kind: CheckKind) -> int:
        return 50_000 if kind.real_files else 10_000

    @cached_property
    def _catches_all(self) -> bool:
        """Whether a handler could swallow the exception that ends a trial."""
        nodes = (node for tree in self.found.trees.values() for node in ast.walk(tree))
        caught = (node.type for node in nodes if isinstance(node, ast.ExceptHandler))
        return any(not type or "BaseException" in ast.dump(type) for type in caught)

    def introduce(self, child: Child) -> None:
        found, sent = self.found, child.files
        child.files = files = runnable_files(found)
        work = {
            "files": {file: None if sent.get(file) == new else new for file, new in files.items()},
            "aliases": found.aliases,
            "shadows": found.shadows,
            "watched": self._watched,
            "has_notebook": any(map(is_notebook, found.files.values())),
            # A search would wait for the same pauses hundreds of times.
            "skips_pauses": bool(self._load_limit) or SKIP_PAUSES in found.pardons,
            "stops_softly": self._stops_softly,
        }
        child.exchange(encode_request(".receive", work, self._counting))

    def load(self, child: Child, role: str, driver: int, seed: int, keep: int) -> None:
        place = self.found.places[role] if role else Place("", "", 0)
        if place.file not in self._tried and not self._load_limit:
            self._tried[place.file] = self._first_load(child, role, driver)
        if failure := self._tried.get(place.file):
            raise failure
        request = _repeated_request(
            ".load", driver, place.file, place.name, seed, keep, self._load_limit, False
        )
        if child.exchange(request) != "Y":
            raise self.found.why_left_out(place.name) or Failure(
                f"{self.found.where(place.file, place.line)}: {place.name} does not exist once "
                "the file has been imported. Define it at the top level, not under an `if`.",
                "missing work",
                file=place.file,
                line=place.line,
                fault=True,
            )

    def said_of(self, roles: Sequence[str]) -> Said:
        said, places = Said(), self.found.places
        for file in dict.fromkeys(places[role].file for role in roles if role in places):
            said.notes += self._said.get(file, Said()).notes
            said.flags += self._said.get(file, Said()).flags
        left_out = (one.cause.cause for one in self.found.pardons if one.cause and one.cause.cause)
        said.remarks = sorted({*map(self._library_of, left_out), *self._missing_libraries} - {""})
        said.flags += [Flag("missing-library", remark) for remark in said.remarks]
        return said

    def code(self, role: str, driver: int) -> Code:
        from grader.languages.python.survey.code import PythonCode

        found = self.found.renamed()
        for place in (place for id, place in found.places.items() if role in ("", id)):
            if place.file not in found.trees:
                raise self.describe(syntax_fault(place.file, found.files[place.file]), "", driver)
        return PythonCode(found, self.assignment.roles, role)

    def reach_into_tests(self, test_file: str) -> Line | None:
        from grader.languages.python.survey.tampering import first_reach

        return first_reach(self.found, test_file)

    def home_of(self, role: str) -> str:
        renamed = (pardon.name for pardon in self.found.pardons if pardon.role == role)
        folder = posixpath.dirname(next(renamed, self.found.places[role].file))
        within = posixpath.dirname(self.assignment.roles[role].name)  # as in `src/greet.py`
        return f"/{folder}".removesuffix(f"/{within}" if within else "").lstrip("/")

    def leaves_nothing(self, child: Child) -> bool:
        return self._inert and child.exchange(_repeated_request(".leaves_nothing")) == "Y"

    def pardons(self, failure: Failure, hidden: bool) -> list[Pardon]:
        frames = self.own_frames(failure.cause) if failure.cause else []
        return next_pardons(self.found, failure, frames, hidden)

    def describe(self, fault: Fault, role: str, driver: int) -> Failure:
        if fault.kind in (*OVERRUNS, "crash") and not fault.type:
            dumped = [
                (self._in_the_work(file), n, name) for file, n, name in dump_frames(fault.text)
            ]
            fault.frames, fault.text = dumped or fault.frames, ""
        methods = self.assignment.roles[role].methods if role else ()
        excuse_student(
            fault, bool(self.own_frames(fault)), self._drivers, methods, self.found.files
        )
        self._missing_libraries.add(self._library_of(fault))
        # A name that is missing because its statement was left out has that statement's cause.
        if cause := cause_of_missing_name(self.found, fault.type, fault.text):
            cause.cause = fault
        return cause or super().describe(fault, role, driver)

    def outermost_loop(self, frames: list[Frame]) -> Frame | None:
        for kind in (ast.While, ast.For):
            for file, line, function in dict.fromkeys(frames):  # recursion repeats them
                for node in ast.walk(self.found.trees[file]) if file in self.found.trees else ():
                    if isinstance(node, kind) and node.lineno <= line <= (node.end_lineno or 0):
                        return file, node.lineno, function
        return None

    def _library_of(self, fault: Fault) -> str:
        """Return a remark, if the work has failed to import what could be an installed package."""
        named = fault.type == "ModuleNotFoundError" and re.match(
            r"No module named '(\w+)'", fault.text
        )
        frames, assignment = self.own_frames(fault), self.assignment
        if not (named and frames) or named[1] not in {n.split(".")[0] for n in self.found.imports}:
            return ""
        ours = {name.split(".")[0] for name in (role.name for role in assignment.roles.values())}
        theirs = {plain_name(without_suffix(file)) for file in self.found.files}
        theirs |= {part.lower() for file in self.found.files for part in file.split("/")}
        if named[1] in {*sys.stdlib_module_names, *ours} or named[1].lower() in theirs:
            return ""
        return (
            f"{self.found.where(*frames[-1][:2])} imports {named[1]}. If the course allows that, "
            f"install it and add this line to the assignment's YAML: libraries: [{named[1]}]"
        )

    def _in_the_work(self, path: str) -> str:
        """Return the file that a stack dump means. A real one has only the end of its own path."""
        if not (real := _SCRATCH.fullmatch(posixpath.normpath(path.replace("\\", "/")))):
            return path
        graded = [place.file for place in self.found.places.values()]
        own = {file: file for file in (*graded, *sorted(self.found.files, key=len))}
        paths = [*self.found.aliases.items(), *own.items()]
        return next((file for at, file in paths if f"/{at}".endswith(real[1])), path)

    def _first_load(self, child: Child, role: str, driver: int) -> Failure | None:
        """Load a file with its steps counted. Return why that failed, if it did."""
        place = self.found.places[role]
        arguments = driver, place.file, place.name, 0, 0, _TOP_LEVEL_STEPS, True
        try:
            request = encode_request(".load", *arguments)
            if not has_shape(loaded := child.exchange(request), _REPORT):
                raise Fault("garbled")
        except Fault as fault:
            if fault.fatal:
                child.close()
            return self.describe(fault, role, driver)
        self._said[place.file] = _remarks_on(one_line(place.file), loaded)
        self._load_steps = max(self._load_steps, min(loaded["steps"], _TOP_LEVEL_STEPS))
        return None


def _remarks_on(file: str, loaded: dict[str, Any]) -> Said:
    said = Said()
    if loaded["printed"]:
        advice = 'Put trial code under `if __name__ == "__main__":`.'
        said.notes.append(f"{file} prints when it is imported. {advice}")
    if loaded["patched"]:
        names = quote(", ".join(loaded["patched"]), 100)
        said.notes.append(f"{file} replaces {names} in the given package. That was undone.")
        said.flags.append(Flag("patches-given", said.notes[-1]))
    return said
