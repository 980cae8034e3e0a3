"""One student's result for CI and course platforms."""

import os
from collections.abc import Mapping
from datetime import datetime, timezone
from typing import Any

from grader.model.errors import UsageError
from grader.model.points import total
from grader.model.results import (
    CheckResult,
    Header,
    ItemResult,
    Result,
    checks_of,
    is_extra,
    to_json,
)
from grader.model.text import for_log
from grader.views import by_hand
from grader.views.findings import (
    adjustments,
    check_name,
    finding_of,
    findings,
    score_line,
)
from grader.views.transcript import details_of

_MOST_ANNOTATIONS = 10  # of a kind, for one step
_LONGEST_ANNOTATION = 4000


def junit(header: Header, result: Result) -> str:
    """Return JUnit XML with a test case for each check."""
    from xml.etree import ElementTree

    root = ElementTree.Element("testsuites", name=header["assignment"])
    for item in (item for item in result["items"] if item["checks"]):
        verdicts = [_verdict_for_ci(item, check) for check in item["checks"]]
        suite = ElementTree.SubElement(
            root,
            "testsuite",
            name=item["id"],
            tests=str(len(verdicts)),
            failures=str(verdicts.count("failed")),
            errors=str(verdicts.count("error")),
            skipped=str(verdicts.count("skipped")),
        )
        for check, verdict in zip(item["checks"], verdicts, strict=True):
            name = check_name(item, check)  # GitLab keeps only the first of two with one name
            case = ElementTree.SubElement(suite, "testcase", classname=item["id"], name=name)
            if verdict != "passed":
                tag = "failure" if verdict == "failed" else verdict
                detail = ElementTree.SubElement(case, tag, message=check["message"])
                detail.text = finding_of(result, item, check).explain(header)
    if not result["items"]:
        suite = ElementTree.SubElement(root, "testsuite", name="reading", tests="1")
        suite.attrib |= {"failures": "0", "errors": "1"}
        case = ElementTree.SubElement(suite, "testcase", classname="reading", name="reading")
        ElementTree.SubElement(case, "error").text = "\n".join(result["notes"])
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root).decode()}\n'


def _verdict_for_ci(item: ItemResult, check: CheckResult) -> str:
    """Extra credit that is not earned fails no build."""
    return "skipped" if is_extra(item, check) and check["verdict"] != "passed" else check["verdict"]


def github_annotations(header: Header, result: Result, folder: str) -> str:
    """Return workflow commands that put each cause on the student's line."""

    def escape(text: str, also: str = "") -> str:
        for character in f"%\r\n{also}":
            text = text.replace(character, f"%{ord(character):02X}")
        return text

    lines = []
    for finding in findings(result)[:_MOST_ANNOTATIONS]:
        check, properties = finding.check, {"title": finding.name}
        place = check.get("focus") or check
        if place["file"]:
            properties = {"file": folder + place["file"], "line": str(place["line"])} | properties
        listed = ",".join(
            f"{key}={escape(for_log(text), ':,')}" for key, text in properties.items()
        )
        message = for_log(finding.explain(header))[:_LONGEST_ANNOTATION]
        lines.append(f"::{'notice' if finding.is_extra else 'error'} {listed}::{escape(message)}\n")
    lines.append(f"::notice title=Score::{score_line(result)}\n")
    return "".join(lines)


def gradescope(header: Header, result: Result) -> str:
    """Return Gradescope's results.json. Every text is marked as plain, or it would render HTML."""
    if result["score"] is None:
        raise UsageError(f"This work could not be graded. {' '.join(result['notes'])}")
    tests = [
        test for pair in checks_of(result) for test in _gradescope_tests(header, result, *pair)
    ]
    output, sums = by_hand.as_text(result) + result["notes"], adjustments(header, result)
    if hidden := {test["visibility"] for test in tests} - {"visible"}:
        # These sentences give the scores of whole items, hidden checks and all.
        last = min(hidden, key=("hidden", "after_published", "after_due_date").index)
        entry = {"name": "How the score adds up", "output": "\n".join(sums), "visibility": last}
        tests, sums = tests + ([entry] if sums else []), []
    document = {
        "score": result["score"],
        "output": "\n".join(output + sums),
        **dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text"),
        "stdout_visibility": "hidden",
        "tests": tests,
    }
    return f"{to_json(document)}\n"


def _gradescope_tests(
    header: Header, result: Result, item: ItemResult, check: CheckResult
) -> list[dict[str, Any]]:
    """Return an entry for what is public of a check, and one for each hidden part."""
    name, parts = f"{check_name(item, check)}: {check['title']}", check.get("hidden_parts", [])
    name += " (extra credit)" if is_extra(item, check) else ""
    passed = check["verdict"] == "passed"
    output = "" if passed else finding_of(result, item, check).explain(header)
    if not parts:
        return [_gradescope_test(name, check, passed, output, "visible")]
    if not check["runs"] and total(part["max_score"] for part in parts) == check["max_score"]:
        return [_gradescope_test(name, part, passed, output, part["visibility"]) for part in parts]
    rest = {
        key: total([check[key], *(-part[key] for part in parts)]) for key in ("score", "max_score")
    }
    failures = [
        "\n".join(filter(None, [run["failure"], details_of(run)]))
        for run in check["runs"]
        if "failure" in run
    ]
    tests = [_gradescope_test(name, rest, not failures, "\n\n".join(failures), "visible")]
    for part in parts:
        whole = part["score"] == part["max_score"]
        tests.append(
            _gradescope_test(f"{name} (hidden tests)", part, whole, "", part["visibility"])
        )
    return tests


def _gradescope_test(
    name: str, points: Mapping[str, Any], passed: bool, output: str, visibility: str
) -> dict[str, Any]:
    return {
        "name": name,
        "score": points["score"],
        "max_score": points["max_score"],
        "status": "passed" if passed else "failed",
        "output": output,
        "visibility": visibility,
    }


def classroom50(header: Header, result: Result) -> str:
    """Return Classroom 50's result.json, with a test for each item. It takes only whole numbers."""
    if result["score"] is None:
        raise UsageError(f"This work could not be graded. {' '.join(result['notes'])}")
    env = os.environ
    for name in ("CLASSROOM", "ASSIGNMENT", "SUBMISSION_TAG", "COMMIT_URL"):
        if not env.get(name):
            raise UsageError(
                f"The variable {name} is not set. This format is for Classroom 50's runner."
            )
    points = [item[key] for item in result["items"] for key in ("score", "max_score")]
    possible = [c["max_score"] for _, c in checks_of(result)]
    # Rather than round anyone's grade, a rubric with fractions is reported in hundredths.
    unit = 1 if all(number == int(number) for number in possible + points) else 100
    score = min(result["raw_score"] or 0, result["max_score"])
    parts = [(item["id"], item["score"], item["max_score"]) for item in result["items"]]
    if any(is_extra(*pair) for pair in checks_of(result)):  # no test may be over its maximum
        parts = [("total", score, result["max_score"])]
    tests = [
        {
            "test-name": name,
            "passed": earned == most,
            "score": round(earned * unit),
            "max-score": round(most * unit),
        }
        for name, earned, most in parts
    ]
    document = {
        "schema": "classroom50/result/v1",
        "classroom": env["CLASSROOM"],
        "assignment": env["ASSIGNMENT"],
        "submission": env["SUBMISSION_TAG"],
        "commit": env["COMMIT_URL"],
        "release": env.get("RELEASE_URL") or env["COMMIT_URL"],
        "review": env.get("REVIEW_URL") or env["COMMIT_URL"],
        "owner": env.get("OWNER", ""),
        "assignment_type": env.get("ASSIGNMENT_TYPE") or "individual",
        "datetime": datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "score": round(score * unit),
        "max-score": round(result["max_score"] * unit),
        "tests": tests,
    }
    return f"{to_json(document)}\n"
