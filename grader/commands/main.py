"""Reads the arguments, runs one command, and turns every failure into a status."""

import gc
import os
import sys
import traceback
from argparse import ArgumentParser
from importlib import import_module

from grader import __version__
from grader.commands import console
from grader.model.errors import UsageError
from grader.model.faults import GraderFault

_COMMANDS = {
    "check": "check one submission on the public cases",
    "play": "watch a solver walk a maze",
    "grade": "grade a class",
    "export": "fill in a gradebook, pack the feedback, or write a report again",
    "review": "read the code in a browser, and mark it by hand",
    "similar": "rank pairs of submissions by what they share",
    "override": "set a student's score by hand",
    "term": "spend free late days, and show a whole term's scores",
    "new": "start an assignment of your own",
    "init": "write a starter repository",
    "verify": "prove an assignment before handing it out",
    "doctor": "try each guard of the sandbox",
    "package": "build an autograder for Gradescope or Classroom 50",
    "autograde": "what such an autograder runs",
}


def main(arguments: list[str] | None = None) -> int:
    """Return 0 or 1 as the command says, 2 for the user's fault and 3 for ours."""
    gc.set_threshold(30_000)  # little here is cyclic, so collect seldom
    console.prepare()
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = ArgumentParser("maze-grader", description="Grades students' code, and explains why.")
    parser.add_argument("--version", action="version", version=f"maze-grader {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    try:
        for name, purpose in _COMMANDS.items():
            own = commands.add_parser(name, help=purpose, allow_abbrev=False)
            if arguments[:1] == [name]:  # importing only this one keeps the start quick
                module = import_module(f"grader.commands.{name}")
                own.description = module.__doc__
                own.set_defaults(run=module.run)
                module.configure(own)
        options = parser.parse_args(arguments or ["--help"])
        status: int = options.run(options)
        sys.stdout.flush()
        gc.freeze()  # spares a last collection on the way out
    except UsageError as error:
        console.warn(f"maze-grader: {error}")
        return 2
    except KeyboardInterrupt:
        resumes = " Nothing is lost; the same command carries on from here."
        console.warn(f"\nStopped.{resumes if arguments[:1] == ['grade'] else ''}")
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        console.warn(f"maze-grader: {error}. Mend that, and run the command again.")
        return 2
    except GraderFault as error:
        console.warn(f"maze-grader: a fault of the grader, not of the work: {error}")
        return 3
    except Exception as error:
        console.warn(f"maze-grader: a fault of the grader, not of the work: {error!r}")
        debug = os.environ.get("MAZE_GRADER_DEBUG")
        console.warn(traceback.format_exc() if debug else "Set MAZE_GRADER_DEBUG=1 to see where.")
        return 3
    return status
