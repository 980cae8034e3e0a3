"""Reads what a test's annotations say of its weight, its time and who may see it."""

import math
import re
from collections.abc import Mapping, Sequence

from grader.checks.suites.marks import SCORING, VISIBILITIES, NotUnderstood
from grader.checks.suites.suite import Test

Annotations = Mapping[str, Mapping[str, str]]  # by full name, each with its members
_WEIGHTS = "max_score", "maxScore", "points", "marks", "weight", "value"
_SECONDS = {"NANOSECONDS": 1e-9, "MICROSECONDS": 1e-6, "MILLISECONDS": 1e-3, "SECONDS": 1}
_SECONDS |= {"MINUTES": 60, "HOURS": 3600, "DAYS": 86400}
_TO_LOAD_CLASSES = 0.1  # seconds beyond a time-out, which the JVM's own threads may take


def is_graded(annotations: Annotations) -> bool:
    """Return whether it has a `@GradedTest`. On Gradescope, a test with none earns nothing."""
    return any(_simple(name) == "GradedTest" for name in annotations)


def marked(test: Test, annotations: Sequence[Annotations]) -> Test:
    """Return the test with what its own annotations say, and then those of the classes round it."""
    for name, members in annotations[0].items():
        if _simple(name) in ("GradedTest", "Points", "Weight"):
            test = _graded(test, _simple(name), members)
        elif SCORING.search(_simple(name)) and not name.startswith("org.junit."):
            raise NotUnderstood(
                f"{test.name} has @{_simple(name)}, which looks like scoring but is not known. Use "
                "@GradedTest, with max_score, points or marks"
            )
    timeout = next(filter(None, map(_timeout, annotations)), None)
    return test._replace(timeout=timeout and timeout + _TO_LOAD_CLASSES)


def _graded(test: Test, name: str, members: Mapping[str, str]) -> Test:
    weights = [members[key] for key in _WEIGHTS if re.fullmatch(r"-?[\d.E]+", members.get(key, ""))]
    if not weights or not 0 <= float(weights[0]) < math.inf:
        raise NotUnderstood(
            f"{test.name} has @{name} with no weight. Give it max_score, points or marks"
        )
    written = members.get("visibility", "visible")
    visibility = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", written).lower() or "visible"
    if visibility not in VISIBILITIES:
        choices = ", ".join(VISIBILITIES)
        raise NotUnderstood(f"{test.name} has the visibility {written!r}. Use one of {choices}")
    title = members.get("name", "")
    return test._replace(
        weight=float(weights[0]),
        visibility="" if visibility == "visible" else visibility,
        docstring=test.docstring or ("" if title.lower().startswith("unnamed") else title),
    )


def _timeout(annotations: Annotations) -> float:
    if own := annotations.get("org.junit.jupiter.api.Timeout"):
        return float(own["value"]) * _SECONDS[own["unit"]]
    return float(annotations.get("org.junit.Test", {}).get("timeout", 0)) / 1000


def _simple(name: str) -> str:
    return re.split(r"[.$]", name)[-1]
