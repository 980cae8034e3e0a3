"""Runs beside the driver: reads what marks and decorators say of a test."""

import math
import sys
from contextlib import suppress
from typing import Any

from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks

from grader.checks.suites.marks import SCORING, VISIBILITIES, NotUnderstood

_KNOWN = {"points", "weight", "__weight__", "__score__", "__visibility__"}


def function_of(item: Any) -> Any:
    """Return a test's function, with whatever its decorators have set on it."""
    owner = getattr(item, "cls", None) or getattr(item, "module", None)
    return getattr(owner, getattr(item, "originalname", item.name), None)


def counts(item: Any) -> bool:
    """Return whether a test is for points: it is not skipped, nor expected to fail."""
    for owner in (function_of(item), getattr(item, "cls", None)):
        for name in ("__unittest_skip__", "__unittest_expecting_failure__"):
            if getattr(owner, name, False) is True:
                return False
    if hasattr(function_of(item), "__leaderboard_column__"):  # which gradescope-utils never scores
        return False
    return not (evaluate_skip_marks(item) or evaluate_xfail_marks(item))


def describe(item: Any) -> dict[str, object]:
    """Return the fields of a `Test` that the test itself sets."""
    function = function_of(item)
    own = getattr(function, "__dict__", {})
    names = [f"pytest.mark.{mark.name}" for mark in item.iter_markers()] + list(own)
    for name in names:
        word = name.removeprefix("pytest.mark.")
        known = word in _KNOWN and (word != name or word.startswith("__"))
        if SCORING.search(word) and not known:
            raise NotUnderstood(
                f"{item.name} has `{name}`, which looks like scoring but is not known. Use "
                "pytest.mark.points, or the decorators of gradescope-utils"
            )
    visibility, hide_errors = own.get("__visibility__") or "visible", own.get("__hide_errors__")
    if visibility not in VISIBILITIES:
        choices = ", ".join(VISIBILITIES)
        raise NotUnderstood(f"{item.name} has the visibility {visibility!r}. Use one of {choices}")
    weights = [_number(item, "@weight", own["__weight__"])] if "__weight__" in own else []
    return {
        "docstring": (getattr(function, "__doc__", "") or "").strip().partition("\n")[0],
        "weight": next(iter(weights + _numbers(item, "points", "weight")), None),
        "sets_score": bool(weights) and "__wrapped__" in own,
        "timeout": next(iter(_numbers(item, "timeout")), None) or None,
        "visibility": "" if visibility == "visible" else visibility,
        "hide_errors": "Test failed" if hide_errors is True else str(hide_errors or ""),
    }


def weighs_as_gradescope(item: Any) -> bool:
    """Return whether the test has a `@weight`. In gradescope-utils, one with none earns nothing."""
    return hasattr(function_of(item), "__weight__")


def look_for_submitted_files_in(folder: str) -> None:
    """Point gradescope-utils' `check_submitted_files` away from /autograder/submission."""
    with suppress(ImportError):
        __import__("gradescope_utils.autograder_utils.files")
        files: Any = sys.modules["gradescope_utils.autograder_utils.files"]
        files.SUBMISSION_BASE, files.check_submitted_files.__defaults__ = folder, (folder,)


def _numbers(item: Any, *names: str) -> list[float]:
    """Return the number of each such mark, the closest first."""
    marks = (mark for mark in item.iter_markers() if mark.name in names)
    return [
        _number(item, f"pytest.mark.{mark.name}", _argument(mark), mark.name == "timeout")
        for mark in marks
    ]


def _argument(mark: Any) -> object:
    if mark.name == "timeout":  # its other arguments say how pytest-timeout should stop the test
        return mark.args[0] if mark.args else mark.kwargs.get("timeout", mark.kwargs.get("seconds"))
    values = [*mark.args, *mark.kwargs.values()]
    return values[0] if len(values) == 1 else values


def _number(item: Any, what: str, value: Any, may_be_none: bool = False) -> float:
    if value is None and may_be_none:
        return 0
    if isinstance(value, int | float) and 0 <= value < math.inf:
        return float(value)
    raise NotUnderstood(f"{item.name} has {what} with {value!r}. Give it one number, 0 or more")
