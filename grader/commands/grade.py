"""Grades a class: a folder or archive with an entry for each student, or an LMS's bulk download."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from grader.commands import console, options
from grader.course.by_hand import Maxima
from grader.course.folder import HANDED_OUT, Store
from grader.lms.downloads.classes import download_formats, read_class
from grader.lms.gradebooks.matching import enrol, identity_of
from grader.lms.gradebooks.remembered import read_matches
from grader.lms.gradebooks.roster import read_roster
from grader.model.assignment import Assignment
from grader.model.download import Entry
from grader.model.errors import UsageError
from grader.model.flags import GRADER_FAULT
from grader.model.people import People
from grader.model.results import Header, Result, Summary
from grader.model.text import plural
from grader.running.lateness import Deadlines
from grader.running.observing import runner_for
from grader.running.plan import make_plan
from grader.running.whole_class import handed_out_code, results_of, run_class
from grader.sandbox import cores
from grader.views.review.adjustments import final_result
from grader.views.review.class_marks import ClassMarks
from grader.views.review.ledger import Ledger, numbered, publish
from grader.views.summary import summarise
from grader.views.tables import table
from grader.views.writing import class_format

Students = dict[str, Summary]  # by id


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="CLASS", help="a folder, zip or tar; or several")
    options.add_assignment(parser)
    add("--out", type=Path, metavar="DIR", help="for the results (default: grades/ASSIGNMENT)")
    add("--format", default="text", help="what to print: text (default), markdown, csv, json, html")
    add("--roster", type=Path, metavar="FILE", help="a roster or gradebook, to see who is missing")
    add("--from", dest="source", choices=list(download_formats()), help="(default: by its look)")
    add("--preview", action="store_true", help="list whose score would move, and change nothing")
    add("--seed", metavar="S", help="for the hidden mazes (default: a secret one, kept in DIR)")
    add("--jobs", type=options.positive, metavar="N", help="workers (default: one for each core)")
    add("--cluster", metavar="ADDRESS", help="grade on this Dask cluster")
    options.add_unconfined(parser)


def run(given: Namespace) -> int:
    render = class_format(given.format)
    assignment = options.chosen_assignment(given)
    out = given.out or options.default_folder(assignment)
    store = Store(out)
    entries = read_class(given.paths, assignment, store.folder, given.source)
    missing = []
    if given.roster:
        chosen = read_matches(store.matches_file, People({e.id: e.identity for e in entries}))
        missing = enrol(entries, read_roster(given.roster), chosen)
    identities = {entry.id: entry.identity for entry in entries}
    deadlines = Deadlines(assignment.late, identities)
    unconfined = given.allow_unconfined or (not given.cluster and _agrees_if_unconfined(assignment))
    with store.locked():
        earlier = _earlier(store, assignment.id)
        before = earlier.students if earlier else {}
        seed = store.seed(earlier.header if earlier else None, given.seed)
        plan = replace(make_plan(assignment, seed, unconfined), final=True)
        header = plan.header()
        header["missing"] = [person.label for person in missing]
        header["absent"] = [identity_of(person) for person in missing]
        maxima = earlier.maxima_for(header) if earlier else Maxima(header, header, {})
        marks = ClassMarks(store, maxima, identities)
        marks.refresh()
        header["warnings"] = marks.warnings + deadlines.warnings
        header["warnings"] += [text for check in assignment.checks for text in check.kind.warnings]
        with console.progress(len(entries)) as advance:
            jobs = min(given.jobs or cores.count(), len(entries))
            stored, ran = run_class(entries, plan, store, jobs, given.cluster, advance)
        graded = map(deadlines.applied, results_of(stored, store, plan))
        results = _with_marks(
            graded, header, marks, numbered([*identities, *marks.absent], before), store
        )
        if given.preview:
            after = {result["id"]: summarise(result) for result in results}
            console.say(_moves(before, after, "would move") or "No score would move.")
            console.say("Nothing was changed. To accept, run the same command without --preview.")
        else:
            store.keep_source(HANDED_OUT, handed_out_code(plan))
            store.prepare_for_git()
            ledger = publish(store, header, results, before, jobs)
            after = ledger.students
            store.keep_only({work.key for work in stored})
            console.show(render(ledger.results()))
            _conclude(header, _moves(before, after, "moved") if earlier else "")
            console.warn(
                f"\n{_counted(entries)}, of which {ran} had to be run. "
                f"Results, class.html and feedback are in {out}"
            )
    faults = [one for one in after.values() if GRADER_FAULT in one["flags"]]
    for one in faults[:3]:
        console.warn(f"{one['id']} has no score. {one['looks'][GRADER_FAULT]}")
    return 3 if faults else 0


def _with_marks(
    graded: Iterable[Result],
    header: Header,
    marks: ClassMarks,
    numbers: dict[str, int],
    store: Store,
) -> Iterator[Result]:
    for results in (graded, marks.absent_results(header)):
        for result in results:
            result["number"] = numbers[result["id"]]
            yield final_result(result, header, marks.by_student.get(result["id"], []), store.source)


def _agrees_if_unconfined(assignment: Assignment) -> bool:
    """Return whether a person has agreed to grade unconfined. Refuse if it is needed and not."""
    with closing(runner_for(make_plan(assignment, None))) as runner:
        if runner.guards()[1]:
            return False
    console.warn(
        "On this system, student code cannot be kept from your files or the network: it runs "
        "with all of your rights. For confinement, grade on Linux, in WSL or in a Linux container."
    )
    if console.interactive() and console.answer("Grade anyway? [y/N] ") in ("y", "yes"):
        return True
    raise UsageError("Nothing was graded. To go on without confinement, add --allow-unconfined.")


def _earlier(store: Store, assignment: str) -> Ledger | None:
    if not store.results_file.exists():
        return None
    earlier = Ledger(store)
    if earlier.header["assignment"] != assignment:
        raise UsageError(
            f"{store.folder}: holds the results of {earlier.header['assignment']}, not of "
            f"{assignment}. Choose another folder with --out."
        )
    return earlier


def _moves(before: Students, after: Students, verb: str) -> str:
    rows = []
    for id in before | after:
        old, new = before.get(id), after.get(id)
        scores = [one and one["score"] for one in (old, new)]
        if not (old and new):
            rows.append([id, *scores, "gone" if old else "new"])
        elif why := _why_moved(old, new):
            rows.append([id, *scores, why])
    if not rows:
        return ""
    return f"{plural(len(rows), 'score')} {verb}:\n{table(rows, ['student', 'was', 'now', ''])}"


def _why_moved(old: Summary, new: Summary) -> str:
    was = {(change["item"], change["author"]): change["score"] for change in old["overrides"]}
    shares = [
        f"; the {earlier} set for {change['item'] or 'the final score'} is now {change['score']}"
        for change in new["overrides"]
        if (earlier := was.get((change["item"], change["author"]))) not in (None, change["score"])
    ]
    if old["score"] == new["score"] and not shares:
        return ""
    return f"{'same' if old['hash'] == new['hash'] else 'changed'} work{''.join(shares)}"


def _counted(entries: list[Entry]) -> str:
    sources = sorted({entry.identity.get("source", "").title() for entry in entries} - {""})
    return plural(len(entries), "submission") + f" from {' and '.join(sources)}" * bool(sources)


def _conclude(header: Header, moves: str) -> None:
    if header["missing"]:
        console.warn(f"\nOn the roster, with no submission: {'; '.join(header['missing'])}")
    for text in filter(None, [*header["warnings"], moves]):
        console.warn(f"\n{text}")
