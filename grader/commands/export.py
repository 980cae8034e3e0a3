"""Works from stored results: fills in a gradebook, or writes any report again."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from pathlib import Path

from grader.commands import console, options
from grader.commands.publishing import write_reports
from grader.core.errors import UsageError
from grader.core.files import write_whole
from grader.core.results import Results
from grader.gradebooks.fill import fill
from grader.gradebooks.roster import read_roster
from grader.grading.adjustments import final_result
from grader.grading.overrides import orphans, read_overrides
from grader.grading.store import Store
from grader.reports.writing import class_format, student_format, write_feedback


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    options.add_results(parser)
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--gradebook", type=Path, metavar="FILE", help="the LMS's export, to fill in")
    what.add_argument("--format", help="a report to write (default: all those in DIR, again)")
    who = parser.add_mutually_exclusive_group()
    who.add_argument("--student", metavar="ID", help="the report of one student, not the class")
    who.add_argument("--each", action="store_true", help="a report for each student, in a folder")
    add("--out", type=Path, metavar="PATH", help="where to write it")
    add("--column", metavar="HEADING", help="the gradebook's column for this assignment")
    add("--scale", action="store_true", help="convert scores to that column's maximum")
    add(
        "--match", action="append", default=[], type=_pair, metavar="SUBMISSION=ID",
        help="say whose a submission is; with no ID, leave it out",
    )  # fmt: skip


def _pair(text: str) -> tuple[str, str]:
    submission, sign, key = text.rpartition("=")
    if not sign:
        raise ArgumentTypeError(f"write '{text}' as SUBMISSION=ID")
    return submission, key


def run(given: Namespace) -> int:
    store = Store(options.results_folder(given))
    store.published()  # so that no lock is made in a folder that is not ours
    with store.locked():
        results = with_current_overrides(store)
        if given.gradebook:
            roster = read_roster(given.gradebook)
            content, account = fill(results, roster, given.column, given.match, given.scale)
            name = f"{given.gradebook.stem}-filled{given.gradebook.suffix}"
            _write(store, given.out or store.folder / name, content)
            console.say("\n".join(account))
        elif given.each:
            folder = given.out or store.folder / f"feedback-{given.format or 'full'}"
            write_feedback(results, folder, [given.format or "full"])
            console.warn(f"Wrote a file for each student in {folder}")
        elif given.student:
            render = student_format(given.format or "full")
            _write(store, given.out, [render(results.header, results.of(given.student))])
        elif given.format or given.out:
            _write(store, given.out, class_format(given.format or "text")(results))
        else:
            write_reports(store)
            console.warn(f"Wrote class.csv, class.html and the feedback in {store.folder}")
    return 0


def with_current_overrides(store: Store) -> Results:
    """Return the results, after bringing them and their reports up to date with the overrides."""
    results = store.published()
    overrides = read_overrides(store.overrides_file, results.header)
    applied = {result["id"]: result["overrides"] for result in results}
    for warning in orphans(overrides, list(applied)):
        console.warn(warning)
    if any(changes != overrides.get(id, []) for id, changes in applied.items()):
        anew = (final_result(r, r["penalty_percent"], overrides.get(r["id"], [])) for r in results)
        results = store.publish(results.header, anew)
        write_reports(store)
    return results


def _write(store: Store, path: Path | None, content: bytes | Iterable[str]) -> None:
    if path and path.resolve() in (store.results_file.resolve(), store.overrides_file.resolve()):
        raise UsageError(f"{path}: the results are kept in this file. Choose another with --out.")
    if path:
        write_whole(path, content)
        console.warn(f"Wrote {path}")
    elif not isinstance(content, bytes):
        console.show(content)
