"""The check kind `path-method`: the student's Path against a list, as both grow and shrink."""

import re
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from grader.api import (
    Case,
    Dice,
    Failure,
    Node,
    Student,
    Trace,
    quote,
)
from grader.tasks.path_lab.grid import PLACE, Cell, LabCheck, printed_cells
from grader.tasks.path_lab.spelling import spelt

_ASPECTS = ("add", "remove_last", "ends", "text", "separate")
Step = Cell | None  # a cell to add, or None to remove the last


def _steps(script: str, dice: Dice) -> list[Step]:
    # Few enough cells that some come twice, which shows removal by value.
    return [(dice.below(2), dice.below(3)) if sign == "+" else None for sign in script]


class PathMethod(LabCheck):
    options = ("aspect", "changes", "hidden_changes")

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        self.aspect = node["aspect"].choice(_ASPECTS)
        self.script = "".join(node["changes"].text().split())
        written = re.fullmatch("[+-]{2,200}", self.script) and "-" in self.script
        if not written or min(accumulate(1 if sign == "+" else -1 for sign in self.script)) < 0:
            raise node["changes"].error("write + to add and - to remove, never from an empty path.")
        self.hidden_changes = node.get("hidden_changes", "0").integer(0, 200)

    def cases(self, seed: str | None) -> list[Case]:
        cases = [Case("changes", _steps(self.script, Dice("changes")))]
        if seed and self.hidden_changes:
            dice, script = Dice(f"{seed}/changes"), ""
            for _ in range(self.hidden_changes):
                script += "-" if 2 * script.count("-") < len(script) and dice.below(5) < 2 else "+"
            cases.append(
                Case("changes-hidden", _steps(script, dice), True, "series of changes", None, True)
            )
        return cases

    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        student.start(self.role)
        try:
            self._follow(case.data, student)
        finally:
            trace.printed = student.take_printed()

    def _follow(self, steps: list[Step], student: Student) -> None:
        model: list[Cell] = []
        if _cells(student.ask("new_path")) != model:
            raise Failure("A new path's `cells` is not an empty list.", "a new path is not empty")
        for step in steps:
            method = "add" if step else "remove_last"
            before, model = model, [*model, step] if step else model[:-1]
            try:
                now = _call(student, method, step)[3]
                if now != model:
                    raise Failure(
                        f"With cells {_listed(before)}, {spelt(method, student)}({step or ''}) "
                        f"left {_listed(now)}. It should leave {_listed(model)}.",
                        "the path does not grow properly"
                        if step
                        else "the path does not shrink properly",
                    )
            except Failure as failure:
                if method == self.aspect or (self.aspect == "separate" and step) or failure.fatal:
                    raise
                student.ask("set_path", model)  # that is another check's to charge for
            if self.aspect == "ends":
                _judge_ends(student, model)
            elif self.aspect == "text":
                _judge_text(student, model)
            elif self.aspect == "separate" and model:
                if _cells(student.ask("new_path")) != []:
                    advice = "Make the list in __init__, not in the class or as a default argument."
                    message = "A second path starts with the first one's cells."
                    shared = Failure(message, "cells shared between paths")
                    raise shared.advised(spelt(advice, student))
                return


def _call(student: Student, method: str, cell: Cell | None = None) -> tuple[Any, bool, str, Any]:
    result, true, text, cells = student.ask(
        "call_path", method, cell, expect=(PLACE, bool, str, object)
    )
    return tuple(result) if isinstance(result, list) else result, true, text, _cells(cells)


def _cells(cells: object) -> object:
    if not isinstance(cells, list):
        return cells
    return [tuple(cell) if isinstance(cell, list) else cell for cell in cells]


def _listed(cells: object) -> str:
    return quote(str(cells), 120)


def _judge_ends(student: Student, model: list[Cell]) -> None:
    is_empty = spelt("is_empty", student)
    _, empty, _, cells = _call(student, "is_empty")
    if empty != (not model):
        message = f"With cells {_listed(model)}, {is_empty}() was {spelt(empty, student)}."
        raise Failure(message, f"{is_empty} is wrong")
    if model:
        last, _, _, cells = _call(student, "last")
        if last != model[-1]:
            message = (
                f"With cells {_listed(model)}, last() returned {_listed(spelt(last, student))}."
            )
            raise Failure(message, "last is wrong")
    if cells != model:
        raise Failure(f"last() or {is_empty}() changed `cells`.", "looking changes the path")


def _judge_text(student: Student, model: list[Cell]) -> None:
    text = _call(student, "__str__")[2]
    cells, ends = printed_cells(text), model[:1] + model[-1:]  # a heading may name its ends
    if cells not in (model, ends + model, model + ends):
        message = f"With cells {_listed(model)}, the path prints as '{quote(text, 120)}'."
        raise Failure(f"{message} Show each cell, in order.", "the path does not print its cells")
