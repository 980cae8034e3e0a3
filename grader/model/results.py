"""Results as plain data: exactly what `results.json` holds."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, TypedDict

from grader.model.points import total

FORMAT = 1
HIDDEN_UNTIL = "after_published"  # the visibility of a hidden check that names no other
Verdict = Literal["passed", "failed", "error", "skipped"]  # error: their code could not run


class _AddedToBoard(TypedDict, total=False):
    """Here and below: keys that are left out if they have nothing to say."""

    expected: list[list[int]]  # places where a right answer is


class Board(_AddedToBoard):
    """A grid on which a walk is shown. Places are [column, row], from the top left."""

    style: str  # "walls" or "tiles"
    rows: list[str]  # a hex digit of doors (N 1, E 2, S 4, W 8) for a room, "." for none
    start: list[int]
    exit: list[int] | None
    enchanted: list[list[int]]
    marked: list[list[int]]  # places that the message speaks of


class TranscriptRow(TypedDict):
    """A line of a terminal, beside the line that was expected there. All of it is visible text."""

    parts: list[tuple[str, str]]  # "output", "prompt", "input", "different" or "note", with text
    expected: list[tuple[str, str]]  # likewise


Transcript = list[TranscriptRow]


class CaseRun(TypedDict, total=False):
    """One case of a check. Keys with nothing to say are left out."""

    case: str
    hidden: bool
    steps: int
    cap: int
    walk: str
    wrong: int
    board: Board  # if it is not the one in the header under the case's name
    failure: str  # in full, even for a hidden case
    printed: list[tuple[int, str]]
    flaw: str  # of the step `wrong`, if `failure` is about something else
    expected: str  # the letters of the ways that would have been right at that step
    title: str  # such as a test's docstring
    details: str  # further lines on the failure
    transcript: Transcript  # of a program's run, round its first difference
    calls: list[str]  # a line for each call that a referee made in a run that failed
    mistake: str  # the sort of that failure, among cases that share the check's points
    weight: float  # among cases that share the check's points, if it is not 1
    earned: float  # of that weight, if a test has set its own score
    visibility: str  # of a hidden test, on a course platform
    extra: bool  # a case from a public seed, which stands in for the hidden one that failed


class Suspect(TypedDict):
    file: str
    line: int


class Change(Suspect):
    before: str  # whole lines, from that one on
    after: str


class Repair(Change, total=False):
    """What mends an item. Two edits of one file are one change, with the lines between them."""

    edits: int  # if there are more than one
    also: Change  # of another file
    secret: bool  # it spells a value from a hidden case, so no student is shown it


class _AddedToFocus(TypedDict, total=False):
    last: int  # if a whole method is meant


class Focus(Suspect, _AddedToFocus):
    """The line to show beside a failure."""

    ran: list[int]  # the lines of its file that ran in the wrong call
    values: dict[str, str]  # of the variables in that call, just before the line `values_at`
    values_at: Suspect | None


class HiddenPart(TypedDict):
    """What a check's hidden tests of one visibility have earned."""

    visibility: str
    score: float
    max_score: float


class _AddedToCheck(TypedDict, total=False):
    bonus: bool  # its `max_score` is outside the item's
    revealed: list[
        CaseRun
    ]  # in a student's view: the hidden cases that failed, once they are shown
    hidden_parts: list[HiddenPart]
    cause: str  # the same for checks that one repair mends, or else that fail in the same way
    mended: bool  # it was seen to pass with the item's repair
    focus: Focus


class CheckResult(_AddedToCheck):
    id: str
    title: str
    verdict: Verdict
    score: float
    max_score: float
    message: str  # safe to show to the student
    mistake: str
    hint: str
    file: str | None
    line: int | None
    steps: int | None  # of the public case that failed, or came nearest to its cap
    cap: int | None
    runs: list[CaseRun]


class Deduction(TypedDict):
    id: str
    points: float
    text: str


class _AddedToItem(TypedDict, total=False):
    bonus: bool  # its `max_score` is outside the result's
    once_mended: float  # what the checks earn with its syntax errors mended, if that counts
    manual: bool  # it is marked by hand
    marked: bool  # whether that has been done
    marked_earlier: bool  # and the work has changed since
    deductions: list[Deduction]


class ItemResult(_AddedToItem):
    id: str
    title: str
    score: float  # after the gate and any override
    max_score: float
    before_gate: float
    graded: float  # after the gate
    printed: str
    checks: list[CheckResult]
    suspects: list[Suspect]  # at most three, the likeliest first
    repair: Repair | None  # with which the whole item passes
    slip: bool  # whether there is one, even where it is not shown
    edits: int  # how many it has


class Identity(TypedDict, total=False):
    """Who handed it in and when, as far as the download says."""

    source: str
    name: str
    lms_id: str
    email: str
    group: str
    members: list[dict[str, str]]  # of a group: name, lms_id, email
    time: str  # ISO 8601; it has no zone if the download has none
    late: bool  # the LMS's own mark
    keys: list[str]  # the ids, logins and emails that the roster has for its owners
    names: list[str]  # that the roster has for them
    section: str
    extension: str  # until when, if the roster says that one was granted; it has no zone
    address: str  # what the LMS knows the submission by, when feedback is handed back


class _AddedToAdjustment(TypedDict, total=False):
    out_of: float  # the maximum when it was set; `score` is the same fraction of today's
    disputed: bool  # another person's score differs, and no gradebook gets either
    checks_give: float  # for the work as it is now, if this was set for earlier work


class Adjustment(_AddedToAdjustment):
    id: str  # of the decision
    item: str | None  # None for the final score
    score: float
    author: str
    reason: str
    submission: str  # the start of the hash of the work that the author saw


class _AddedToComment(TypedDict, total=False):
    item: str
    file: str
    line: int  # left out if the work has changed and that line is no longer there
    where: str  # how a message names that line
    code: list[str]  # that line, after the few above it


class Comment(_AddedToComment):
    id: str
    author: str
    text: str


class Balance(TypedDict):
    """One person's free late days."""

    name: str
    left: int  # after this assignment
    total: int


class LateDays(TypedDict):
    used: int  # on this work, by each of its owners
    balances: list[Balance]


class _AddedToResult(TypedDict, total=False):
    days_late: int  # that were begun, if any
    due: str  # and then these two times, as a student reads them
    handed_in: str
    late_days: LateDays  # if the term has free ones
    number: int  # stays theirs through every regrade. `review` parts and hides names by it
    code: dict[str, str]  # the source of each file that has a suspect


class Result(_AddedToResult):
    id: str
    score: float | None  # None if it could not be graded
    max_score: float
    raw_score: float | None  # before the late penalty
    penalty: float
    penalty_percent: float
    flags: list[str]
    reasons: dict[str, str]  # by flag, for the instructor
    settled: dict[str, str]  # flag -> who has dealt with it
    withheld: str  # why the score is not yet fit to go on a record, or ""
    notes: list[str]  # for the student
    remarks: list[str]  # for the instructor
    overrides: list[Adjustment]
    comments: list[Comment]
    identity: Identity
    hash: str
    guards: list[str]
    python: str
    runtime: str  # the language and version that ran the work
    items: list[ItemResult]


class ManualItem(TypedDict):
    title: str
    points: float
    deductions: list[Deduction]


class _AddedToHeader(TypedDict, total=False):
    slip_costs: float  # percent
    hidden_revealed: bool  # feedback has the hidden cases that failed
    cases_left_out: bool  # a check that was run has hidden cases too


class Header(_AddedToHeader):
    format: int
    version: str
    assignment: str
    title: str
    assignment_hash: str
    max_score: float
    item_points: dict[str, float]
    hidden: bool  # whether hidden cases were run
    seed: str | None
    boards: dict[str, Board]  # by case name
    arguments: str  # that name this work and assignment in a command to replay it
    language: str
    manual: dict[str, ManualItem]  # by id
    left_out: dict[str, float]  # checks that are all hidden and were not run, with their points
    reveal: str  # how much of a mistake a student is shown: nothing, line or edit
    absent: list[Identity]  # those who are `missing`
    missing: list[str]  # on the roster, with no submission
    warnings: list[str]


class Summary(TypedDict):
    """All that the class's reports and queues need of one result."""

    id: str
    number: int
    identity: Identity
    hash: str
    scores: dict[str, float | None]  # by item; None until it is marked by hand
    raw_score: float | None
    penalty: float
    days_late: int
    score: float | None
    flags: list[str]
    open_flags: dict[str, str]  # the reason for each flag that needs a look
    mistakes: list[str]
    tests: dict[str, dict[str, bool]]  # by check and name: whether each passed
    checks: str  # their names, with a space between each two
    failed: list[str]
    overrides: list[Adjustment]
    withheld: str


class Pair(TypedDict):
    """Two works that `similar` has found alike."""

    students: list[str]
    score: float  # from 0 to 1
    shared: float  # the part of the shorter one's own code that the other has too
    too_short: bool
    hashes: list[str]  # of the two, under which their sources are kept


@dataclass(frozen=True)
class Results:
    """A class's results. They are read one at a time, so that a class may be of any size."""

    header: Header
    read: Callable[[], Iterable[Result]]
    summaries: list[Summary] | None = None  # if they are at hand
    pairs: list[Pair] | None = None  # if the class has been compared

    def __iter__(self) -> Iterator[Result]:
        return iter(self.read())

    def of(self, student: str) -> Result:
        """Return one student's result."""
        from grader.model.people import People  # which needs the types above

        id = People({result["id"]: result["identity"] for result in self}).one(student)
        return next(result for result in self if result["id"] == id)


@dataclass(frozen=True)
class Report:
    """A format for results. It can show a class, one student, or both."""

    suffix: str
    of_class: Callable[[Results], Iterable[str]] | None = None
    of_student: Callable[[Header, Result], str] | None = None  # is given nothing hidden


def checks_of(result: Result) -> Iterator[tuple[ItemResult, CheckResult]]:
    """Yield every check with its item."""
    return ((item, check) for item in result["items"] for check in item["checks"])


def is_extra(item: ItemResult, check: CheckResult) -> bool:
    """Return whether the check is for extra credit, so that nobody has to pass it."""
    return item.get("bonus", False) or check.get("bonus", False)


def bonus_in(item: ItemResult) -> float:
    """Return what the item's bonus checks have earned."""
    return total(check["score"] for check in item["checks"] if check.get("bonus"))


def is_unmarked(item: ItemResult) -> bool:
    """Return whether the item is still to be marked by hand."""
    return item.get("manual", False) and not item.get("marked")


def json_lines(header: Header, results: Iterable[Result]) -> Iterator[str]:
    """Yield one JSON document with a line for each result."""
    yield f'{to_json(header)[:-1]}, "submissions": [\n'
    for index, result in enumerate(results):
        yield f"{',' if index else ''}{to_json(result)}\n"
    yield "]}\n"


def to_json(data: object) -> str:
    """Return JSON that is safe in a log."""
    # `##[` anywhere in a line is a command to a CI runner; the escape reads as the same text.
    return json.dumps(data).replace("##[", "##\\u005b")
