"""One mistake costs once. This is the only place where one check bears on another's verdict."""

from grader.model.facts import Rubric, Run, Runs, waiting_for
from grader.model.results import CaseRun


def final_verdicts(runs: Runs, rubric: Rubric) -> dict[tuple[str, str], Run]:
    """Return how each check counts, by the ids of its item and itself.

    Once a public case has shown a mistake, which further checks it fails on hidden cases is the
    seed's luck, so those pass. If none has, they fail, and hold back the checks that need them.
    """
    checks = [(item["id"], check) for item in rubric.items for check in item["checks"]]
    verdicts = {(item, check["id"]): runs["checks"][check["hash"]] for item, check in checks}
    shown = {mistake for seen in verdicts.values() for mistake in seen["shows"]}
    for item, check in checks:
        seen = verdicts[item, check["id"]]
        if seen["excused_by"] and shown.issuperset(seen["excused_by"]):
            seen = _excused(seen)
        for need in check["needs"]:
            if seen["verdict"] == "passed" != verdicts.get((item, need), seen)["verdict"]:
                seen = seen.copy()
                seen["verdict"], seen["message"] = "skipped", waiting_for(need, seen["share"])
        verdicts[item, check["id"]] = seen
    return verdicts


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
