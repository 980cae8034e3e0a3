"""Loads a Python submission, leaving out the top-level statements that would stop it."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar, NamedTuple

from grader.core.assignment import Assignment
from grader.core.checks import Failure
from grader.core.faults import OVERRUNS, WORDING, Fault, Frame, Wording
from grader.core.flags import Flag
from grader.core.language import Child, Loader
from grader.core.submission import Discovery, Place
from grader.core.text import one_line, quote
from grader.core.wire import encode_request, has_shape
from grader.languages.python.blame import excuse_student
from grader.languages.python.dumps import dump_frames
from grader.languages.python.stray import LeftOut

_REPORT = {"printed": bool, "patched": [str], "slow": [(str, int)], "steps": int}
_repeated_request = lru_cache(maxsize=256)(encode_request)
_TOP_LEVEL_STEPS = 20_000_000  # a count ends top-level code, so that no machine's speed does
_MOST_ATTEMPTS = 100  # at loading one file
_MOST_OVERRUNS = 3  # likewise, before all the stray code that follows goes at once
_MOST_SLOW = 5  # statements that are tried for whether anything needs them
_MISSING_NAME = {
    "NameError": r"name '(\w+)'",
    "ImportError": r"cannot import name '(\w+)'",
    "AttributeError": r"module .* attribute '(\w+)'",
}


class Watch(NamedTuple):
    """Where the child's tracer notes values, and of which names."""

    line: tuple[str, int] | None = None
    last_pass: int = 0
    names: Sequence[str] = ()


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
        "PermissionError": (
            "use of files, the network or processes",
            "raised {error}. Graded code cannot use files, the network or other processes.",
        ),
    }

    def __init__(self, found: Discovery, assignment: Assignment, drivers: Sequence[str]) -> None:
        super().__init__(found, assignment)
        self.greeting = found.imports
        self._drivers = drivers
        self._left_out = LeftOut(found, self.notes)
        self._tried: dict[str, Failure | None] = {"": None}  # file -> why it cannot be loaded
        self._counting: tuple[object, ...] = 0, False, *Watch()  # as the tracer takes it
        self._load_limit = 0  # of steps, if every load is counted
        self._load_steps = 0  # the most that a load has taken

    def counting(self, found: Discovery, steps: int, watch: Watch | None = None) -> PythonLoader:
        """Return a loader of an edited version, in which a call may take only so many steps.

        With `watch`, the lines of each call are recorded.
        """
        loader = PythonLoader(found, self.assignment, self._drivers)
        loader._left_out.add_costly_of(self._left_out)
        loader._counting = steps, watch is not None, *(watch or Watch())
        loader._load_limit = steps + 2 * self._load_steps
        return loader

    def introduce(self, child: Child) -> None:
        found, left_out = self.found, self._left_out.indexes
        child.exchange(
            encode_request(".receive", found.files, found.shadows, left_out, self._counting)
        )

    def load(self, child: Child, role: str, driver: int, seed: int, keep: int) -> None:
        place = self.found.places[role] if role else Place("", "", 0)
        if place.file not in self._tried:
            self._tried[place.file] = self._make_loadable(child, role, driver)
        if failure := self._tried[place.file]:
            raise failure
        request = _repeated_request(
            ".load", driver, place.file, place.name, seed, keep, self._load_limit, False
        )
        if child.exchange(request) != "Y":
            raise self._left_out.causes.get(place.name) or Failure(
                f"{self.found.where(place.file, place.line)}: {place.name} does not exist once "
                "the file has been imported. Define it at the top level, not under an `if`.",
                "missing work",
                file=place.file,
                line=place.line,
                fault=True,
            )

    def describe(self, fault: Fault, role: str, driver: int) -> Failure:
        if fault.kind in (*OVERRUNS, "crash") and not fault.type:
            fault.frames, fault.text = dump_frames(fault.text) or fault.frames, ""
        methods = self.assignment.roles[role].methods if role else ()
        excuse_student(fault, bool(self.own_frames(fault)), self._drivers, methods)
        # A name that is missing because its statement was left out has that statement's cause.
        missing = re.match(_MISSING_NAME.get(fault.type, "(?!)"), fault.text[:600])
        causes = self._left_out.causes
        cause = missing and (causes.get(missing[1]) or causes.get("*"))
        return cause or super().describe(fault, role, driver)

    def outermost_loop(self, frames: list[Frame]) -> Frame | None:
        for kind in (ast.While, ast.For):
            for file, line, function in frames:
                for node in ast.walk(self.found.trees[file]) if file in self.found.trees else ():
                    if isinstance(node, kind) and node.lineno <= line <= (node.end_lineno or 0):
                        return file, node.lineno, function
        return None

    def _make_loadable(self, child: Child, role: str, driver: int) -> Failure | None:
        """Leave out top-level statements until the file loads. Return why, if it never does."""
        place = self.found.places[role]
        steps = self._load_limit or _TOP_LEVEL_STEPS
        request = encode_request(".load", driver, place.file, place.name, 0, 0, steps, True)
        overruns, failure = 0, None
        for _ in range(_MOST_ATTEMPTS):
            try:
                if not has_shape(loaded := child.exchange(request), _REPORT):
                    raise Fault("garbled")
            except Fault as fault:
                child.close()
                failure = self.describe(fault, role, driver)
                overruns += fault.kind in OVERRUNS
                culprit = self._left_out.add_culprit(self.own_frames(fault), failure)
                if not culprit or overruns >= _MOST_OVERRUNS:
                    stray = self._left_out.add_all_stray(place.file, failure)
                    if not (culprit or stray) or overruns > _MOST_OVERRUNS + 1:
                        return failure
                continue
            self._remark_on(one_line(place.file), loaded)
            if loaded["slow"] and not self._load_limit:
                loaded = self._drop_needless(child, request, loaded)
            self._load_steps = max(self._load_steps, min(loaded["steps"], _TOP_LEVEL_STEPS))
            return None
        return failure

    def _drop_needless(self, child: Child, load: bytes, loaded: Any) -> Any:
        """Leave out slow statements that change nothing, such as a self-test, and report again.

        Every run loads the files, so this saves time. The clock only suggests what to try: with
        or without a statement that is dropped, the functions see the same state.
        """
        left_out, state = self._left_out, encode_request(".state")
        try:
            whole = child.exchange(state)
        except Fault:
            child.close()
            return loaded
        for statement in left_out.stray_at(loaded["slow"])[:_MOST_SLOW]:
            left_out.add_costly(*statement)
            child.close()
            try:
                shorter = child.exchange(load)
                if has_shape(shorter, _REPORT) and child.exchange(state) == whole:
                    loaded = shorter
                    continue
            except Fault:
                pass
            left_out.put_back(*statement)
            child.close()
        return loaded

    def _remark_on(self, file: str, loaded: dict[str, Any]) -> None:
        if loaded["printed"]:
            self.notes.append(
                f"{file} prints when it is imported. "
                'Put trial code under `if __name__ == "__main__":`.'
            )
        if loaded["patched"]:
            names = quote(", ".join(loaded["patched"]), 100)
            self.notes.append(f"{file} replaces {names} in the given package. That was undone.")
            self.flags.append(Flag("patches-given", self.notes[-1]))
