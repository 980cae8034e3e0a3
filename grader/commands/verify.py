"""Proves an assignment: the model solution, the starter, the samples and the caps."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from grader.commands import console, options
from grader.commands.proving import claims
from grader.core.errors import UsageError
from grader.core.files import DATA
from grader.rubric.load import DEFAULT, load_assignment


def configure(parser: ArgumentParser) -> None:
    options.add_assignment(parser)
    parser.add_argument(
        "--seed", default="verify", metavar="S", help="from which the ten seeds are made"
    )


def run(given: Namespace) -> int:
    # An installed wheel has no solutions, so the course folder's own files come first.
    name = given.assignment or DEFAULT
    here = Path("configs", f"{name}.yaml")
    assignment = load_assignment(here if here.is_file() else name)
    for key, path in assignment.folders.items():
        if not path.exists() and path.resolve().is_relative_to(DATA):
            assignment.folders[key] = path.resolve().relative_to(DATA)
    for key in ("solution", "starter"):
        if not (key in assignment.folders and assignment.folders[key].exists()):
            raise UsageError(
                f"{name}: its {key} is not here. Run `verify` in the grader's repository, or "
                f"name the folder with `{key}:` in the assignment's YAML."
            )
    failed = 0
    for holds, text in claims(assignment, given.seed):
        console.say(f"{'ok  ' if holds else 'FAIL'}  {text}")
        failed += not holds
    console.say(f"\n{assignment.id}: {f'{failed} of these failed' if failed else 'all holds'}.")
    return int(bool(failed))
