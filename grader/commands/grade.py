"""Grades a class: a folder or archive with an entry for each student, or an LMS's bulk download."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import cast

from grader.commands import console, options
from grader.commands.dates import assignment_file, path_from, require_known_names, with_dates
from grader.commands.enrolling import enrol, keep_times
from grader.course.by_hand import apply_overrides
from grader.course.course import Course, facts_in
from grader.course.folder import FORMAT, Facts, Folder, StoredRubric
from grader.course.merging import Merged, merge
from grader.course.rubrics import late_policy, with_its_rubric
from grader.course.sources import HANDED_OUT
from grader.lms.downloads.classes import download_formats, read_class, with_distinct_ids
from grader.lms.downloads.collect import collect
from grader.lms.gradebooks.roster import read_roster
from grader.lms.system import latest_attempts
from grader.model.assignment import Assignment
from grader.model.download import Entry
from grader.model.errors import UsageError
from grader.model.facts import Work, bare_work
from grader.model.flags import GRADER_FAULT, with_reasons
from grader.model.results import Header
from grader.model.submission import Submission
from grader.model.text import listed, one_line, plural, typed
from grader.rubric.extends import locate
from grader.rubric.late import read_dates, read_policy
from grader.rubric.load import DEFAULT
from grader.rubric.term import read_term, term_that_lists
from grader.running.observing import runner_for
from grader.running.plan import Plan, make_plan
from grader.running.whole_class import handed_out_code, run_class
from grader.sandbox import cores
from grader.views.index import Index
from grader.views.moves import moved_scores
from grader.views.publishing import publish, results_of
from grader.views.writing import class_format


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="CLASS", help="a folder, zip or tar; or several")
    options.add_assignment(parser)
    add("--out", type=Path, metavar="DIR", help="for the results (default: grades/ASSIGNMENT)")
    add("--format", default="text", help="what to print: text (default), markdown, csv, json, html")
    add("--roster", type=Path, metavar="FILE", help="a roster or gradebook, to see who is missing")
    add("--course", type=Path, metavar="FILE", help="(default: a course.yaml that lists DIR)")
    add("--from", dest="source", choices=list(download_formats()), help="(default: by its look)")
    add("--preview", action="store_true", help="list whose score would move, and change nothing")
    add("--prune", action="store_true", help="remove students who are not in this download")
    add("--seed", metavar="S", help="for the hidden mazes (default: a secret one, kept in DIR)")
    add("--jobs", type=options.positive, metavar="N", help="workers (default: one for each core)")
    add("--cluster", metavar="ADDRESS", help="grade on this Dask cluster")
    options.add_unconfined(parser)


def run(given: Namespace) -> int:
    render = class_format(given.format)
    assignment = options.chosen_assignment(given)
    folder = Folder(out := given.out or options.default_folder(assignment))
    entries = read_class(given.paths, assignment, folder.path, given.source)
    term = read_term(given.course) if given.course else term_that_lists(folder.path)
    late, reveal = read_dates(assignment.late, assignment.reveal_hidden, term.zones if term else {})
    assignment, file = replace(assignment, late=late), locate(given.assignment or DEFAULT, Path())
    roster = read_roster(given.roster) if given.roster else None
    unconfined = given.allow_unconfined or (not given.cluster and _agrees_if_unconfined(assignment))
    with folder.locked():
        earlier = _earlier(folder, assignment)
        if earlier and term:
            _require_no_copy(folder, earlier, assignment, file)
        plan = replace(
            make_plan(assignment, folder.seed(earlier, given.seed), unconfined), final=True
        )
        facts = _facts_without_works(folder, plan, earlier)
        facts["rubric"] = with_dates(facts["rubric"], late, reveal)
        if term:
            facts["rubric"]["file"] = path_from(folder, file)
        if term and term.total:
            facts["rubric"]["has_free_days"] = True
        # Overrides that were typed since count on both sides, so that only this grading is listed.
        old = earlier and Course(folder, earlier | {"applied": facts["applied"]})
        before = Index(old).summaries() if old else {}
        graded = earlier["works"] if earlier and not given.prune else []
        entries, passed_over = latest_attempts(entries, (work["identity"] for work in graded))
        new = list(map(_work_of, entries := with_distinct_ids(entries)))
        merged = merge(new, earlier, old.numbers if old else {}, given.prune)
        facts["numbers"], facts["former"] = merged.numbers, merged.former
        everyone = {work["id"]: work for work in (*new, *merged.kept)}
        due = enrol(everyone, roster, term, folder, facts)
        require_known_names(late, everyone.values(), facts, term)

        jobs = min(given.jobs or cores.count(), len(new) + len(merged.kept))
        with console.progress(len(new) + len(merged.kept)) as advance:
            handed_in = _submissions(entries, new, merged, folder, assignment)
            works, ran = run_class(handed_in, plan, folder, jobs, given.cluster, advance)
        rerun = {work["id"] for work in works}
        works += [
            with_its_rubric(work, earlier, facts)
            for work in merged.kept
            if earlier and work["id"] not in rerun
        ]
        if earlier and not roster:
            keep_times(works, earlier, facts)
        facts["works"] = sorted(works, key=lambda work: (work["id"].casefold(), work["id"]))

        course = Course(folder, facts)
        if given.preview:
            after = Index(course).summaries()
            console.say(moved_scores(before, after, course, "would move") or "No score would move.")
            _tell_of_kept(merged.kept, passed_over)
            console.say("Nothing was changed. To accept, run the same command without --preview.")
        else:
            folder.sources.keep_code(HANDED_OUT, handed_out_code(plan))
            course.decide(due)
            after = publish(course, jobs=jobs)
            console.show(render(results_of(course, after)))
            _conclude(course.header, moved_scores(before, after, course, "moved") if old else "")
            _tell_of_kept(merged.kept, passed_over)
            console.warn(
                f"\n{_counted(entries)}, of which {ran} had to be run. "
                f"Results, class.html and feedback are in {out}"
            )
            if course.late and course.late.has_free_days:
                named = typed(str(term.path)) if term else "COURSE"
                console.warn(f"To bring late days up to date, run: maze-grader term {named}")
    faults = [one for one in after.values() if GRADER_FAULT in one["flags"]]
    for one in faults[:3]:
        console.warn(f"{one['id']} has no score. {one['open_flags'][GRADER_FAULT]}")
    return 3 if faults else 0


def _earlier(folder: Folder, assignment: Assignment) -> Facts | None:
    earlier = facts_in(folder)
    if earlier and earlier["header"]["assignment"] != assignment.id:
        raise UsageError(
            f"{folder.path}: holds the results of {earlier['header']['assignment']}, not of "
            f"{assignment.id}. Choose another folder with --out."
        )
    return earlier


def _require_no_copy(folder: Folder, earlier: Facts, assignment: Assignment, file: Path) -> None:
    """Refuse next week's assignment if it has kept this week's id, and so would replace it."""
    then, header = late_policy(earlier["rubric"]), earlier["header"]
    if not (then and assignment.late) or then.deadline == read_policy(assignment.late).deadline:
        return
    if (old := assignment_file(folder, earlier)) and not old.samefile(file):
        raise UsageError(
            f"{file}: {folder.path} holds the results of {old}, which has the same id but another "
            "deadline. Give a new assignment an `id:` of its own. If it is the same one, change "
            f"the deadline in {old}."
        )
    if header["title"] != assignment.title:
        raise UsageError(
            f"{file}: {folder.path} holds '{one_line(header['title'])}', which has the same id "
            "but another title and deadline. Give a new assignment an `id:` of its own. If it is "
            "the same one, change the title and the deadline in separate runs."
        )


def _facts_without_works(folder: Folder, plan: Plan, earlier: Facts | None) -> Facts:
    header, assignment = plan.header(), plan.assignment
    header["warnings"] = list(dict.fromkeys(w for c in assignment.checks for w in c.kind.warnings))
    rubric: StoredRubric = {
        "hash": header["assignment_hash"],
        "items": plan.rubric.items,
        "slip_costs": assignment.slip_costs,
        "late": None,
        "boards": {},
    }
    applied, headers = (
        (earlier["applied"], [earlier["header"], header]) if earlier else ({}, [header])
    )
    return {
        "format": FORMAT,
        "header": header,
        "rubric": rubric,
        "earlier_rubrics": {},
        "works": [],
        "numbers": {},
        "former": {},
        "applied": apply_overrides(folder.overrides_file, applied, headers),
    }


def _work_of(entry: Entry) -> Work:
    about = {
        "identity": entry.identity,
        "flags": with_reasons(entry.flags),
        "remarks": entry.remarks,
    }
    return cast(Work, bare_work(entry.id, "") | about)


def _submissions(
    entries: list[Entry], new: list[Work], merged: Merged, folder: Folder, assignment: Assignment
) -> Iterator[tuple[Work, Submission]]:
    """Yield the files of each in the download, then of each who is kept and can be run again."""
    for entry, work in zip(entries, new, strict=True):
        yield work, collect(entry, assignment.language, assignment.opens_data)
    for work in merged.kept:
        if submission := folder.sources.submission(work, assignment):
            yield work, submission


def _agrees_if_unconfined(assignment: Assignment) -> bool:
    """Return whether a person has agreed to grade unconfined. Refuse if it is needed and not."""
    with closing(runner_for(make_plan(assignment, None))) as runner:
        if runner.guards().confine:
            return False
    console.warn(
        "On this system, student code cannot be kept from your files or the network: it runs "
        "with all of your rights. For confinement, grade on Linux, in WSL or in a Linux container."
    )
    if console.interactive() and console.answer("Grade anyway? [y/N] ") in ("y", "yes"):
        return True
    raise UsageError("Nothing was graded. To go on without confinement, add --allow-unconfined.")


def _counted(entries: list[Entry]) -> str:
    sources = sorted({entry.identity.get("source", "").title() for entry in entries} - {""})
    count = plural(len(entries), "submission")
    return f"{count} from {' and '.join(sources)}" if sources else count


def _conclude(header: Header, moves: str) -> None:
    if header["missing"]:
        console.warn(f"\nOn the roster, with no submission: {listed(header['missing'])}")
    for text in filter(None, [*header["warnings"], moves]):
        console.warn(f"\n{text}")


def _tell_of_kept(works: list[Work], passed_over: list[str]) -> None:
    if passed_over:
        console.warn(
            f"\nPassed over for a later attempt, in another download: {listed(passed_over)}. To "
            "grade the earlier one, give only its download and add --prune."
        )
    if kept := [work["id"] for work in works if work["id"] not in passed_over]:
        console.warn(
            f"\nNot in this download, and kept: {listed(kept)}. To remove them, add --prune."
        )
