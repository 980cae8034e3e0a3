"""Proves an assignment: the model solution, the starter, the samples and the caps."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from grader.commands import console, options
from grader.commands.options import repeatable
from grader.commands.proving import claims
from grader.model.assignment import Assignment
from grader.model.errors import UsageError
from grader.model.faults import CheckFault
from grader.model.files import DATA
from grader.rubric.load import DEFAULT, load_assignment

_LABELS = {True: "ok  ", False: "FAIL", None: "note"}


def configure(parser: ArgumentParser) -> None:
    options.add_assignment(parser)
    add = parser.add_argument
    add("--seed", default="verify", metavar="S", help="from which the seeds are made")
    add("--seeds", default=10, type=options.positive, metavar="N", help="how many (default: 10)")


def run(given: Namespace) -> int:
    # An installed wheel has no solutions, so the course folder's own files come first.
    name = given.assignment or DEFAULT
    here = Path("configs", f"{name}.yaml")
    assignment = with_local_folders(repeatable(load_assignment(here if here.is_file() else name)))
    for key in ("solution", "starter"):
        if not (key in assignment.folders and assignment.folders[key].exists()):
            raise UsageError(
                f"{name}: its {key} is not here. Run `verify` in the grader's repository, or "
                f"name the folder with `{key}:` in the assignment's YAML."
            )
    failed = 0
    try:
        for holds, text in claims(assignment, given.seed, given.seeds):
            console.say(f"{_LABELS[holds]}  {text}")
            failed += holds is False
    except CheckFault as fault:
        console.say(f"{_LABELS[False]}  {fault}")
        failed += 1
    console.say(f"\n{assignment.id}: {f'{failed} of these failed' if failed else 'all holds'}.")
    return int(bool(failed))


def with_local_folders(assignment: Assignment) -> Assignment:
    """Return it with this repository's folders in place of those that a wheel leaves out."""
    folders = dict(assignment.folders)
    for key, path in folders.items():
        if not path.exists() and path.resolve().is_relative_to(DATA):
            folders[key] = path.resolve().relative_to(DATA)
    return replace(assignment, folders=folders)
