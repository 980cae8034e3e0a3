"""Compares the grader's verdicts with those of the tool for which the tests were written."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from grader.model.faults import OVERRUNS, WORDING
from grader.model.results import CaseRun, Result, checks_of
from grader.model.submission import Submission
from grader.running.observing import discover
from grader.running.plan import Plan

_PATIENCE = 2  # times our own limits, so that only a test which hangs is cut off
# What the plain tool lets pass: faked passes, absent work, and what the sandbox or a limit forbids
_ON_PURPOSE = {
    *("a value that equals anything", "use of files, the network or processes"),
    *("misuse of processes", "missing work"),
    *(WORDING[kind][0] for kind in OVERRUNS),
}


class Difference(NamedTuple):
    test: str
    tool: str
    passes_here: bool
    reason: str  # if the manual says that they differ in such a case

    def __str__(self) -> str:
        here, there = ("passes", "fails") if self.passes_here else ("fails", "passes")
        because = f", because {self.reason}" if self.reason else ""
        return f"{self.test} {here} here but {there} under plain {self.tool}{because}"


def compare(
    submission: Submission, result: Result, plan: Plan
) -> tuple[Counter[str], list[Difference]]:
    """Return how many tests were run both ways, by tool, and each that came out differently.

    The second run has no sandbox, so the work must be trusted.
    """
    limits, found = plan.assignment.limits, discover(submission, plan)
    seconds = _PATIENCE * (limits.cpu_seconds + limits.wall_seconds)
    ours = {(item["id"], check["id"]): check["runs"] for item, check in checks_of(result)}
    count, differences = Counter[str](), []
    for planned in plan.checks:
        runs = ours.get(planned.key)
        kind = planned.check.kind
        theirs = kind.elsewhere(found, plan.assignment.libraries, seconds) if runs else None
        for run in runs if runs and theirs else ():
            assert theirs
            count[kind.usual_tool] += 1
            if ("failure" not in run) != theirs[run["case"]]:
                name = f"{'.'.join(planned.key)}: {run['case']}"
                reason = next(_reasons(run, result), "")
                differences.append(Difference(name, kind.usual_tool, "failure" not in run, reason))
    return count, differences


def _reasons(run: CaseRun, result: Result) -> Iterator[str]:
    if "failure" not in run:
        if "forgiven" in result["flags"]:
            yield "a forgiven copy was run"
    elif "earned" in run:
        yield "it set its own score"
    elif run.get("mistake") in _ON_PURPOSE:
        yield f"of {run['mistake']}"
