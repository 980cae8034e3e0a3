"""Answers the stand-ins' calls from the true grid, and counts them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from grader.api import (
    Failure,
    Node,
    Student,
    Trace,
    has_shape,
)
from grader.tasks.path_lab.grid import PLACE, Cell, Grid

OVER_THE_CAP = "over the cap"
# What the stand-in Path does to its list for each call, so that it is no Path to copy by itself
_ON_THE_LIST = {
    "add": ("append", [], ""),
    "remove_last": ("pop", [], ""),
    "last": ("__getitem__", [-1], ""),
    "is_empty": ("__len__", [], "not"),
    "__str__": ("__repr__", [], ""),
}
_CALL = {"call": str, "cell": PLACE}


def read_cap(node: Node) -> int:
    """Return the calls allowed for each open cell."""
    cap = re.fullmatch(r"([1-9]\d{0,3}) per cell", node["cap"].text().strip())
    if not cap:
        raise node["cap"].error("write a number of calls, such as `40 per cell`.")
    return int(cap[1])


def _cut_short(student: Student) -> None:
    """Have the waiting stand-in raise. Only code that goes on after that costs a new process."""
    with suppress(Failure):
        if "done" in student.answer({"stop": True}, expect=dict):
            return
    student.close()


class Referee:
    def __init__(self, grid: Grid | None, cap: int, route: Sequence[Cell] = ()) -> None:
        self.grid, self.cap = grid, cap
        self.route = route  # for the stand-in search; a search under test is told nothing
        self.calls = 0
        self.visited: set[Cell] = set()
        self.unmarked = False
        self.path: list[Cell] = []
        self.ends: list[Cell] = []  # where the end of the path has been
        self.added: set[Cell] = set()
        self.first_repeat = 0  # the step that first added a cell for the second time
        self.call_of_step: list[int] = []

    def run(
        self,
        student: Student,
        role: str,
        operation: str,
        argument: object,
        stand_ins: bool,
        trace: Trace,
    ) -> object:
        """Return the result of the student's function."""
        student.start(role)
        self.calls = 0
        try:
            message = student.ask(operation, argument, stand_ins, expect=dict)
            while has_shape(message, _CALL) and self.calls < self.cap:
                self.calls += 1
                message = student.answer(self._answer(message), expect=dict)
        finally:
            trace.steps, trace.cap = self.calls, self.cap
            trace.printed = student.take_printed()
        if "done" not in message:
            _cut_short(student)
            failure = self._over_cap()
            failure.root = OVER_THE_CAP
            raise failure
        return message["done"]

    def _answer(self, message: Mapping[str, Any]) -> object:
        method, at, grid = message["call"], message["cell"], self.grid
        cell: Cell = (at[0], at[1]) if isinstance(at, list) else (-2, -2)
        if method in ("add", "remove_last"):
            if method == "add":
                if self.path and not self.first_repeat and cell in self.added:
                    self.first_repeat = len(self.ends)
                self.added.add(cell)
                self.path.append(cell)
            else:
                del self.path[-1:]
            if self.path:
                self.ends.append(self.path[-1])
                self.call_of_step.append(self.calls)
        if method in _ON_THE_LIST:
            return _ON_THE_LIST[method]
        if method == "new_maze":
            self.visited.clear()
        elif method == "mark":
            self.visited.add(cell)
        elif method == "unmark":
            self.unmarked |= cell in self.visited
            self.visited.discard(cell)
        elif grid:
            free = [near for near in grid.neighbors(cell) if near not in self.visited]
            answers = {
                "find_entrance": grid.entrance,
                "is_exit": cell == grid.exit,
                "open_neighbor": free[0] if free else None,
            }
            return answers.get(method, self.route if method == "search" else None)
        return None

    def _over_cap(self) -> Failure:
        message = f"Your code had not finished after {self.cap} calls of Maze and Path methods."
        if self.unmarked:
            advice = "It unmarks cells on retreat, so it searches them again. Leave them marked."
            return Failure(f"{message} {advice}", "cells unmarked on retreat")
        if set(self.ends[1:]) - self.visited:
            advice = "It adds cells without marking them, so it goes back and forth."
            return Failure(f"{message} {advice}", "cells never marked")
        return Failure(message, "no finish within the cap")
