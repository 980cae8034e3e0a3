"""Registers the check kinds."""

from collections.abc import Mapping

from grader.api import (
    CheckKind,
    hookimpl,
)
from grader.tasks.maze_pset.dig import Digging
from grader.tasks.maze_pset.factory import Factory
from grader.tasks.maze_pset.solvers import Arrives, AtMostTwice, Explores, Independent, KeepsRule
from grader.tasks.maze_pset.step_limit import StepLimit


@hookimpl
def maze_grader_check_kinds() -> Mapping[str, type[CheckKind]]:
    return {
        "factory": Factory,
        "dig": Digging,
        "arrives": Arrives,
        "keeps-rule": KeepsRule,
        "at-most-twice": AtMostTwice,
        "explores": Explores,
        "independent": Independent,
        "step-limit": StepLimit,
    }
