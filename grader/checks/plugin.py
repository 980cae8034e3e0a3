"""Registers the check kinds that serve any assignment."""

from collections.abc import Mapping

from grader.api import CheckKind, hookimpl
from grader.checks.junit.kind import JUnit
from grader.checks.program.kind import Program
from grader.checks.pytest_files.kind import Pytest
from grader.checks.referee.kind import Referee
from grader.checks.rules.kind import Rules


@hookimpl
def maze_grader_check_kinds() -> Mapping[str, type[CheckKind]]:
    return {
        "pytest": Pytest,
        "junit": JUnit,
        "program": Program,
        "referee": Referee,
        "rules": Rules,
    }
