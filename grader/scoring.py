"""Gives points and hints for what was observed. It runs nothing."""

from grader.model.assignment import Check, Item
from grader.model.flags import Flag, add_flags
from grader.model.points import from_hundredths, percent_of, total
from grader.model.results import HIDDEN_UNTIL, CaseRun, CheckResult, HiddenPart, ItemResult, Result
from grader.model.text import one_line
from grader.running.observed import Explained, Run, Runs
from grader.running.one_mistake import final_verdicts
from grader.running.plan import Key, Plan

_MOST_SHARE = 0.75  # of its points, for a check that does not pass
_UNEXPLAINED: Explained = {"suspects": [], "repair": None, "focus": {}}


def score(id: str, observed: Runs, plan: Plan) -> Result:
    """Return the result, before any late penalty or mark by a person."""
    result: Result = {
        "id": id,
        "score": None,
        "max_score": plan.max_score,
        "raw_score": None,
        "penalty": 0,
        "penalty_percent": 0,
        "flags": [],
        "notes": [*observed["notes"]],
        "remarks": [*observed["remarks"]],
        "overrides": [],
        "identity": {},
        "hash": observed["hash"],
        "guards": [],
        "python": observed["python"],
        "items": [],
    }
    add_flags(result, (Flag(*pair) for pair in observed["flags"]))
    if observed["gradable"]:
        result["runtime"] = observed["runtime"]
        checks = final_verdicts(observed["checks"], plan)
        for item in plan.assignment.items:
            if item.id in plan.hashes or (item.manual and plan.final):
                result["items"].append(_score_item(item, checks, observed, plan, result))
    if any(i["checks"] and i["before_gate"] < i["max_score"] for i in result["items"]):
        add_flags(result, (Flag(*pair) for pair in observed["excuses"]))
        result["notes"] += [reason for _, reason in observed["excuses"]]
        if observed["sealed"]:  # what they lose by may be in the archive
            result["items"] = []
    if result["items"]:
        result["score"] = result["raw_score"] = total(item["score"] for item in result["items"])
    result["notes"], result["flags"] = list(dict.fromkeys(result["notes"])), sorted(result["flags"])
    result["remarks"] = list(dict.fromkeys(result["remarks"]))
    return result


def _score_item(
    item: Item, verdicts: dict[Key, Run], observed: Runs, plan: Plan, result: Result
) -> ItemResult:
    """An item gets what its checks earn, at least what a slip leaves, less any gate."""
    ran = [(p.check, verdicts[p.key]) for p in plan.checks_of(item.id)]
    failed = any(seen["mistake"] for _, seen in ran)
    why = observed["items"][plan.hashes[item.id]] if failed else _UNEXPLAINED
    shown = {seen["root"] for _, seen in ran if seen["public"]}
    checks = [_score_check(check, seen, shown, why, item.id) for check, seen in ran]
    most = total(check.points for check, _ in ran) if ran else item.points
    earned = total(check["score"] for check in checks)
    if why["repair"] and plan.assignment.slip_costs is not None:
        earned = max(earned, total([most, -percent_of(most, plan.assignment.slip_costs)]))
    gates = [percent_of(item.points, c.gate) for c, seen in ran if seen["verdict"] != "passed"]
    left = max(0, total([earned, -total(gates)]))
    _tell_of(item.id, ran, why, earned, total([earned, -left]), result)
    for file, _ in why["suspects"]:
        result.setdefault("code", {})[file] = observed["code"][file]
    printing = [run for check in checks for run in check["runs"] if "printed" in run]
    printing.sort(key=lambda run: "failure" not in run)
    scored: ItemResult = {
        "id": item.id,
        "title": item.title,
        "score": left,
        "max_score": most,
        "before_gate": earned,
        "graded": left,
        "printed": "".join(text for _, text in printing[0]["printed"]) if printing else "",
        "checks": checks,
        "suspects": [{"file": file, "line": line} for file, line in why["suspects"]],
        "repair": why["repair"],
        "slip": bool(why["repair"]),
    }
    if item.manual:
        scored["manual"] = True
    return scored


def _score_check(
    check: Check, seen: Run, shown: set[str], why: Explained, item: str
) -> CheckResult:
    share = 1 if seen["verdict"] == "passed" else min(max(seen["share"], 0), _MOST_SHARE)
    earned = percent_of(check.points, int(100 * share))
    if check.kind.shares_points and seen["mistake"]:
        earned = _part_of(check, sum(map(_earned, seen["runs"])), seen["runs"])
    result: CheckResult = {
        "id": check.id,
        "title": check.title,
        "verdict": seen["verdict"],
        "score": earned,
        "max_score": check.points,
        "message": seen["message"],
        "mistake": seen["mistake"],
        "hint": check.hint_for(seen["mistake"]) if seen["verdict"] == "failed" else "",
        "file": seen["file"],
        "line": seen["line"],
        "steps": seen["steps"],
        "cap": seen["cap"],
        "runs": seen["runs"],
    }
    if parts := _hidden_parts(check, earned, seen["runs"]):
        result["hidden_parts"] = parts
    if seen["mistake"]:
        # A hidden failure with the root of a public one tells nothing new.
        result["cause"] = seen["root"] if seen["root"] in shown else seen["cause"]
        if check.id in why["focus"]:
            result["focus"] = why["focus"][check.id]
        if why["repair"] and check.points:
            result["cause"] = f"{item}: one slip"
    return result


def _weight(run: CaseRun) -> float:
    return run.get("weight", 1)


def _earned(run: CaseRun) -> float:
    return run.get("earned", _weight(run) * ("failure" not in run))


def _part_of(check: Check, weight: float, runs: list[CaseRun]) -> float:
    """Return the points for so much of the weight of these runs, rounded down."""
    part = min(max(weight / (sum(map(_weight, runs)) or 1), 0), 1)
    return from_hundredths(int(round(100 * check.points * part, 6)))


def _hidden_parts(check: Check, earned: float, runs: list[CaseRun]) -> list[HiddenPart]:
    """Return what a course platform must keep from the student for now, by visibility."""
    groups: dict[str, list[CaseRun]] = {}
    for run in runs:
        if "visibility" in run:
            groups.setdefault(run["visibility"], []).append(run)
    parts: list[HiddenPart] = []
    left, most = earned, check.points
    for visibility, some in groups.items():
        score = min(left, _part_of(check, sum(map(_earned, some)), runs))
        points = _part_of(check, sum(map(_weight, some)), runs)
        parts.append({"visibility": visibility, "score": score, "max_score": points})
        left, most = total([left, -score]), total([most, -points])
    if check.kind.hidden:  # then the last part has all that is left
        last = parts.pop() if parts else HiddenPart(visibility=HIDDEN_UNTIL, score=0, max_score=0)
        last["score"], last["max_score"] = (
            total([last["score"], left]),
            total([last["max_score"], most]),
        )
        parts.append(last)
    return parts


def _tell_of(
    item: str,
    ran: list[tuple[Check, Run]],
    why: Explained,
    earned: float,
    lost: float,
    result: Result,
) -> None:
    """Add the checks' notes and flags to the result, with what a gate has cost."""
    cost = f"{lost} of the {earned} points earned in {item} were lost at the gate."
    for check, seen in ran:
        result["notes"] += seen["notes"]
        result["remarks"] += seen["remarks"]
        result["guards"] += [guard for guard in seen["guards"] if guard not in result["guards"]]
        gated = lost and check.gate and seen["verdict"] != "passed"
        add_flags(
            result, (Flag(f, f"{r} {cost}".strip() if gated else r) for f, r in seen["flags"])
        )
    if lost and (edit := why["repair"]):
        before, after = (one_line(edit[key].strip(), 120) for key in ("before", "after"))
        reason = (
            f"{item} passes if {one_line(edit['file'])}:{edit['line']} is `{after}` in place of "
            f"`{before}`. {cost}"
        )
        add_flags(result, [Flag("one-edit-from-right", reason)])
        result["remarks"].append(reason)
