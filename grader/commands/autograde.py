"""Grades one submission for a course platform. The scripts from `package` run this."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from grader.commands import options
from grader.lms.downloads.collect import read_submission
from grader.model.errors import UsageError
from grader.model.files import read_bytes, write_whole
from grader.running.observing import grade_alone, runner_for
from grader.running.plan import make_plan
from grader.views.writing import student_format


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", type=Path, metavar="PATH", help="the student's work")
    options.add_assignment(parser)
    add("--seed-file", type=Path, metavar="FILE", help="holds the seed (default: no hidden mazes)")
    add("--format", required=True, help="gradescope or classroom50")
    add("--out", required=True, type=Path, metavar="FILE")
    add("--summary", type=Path, metavar="FILE", help="also write the feedback in Markdown")
    options.add_unconfined(parser)


def run(given: Namespace) -> int:
    render = student_format(given.format)
    seed = read_bytes(given.seed_file, 1024).decode().strip() if given.seed_file else None
    plan = make_plan(options.chosen_assignment(given), seed)
    with closing(runner_for(plan)) as runner:
        if not (given.allow_unconfined or runner.guards().keep_secrets):
            raise UsageError(
                "No score was written, since student code could read the hidden tests and the "
                "seed here. It takes seccomp, and either Landlock or a grader that is root, with "
                "a Python or JDK and a temporary folder that all users can reach. Use such an "
                "image, or accept the risk with --allow-unconfined."
            )
    plan = replace(plan, unconfined=True)  # each submission has a container of its own
    result = grade_alone(read_submission(given.path, plan.assignment), plan)
    reason = result["reasons"].get("reaches-into-tests")
    if "unusable-answer" in result["flags"]:  # whose own reason may quote a hidden case
        reason = "An answer made the referee raise. Grade this work with `grade` to see the line."
    if reason:  # the score would go on record
        raise UsageError(f"No score was written, since a person must look first. {reason}")
    write_whole(given.out, render(plan.header(), result))
    if given.summary:
        write_whole(given.summary, student_format("markdown")(plan.header(), result))
    return 0
