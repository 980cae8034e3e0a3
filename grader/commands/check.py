"""Checks one submission on the public cases, and says what to fix first."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from grader.commands import console, options
from grader.lms.downloads.collect import read_submission
from grader.model.files import write_whole
from grader.model.points import total
from grader.model.results import Header, Result, bonus_in, checks_of
from grader.model.student_view import for_student
from grader.running.observing import grade_alone
from grader.running.plan import make_plan, narrowed
from grader.views.platforms import github_annotations
from grader.views.writing import student_format


def configure(parser: ArgumentParser) -> None:
    options.add_work(parser)
    add = parser.add_argument
    add("--only", metavar="WHAT", help="just one item or check, such as dig or tremaux.rule")
    add("--min-score", type=options.amount, metavar="N", help="succeed at N points or more")
    add("--format", default="text", help="text (default), full, markdown, csv, json, html, junit")
    add("--html", type=Path, metavar="FILE", help="also write the feedback page")
    add("--junit", type=Path, metavar="FILE", help="also write JUnit XML")
    add("--github", action="store_true", help="also write annotations and a step summary")


def run(given: Namespace) -> int:
    render = student_format(given.format)
    plan = make_plan(options.assignment_for_work(given), None, unconfined=True)
    if given.only:
        plan = narrowed(plan, given.only)
    header = plan.header(options.work_arguments(given))
    result = grade_alone(read_submission(given.path, plan.assignment), plan)
    console.show([render(header, result)])
    for name, path in (("html", given.html), ("junit", given.junit)):
        if path:
            write_whole(path, student_format(name)(header, result))
            console.warn(f"Wrote {path}")
    if given.github:
        _tell_github(*for_student(header, result), given.path)
    if result["score"] is None:
        return 2
    if given.min_score is not None:
        return int(result["score"] < given.min_score)
    if not given.only:
        needed = (item for item in result["items"] if not item.get("bonus"))
        return int(any(total([one["score"], -bonus_in(one)]) < one["max_score"] for one in needed))
    return int(any(check["verdict"] != "passed" for _, check in checks_of(result)))


def _tell_github(header: Header, result: Result, work: Path) -> None:
    folder = Path(os.path.relpath(work if work.is_dir() else work.parent)).as_posix()
    # The only output that is meant to be read as commands; the student's text in it is escaped.
    sys.stdout.write(github_annotations(header, result, "" if folder == "." else f"{folder}/"))
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "a", encoding="utf-8") as file:
            file.write(student_format("markdown")(header, result))
