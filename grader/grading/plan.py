"""All that a worker needs in order to grade, fixed before any grading starts."""

import inspect
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from grader import __version__
from grader.core import plugins
from grader.core.assignment import Assignment
from grader.core.checks import Case
from grader.core.errors import UsageError, suggest
from grader.core.files import PACKAGE, digest
from grader.core.points import total
from grader.core.results import FORMAT, Header

KEEP_PRINTED = 1000  # characters, from each run and then of each item


@dataclass
class Plan:
    assignment: Assignment
    cases: dict[tuple[str, str], list[Case]]  # by item and check; checks not here are not run
    drivers: list[str]  # sources
    driver_of: dict[tuple[str, str], int]
    header: Header
    keep_printed: int = KEEP_PRINTED
    unconfined: bool = True  # whether it may run where files and network cannot be confined


def make_plan(assignment: Assignment, seed: str | None) -> Plan:
    """Return the plan for every check. With a seed it has the hidden cases too."""
    checks = {(item.id, check.id): check for item in assignment.items for check in item.checks}
    cases = {key: check.kind.cases(seed) for key, check in checks.items()}
    paths = list(dict.fromkeys(check.kind.driver for check in checks.values()))
    header: Header = {
        "format": FORMAT,
        "version": __version__,
        "assignment": assignment.id,
        "title": assignment.title,
        "assignment_hash": digest(repr(assignment.dump(hidden=True)), repr(assignment.given)),
        "max_score": assignment.points,
        "item_points": {item.id: item.points for item in assignment.items},
        "hidden": seed is not None,
        "seed": seed,
        "boards": {case.name: case.board for some in cases.values() for case in some if case.board},
        "arguments": "",
        "missing": [],
        "warnings": [],
    }
    return Plan(
        assignment,
        cases,
        [path.read_text("utf-8") for path in paths],
        {key: paths.index(check.kind.driver) for key, check in checks.items()},
        header,
    )


def matching(name: str, keys: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Return the checks that `item`, `item.check` or `check` names."""
    chosen = [key for key in keys if name in (key[0], ".".join(key))]
    if chosen := chosen or [key for key in keys if name == key[1]]:
        return chosen
    choices = [*(item for item, _ in keys), *map(".".join, keys)]
    raise UsageError(f"There is no item or check '{name}'. {suggest(name, choices)}")


def narrow(plan: Plan, name: str, with_needs: bool = True) -> None:
    """Leave in the plan only the checks of that name or of that class, and those they need."""
    checks = {key: plan.assignment.check(*key) for key in plan.cases}
    roles = plan.assignment.roles
    of_class = [key for key, check in checks.items() if roles[check.kind.role].name == name]
    items = {item for item, _ in checks}
    keys = of_class if of_class and name not in items else matching(name, list(checks))
    for item, check in keys if with_needs else ():
        keys += [(item, need) for need in checks[item, check].needs]
    plan.cases = {key: cases for key, cases in plan.cases.items() if key in keys}
    plan.header["max_score"] = total(checks[key].points for key in plan.cases)


@cache
def code_hash() -> str:
    """Return a hash of the grader's own code and that of every plugin."""
    files = set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("data/**/*.py"))
    for plugin, _ in plugins.manager().list_plugin_distinfo():
        module = inspect.getmodule(plugin)
        top = sys.modules[module.__name__.partition(".")[0]] if module else None
        if file := getattr(top, "__file__", None):
            files |= (
                set(Path(file).parent.rglob("*.py")) if hasattr(top, "__path__") else {Path(file)}
            )
    return digest(*sorted(path.read_bytes().replace(b"\r\n", b"\n") for path in files))
