"""Options that several commands share."""

import getpass
import math
import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path

from grader.model.assignment import Assignment
from grader.model.errors import UsageError
from grader.model.text import one_line, typed
from grader.rubric.load import DEFAULT, STUDENT_FILE, load_assignment

_HASH_SEED = "6640"  # that of Dask's workers, so that a cluster agrees


def add_assignment(parser: ArgumentParser, default: str = DEFAULT) -> None:
    parser.add_argument(
        "--assignment",
        metavar="NAME_OR_FILE",
        help=f"maze-pset or path-lab, either with -java, or a YAML file (default: {default})",
    )


def add_work(parser: ArgumentParser) -> None:
    """Add the path of one submission, and the assignment that goes with it."""
    parser.add_argument(
        "path", nargs="?", default=Path(), type=Path, metavar="PATH",
        help="a folder, archive or source file (default: this folder)",
    )  # fmt: skip
    add_assignment(parser, f"the work's own {STUDENT_FILE}, or else {DEFAULT}")


def add_results(parser: ArgumentParser) -> None:
    """Add the folder that `grade` wrote, and the assignment whose default folder that may be."""
    parser.add_argument(
        "results", nargs="?", type=Path, metavar="DIR",
        help="the folder that `grade` wrote (default: grades/ASSIGNMENT)",
    )  # fmt: skip
    add_assignment(parser)


def default_folder(assignment: Assignment) -> Path:
    return Path("grades", assignment.id)


def results_folder(options: Namespace) -> Path:
    folder: Path = options.results or default_folder(chosen_assignment(options))
    return folder


def author(name: str | None) -> str:
    """Return who is deciding: the name that was given, or else the login."""
    with suppress(OSError, KeyError):
        name = getpass.getuser() if name is None else name
    if not (name and name.strip()):
        raise UsageError("Say who you are with --author NAME.")
    if len(name) > 80:
        raise UsageError("--author is over 80 characters long. Give a shorter name.")
    return one_line(name.strip())


def add_unconfined(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--allow-unconfined",
        action="store_true",
        help="go on where student code cannot be kept from files and the network",
    )


def repeatable(assignment: Assignment) -> Assignment:
    """Return it, but first start the command again if a check needs strings hashed in one way."""
    is_fixed = os.environ.get("PYTHONHASHSEED") == _HASH_SEED
    if is_fixed or not any(check.kind.rests_on_hashes for check in assignment.checks):
        return assignment
    os.environ["PYTHONHASHSEED"] = _HASH_SEED
    words = [sys.executable, *sys.orig_argv[1:]]
    if os.name == "nt":  # whose `exec` would not wait
        import subprocess

        sys.exit(subprocess.call(words))
    os.execv(sys.executable, words)


def chosen_assignment(options: Namespace) -> Assignment:
    return repeatable(load_assignment(options.assignment or DEFAULT))


def assignment_for_work(options: Namespace) -> Assignment:
    """Return the assignment that was named, else the one in the starter repository."""
    own = (options.path if options.path.is_dir() else options.path.parent) / STUDENT_FILE
    return repeatable(load_assignment(options.assignment or (own if own.is_file() else DEFAULT)))


def work_arguments(options: Namespace) -> str:
    """Return the arguments that name the same work and assignment again."""
    words = [options.path.as_posix()] if options.path != Path() else []
    return typed(*words, *(["--assignment", options.assignment] if options.assignment else []))


def positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= 1024:
        raise ArgumentTypeError(f"'{text}' is not a whole number from 1 to 1024")
    return int(text)


def amount(text: str) -> float:
    try:
        if 0 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"'{text}' is not a number, 0 or more")
