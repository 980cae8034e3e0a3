"""One mistake costs once. This is the only place where one check bears on another's verdict."""

from collections.abc import Mapping

from grader.core.results import Run
from grader.grading.observed import CheckSeen, waiting_for
from grader.grading.plan import Key, Plan


def final_verdicts(stored: Mapping[str, CheckSeen], plan: Plan) -> dict[Key, CheckSeen]:
    """Return how each check of the plan counts.

    Once a public case has shown a mistake, which further checks it fails on hidden cases is the
    seed's luck, so those pass. If none has, they fail, and hold back the checks that need them.
    """
    checks = {planned.key: stored[plan.hashes[planned.key]] for planned in plan.checks}
    shown = {mistake for seen in checks.values() for mistake in seen["shows"]}
    for planned in plan.checks:
        seen, item = checks[planned.key], planned.item.id
        if seen["excused_by"] and shown.issuperset(seen["excused_by"]):
            seen = _excused(seen)
        for need in planned.check.needs:
            if seen["verdict"] == "passed" != checks.get((item, need), seen)["verdict"]:
                seen = seen.copy()
                seen["verdict"], seen["message"] = "skipped", waiting_for(need, seen["share"])
        checks[planned.key] = seen
    return checks


def _excused(seen: CheckSeen) -> CheckSeen:
    runs: list[Run] = [run.copy() for run in seen["runs"] if not run.get("extra")]
    for run in runs:
        run.pop("failure", None)
    capped = (run for run in runs if run.get("cap") and not run.get("hidden"))
    nearest = max(capped, key=lambda run: run.get("steps", 0) / run["cap"], default=Run())
    seen = seen.copy()
    seen.update({"verdict": "passed", "message": "", "mistake": "", "public": False, "runs": runs})
    seen.update(
        {"file": None, "line": None, "steps": nearest.get("steps"), "cap": nearest.get("cap")}
    )
    return seen
