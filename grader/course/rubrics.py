"""Work that cannot be run by today's rubric is scored by the checks that it was run by."""

from datetime import datetime
from pathlib import Path

from grader.course.folder import Facts, StoredRubric
from grader.model.facts import Flags, Rubric, Work
from grader.model.files import digest
from grader.model.lateness import LatePolicy
from grader.model.node import Node
from grader.model.results import Result, checks_of
from grader.rubric.late import read_policy


def late_policy(stored: StoredRubric) -> LatePolicy | None:
    """Return the late policy, if there is one."""
    return read_policy(Node.of(stored["late"], Path("works.json"))) if stored["late"] else None


def hidden_until(facts: Facts) -> datetime | None:
    """Return when failed hidden cases are shown, if ever. Nobody's extension may still run then."""
    if not (date := facts["rubric"].get("reveal_hidden")):
        return None
    ends = [datetime.fromisoformat(date)]
    if late := late_policy(facts["rubric"]):
        ends += [*late.extensions.values(), late.end_of(facts["rubric"].get("last_extension"))]
    return max(ends)


def with_its_rubric(work: Work, earlier: Facts, today: Facts) -> Work:
    """Return work that cannot be run again. Its checks are added to today's facts, under a name."""
    own = earlier["earlier_rubrics"][work["rubric"]] if "rubric" in work else earlier["rubric"]
    boards, now = earlier["header"]["boards"] | own["boards"], today["header"]["boards"]
    own = own | {
        "items": [item for item in own["items"] if not item["manual"]],
        "late": today["rubric"]["late"],
        "boards": {case: board for case, board in boards.items() if now.get(case) != board},
    }
    today["earlier_rubrics"][name := digest(repr(own))[:16]] = own
    return work | {"rubric": name}


def earlier_rubric(work: Work, facts: Facts, today: Rubric) -> Rubric:
    """Return the work's own automatic items with today's manual ones, in today's order."""
    own = facts["earlier_rubrics"][work["rubric"]]
    items = {item["id"]: item for item in own["items"]}
    items |= {item["id"]: item for item in today.items if item["manual"]}
    order = dict.fromkeys([*(item["id"] for item in today.items), *items])
    late = today.late if own["late"] == facts["rubric"]["late"] else late_policy(own)
    return Rubric([items[id] for id in order if id in items], own["slip_costs"], late)


def how_outdated(work: Work, facts: Facts) -> Flags:
    """Return a flag if the work's rubric is not as good as today's."""
    own, today = facts["earlier_rubrics"][work["rubric"]], facts["rubric"]
    then, now = (
        {i["id"]: (i["points"], i.get("bonus")) for i in rubric["items"] if not i["manual"]}
        for rubric in (own, today)
    )
    fix = "Grade the download that holds it again."
    if then != now:
        return [("other-points", fix)]
    return [("not-regraded", fix)] if own["hash"] != today["hash"] else []


def restore_boards(result: Result, work: Work, facts: Facts) -> None:
    """Give each walk the board that it was made on, where the header now has another."""
    boards = facts["earlier_rubrics"][work["rubric"]]["boards"]
    for run in (run for _, check in checks_of(result) for run in check["runs"]):
        if run["case"] in boards:
            run.setdefault("board", boards[run["case"]])
