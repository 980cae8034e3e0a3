"""Reduces a result to what the reports of a whole class need."""

import re

from grader.model.flags import needing_a_look
from grader.model.results import (
    CheckResult,
    Repair,
    Result,
    Results,
    Summary,
    checks_of,
    is_unmarked,
)
from grader.model.text import one_line, shared_start
from grader.views.findings import Finding, check_name, findings

_NO_WORK = {"empty", "no-java", "no-python", "nothing-found"}
_TOKEN = re.compile(r"\s*(?:\w+|[<>=!+*/&|-]+|\S)")  # with the space before it


def summarise(result: Result) -> Summary:
    passed = {check_name(item, c): c["verdict"] == "passed" for item, c in checks_of(result)}
    return {
        "id": result["id"],
        "number": result.get("number", 0),
        "identity": result["identity"],
        "hash": result["hash"],
        "scores": {i["id"]: None if is_unmarked(i) else i["score"] for i in result["items"]},
        "raw_score": result["raw_score"],
        "penalty": result["penalty"],
        "days_late": result.get("days_late", 0),
        "score": result["score"],
        "flags": result["flags"],
        "open_flags": needing_a_look(result),
        "mistakes": list(dict.fromkeys(map(group_name, mistakes_in(result)))),
        "tests": {
            check_name(item, check): {run["case"]: "failure" not in run for run in tests}
            for item, check in checks_of(result)
            if (tests := [run for run in check["runs"] if "title" in run])
        },
        "checks": " ".join(passed),
        "failed": [name for name in passed if not passed[name]],
        "overrides": result["overrides"],
        "withheld": result["withheld"],
    }


def summaries_of(results: Results) -> list[Summary]:
    """Return the summaries, which are made only if they are not at hand."""
    return list(map(summarise, results)) if results.summaries is None else results.summaries


def mistake_name(finding: Finding) -> str:
    """Return the sort of mistake, as a student may be told it."""
    return f"{finding.item['id']}: {finding.check['mistake']}"


def mistakes_in(result: Result) -> list[Finding]:
    """Return the findings, unless nothing that was asked for was handed in."""
    return [] if _NO_WORK.intersection(result["flags"]) else findings(result)


def group_name(finding: Finding) -> str:
    """Return the name under which the students who share a cause are counted.

    That tests fail says little, so those are grouped by the repair, or else by which tests fail.
    """
    item, check = finding.item, finding.check
    has_tests = any("title" in run for run in check["runs"])
    if has_tests and check.get("mended") and item["repair"] and item["edits"] == 1:
        return f"{item['id']}: mended by {_in_short(item['repair'])}"
    if check["verdict"] != "failed" or not has_tests:
        return mistake_name(finding)
    failed = _failed(check)
    if len(failed) == len(check["runs"]) > 1:
        return f"{finding.name}: fails all {len(failed)}"
    return f"{finding.name}: fails {', '.join(failed)}"


def _failed(check: CheckResult) -> list[str]:
    return [run["case"] for run in check["runs"] if "failure" in run]


def _in_short(repair: Repair) -> str:
    """Return the tokens that differ, so that the same slip reads the same in anyone's code."""
    texts = repair["before"], repair["after"]
    spaced = [_TOKEN.findall(text) for text in texts]
    before, after = ([token.strip() for token in tokens] for tokens in spaced)
    if before == after:
        return "moving a statement in or out of a block"
    end = shared_start(before[::-1], after[::-1])
    start = shared_start(before[: len(before) - end], after[: len(after) - end])
    if texts[1].startswith(f"{texts[0]}\n"):  # a line was added, which may end like the one before
        start, end = len(before), 0
    old, new = (one_line(" ".join("".join(t[start : len(t) - end]).split()), 60) for t in spaced)
    return (
        f"`{new}` for `{old}`" if old and new else f"adding `{new}`" if new else f"dropping `{old}`"
    )
