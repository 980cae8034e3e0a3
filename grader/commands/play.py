"""Shows one run: a solver's walk with its prints, a maze as it was dug, or a referee's calls."""

import sys
import time
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from grader.commands import console, options
from grader.lms.downloads.collect import read_submission
from grader.model.errors import UsageError, suggest
from grader.model.files import write_whole
from grader.model.results import CaseRun, Header, Result, checks_of
from grader.model.text import typed
from grader.running.observing import discover, grade_alone
from grader.running.plan import Key, Plan, PlannedCheck, make_plan, matching, narrowed
from grader.tasks.debugging import OPENING
from grader.views.figure import board_of
from grader.views.replay import ending, frame, step_lines

_KEEP_PRINTED = 100_000
_LARGEST_SHOWN = 200  # squares, of a maze that is chosen for the user


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("what", metavar="WHAT", help="an item, check or class, such as tremaux or dig.example1")
    options.add_work(parser)
    add(
        "--maze",
        "--case",
        metavar="NAME_OR_FILE",
        help="(default: the first on which it goes wrong)",
    )
    add("--step", action="store_true", help="wait for Enter at each step")
    add("--delay", type=options.amount, default=0.25, metavar="SECONDS", help="between steps")
    add(
        "--debug",
        type=Path,
        metavar="FILE",
        help="write a script that repeats the run in a debugger",
    )
    add("--seed", metavar="S", help="for instructors: include the hidden mazes of this seed")
    add("--results", type=Path, metavar="DIR", help="for instructors: replay a stored run")
    add("--student", metavar="ID", help="whose run to replay from --results")


def run(given: Namespace) -> int:
    if bool(given.results) != bool(given.student) or (given.results and given.debug):
        raise UsageError("Give --results and --student together, and without --debug.")
    if given.results:
        from grader.course.course import read_course  # which a student's own replay does without

        course = read_course(given.results)
        result = course.result(course.people.one(given.student))
        _show(course.header, _choose(course.header, result, given)[1], given)
        return 0
    plan = make_plan(options.assignment_for_work(given), given.seed, unconfined=True)
    plan = narrowed(
        replace(plan, keep_printed=_KEEP_PRINTED, is_watched=True, explains=False),
        given.what,
        with_needs=False,
    )
    if given.maze:
        plan = replace(plan, checks=(_one_case(plan, given.maze),))
    submission, header = read_submission(given.path, plan.assignment), plan.header()
    key, chosen = _choose(header, grade_alone(submission, plan), given)
    if not given.debug:
        _show(header, chosen, given)
        return 0
    planned = next(planned for planned in plan.checks if planned.key == key)
    kind, places = planned.check.kind, discover(submission, plan).places
    if kind.role not in places:
        raise UsageError(chosen["failure"])
    if given.debug.exists() and OPENING.encode() not in given.debug.read_bytes()[:200]:
        raise UsageError(f"{given.debug}: exists already. Remove it, or choose another name.")
    case = next(case for case in planned.cases if case.name == chosen["case"])
    write_whole(given.debug, kind.debug_script(case, places, chosen.get("wrong")))
    python = plan.assignment.language == "python"
    how = f"run:\n  python {typed(str(given.debug))}" if python else "do as its first lines say."
    console.say(
        f"Wrote {given.debug}, for {case.name}. Keep it in the folder of your work, and {how}"
    )
    return 0


def _one_case(plan: Plan, name: str) -> PlannedCheck:
    """Return the first check that has the case, or else the first that can run it."""
    for planned in plan.checks:
        if named := tuple(case for case in planned.cases if case.name == name):
            return planned._replace(cases=named)
    for planned in plan.checks:
        if other := planned.check.kind.other_case(name):
            return planned._replace(cases=(other,))
    names = {case.name for planned in plan.checks for case in planned.cases}
    raise UsageError(
        f"'{name}' is neither a file nor a maze or case for this. {suggest(name, sorted(names))}"
    )


def _choose(header: Header, result: Result, given: Namespace) -> tuple[Key, CaseRun]:
    """Return the run that was asked for, else the first that failed, else one worth watching."""
    checks = {(item["id"], check["id"]): check for item, check in checks_of(result)}
    if not checks:
        raise UsageError(f"This work could not be graded. {' '.join(result['notes'])}")
    keys = matching(given.what, list(checks)) if given.results else list(checks)
    runs = [(key, run) for key in keys for run in checks[key]["runs"]]
    named = [(key, run) for key, run in runs if given.maze in (None, run["case"])]
    if not named:
        choices = sorted({run["case"] for _, run in runs})
        raise UsageError(f"No such run was made. {suggest(given.maze or '', choices)}")

    def interest(entry: tuple[Key, CaseRun]) -> tuple[bool, int]:
        board = board_of(header, entry[1])
        size = len("".join(board["rows"])) if board else 0
        failed = "failure" in entry[1]
        return failed, size if size <= _LARGEST_SHOWN and not failed else 0

    return max(named, key=interest)


def _show(header: Header, run: CaseRun, given: Namespace) -> None:
    board, walk = board_of(header, run), run.get("walk", "")
    last = min(len(walk), run.get("wrong") or len(walk))
    if not (board and walk and (given.step or sys.stdout.isatty())):
        console.say("\n".join([*step_lines(board, run, 0, last), ending(board, run)]))
        return
    step = 0
    while step < last:
        console.clear()
        console.say(frame(board, run, step))
        sys.stdout.flush()
        if not given.step:
            time.sleep(given.delay)
            step += 1
            continue
        reply = console.answer("Enter: next, b: back, a number: go there, e: end, q: quit > ")
        if reply == "q":
            return
        jumps = {None: last, "e": last, "b": max(0, step - 1)}
        step = int(reply) if reply and reply.isdecimal() else jumps.get(reply, step + 1)
    console.clear()
    console.say("\n".join([*step_lines(board, run, max(0, last - 5), last), ending(board, run)]))
