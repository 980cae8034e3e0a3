"""Spends each student's free late days, and shows the scores of every assignment in a term."""

import os
import secrets
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from grader.commands import console
from grader.commands.term_owners import Owners, owners_in_term, person_called, roster_of
from grader.course.course import Course, open_course
from grader.lms.gradebooks.candidates import Candidates
from grader.lms.gradebooks.roster import Person
from grader.model.decisions import TERM, Change, Decision, made
from grader.model.errors import UsageError
from grader.model.files import write_whole
from grader.model.flags import NO_WORK
from grader.model.lateness import late_days_in
from grader.model.node import Node
from grader.model.people import People
from grader.model.results import Summary
from grader.model.text import one_line
from grader.rubric.term import USUAL_NAME, Term, read_term
from grader.sandbox import cores
from grader.views.index import Index
from grader.views.moves import moved_scores
from grader.views.publishing import publish
from grader.views.term import FORMATS, Standing, TermTable, term_report


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("course", nargs="?", type=Path, default=Path(USUAL_NAME), help=f"(default: {USUAL_NAME})")
    add("--format", default="text", choices=FORMATS, help="what to print (default: text)")
    add("--student", metavar="ID", help="print only this student's row")
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help="for term.html and term.csv (default: by the first folder)",
    )
    add("--confirm-names", action="store_true", help="accept the matches by name that were listed")


def run(given: Namespace) -> int:
    term = read_term(given.course)
    roster, out = roster_of(term), given.out or term.folders[0].path().parent
    candidates = Candidates(roster, {})
    totals = dict.fromkeys(roster.people, term.total)
    for name, days in term.extra.items():
        totals[person_called(name, days, candidates)] += days.integer(0, 1000)
    asked = Node("", given.course, 1, "--student")
    only = given.student and person_called(given.student, asked, candidates)
    reports = {name: out / f"term.{name}" for name in ("html", "csv")}
    if roster.table.path.resolve() in map(Path.resolve, reports.values()) or out.is_file():
        raise UsageError(f"{out}: the term's reports would replace a file. Choose another --out.")
    with ExitStack() as stack:
        courses = _in_order(list(_opened(term, stack)))
        _require_known_submissions(term, courses)
        owners = [owners_in_term(term, roster, one, given.confirm_names) for one in courses]
        # Nothing has been written so far, and nothing in the input can be refused from here on.
        standings = {person: Standing(person, totals[person]) for person in roster.people}
        for course, own in zip(courses, owners, strict=True):
            _settle(course, own, standings, term.each)
    table = TermTable(
        term, [(one.header, one.folder.path) for one in courses], [*standings.values()]
    )
    for name, path in reports.items():
        content = term_report(table, name, out).encode()
        if not (path.is_file() and path.read_bytes() == content):
            write_whole(path, content)
    shown = table._replace(students=[standings[only]]) if only else table
    console.show([term_report(shown, given.format, Path())])
    console.warn(f"\nThe table is also in {os.path.relpath(reports['html'])} and term.csv.")
    return 0


def _opened(term: Term, stack: ExitStack) -> Iterator[Course]:
    """Yield each folder's class, with other runs kept out of it."""
    seen: dict[object, Node] = {}

    def require_new(key: object, node: Node, problem: str) -> None:
        if (first := seen.setdefault(key, node)) is not node:
            raise node.error(problem.format(first.text()))

    for node in term.folders:
        if not node.path().is_dir():
            raise node.error(
                f"there is no folder {node.path()}. Grade into it first, or take it off the list."
            )
        require_new(node.path().resolve(), node, "{} is listed twice. Remove one.")
        course = stack.enter_context(open_course(node.path()))
        if not course.folder.writable:
            raise node.error(f"{node.path()} cannot be written. Check its permissions.")
        id = course.header["assignment"]
        problem = f"this holds the assignment '{id}', and so does {{}}. Remove one, or give each "
        require_new(id, node, f"{problem}an `id:` of its own and grade it into a new folder.")
        yield course


def _in_order(courses: list[Course]) -> list[Course]:
    """Return them by deadline. One that has none keeps its place in the list."""
    dated = iter(
        sorted((c for c in courses if c.late), key=lambda c: c.late.deadline if c.late else 0)
    )
    return [next(dated) if course.late else course for course in courses]


def _require_known_submissions(term: Term, courses: list[Course]) -> None:
    classes = [People({w["id"]: w["identity"] for w in one.facts["works"]}) for one in courses]
    for name, node in term.matches.items():
        if not any(people.find(name) for people in classes):
            advice = classes[-1].advice(name)
            raise node.error(f"no folder has a submission called '{one_line(name)}'. {advice}")


def _settle(course: Course, owners: Owners, standings: dict[Person, Standing], each: int) -> None:
    """Record the folder's matches and late days, and add its scores to the standings."""
    before = Index(course).summaries()
    course.decide(owners.due)
    spent: dict[str, int] = {}
    due: list[Decision] = []
    has_days = any(one.days for one in standings.values())
    spends = course.late and (has_days or course.late.has_free_days)  # or it once had some
    for id, summary in (Index(course).summaries() if owners.due else before).items():
        members = [standings[person] for person in owners.of.get(id, [])]
        if spends and summary["hash"] != NO_WORK:
            spent[id] = min(
                summary["days_late"], each, *([one.days_left for one in members] or [0])
            )
            for member in members:
                member.days_left -= spent[id]
            due += _recorded(course, summary, spent[id], members)
    course.decide(due)
    after = publish(course, jobs=cores.count())
    for id, people in owners.of.items():
        for person in people if id in after else ():
            standings[person].works[course.header["assignment"]] = after[id], spent.get(id, 0)
    for text in filter(None, [*course.warnings, moved_scores(before, after, course, "moved")]):
        console.warn(f"In {course.header['assignment']}: {text}\n")


def _recorded(course: Course, work: Summary, days: int, members: list[Standing]) -> list[Decision]:
    """Return the decision that says so, unless the folder says so already."""
    balances = [
        {"name": m.person.name or m.id, "left": m.days_left, "total": m.days} for m in members
    ]
    change: Change = {
        "kind": "late-days",
        "late": work["days_late"],
        "days": days,
        "balances": balances,
    }
    held = late_days_in(course.standing(work["id"]))
    if len(held) == 1 and change.items() <= held[0].items():
        return []
    change["replaces"] = [one["id"] for one in held]
    return [made(secrets.token_hex(8), TERM, work["id"], work["hash"], change)]
