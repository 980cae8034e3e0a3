"""Works from stored results: fills in a gradebook, packs the feedback, or writes a report again."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from pathlib import Path

from grader.commands import console, options
from grader.course.folder import Store
from grader.lms.gradebooks.fill import Wishes, fill
from grader.lms.gradebooks.remembered import new_matches, read_matches, remember
from grader.lms.gradebooks.roster import read_roster
from grader.model.errors import UsageError
from grader.model.files import write_whole
from grader.model.people import People
from grader.views.returning import ROUTES, feedback_zip, short_comment
from grader.views.review.ledger import Ledger, open_ledger
from grader.views.writing import class_format, student_format, write_feedback


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    options.add_results(parser)
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--gradebook", type=Path, metavar="FILE", help="the LMS's export, to fill in")
    what.add_argument(
        "--feedback", choices=list(ROUTES), help="write the zip that this LMS takes back"
    )
    what.add_argument("--format", help="a report to write (default: all those in DIR, again)")
    who = parser.add_mutually_exclusive_group()
    who.add_argument("--student", metavar="ID", help="the report of one student, not the class")
    who.add_argument("--each", action="store_true", help="a report for each student, in a folder")
    add("--out", type=Path, metavar="PATH", help="where to write it")
    add = parser.add_argument_group("with --gradebook").add_argument
    add("--column", metavar="HEADING", help="the gradebook's column for this assignment")
    add("--scale", action="store_true", help="convert scores to that column's maximum")
    add("--out-of", type=_maximum, metavar="N", help="convert them to this maximum")
    add("--comments", action="store_true", help="fill Moodle's or Blackboard's comments too")
    add("--drafts", action="store_true", help="also score work that was never submitted")
    add(
        "--match", action="append", default=[], type=_pair, metavar="SUBMISSION=ID",
        help="say whose a submission is; with no ID, leave it out. It is remembered",
    )  # fmt: skip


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
    store = Store(options.results_folder(given))
    if given.feedback and (given.student or given.each):
        raise UsageError("--feedback packs the whole class. Leave out --student and --each.")
    again = not any(
        (given.gradebook, given.feedback, given.each, given.student, given.format, given.out)
    )
    with open_ledger(store) as ledger:
        for warning in ledger.marks.warnings:
            console.warn(warning)
        if store.writable or again:
            ledger.save(everything=again)
        if given.gradebook:
            _fill_gradebook(ledger, given)
        elif given.feedback:
            content, account = feedback_zip(ledger.results(), given.feedback)
            _write(store, given.out or store.folder / f"feedback-{given.feedback}.zip", content)
            console.say("\n".join(account))
        elif given.each:
            folder = given.out or store.folder / f"feedback-{given.format or 'full'}"
            write_feedback(ledger.header, ledger.results(), folder, [given.format or "full"])
            console.warn(f"Wrote a file for each student in {folder}")
        elif given.student:
            render = student_format(given.format or "full")
            _write(
                store, given.out, [render(ledger.header, ledger.result(ledger.find(given.student)))]
            )
        elif again:
            console.warn(f"Wrote class.csv, class.html and the feedback in {store.folder}")
        else:
            _write(store, given.out, class_format(given.format or "text")(ledger.results()))
    return 0


def _fill_gradebook(ledger: Ledger, given: Namespace) -> None:
    store, roster = ledger.store, read_roster(given.gradebook)
    people = People({id: one["identity"] for id, one in ledger.students.items()})
    new = new_matches(given.match, people, roster)
    # Someone who handed in nothing is known only by a key.
    absent = {id: [id] for id, who in ledger.marks.absent.items() if who.get("name") != id}
    chosen = {**absent, **read_matches(store.matches_file, people), **new}
    if new and store.writable:
        remember(store.matches_file, new)

    def comment(id: str) -> str:
        return short_comment(ledger.header, ledger.result(id))

    wishes = Wishes(
        given.column, given.scale, given.out_of, given.drafts, comment if given.comments else None
    )
    content, account = fill(ledger.header, list(ledger.students.values()), roster, chosen, wishes)
    if late := [id for id in new if new[id] and ledger.students[id]["penalty"]]:
        account.append(
            f"Penalised as late, and only now matched: {', '.join(late)}. If an extension names "
            "one of them by a roster's id, run `grade` again with --roster, then this."
        )
    name = f"{given.gradebook.stem}-filled{given.gradebook.suffix}"
    _write(store, given.out or store.folder / name, content)
    console.say("\n".join(account))


def _write(store: Store, path: Path | None, content: bytes | Iterable[str]) -> None:
    if path and store.keeps(path):
        raise UsageError(f"{path}: the results are kept in this file. Choose another with --out.")
    if path:
        write_whole(path, content)
        console.warn(f"Wrote {path}")
    elif not isinstance(content, bytes):
        console.show(content)
