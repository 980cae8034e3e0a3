"""One mistake costs once. This is the only place where one check bears on another's verdict."""

from collections.abc import Mapping

from grader.model.results import CaseRun
from grader.running.observed import Run, waiting_for
from grader.running.plan import Key, Plan


def final_verdicts(stored: Mapping[str, Run], plan: Plan) -> dict[Key, Run]:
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


def _excused(seen: Run) -> Run:
    runs: list[CaseRun] = [run.copy() for run in seen["runs"] if not run.get("extra")]
    for run in runs:
        run.pop("failure", None)
    capped = (run for run in runs if run.get("cap") and not run.get("hidden"))
    nearest = max(capped, key=lambda run: run.get("steps", 0) / run["cap"], default=CaseRun())
    seen = seen.copy()
    seen.update({"verdict": "passed", "message": "", "mistake": "", "public": False, "runs": runs})
    seen.update(
        {"file": None, "line": None, "steps": nearest.get("steps"), "cap": nearest.get("cap")}
    )
    return seen
