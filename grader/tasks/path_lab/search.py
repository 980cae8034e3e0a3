"""The check kind `search`: is the route that comes back a route?"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from grader.api import (
    Case,
    Failure,
    Node,
    Place,
    Student,
    Trace,
    has_shape,
    quote,
)
from grader.tasks.debugging import is_java, java_program, python_script
from grader.tasks.own_classes import ours_then_theirs
from grader.tasks.path_lab.grid import Cell, Grid, GridCheck
from grader.tasks.path_lab.maze_methods import WRAPPED
from grader.tasks.path_lab.referee import OVER_THE_CAP, Referee, read_cap
from grader.tasks.path_lab.spelling import spelt

# The handout's search adds and removes each cell once; this many calls each time is lavish.
_CALLS_NEEDED = 2 * 12
_NEARLY = 0.6  # for a route that is not returned, is backwards, lacks an end or has blind alleys


class Search(GridCheck):
    options = (*GridCheck.options, "cap", "shortest")

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        self.cap = read_cap(node)
        self.shortest = node.get("shortest", "false").flag()

    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        grid: Grid = case.data
        referee = Referee(grid, self.cap * len(grid.open))
        try:
            attempt = partial(referee.run, student, self.role, "run_search", grid.text)
            done = ours_then_theirs(attempt, trace, lambda failure: failure.fault)
        except Failure as failure:
            _show_first_repeat(referee, grid, trace)
            if not grid.route and failure.raised(spelt("IndexError", student)):
                advice = "This maze has no route: stop when the path is empty."
                raise failure.advised(advice, "a crash when there is no route") from None
            if failure.raised(spelt("RecursionError", student)):
                advice = "A long route is too deep for one call for each cell."
                raise failure.advised(advice, "one recursive call for each cell") from None
            raise
        finally:
            trace.walk = grid.walk(referee.ends)
            trace.printed = [
                (bisect_left(referee.call_of_step, at), text) for at, text in trace.printed
            ]
        returned = done[0] if isinstance(done, list) and done else done
        if not has_shape(returned, [(int, int)]):
            message = (
                f"search returned {quote(str(returned), 80)}, not a path of cells. Return the path."
            )
            raise Failure(message, "no path returned", fault=True)
        assert isinstance(returned, list)
        route = [(row, column) for row, column in returned]
        if flaw := route_flaw(grid, route):
            index, wrong = flaw
            trace.walk = grid.walk(route[:index])
            trace.wrong = len(trace.walk) + 1
            trace.board = grid.board(
                *route[index : index + 1], expected=_next_on_route(grid, route[:index])
            )
            raise wrong
        built = done[1] if isinstance(done, list) and done[1:] else None
        if trace.purpose == "verdict" and built and built != returned:
            # An edit that returns something else, in place of mending the path, is no repair.
            raise Failure("The path that was handed in is not the route.", "a path left wrong")
        if self.shortest and len(route) > len(grid.route):
            trace.walk, trace.board = grid.walk(route), grid.board(expected=grid.route[1:-1])
            shorter = quote(" ".join(map(str, grid.route)), 160)
            raise Failure(
                f"Your route has {len(route)} cells, but this one has {len(grid.route)}: {shorter}",
                "a route that is not the shortest",
            )
        trace.walk = trace.walk or grid.walk(route)

    def share(self, student: Student, seed: str | None, failure: Failure | None) -> float:
        """A maze counts in full for a route, and in part for one that is nearly right."""
        if self.shortest:
            return 0  # a route that is nearly right says nothing of that
        if failure and (failure.cause or failure.root == OVER_THE_CAP):
            return 0  # it did not get as far as a path
        marks = []
        for case in (case for case in self.cases(seed) if case.hidden == bool(seed)):
            grid = case.data
            run = partial(
                Referee(grid, self.cap * len(grid.open)).run,
                student,
                self.role,
                "run_search",
                grid.text,
            )
            try:
                marks.append(
                    _credit(grid, ours_then_theirs(run, Trace(), lambda failure: failure.fault))
                )
            except Failure:
                return 0
        if seed:
            return sum(marks) / len(marks) if marks else 1
        # With nothing nearly right, the mazes that pass may be luck, or an empty path for any maze.
        return sum(marks) / len(marks) if _NEARLY in marks else 0

    def audit(self, cases: list[Case]) -> Iterator[tuple[bool, str]]:
        claim = f"cap {self.cap} calls per cell; the handout's search needs under {_CALLS_NEEDED}"
        yield self.cap >= _CALLS_NEEDED, claim

    def debug_script(self, case: Case, places: Mapping[str, Place], wrong: int | None) -> str:
        place = places[self.role]
        if is_java(place):
            maze, path = (
                places.get(role, Place("", role.title(), 0)).name for role in ("maze", "path")
            )
            made = f'new {maze}("{" ".join(case.data.rows)}"), new {path}()'
            call = f"pauseAt(1);\n        System.out.println({place.owner}.{place.name}({made}));"
            return java_program(place.package, call, 1)
        body = f'''TEXT = """\\
{case.data.text}"""
print(pausing(yours["{place.name}"])(yours["Maze"](TEXT), yours["Path"]()))
'''
        return python_script(place, body, 1)


def _credit(grid: Grid, done: object) -> float:
    returned, built = done if isinstance(done, list) and len(done) == 2 else (None, None)
    listed = returned if has_shape(returned, [(int, int)]) else built
    if not (isinstance(listed, list) and has_shape(listed, [(int, int)])):
        return 0
    route = [(row, column) for row, column in listed]
    if listed is returned and not route_flaw(grid, route):
        return 1
    trimmed: list[Cell] = []  # without blind alleys
    for cell in route:
        while trimmed and cell not in grid.neighbors(trimmed[-1]):
            trimmed.pop()
        trimmed.append(cell)
    ends = [[grid.entrance, *route], [*route, grid.exit or grid.entrance]]
    corrected = [route, route[::-1], *ends, trimmed]
    return (
        _NEARLY
        if len(route) > 1 and grid.route and not all(route_flaw(grid, r) for r in corrected)
        else 0
    )


def _next_on_route(grid: Grid, start: list[Cell]) -> list[Cell]:
    """Return the cell that is missing, where that is the entrance or the exit."""
    if not start:
        return [grid.entrance] if grid.route else []
    return [grid.exit] if grid.exit and grid.exit in grid.neighbors(start[-1]) else []


def _show_first_repeat(referee: Referee, grid: Grid, trace: Trace) -> None:
    """Mark where a search first adds a cell that it has added before, and where it could go."""
    if referee.first_repeat and referee.calls == referee.cap:
        step = referee.first_repeat
        fresh = [
            cell
            for cell in grid.neighbors(referee.ends[step - 1])
            if cell not in referee.ends[:step]
        ]
        trace.wrong, trace.board = (
            step,
            grid.board(referee.ends[step], expected=fresh or _retreat(referee, step)),
        )


def _retreat(referee: Referee, step: int) -> list[Cell]:
    """Return the cell from which the search first came to where it is before that step."""
    arrival = referee.ends.index(referee.ends[step - 1])
    return referee.ends[arrival - 1 : arrival] if arrival else []


def route_flaw(grid: Grid, route: list[Cell]) -> tuple[int, Failure] | None:
    """Return the index at which the route first goes wrong, and how."""
    if not grid.route:
        message = f"There is no route, so the path should be empty, but it has {len(route)} cells."
        return (0, Failure(message, "a path where there is no route")) if route else None
    if not route:
        return 0, Failure("The path is empty, but there is a route.", "no route found")
    if route[0] != grid.entrance:
        message = f"The path starts at {route[0]}, not at the entrance, {grid.entrance}."
        return 0, Failure(message, "the entrance left out")
    seen = {route[0]}
    for index, cell in enumerate(route[1:], 1):
        last = route[index - 1]
        if cell in seen:
            return index, Failure(
                f"The path has {cell} twice. Mark each cell as you add it, the entrance too.",
                "a cell twice in the path",
            )
        if cell not in grid.neighbors(last):
            message = f"The path goes from {last} to {cell}, which is not an open cell beside it."
            if cell in grid.open and seen.intersection(grid.neighbors(cell)):
                advice = "A blind alley is still in the path: remove cells as you retreat."
                return index, Failure(f"{message} {advice}", "blind alleys left in the path")
            if grid.wraps(last, cell):
                return index, Failure(f"{message} Index -1 wraps round to the far edge.", WRAPPED)
            return index, Failure(message, "a gap in the path")
        seen.add(cell)
    if route[-1] != grid.exit:
        message = f"The path ends at {route[-1]}, not at the exit, {grid.exit}."
        return len(route), Failure(message, "the exit left out")
    return None
