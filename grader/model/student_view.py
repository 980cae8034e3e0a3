"""What a student may see of the results. A field that is not listed here is private."""

from collections.abc import Mapping
from typing import Any

from grader.model.results import Header, Result

_HEADER = (
    *("format", "version", "assignment", "title", "assignment_hash", "max_score", "item_points"),
    *("hidden", "arguments", "reveal", "left_out", "language", "slip_costs", "cases_left_out"),
    "hidden_revealed",
)
_RESULT = (
    *("id", "score", "max_score", "raw_score", "penalty", "penalty_percent", "notes", "hash"),
    *("guards", "python", "runtime", "comments", "days_late", "due", "handed_in", "late_days"),
)
_IDENTITY = ("source", "name", "lms_id", "email", "group", "members", "time", "late")
_OVERRIDE = ("item", "score", "author", "reason", "submission", "disputed", "checks_give")
_ITEM = (
    *("id", "title", "score", "max_score", "before_gate", "graded", "printed", "slip", "edits"),
    *("once_mended", "bonus"),
    *("manual", "marked", "marked_earlier", "deductions"),
)
_CHECK = (
    *("id", "title", "verdict", "score", "max_score", "message", "mistake", "hint", "file"),
    *("line", "steps", "cap", "cause", "mended", "hidden_parts", "bonus"),
)
_RUN = (
    *("case", "steps", "cap", "walk", "wrong", "board", "failure", "printed", "flaw", "expected"),
    *("extra", "title", "details", "transcript", "calls", "weight", "earned"),
)
# What each setting of `reveal` adds to a result, an item and a check
_REVEALED = {
    "nothing": (),
    "line": ("code", "suspects", "focus"),
    "edit": ("code", "suspects", "focus", "repair"),
}
_FLAGS_ABOUT_OTHERS = {"identical"}


def for_student(header: Header, result: Result) -> tuple[Header, Result]:
    """Return both without the seed, hidden cases and all that is meant for the instructor."""
    more = _REVEALED[header["reveal"]]
    shown = _only(
        result,
        _RESULT + more,
        flags=[flag for flag in result["flags"] if flag not in _FLAGS_ABOUT_OTHERS],
        remarks=[],
        identity=_only(result["identity"], _IDENTITY),
        overrides=[_only(change, _OVERRIDE) for change in result["overrides"]],
        items=[_item(item, more, header.get("hidden_revealed", False)) for item in result["items"]],
    )
    checks = (check for item in shown["items"] for check in item["checks"])
    cases = {run["case"] for one in checks for run in (*one["runs"], *one.get("revealed", ()))}
    boards = {name: board for name, board in header["boards"].items() if name in cases}
    manual = {
        id: _only(item, ("title", "points"), deductions=[]) for id, item in header["manual"].items()
    }
    private: dict[str, object] = {"seed": None, "missing": [], "warnings": []}
    return _only(header, _HEADER, boards=boards, manual=manual, **private), shown


def _item(item: Mapping[str, Any], more: tuple[str, ...], with_hidden: bool) -> Any:
    checks = []
    for check in item["checks"]:
        public = [_only(run, _RUN) for run in check["runs"] if not run.get("hidden")]
        checks.append(_only(check, _CHECK + more, runs=public))
        if with_hidden and (failed := _failed_hidden(check)):
            checks[-1]["revealed"] = failed
    shown = {"suspects": [], "repair": None} | _only(item, _ITEM + more, checks=checks)
    return shown | {"repair": None} if (shown["repair"] or {}).get("secret") else shown


def _failed_hidden(check: Mapping[str, Any]) -> list[Any]:
    """A test whose visibility is "hidden" is never to be shown."""
    runs = check["runs"] if check["verdict"] != "passed" else []
    failed = (run for run in runs if run.get("hidden") and "failure" in run)
    return [_only(run, _RUN) for run in failed if run.get("visibility") != "hidden"]


def _only(record: Mapping[str, Any], allowed: tuple[str, ...], **added: object) -> Any:
    return {key: record[key] for key in allowed if key in record} | added
