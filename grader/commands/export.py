"""Works from the stored facts: fills in a gradebook, packs the feedback, or writes a report."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from pathlib import Path

from grader.commands import console, options
from grader.commands.late_days import require_up_to_date
from grader.commands.owners import match_owners
from grader.course.course import Course, open_course
from grader.lms.gradebooks.fill import column_for, fill
from grader.lms.gradebooks.roster import read_roster
from grader.lms.system import systems
from grader.model.errors import UsageError
from grader.model.files import write_whole
from grader.model.results import Summary
from grader.sandbox import cores
from grader.views.index import Index
from grader.views.publishing import publish, results_of, rewrite_feedback
from grader.views.returning import feedback_zip, short_comment
from grader.views.writing import class_format, student_format, write_feedback


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    options.add_results(parser)
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--gradebook", type=Path, metavar="FILE", help="the LMS's export, to fill in")
    takers = [name for name, system in systems().items() if system.upload]
    what.add_argument("--feedback", choices=takers, help="write the zip that this LMS takes back")
    what.add_argument("--format", help="a report to write (default: all those in DIR, again)")
    who = parser.add_mutually_exclusive_group()
    who.add_argument("--student", metavar="ID", help="the report of one student, not the class")
    who.add_argument("--each", action="store_true", help="a report for each student, in a folder")
    add("--out", type=Path, metavar="PATH", help="where to write it")
    add("--reveal-hidden", action="store_true", help="put failed hidden cases in this feedback")
    add = parser.add_argument_group("with --gradebook").add_argument
    add("--column", metavar="HEADING", help="the gradebook's column for this assignment")
    add("--scale", action="store_true", help="convert scores to that column's maximum")
    add("--out-of", type=_maximum, metavar="N", help="convert them to this maximum")
    add("--comments", action="store_true", help="fill Moodle's or Blackboard's comments too")
    add("--drafts", action="store_true", help="also fill rows that may be drafts, or locked")
    add(
        "--match", action="append", default=[], type=_pair, metavar="SUBMISSION=ID",
        help="say whose a submission is; with no ID, leave it out. It is remembered",
    )  # fmt: skip
    add("--confirm-names", action="store_true", help="accept the matches by name that were listed")
    add("--author", metavar="NAME", help="who made those matches (default: your login)")


def _pair(text: str) -> tuple[str, str]:
    submission, sign, key = text.rpartition("=")
    if not sign:
        raise ArgumentTypeError(f"write '{text}' as SUBMISSION=ID")
    return submission, key


def _maximum(text: str) -> float:
    if not 0 < options.amount(text) <= 1_000_000:
        raise ArgumentTypeError(f"'{text}' is not a number above 0 and up to 1000000")
    return int(text) if text.isdecimal() else float(text)


def run(given: Namespace) -> int:
    if given.feedback and (given.student or given.each):
        raise UsageError("--feedback packs the whole class. Leave out --student and --each.")
    of_the_class = given.gradebook or given.format or given.out
    if given.reveal_hidden and of_the_class and not (given.feedback or given.student or given.each):
        raise UsageError("--reveal-hidden is for feedback. Use --feedback, --each or --student.")
    with open_course(options.results_folder(given)) as course:
        folder = course.folder.path
        for warning in course.warnings:
            console.warn(warning)
        if course.late and course.late.has_free_days and (given.gradebook or given.feedback):
            require_up_to_date(course)
        if given.gradebook:
            _fill_gradebook(course, given)
        elif given.feedback:
            system = systems()[given.feedback]
            content, account = feedback_zip(
                course, list(_summaries(course, given).values()), system
            )
            _write(course, given.out or folder / f"feedback-{given.feedback}.zip", content)
            console.say("\n".join(account))
        elif given.each:
            out = given.out or folder / f"feedback-{given.format or 'full'}"
            results = results_of(course, _summaries(course, given))
            write_feedback(course.header, results, out, [given.format or "full"])
            console.warn(f"Wrote a file for each student in {out}")
        elif given.student:
            render, id = student_format(given.format or "full"), course.people.one(given.student)
            _summaries(course, given)
            _write(course, given.out, [render(course.header, course.result(id))])
        elif given.format or given.out:
            report = class_format(given.format or "text")(
                results_of(course, _summaries(course, given))
            )
            _write(course, given.out, report)
        elif course.folder.writable:
            _write_everything(course, given)
        else:
            raise UsageError(
                f"{folder}: cannot be written. Choose a --format, and a place with --out."
            )
    return 0


def _summaries(course: Course, given: Namespace) -> dict[str, Summary]:
    """Return them, and bring the folder's reports up to date if it can be written."""
    summaries = publish(course) if course.folder.writable else Index(course).summaries()
    if given.reveal_hidden:  # only now, so that it is for what was asked for alone
        course.reveal_hidden()
    return summaries


def _write_everything(course: Course, given: Namespace) -> None:
    publish(course, afresh=True, jobs=cores.count())
    console.warn(
        f"Wrote results.json, class.csv, class.html and the feedback in {course.folder.path}"
    )
    if given.reveal_hidden and not course.header.get("hidden_revealed"):
        course.reveal_hidden()
        rewrite_feedback(course, course.works)
        console.warn(
            "That feedback has the hidden cases that failed, until the folder is next used. For "
            "good, set `reveal_hidden` in the assignment."
        )


def _fill_gradebook(course: Course, given: Namespace) -> None:
    roster, header = read_roster(given.gradebook), course.header
    out = given.out or course.folder.path / f"{given.gradebook.stem}-filled{given.gradebook.suffix}"
    if roster.book and roster.book.imported and out.exists() and out.samefile(given.gradebook):
        raise UsageError(
            f"{out}: the filled file has fewer columns, and would replace it. Change --out."
        )
    column = column_for(header, roster, given.column, given.scale, given.out_of)
    matching = match_owners(course, roster, given)

    def comment(id: str) -> str:
        return short_comment(header, course.result(id))

    students = list(_summaries(course, given).values())
    comments = comment if given.comments else None
    content, account = fill(
        students, header["max_score"], roster, matching, column, given.drafts, comments
    )
    _write(course, out, content)
    console.say("\n".join(account))


def _write(course: Course, path: Path | None, content: bytes | Iterable[str]) -> None:
    if path and (
        course.folder.keeps(path)
        or path.resolve() == (course.folder.path / "results.json").resolve()
    ):
        raise UsageError(f"{path}: the results are kept in this file. Choose another with --out.")
    if path:
        write_whole(path, content)
        console.warn(f"Wrote {path}")
    elif not isinstance(content, bytes):
        console.show(content)
