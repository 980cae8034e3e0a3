"""Reduces a result to what the reports of a whole class need."""

from grader.model.flags import needing_a_look
from grader.model.results import Result, Results, Summary, checks_of, is_unmarked
from grader.views.findings import Finding, check_name, findings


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
        "score": result["score"],
        "flags": result["flags"],
        "looks": needing_a_look(result),
        "mistakes": list(dict.fromkeys(map(mistake_name, findings(result)))),
        "checks": " ".join(passed),
        "failed": [name for name in passed if not passed[name]],
        "overrides": result["overrides"],
        "withheld": result["withheld"],
    }


def summaries_of(results: Results) -> list[Summary]:
    """Return the summaries, which are made only if they are not at hand."""
    return list(map(summarise, results)) if results.summaries is None else results.summaries


def mistake_name(finding: Finding) -> str:
    """Return the name under which the students who share a cause are counted."""
    return f"{finding.item['id']}: {finding.check['mistake']}"
