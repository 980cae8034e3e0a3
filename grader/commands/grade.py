"""Grades a class: a folder or zip with an entry for each student, or an LMS's bulk download."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from grader.commands import console, options
from grader.commands.publishing import write_reports
from grader.core.assignment import Assignment
from grader.core.download import Entry
from grader.core.errors import UsageError
from grader.core.results import Header, Result, Results
from grader.core.text import plural
from grader.gradebooks.matching import enrol
from grader.gradebooks.roster import read_roster
from grader.grading.adjustments import final_result
from grader.grading.grade import runner_for
from grader.grading.lateness import lateness_of, unknown_names
from grader.grading.overrides import Overrides, orphans, read_overrides
from grader.grading.plan import make_plan
from grader.grading.store import Store
from grader.grading.task import GRADER_FAULT
from grader.grading.whole_class import grade_class, results_of
from grader.intake.classes import read_class
from grader.reports.tables import table
from grader.reports.writing import class_format
from grader.rubric.late import Policy, read_policy
from grader.sandbox import cores

Scores = dict[str, tuple[float | None, str]]  # by student: the score, and the hash of the work


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", type=Path, metavar="CLASS", help="a folder or zip")
    options.add_assignment(parser)
    add("--out", type=Path, metavar="DIR", help="for the results (default: grades/ASSIGNMENT)")
    add("--format", default="text", help="what to print: text (default), markdown, csv, json, html")
    add("--roster", type=Path, metavar="FILE", help="a roster or gradebook, to see who is missing")
    add("--preview", action="store_true", help="list whose score would move, and change nothing")
    add("--seed", metavar="S", help="for the hidden mazes (default: a secret one, kept in DIR)")
    add("--jobs", type=options.positive, metavar="N", help="workers (default: one for each core)")
    add("--cluster", metavar="ADDRESS", help="grade on this Dask cluster")
    options.add_unconfined(parser)


def run(given: Namespace) -> int:
    render = class_format(given.format)
    assignment = options.chosen_assignment(given)
    policy = read_policy(assignment.late) if assignment.late else None
    out = given.out or options.default_folder(assignment)
    store = Store(out)
    entries = read_class(given.path, assignment, store.folder)
    missing = enrol(entries, read_roster(given.roster)) if given.roster else []
    unconfined = given.allow_unconfined or (not given.cluster and _agrees_if_unconfined(assignment))
    with store.locked():
        earlier = _earlier(store, assignment.id)
        before = _scores(earlier or [])
        plan = make_plan(assignment, store.seed(earlier, given.seed), unconfined)
        plan = replace(plan, final=True)
        header = plan.header()
        overrides = read_overrides(store.overrides_file, header)
        header["missing"] = missing
        header["warnings"] = orphans(overrides, [entry.id for entry in entries])
        header["warnings"] += _doubts_about_time(policy, entries)
        with console.progress(len(entries)) as advance:
            jobs = min(given.jobs or cores.count(), len(entries))
            stored, ran = grade_class(entries, plan, store, jobs, given.cluster, advance)
        after: Scores = {}
        faults: list[Result] = []

        def finished() -> Iterator[Result]:
            for graded in results_of(stored, store):
                result = _adjusted(graded, policy, overrides)
                after.update(_scores([result]))
                faults.extend([result] if GRADER_FAULT in result["flags"] else [])
                yield result

        if given.preview:
            _scores(finished())
            console.say(_moves(before, after, "would move") or "No score would move.")
            console.say("Nothing was changed. To accept, run the same command without --preview.")
        else:
            results = store.publish(header, finished())
            write_reports(store, jobs, gone=before.keys() - after.keys())
            store.keep_only({work.key for work in stored})
            console.show(render(results))
            _conclude(header, _moves(before, after, "moved") if earlier else "")
            sources = {entry.identity.get("source", "").title() for entry in entries} - {""}
            origin = "".join(f" from {source}" for source in sorted(sources))
            console.warn(
                f"\n{plural(len(entries), 'submission')}{origin}, of which {ran} had to be run. "
                f"Results, class.html and feedback are in {out}"
            )
    for result in faults[:3]:
        console.warn(f"{result['id']} has no score. {result['remarks'][0]}")
    return 3 if faults else 0


def _adjusted(graded: Result, policy: Policy | None, overrides: Overrides) -> Result:
    late = lateness_of(graded["id"], graded["identity"], policy)
    graded["flags"] += late.flags
    graded["remarks"] += late.remarks
    if late.time:
        graded["identity"]["time"] = late.time
    return final_result(graded, late.percent, overrides.get(graded["id"], []))


def _agrees_if_unconfined(assignment: Assignment) -> bool:
    """Return whether a person has agreed to grade unconfined. Refuse if it is needed and not."""
    with closing(runner_for(make_plan(assignment, None))) as runner:
        if runner.sandbox.confines(runner.sandbox.guards()):
            return False
    console.warn(
        "On this system, student code cannot be kept from your files or the network: it runs "
        "with all of your rights. For confinement, grade on Linux, in WSL or in a Linux container."
    )
    if console.interactive() and console.answer("Grade anyway? [y/N] ") in ("y", "yes"):
        return True
    raise UsageError("Nothing was graded. To go on without confinement, add --allow-unconfined.")


def _earlier(store: Store, assignment: str) -> Results | None:
    if not store.results_file.exists():
        return None
    earlier = store.published()
    if earlier.header["assignment"] != assignment:
        raise UsageError(
            f"{store.folder}: holds the results of {earlier.header['assignment']}, not of "
            f"{assignment}. Choose another folder with --out."
        )
    return earlier


def _doubts_about_time(policy: Policy | None, entries: list[Entry]) -> list[str]:
    if not policy:
        return []
    doubts = [
        f"`late` names '{name}', who has no submission." for name in unknown_names(policy, entries)
    ]
    if any(
        entry.identity.get("late") is False and "time" not in entry.identity for entry in entries
    ):
        doubts.append(
            "The download has no times. Work that it does not mark late counts as on time."
        )
    return doubts


def _scores(results: Iterable[Result]) -> Scores:
    return {result["id"]: (result["score"], result["hash"]) for result in results}


def _moves(before: Scores, after: Scores, verb: str) -> str:
    rows = []
    for id in before | after:
        old, new = before.get(id), after.get(id)
        if not (old and new):
            rows.append([id, old and old[0], new and new[0], "gone" if old else "new"])
        elif old[0] != new[0]:
            rows.append([id, old[0], new[0], "same work" if old[1] == new[1] else "changed work"])
    if not rows:
        return ""
    return f"{plural(len(rows), 'score')} {verb}:\n{table(rows, ['student', 'was', 'now', ''])}"


def _conclude(header: Header, moves: str) -> None:
    if header["missing"]:
        console.warn(f"\nOn the roster, with no submission: {'; '.join(header['missing'])}")
    for text in filter(None, [*header["warnings"], moves]):
        console.warn(f"\n{text}")
