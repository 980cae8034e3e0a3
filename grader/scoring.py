"""The one place where points arise. Nothing here runs code or opens a file."""

from collections.abc import Iterator, Mapping, Sequence

from grader.model.attention import flag_stale_marks, settle_flags, withhold
from grader.model.comments import comments_on
from grader.model.decisions import Decision, is_about_other_work, standing
from grader.model.facts import CheckPoints, Explained, ItemPoints, Rubric, Run, Runs, Work
from grader.model.files import digest
from grader.model.flags import (
    AWAITING,
    CONFLICT,
    OVERRIDE_STALE,
    add_flag,
)
from grader.model.lateness import apply_lateness
from grader.model.one_mistake import final_verdicts
from grader.model.opinions import Opinion, opinions
from grader.model.points import from_hundredths, percent_of, rescaled, total
from grader.model.results import (
    HIDDEN_UNTIL,
    Adjustment,
    CaseRun,
    CheckResult,
    HiddenPart,
    ItemResult,
    Result,
    bonus_in,
    is_unmarked,
)
from grader.model.text import on_one_line, one_line

_MOST_SHARE = 0.75  # of its points, for a check that does not pass
_LOW = 0.25  # of an item
_UNEXPLAINED: Explained = {"suspects": [], "repair": None, "focus": {}}


def grade(
    work: Work,
    runs: Runs,
    decisions: Sequence[Decision],
    rubric: Rubric,
    files: Mapping[str, str] | None = None,
) -> Result:
    """Return one student's result. `files` are the work's, in which comments find their lines."""
    result, decisions = _unscored(work, runs, rubric), standing(decisions)
    verdicts = final_verdicts(runs, rubric) if runs["gradable"] else {}
    raised_in: dict[str, set[str]] = {}  # flag -> the items whose checks raised it
    for rule in rubric.items if runs["gradable"] else ():
        ran = [(check, verdicts[rule["id"], check["id"]]) for check in rule["checks"]]
        item = _checks_and_shares(rule, ran, runs)
        _repair(item, rubric.slip_costs)
        _without_syntax_errors(item, rule, runs, rubric.slip_costs)
        _gate(item, ran)
        for flag, reason in (*_flags_of(item, ran), *_low_for_an_attempt(item, rule, runs, rubric)):
            add_flag(result, flag, reason)
            raised_in.setdefault(flag, set()).add(item["id"])
        _add(result, item, ran, runs)
    _excuse(result, runs)
    for rule, item in zip(rubric.items, result["items"], strict=False):
        _people_on_item(result, item, rule, decisions)
    if result["items"]:
        result["raw_score"] = total(item["score"] for item in result["items"])
    apply_lateness(result, rubric.late, decisions)
    _people_on_total(result, decisions)

    result["comments"] = comments_on(result, decisions, files or {})
    flag_stale_marks(result, decisions, rubric)
    settle_flags(result, decisions, raised_in)
    withhold(result, decisions)
    result["flags"].sort()
    result["notes"] = list(dict.fromkeys(result["notes"]))
    result["remarks"] = list(dict.fromkeys(result["remarks"]))
    return result


def _unscored(work: Work, runs: Runs, rubric: Rubric) -> Result:
    result: Result = {
        "id": work["id"],
        "score": None,
        "max_score": rubric.max_score,
        "raw_score": None,
        "penalty": 0,
        "penalty_percent": 0,
        "flags": [],
        "reasons": {},
        "settled": {},
        "withheld": "",
        "notes": [*runs["notes"]],
        "remarks": [*runs["remarks"], *work["remarks"]],
        "overrides": [],
        "comments": [],
        "identity": work["identity"].copy(),
        "hash": work["hash"],
        "guards": [],
        "python": runs["python"],
        "runtime": runs["runtime"],
        "items": [],
    }
    for flag, reason in (*runs["flags"], *work["flags"]):
        add_flag(result, flag, reason)
    return result


# Checks and shares


def _checks_and_shares(
    rule: ItemPoints, ran: list[tuple[CheckPoints, Run]], runs: Runs
) -> ItemResult:
    """A check that passes earns its points, and any other a share of them."""
    why = runs["items"][rule["hash"]] if any(seen["mistake"] for _, seen in ran) else _UNEXPLAINED
    shown = {seen["root"] for _, seen in ran if seen["public"]}
    checks = [_check(check, seen, shown, why) for check, seen in ran]
    earned = total(check["score"] for check in checks)
    printing = [run for check in checks for run in check["runs"] if "printed" in run]
    printing.sort(key=lambda run: "failure" not in run)
    item: ItemResult = {
        "id": rule["id"],
        "title": rule["title"],
        "score": earned,
        "max_score": rule["points"],
        "before_gate": earned,
        "graded": earned,
        "printed": "".join(text for _, text in printing[0]["printed"]) if printing else "",
        "checks": checks,
        "suspects": [{"file": file, "line": line} for file, line in why["suspects"]],
        "repair": why["repair"],
        "slip": bool(why["repair"]),
        "edits": why["repair"].get("edits", 1) if why["repair"] else 0,
    }
    if rule.get("bonus"):
        item["bonus"] = True
    return item


def _check(check: CheckPoints, seen: Run, shown: set[str], why: Explained) -> CheckResult:
    share = 1 if seen["verdict"] == "passed" else min(max(seen["share"], 0), _MOST_SHARE)
    earned = percent_of(check["points"], int(100 * share))
    if check["scores_each_case"] and seen["mistake"]:
        earned = _part_of(check, sum(map(_earned, seen["runs"])), seen["runs"])
    hint = check["hints"].get(seen["mistake"], check["hints"].get("", ""))
    result: CheckResult = {
        "id": check["id"],
        "title": check["title"],
        "verdict": seen["verdict"],
        "score": earned,
        "max_score": check["points"],
        "message": seen["message"],
        "mistake": seen["mistake"],
        "hint": hint if seen["verdict"] == "failed" else "",
        "file": seen["file"],
        "line": seen["line"],
        "steps": seen["steps"],
        "cap": seen["cap"],
        "runs": seen["runs"],
    }
    if check.get("bonus"):
        result["bonus"] = True
    if parts := _hidden_parts(check, earned, seen["runs"]):
        result["hidden_parts"] = parts
    if seen["mistake"]:
        # A hidden failure with the root of a public one tells nothing new.
        result["cause"] = seen["root"] if seen["root"] in shown else seen["cause"]
        if check["id"] in why["focus"]:
            result["focus"] = why["focus"][check["id"]]
        if (repair := why["repair"]) and check["id"] in why.get("mends", ()):
            # One edit may mend several items. The hash tells a student nothing of it.
            result["cause"], result["mended"] = f"slip {digest(repr(repair))[:8]}", True
    return result


def _weight(run: CaseRun) -> float:
    return run.get("weight", 1)


def _earned(run: CaseRun) -> float:
    return run.get("earned", _weight(run) if "failure" not in run else 0)


def _part_of(check: CheckPoints, weight: float, runs: list[CaseRun]) -> float:
    """Return the points for so much of the weight of these runs, rounded down."""
    part = min(max(weight / (sum(map(_weight, runs)) or 1), 0), 1)
    return from_hundredths(int(round(100 * check["points"] * part, 6)))


def _hidden_parts(check: CheckPoints, earned: float, runs: list[CaseRun]) -> list[HiddenPart]:
    """Return what a course platform must keep from the student for now, by visibility."""
    groups: dict[str, list[CaseRun]] = {}
    for run in runs:
        if "visibility" in run:
            groups.setdefault(run["visibility"], []).append(run)
    parts: list[HiddenPart] = []
    left, most = earned, check["points"]
    for visibility, some in groups.items():
        score = min(left, _part_of(check, sum(map(_earned, some)), runs))
        points = _part_of(check, sum(map(_weight, some)), runs)
        parts.append({"visibility": visibility, "score": score, "max_score": points})
        left, most = total([left, -score]), total([most, -points])
    if check["hidden"]:  # then the last part has all that is left
        last = parts.pop() if parts else HiddenPart(visibility=HIDDEN_UNTIL, score=0, max_score=0)
        last["score"], last["max_score"] = (
            total([last["score"], left]),
            total([last["max_score"], most]),
        )
        parts.append(last)
    return parts


# Repair and gate


def _repair(item: ItemResult, slip_costs: float | None) -> None:
    """An item that has a repair loses no more than a slip costs, for each of its edits."""
    if item["repair"] and slip_costs is not None:
        item["before_gate"] = _as_a_slip(item, slip_costs)


def _without_syntax_errors(
    item: ItemResult, rule: ItemPoints, runs: Runs, slip_costs: float | None
) -> None:
    """A syntax error costs a slip, on top of whatever else is found wrong once it is mended."""
    why = runs["items"].get(rule["hash"], _UNEXPLAINED)
    if slip_costs is None or "without_errors" not in why:
        return
    checks = (
        _check(c, why["without_errors"][c["id"]], set(), _UNEXPLAINED) for c in rule["checks"]
    )
    earned = total(check["score"] for check in checks)
    kept = total([earned, -percent_of(rule["points"], why["errors"] * slip_costs)])
    if kept > item["before_gate"]:
        item["before_gate"], item["once_mended"] = kept, earned


def _as_a_slip(item: ItemResult, slip_costs: float) -> float:
    most = item["max_score"]
    kept = total([most, -percent_of(most, item["edits"] * slip_costs), bonus_in(item)])
    return max(item["before_gate"], kept)


def accepted_repair(item: ItemResult, slip_costs: float) -> float:
    """Return what accepting the repair gives: a slip's score with no gate, or else full marks."""
    as_a_slip = _as_a_slip(item, slip_costs)
    return as_a_slip if as_a_slip > item["graded"] else total([item["max_score"], bonus_in(item)])


def _gate(item: ItemResult, ran: list[tuple[CheckPoints, Run]]) -> None:
    gates = total(check["gate"] for check, seen in ran if seen["verdict"] != "passed")
    item["score"] = item["graded"] = max(0, total([item["before_gate"], -gates]))


def _flags_of(item: ItemResult, ran: list[tuple[CheckPoints, Run]]) -> Iterator[tuple[str, str]]:
    """Yield the checks' flags, each with what a gate has cost."""
    id, earned = item["id"], item["before_gate"]
    lost = total([earned, -item["graded"]])
    cost = f"{lost} of the {earned} points earned in {id} were lost at the gate."
    for check, seen in ran:
        gated = lost and check["gate"] and seen["verdict"] != "passed"
        for flag, reason in seen["flags"]:
            yield flag, f"{reason} {cost}".strip() if gated else reason
    if lost and (edit := item["repair"]):
        before, after = (one_line(edit[key].strip(), 120) for key in ("before", "after"))
        places = " and ".join(f"{one_line(at['file'])}:{at['line']}" for at in item["suspects"][:2])
        if item["edits"] > 1:
            yield "two-edits-from-right", f"{id} passes with small edits at {places}. {cost}"
        else:
            place = f"{one_line(edit['file'])}:{edit['line']}"
            reason = f"{id} passes if {place} is `{after}` in place of `{before}`. {cost}"
            yield "one-edit-from-right", reason


def _low_for_an_attempt(
    item: ItemResult, rule: ItemPoints, runs: Runs, rubric: Rubric
) -> Iterator[tuple[str, str]]:
    """Where credit goes by distance from right, a person should see what the search has missed."""
    is_low = rubric.slip_costs is not None and item["graded"] < _LOW * item["max_score"]
    if is_low and runs["items"].get(rule["hash"], _UNEXPLAINED).get("is_substantial"):
        yield "low-for-an-attempt", f"{item['id']} has {item['graded']} of {item['max_score']}."


def _add(result: Result, item: ItemResult, ran: list[tuple[CheckPoints, Run]], runs: Runs) -> None:
    result["items"].append(item)
    for _, seen in ran:
        result["notes"] += seen["notes"]
        result["remarks"] += seen["remarks"]
        result["guards"] += [guard for guard in seen["guards"] if guard not in result["guards"]]
    for suspect in item["suspects"]:
        result.setdefault("code", {})[suspect["file"]] = runs["code"][suspect["file"]]


def _excuse(result: Result, runs: Runs) -> None:
    """Where points were lost, say what could not be read."""
    if any(item["checks"] and item["before_gate"] < item["max_score"] for item in result["items"]):
        for flag, reason in runs["flags_on_failure"]:
            add_flag(result, flag, reason)
            result["notes"].append(reason)
        if runs["sealed"]:  # what they lose by may be in the archive
            result["items"] = []


# People


def _people_on_item(
    result: Result, item: ItemResult, rule: ItemPoints, decisions: list[Decision]
) -> None:
    held = [
        (opinion, _score_of(opinion, rule["points"], rule))
        for opinion in opinions(item["id"], decisions, result["hash"])
        if rule["manual"] or not opinion.ticks
    ]
    held = _weigh(result, item["id"], held, None if rule["manual"] else item["graded"])
    if held:
        item["score"] = held[-1][1]
    if rule["manual"]:
        taken = held[-1][0].deductions if held else set()
        item["manual"], item["marked"] = True, bool(held)
        item["deductions"] = [one for one in rule["deductions"] if one["id"] in taken]
    if held and rule["manual"] and is_about_other_work(held[-1][0].last, result["hash"]):
        item["marked_earlier"] = True


def _people_on_total(result: Result, decisions: list[Decision]) -> None:
    held = opinions(None, decisions, result["hash"])
    scored = [(opinion, _score_of(opinion, result["max_score"])) for opinion in held]
    if scored := _weigh(result, None, scored, result["score"]):
        result["score"] = scored[-1][1]
    final = scored and not is_about_other_work(scored[-1][0].last, result["hash"])
    if not final and (waiting := [item["id"] for item in result["items"] if is_unmarked(item)]):
        add_flag(result, AWAITING, f"Still to be marked: {', '.join(waiting)}.")


def _score_of(opinion: Opinion, most: float, rule: ItemPoints | None = None) -> float:
    """A score keeps its fraction of the maximum. Each deduction is taken once."""
    if not (opinion.ticks and rule):
        return rescaled(opinion.last["score"], opinion.last["out_of"], most)
    lost = total(one["points"] for one in rule["deductions"] if one["id"] in opinion.deductions)
    return max(0, total([most, -lost]))


def _weigh(
    result: Result, item: str | None, held: list[tuple[Opinion, float]], checks: float | None
) -> list[tuple[Opinion, float]]:
    """Record what people hold a score to be. Return the opinions that count, the shown one last.

    One about earlier work counts only while it gives more than the checks now do. Where people
    agree their ticks are shown, and in a conflict the latest score.
    """
    what, counting = item or "the final score", []
    for opinion, score in held:
        last, stale = opinion.last, is_about_other_work(opinion.last, result["hash"])
        lapsed = stale and checks is not None and score <= checks
        if not lapsed:
            counting.append((opinion, score))
        if opinion.ticks:
            continue
        said = f"{last['author']} set {what} to {score}"
        if last["submission"] and not stale:
            add_flag(result, "override", f"{said}.")
            continue
        said += ", for earlier work." if stale else ", and did not say for which work."
        if checks is not None:
            said += f" The checks now give {checks}{', and that counts' if lapsed else ''}."
        add_flag(result, OVERRIDE_STALE, said)
    ticked = {frozenset(opinion.deductions) for opinion, _ in counting if opinion.ticks}
    disputed = len({score for _, score in counting}) > 1 or len(ticked) > 1
    if disputed:
        each = " and ".join(f"{one.last['author']} gives {score}" for one, score in counting)
        alike = len({score for _, score in counting}) == 1
        add_flag(result, CONFLICT, f"For {what}, {each}{', by other deductions' if alike else ''}.")
    for opinion, score in counting:
        last, ticks = opinion
        if ticks and not disputed:
            continue
        deducted = f"Deductions: {', '.join(sorted(opinion.deductions)) or 'none'}."
        change: Adjustment = {
            "id": last["id"],
            "item": item,
            "score": score,
            "author": one_line(last["author"]),
            "reason": on_one_line(last.get("text", deducted)),
            "submission": last["submission"],
        }
        if not ticks:
            change["out_of"] = last["out_of"]
        if disputed:
            change["disputed"] = True
        if checks is not None and is_about_other_work(last, result["hash"]):
            change["checks_give"] = checks
        result["overrides"].append(change)
    return sorted(counting, key=lambda one: (bool(one[0].ticks) != disputed, one[0].last["time"]))
