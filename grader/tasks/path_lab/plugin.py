"""Registers the check kinds."""

from collections.abc import Mapping

from grader.api import (
    CheckKind,
    hookimpl,
)
from grader.tasks.path_lab.mains import MazeMain, PathMain, SolverMain
from grader.tasks.path_lab.maze_methods import GridMethod
from grader.tasks.path_lab.path_methods import PathMethod
from grader.tasks.path_lab.search import Search


@hookimpl
def maze_grader_check_kinds() -> Mapping[str, type[CheckKind]]:
    return {
        "grid-method": GridMethod,
        "path-method": PathMethod,
        "search": Search,
        "maze-main": MazeMain,
        "path-main": PathMain,
        "solver-main": SolverMain,
    }
