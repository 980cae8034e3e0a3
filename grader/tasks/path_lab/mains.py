"""The check kinds for the mains, which are judged by the cells that they print."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from grader.api import (
    Case,
    Dice,
    Failure,
    Node,
    Student,
    Trace,
    has_shape,
    quote,
)
from grader.tasks.own_classes import ours_then_theirs
from grader.tasks.path_lab.grid import Cell, Grid, GridCheck, LabCheck, printed_cells
from grader.tasks.path_lab.referee import Referee, read_cap
from grader.tasks.path_lab.search import route_flaw

_MOST_MENTIONED = 6  # cells, by a main that shows two; printing every cell shows nothing
_UNUSED = "a main that does not use its class"
_WRONG = "a main that prints wrongly"


def _judge_output(
    run: Callable[[bool, Trace], object],
    trace: Trace,
    is_right: Callable[[str], bool],
    wanted: str,
    builds: dict[str, list[int]],
) -> None:
    """`builds` has the classes to be used, each with the lengths that its cells must reach."""

    def attempt(stand_ins: bool, trace: Trace) -> None:
        done: Any = run(stand_ins, trace)
        text, made = done if has_shape(done, (str, [(str, [int])])) else ("", [])
        if not is_right(text):
            got = f"'{quote(text.strip(), 150)}'" if text.strip() else "nothing"
            raise Failure(f"It should print {wanted}, but it printed {got}.", _WRONG)
        for name, lengths in builds.items():
            own = [iter(seen) for kind, seen in made if kind == name]
            if not any(all(length in seen for length in lengths) for seen in own):
                use = (
                    f"grow a {name} to {lengths[0]} cells and shrink it to {lengths[-1]}"
                    if lengths
                    else f"build a {name}"
                )
                raise Failure(f"It prints the right cells, but it does not {use}.", _UNUSED)

    try:
        ours_then_theirs(
            attempt, trace, lambda failure: failure.fault or failure.mistake in (_WRONG, _UNUSED)
        )
    finally:
        trace.steps = trace.cap = None


class _GridMain(GridCheck):
    options = (*GridCheck.options, "cap")

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        self.cap = read_cap(node)

    def runner(
        self, grid: Grid, student: Student, route: list[Cell]
    ) -> Callable[[bool, Trace], object]:
        referee = Referee(grid, self.cap * len(grid.open), route)
        return partial(referee.run, student, self.role, "run_main", grid.text)


class MazeMain(_GridMain):
    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        grid: Grid = case.data
        near = grid.neighbors(grid.entrance)

        def is_right(text: str) -> bool:
            cells = set(printed_cells(text))
            return (
                grid.entrance in cells and bool(cells & set(near)) and len(cells) <= _MOST_MENTIONED
            )

        wanted = f"the entrance, {grid.entrance}, and an open neighbor such as {near[0]}"
        _judge_output(self.runner(grid, student, []), trace, is_right, wanted, {"Maze": []})


class SolverMain(_GridMain):
    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        grid: Grid = case.data

        def is_right(text: str) -> bool:
            cells = printed_cells(text)
            if not grid.route:
                return not grid.walk(cells)
            starts = [at for at, cell in enumerate(cells) if cell == grid.entrance][-100:]
            walks = (cells[at : at + len(grid.walk(cells[at:])) + 1] for at in starts)
            routes = (walk[: walk.index(grid.exit) + 1] for walk in walks if grid.exit in walk)
            return not all(route_flaw(grid, route) for route in routes)

        wanted = f"a route from {grid.entrance} to {grid.exit}" if grid.route else "no route"
        _judge_output(
            self.runner(grid, student, grid.route),
            trace,
            is_right,
            wanted,
            {"Maze": [], "Path": []},
        )


class PathMain(LabCheck):
    options = ("cap", "cells", "removed")

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        self.cap = read_cap(node)
        self.length = node["cells"].integer(2, 50)
        self.removed = node["removed"].integer(1, self.length - 1)

    def cases(self, seed: str | None) -> list[Case]:
        def cells(seed: str) -> list[Cell]:
            return Dice(seed).shuffled(divmod(number, 10) for number in range(100))[: self.length]

        hidden = [Case("cells-hidden", cells(f"{seed}/cells"), True, "list of cells", None, True)]
        return [Case("cells", cells("cells")), *(hidden if seed else [])]

    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        whole: list[Cell] = case.data
        short = whole[: -self.removed]

        def is_right(text: str) -> bool:
            # The cells that were removed may be listed after the shorter path, past a word.
            pieces = re.split(r"\b(?!row|col)[a-z]{3,}", text.lower())
            for reading in ([text], pieces):
                lengths = [n for piece in reading for n in _print_outs(printed_cells(piece), whole)]
                if len(whole) in lengths and len(short) in lengths[lengths.index(len(whole)) :]:
                    return True
            return False

        referee = Referee(None, self.cap * len(whole))
        run = partial(referee.run, student, self.role, "run_main", whole)
        _judge_output(
            run, trace, is_right, f"{whole} and then {short}", {"Path": [len(whole), len(short)]}
        )


def _print_outs(cells: list[Cell], whole: list[Cell]) -> list[int]:
    """Return, for each place at which the path begins among the cells, how much of it follows."""
    return [
        next(
            (n for n, cell in enumerate(whole) if cells[at + n : at + n + 1] != [cell]), len(whole)
        )
        for at, first in enumerate(cells)
        if first == whole[0]
    ]
