"""What grades are made from, as plain data: works, their runs, and the rubric's points.

A run is stored under the hash of its check, so a change of points, titles or hints runs nothing.
"""

from __future__ import annotations

from typing import NamedTuple, TypedDict

from grader.model.lateness import LatePolicy
from grader.model.points import total
from grader.model.results import CaseRun, Deduction, Focus, Identity, Repair, Verdict

Flags = list[tuple[str, str]]  # each with its reason


class Enrolment(TypedDict):
    """What a roster says of a piece of work."""

    identity: Identity
    flags: Flags


class _Stored(TypedDict, total=False):
    enrolment: Enrolment
    runs: str  # the name of the file that holds them
    rest: str  # the hash of all that was handed in besides the code, if that was kept
    own_code: str | None  # a hash of the files that are not the starter's; None if all are
    rubric: str  # the name of an earlier one, if the work could not be run by today's


class Work(_Stored):
    """What one student or team handed in."""

    id: str
    hash: str  # of the code
    identity: Identity
    flags: Flags
    remarks: list[str]  # for the instructor


class Run(TypedDict):
    """What happened in one check. It has no points."""

    verdict: Verdict
    share: float  # of the situations that were handled rightly, if it did not pass
    message: str
    mistake: str
    cause: str  # as a student may see it
    root: str  # likewise, even if only a hidden case failed
    public: bool  # whether a public case shows the failure
    file: str | None
    line: int | None
    steps: int | None
    cap: int | None
    runs: list[CaseRun]
    notes: list[str]
    remarks: list[str]
    flags: Flags
    guards: list[str]
    shows: list[str]  # the mistakes that cost once, with which a public case has failed
    excused_by: list[str]  # it fails only on hidden cases, with these


class _AddedToExplained(TypedDict, total=False):
    mends: list[str]  # the checks that were seen to pass with the repair
    is_substantial: bool  # it has no repair, but it is a real attempt
    errors: int  # of syntax, if edits mend those but more is wrong
    without_errors: dict[str, Run]  # how each check went then
    beside: str  # the hash of the plan, if the other items' checks had a say in the repair


class Explained(_AddedToExplained):
    """The explanation of an item that failed."""

    suspects: list[tuple[str, int]]
    repair: Repair | None
    focus: dict[str, Focus]  # by check


class Runs(TypedDict):
    """All that running one piece of work has shown."""

    plan: str  # the hash of the plan by which all but the checks and items were found
    gradable: bool  # whether a score would be fair
    sealed: bool  # part of the work may be in an archive that could not be read
    has_syntax_error: bool  # which has tied the items together
    notes: list[str]
    remarks: list[str]
    flags: Flags
    flags_on_failure: Flags  # raised, and told to the student, only if points are lost
    python: str
    runtime: str
    places: dict[str, str]  # by role
    code: dict[str, str]  # of each file that has a suspect
    checks: dict[str, Run]  # by the rubric's hashes
    items: dict[str, Explained]


class _MayBeBonus(TypedDict, total=False):
    bonus: bool  # its points are outside the maximum


class CheckPoints(_MayBeBonus):
    id: str
    title: str
    hash: str  # of all that can change its run
    points: float
    gate: float  # the points that failing it takes from the item
    hints: dict[str, str]  # by the mistake that each fits; "" fits any
    needs: list[str]  # earlier checks of the item that must pass first
    scores_each_case: bool  # each case earns a part, by its weight
    hidden: bool  # all its cases are


class ItemPoints(_MayBeBonus):
    id: str
    title: str
    hash: str
    points: float
    checks: list[CheckPoints]
    manual: bool
    deductions: list[Deduction]


class Rubric(NamedTuple):
    """The part of an assignment that turns runs into points."""

    items: list[ItemPoints]
    slip_costs: float | None  # the percentage of an item that each edit of a repair costs
    late: LatePolicy | None = None

    @property
    def max_score(self) -> float:
        return total(item["points"] for item in self.items if not item.get("bonus"))


def bare_work(id: str, hash: str) -> Work:
    """Return work of which nothing more is known."""
    return {"id": id, "hash": hash, "identity": {}, "flags": [], "remarks": []}


def no_runs(*flags: tuple[str, str]) -> Runs:
    """Return the record of work that has not been run. The flags say why."""
    return {
        "plan": "",
        "gradable": False,
        "sealed": False,
        "has_syntax_error": False,
        "notes": [],
        "remarks": [reason for _, reason in flags],
        "flags": list(flags),
        "flags_on_failure": [],
        "python": "",
        "runtime": "",
        "places": {},
        "code": {},
        "checks": {},
        "items": {},
    }


def waiting_for(need: str, share: float) -> str:
    """Return the message of a check that was skipped."""
    return f"Not {'run' if share > 0 else 'counted'} until `{need}` passes."
