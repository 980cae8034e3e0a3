"""Spends each student's free late days, and shows the scores of every assignment in a term."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from grader.commands import console
from grader.commands.dates import with_todays_dates
from grader.commands.late_days import Standings, at_the_start, by_deadline, not_yet_recorded, spend
from grader.commands.term_owners import Owners, owners_in_term, person_called, roster_of
from grader.course.course import Course, open_course
from grader.lms.gradebooks.candidates import Candidates
from grader.lms.gradebooks.roster import Roster
from grader.model.errors import UsageError
from grader.model.files import write_if_changed
from grader.model.node import Node
from grader.model.people import People
from grader.model.results import Summary
from grader.model.text import one_line
from grader.rubric.term import USUAL_NAME, Term, read_term
from grader.sandbox import cores
from grader.views.index import Index
from grader.views.moves import moved_scores
from grader.views.publishing import publish
from grader.views.term import FORMATS, TermTable, term_report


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
    standings = at_the_start(term, roster)
    only = given.student and person_called(given.student, None, Candidates(roster, {}))
    reports = {name: out / f"term.{name}" for name in ("html", "csv")}
    if roster.table.path.resolve() in map(Path.resolve, reports.values()) or out.is_file():
        raise UsageError(f"{out}: the term's reports would replace a file. Choose another --out.")
    with ExitStack() as stack:
        stored = {course.folder.path: course for course in _opened(term, stack)}
        courses = by_deadline([with_todays_dates(course, term) for course in stored.values()])
        owners = _owners(term, roster, courses, given.confirm_names)
        # Nothing has been written so far, and nothing in the input can be refused from here on.
        for course, own in zip(courses, owners, strict=True):
            before = Index(stored[course.folder.path]).summaries()
            _settle(term, course, own, standings, before)
    table = TermTable(
        term, [(one.header, one.folder.path) for one in courses], [*standings.values()]
    )
    for name, path in reports.items():
        write_if_changed(path, term_report(table, name, out).encode())
    shown = table._replace(students=[standings[only]]) if only else table
    console.show([term_report(shown, given.format, Path())])
    if roster.encoding_warning:
        console.warn(f"\n{roster.encoding_warning}")
    console.warn(f"\nThe table is also in {reports['html']} and term.csv.")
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


def _owners(term: Term, roster: Roster, courses: list[Course], agreed: bool) -> list[Owners]:
    """Return who owns what in each folder, or refuse with all that is in doubt."""
    known = People({w["id"]: w["identity"] for one in courses for w in one.facts["works"]})
    for name, node in term.matches.items():
        if not known.find(name):
            advice = known.advice(name)
            raise node.error(f"no folder has a submission called '{one_line(name)}'. {advice}")
    owners, refusals = [], []
    for course in courses:
        try:
            owners.append(owners_in_term(term, roster, course, agreed))
        except UsageError as error:
            refusals.append(str(error))
    if refusals:
        raise UsageError("\n\n".join(dict.fromkeys(refusals)))
    return owners


def _settle(
    term: Term, course: Course, owners: Owners, standings: Standings, before: dict[str, Summary]
) -> None:
    """Record the folder's matches and late days, and add its scores to the standings."""
    assignment = course.header["assignment"]
    course.decide(owners.due)
    changes = spend(term, course, owners.of, standings)
    course.decide(not_yet_recorded(course, changes))
    after = publish(course, jobs=cores.count())
    for id, people in owners.of.items():
        for person in people:
            standings[person].works[assignment] = after[id], changes.get(id, {}).get("days", 0)
    for text in filter(None, [*course.warnings, moved_scores(before, after, course, "moved")]):
        console.warn(f"In {assignment}: {text}\n")
