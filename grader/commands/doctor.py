"""Tries each guard of the sandbox on a canary of its own, and shows which hold."""

import platform
from argparse import ArgumentParser, Namespace

from grader.commands import console, options
from grader.reports.tables import table
from grader.sandbox.canaries import try_guards
from grader.sandbox.connection import guards_here, is_confined


def configure(parser: ArgumentParser) -> None:
    options.add_assignment(parser)


def run(given: Namespace) -> int:
    limits, guards = options.chosen_assignment(given).limits, guards_here()
    console.say(f"{platform.system()} {platform.machine()}, Python {platform.python_version()}")
    console.say(f"In force: {', '.join([*guards, 'watchdog'])}\n")
    trials = list(try_guards(limits))
    rows = [(attempt, "stopped" if held else "NOT STOPPED") for attempt, held in trials]
    console.say(table(rows, ["student code tries to", "result"]))
    if is_confined(guards) and all(held for _, held in trials):
        console.say("\nEvery guard holds.")
        return 0
    console.say(
        "\nStudent code is not confined here. That is fine for checking your own work. To grade "
        "other people's, use Linux, WSL or a Linux container."
    )
    return 1
