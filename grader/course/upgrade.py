"""Opens a folder of release 0.1 or 0.2. No other code knows that there are such folders.

Their `results.json` was the only record of the runs, and has points in it. This takes those out
again, and works out for each student a rubric under which `grade` gives the same. Nothing that
they stored is changed here, and the facts count only once they are committed, in one step.
"""

import json
import re
import shutil
from collections.abc import Iterator
from typing import Any, cast

from grader.course.by_hand import Applied, typed_overrides
from grader.course.folder import FORMAT, Facts, Folder, StoredRubric
from grader.course.logs import Logs
from grader.model.decisions import Decision, most_for, standing
from grader.model.errors import UsageError
from grader.model.facts import CheckPoints, ItemPoints, Run, Runs, Work, no_runs
from grader.model.files import digest, read_json, write_whole
from grader.model.opinions import bearing_on, not_overruled
from grader.model.people import People
from grader.model.points import percent_of, total
from grader.model.results import FORMAT as RESULTS_FORMAT
from grader.model.results import Header, Identity

Old = dict[str, Any]
_LIST_OPENS, _LIST_CLOSES = b'"submissions": [', b"]}"
_ADDED_TO_HEADER = {"language": "python", "manual": {}, "left_out": {}, "reveal": "nothing"}
# These are worked out anew each time, and so are the warnings and remarks that start so.
_DERIVED = {
    *("awaiting-review", "conflict", "late", "marks-stale", "one-edit-from-right", "override"),
    *("override-stale", "time-unknown"),
}
_DERIVED_WORDS = ("An override or mark", "marks/", "overrides.yaml names", "No late penalty")
_OF_THE_ROSTER = ("unmatched", "draft")
_OF_THE_GATE = ("correct-over-limit", "random-choices")
_COST = re.compile(r" ?[\d.]+ of the [\d.]+ points earned in \S+ were lost at the gate\.")


def has_results(folder: Folder) -> bool:
    """Return whether there is anything to upgrade from."""
    return (folder.path / "results.json").is_file()


def upgraded(folder: Folder) -> Facts | None:
    """Return the facts that the folder's `results.json` holds, with their runs staged."""
    if not has_results(folder):
        return None
    path = folder.path / "results.json"
    try:
        documents = _documents(folder)
        if (header := next(documents))["format"] > RESULTS_FORMAT:
            raise UsageError(f"{path}: a newer release wrote this. Upgrade maze-grader.")
        if folder.writable:
            folder.write_privately()
        facts = _facts(folder, header, documents)
    except (ValueError, KeyError, TypeError, AttributeError, StopIteration) as error:
        raise UsageError(
            f"{path}: is damaged, or is not ours ({error!r}). Move it away and run `grade` again."
        ) from None
    if folder.writable:
        folder.cache.mkdir(exist_ok=True)
        shutil.copyfile(path, folder.cache / "results-before-upgrade.json")
        if pairs := read_json(folder.path / "similar" / "pairs.json"):
            write_whole(folder.similar_file, json.dumps({"common": [], "compared": ""} | pairs))
    return facts


def _documents(folder: Folder) -> Iterator[Old]:
    """Yield the header, then each result: a line at a time, unless a tool has laid it out anew."""
    with (folder.path / "results.json").open("rb") as file:
        first = file.readline()
        by_line = first.startswith(b"{") and first.rstrip().endswith(_LIST_OPENS)
        header = json.loads(first + (_LIST_CLOSES if by_line else file.read()))
        listed = header.pop("submissions")
        yield header
        yield from listed
        while by_line and (line := file.readline().strip()) != _LIST_CLOSES:
            yield json.loads(line.strip(b","))


def _facts(folder: Folder, old: Old, results: Iterator[Old]) -> Facts:
    header = cast(Header, {**_ADDED_TO_HEADER, "absent": [], **old})
    if missing := Header.__required_keys__ - header.keys():
        raise KeyError(min(missing))
    header["warnings"] = [text for text in old["warnings"] if not text.startswith(_DERIVED_WORDS)]
    today: StoredRubric = {
        "hash": header["assignment_hash"],
        "items": [_unrun(id, points, header) for id, points in header["item_points"].items()],
        "slip_costs": header.get("slip_costs"),
        "late": None,
        "boards": {},
    }
    works, rubrics, numbers = [], {}, {}
    out_of: dict[str, float] = {}
    first_release = True  # unless the second has applied marks since
    for result in results:
        first_release &= "marks" not in result
        numbers[result["id"]] = result.get("number", 0)
        out_of |= {one["id"]: one["out_of"] for one in result["overrides"] if "out_of" in one}
        if "no-submission" not in result["flags"]:
            runs, items = _runs(result)
            items = items or [item for item in today["items"] if not item["manual"]]
            own = today | {"items": items, "late": _late(result)}
            rubrics[name := digest(repr(own))[:16]] = own
            works.append(_work(result) | {"rubric": name, "runs": folder.stage("upgraded", runs)})
    unnumbered = sorted((id for id in numbers if not numbers[id]), key=digest)
    numbers |= {id: n for n, id in enumerate(unnumbered, max(numbers.values(), default=0) + 1)}
    people = People({work["id"]: work["identity"] for work in works})
    return {
        "format": FORMAT,
        "header": header,
        "rubric": today,
        "earlier_rubrics": rubrics,
        "works": works,
        "numbers": numbers,
        "former": {},
        "applied": _applied(folder, header, people, out_of, first_release),
    }


def _unrun(id: str, points: float, header: Header) -> ItemPoints:
    manual = header["manual"].get(id)
    return {
        "id": id,
        "title": manual["title"] if manual else id,
        "hash": id,
        "points": points,
        "checks": [],
        "manual": bool(manual),
        "deductions": manual["deductions"] if manual else [],
    }


def _reasons(result: Old) -> dict[str, str]:
    """The first release kept no reasons, but they are among its remarks and notes."""
    unsorted = {flag: " ".join(result["remarks"] + result["notes"]) for flag in result["flags"]}
    unsorted["unmatched"] = next((text for text in result["remarks"] if text[:3] == "It "), "")
    reasons = result.get("reasons", unsorted)
    return {flag: reasons.get(flag, "") for flag in result["flags"] if flag not in _DERIVED}


def _work(result: Old) -> Work:
    reasons = _reasons(result)
    enrolled = [(flag, reasons[flag]) for flag in _OF_THE_ROSTER if flag in reasons]
    who, added = dict(result["identity"]), Identity()
    if who.get("source") in ("blackboard", "brightspace") and len(who.get("time", "")) > 19:
        added["time"] = who.pop("time")  # it has a zone, so it is from `late`, not of the attempt
    return {
        "id": result["id"],
        "hash": result["hash"],
        "identity": cast(Identity, who),
        "flags": [],
        "remarks": [],
        "enrolment": {"identity": added, "flags": enrolled},
    }


def _late(result: Old) -> dict[str, str] | None:
    """Return a policy that costs this student what theirs did."""
    percent = f"{result['penalty_percent']}%"
    policy = {"deadline": "1971-01-01 00:00", "timezone": "UTC", "per_day": percent}
    if "time-unknown" in result["flags"]:
        return policy
    if result["penalty_percent"] or (
        result["identity"].get("late") and "late" not in result["flags"]
    ):
        return policy | {"at_most": percent, "download_timezone": "UTC", "per_day": "100%"}
    return None


def _runs(result: Old) -> tuple[Runs, list[ItemPoints]]:
    runs, reasons, items = no_runs(), _reasons(result), []
    of_the_roster = [reasons.pop(flag, None) for flag in _OF_THE_ROSTER]
    runs["gradable"], runs["notes"] = bool(result["items"]), result["notes"]
    runs["remarks"] = [
        remark
        for remark in result["remarks"]
        if remark not in of_the_roster and not remark.startswith(_DERIVED_WORDS)
    ]
    runs["python"], runs["runtime"] = result["python"], result.get("runtime", "")
    runs["code"] = result.get("code", {})
    for item in (item for item in result["items"] if not item.get("manual")):
        id, checks = item["id"], []
        lost = total([item["before_gate"], -item["graded"]])
        for check in item["checks"]:
            run, points = _run(check, f"{id}.{check['id']}")
            run["guards"] = result["guards"]
            if lost and check["verdict"] != "passed":
                points["gate"], lost = lost, 0
                raised = (flag for flag in _OF_THE_GATE if flag in reasons)
                run["flags"] = [(flag, _COST.sub("", reasons.pop(flag))) for flag in raised]
            runs["checks"][points["hash"]] = run
            checks.append(points)
        failed = [check for check in item["checks"] if check["verdict"] != "passed"]
        runs["items"][id] = {
            "mends": [c["id"] for c in [c for c in failed if c["max_score"]] or failed],
            "suspects": [(one["file"], one["line"]) for one in item.get("suspects", [])],
            "repair": item.get("repair"),
            "focus": {check["id"]: check["focus"] for check in item["checks"] if "focus" in check},
        }
        rule = {"id": id, "title": item["title"], "hash": id, "points": item["max_score"]}
        items.append(cast(ItemPoints, rule | {"checks": checks, "manual": False, "deductions": []}))
    runs["flags"] = list(reasons.items())
    return runs, items


def _run(check: Old, hash: str) -> tuple[Run, CheckPoints]:
    """A check that did not pass earned a whole percentage, or else a part for each test."""
    shares = (n for n in range(76) if percent_of(check["max_score"], n) == check["score"])
    percent = next(shares, None)
    cause = check.get("cause") or check["mistake" if check["verdict"] == "failed" else "message"]
    same = ("verdict", "message", "mistake", "file", "line", "steps", "cap", "runs")
    empty = ("notes", "remarks", "flags", "guards", "shows", "excused_by")
    run: Old = {key: check[key] for key in same} | {key: [] for key in empty}
    run |= {"share": (percent + 0.5) / 100 if percent else 0}
    run |= {"cause": cause, "root": cause, "public": False}
    return cast(Run, run), {
        "id": check["id"],
        "title": check["title"],
        "hash": hash,
        "points": check["max_score"],
        "gate": 0,
        "hints": {"": check["hint"]},
        "needs": [],
        "scores_each_case": percent is None,
        "hidden": False,
    }


def _applied(
    folder: Folder, header: Header, people: People, out_of: dict[str, float], first_release: bool
) -> Applied:
    """Record what each override meant.

    One with no time was as old as the entry above it. One with no maximum had that of its first
    use, and overruled whatever came before it; in the first release, that hid its reason too.
    """
    applied: Applied = {}
    typed: list[Decision] = []
    decisive, time = {}, ""
    for key, node, decision in typed_overrides(folder.overrides_file):
        time = decision["time"] = max(time, node.get("time", "").text())
        most = out_of.get(decision["id"], most_for(decision.get("item"), header))
        if decision["score"] > decision.get("out_of", most) and not decision["bonus"]:
            continue  # it never counted, and is tested as a new one is
        applied[key] = {"id": decision["id"], "out_of": most, "time": time}
        typed.append(decision)
        if "out_of" not in node:
            decisive[decision["id"]] = key
    by_student: dict[str, list[Decision]] = {}
    for one in standing(sorted([*typed, *Logs(folder.logs).read()], key=lambda one: one["time"])):
        by_student.setdefault("/".join(people.find(one["student"])) or one["student"], []).append(
            one
        )
    for decisions in by_student.values():
        for item in {one.get("item") for one in decisions}:
            live = not_overruled(bearing_on(item, decisions))
            last = next((one for one in reversed(live) if one["kind"] == "score"), None)
            if last and last["id"] in decisive:
                applied[decisive[last["id"]]]["replaces"] = [
                    one["id"]
                    for one in live
                    if one["id"] != last["id"] and (first_release or _disagree(one, last))
                ]
    return applied


def _disagree(one: Decision, other: Decision) -> bool:
    return one["author"] != other["author"] and one.get("score") != other["score"]
