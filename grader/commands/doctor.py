"""Tries each guard of the sandbox on a canary of its own, and shows which hold."""

import platform
from argparse import ArgumentParser, Namespace
from contextlib import closing

from grader.commands import console, options
from grader.languages.probing import try_guards
from grader.running.observing import runner_for
from grader.running.plan import make_plan
from grader.views.tables import table


def configure(parser: ArgumentParser) -> None:
    options.add_assignment(parser)


def run(given: Namespace) -> int:
    assignment = options.chosen_assignment(given)
    with closing(runner_for(make_plan(assignment, None))) as runner:
        language, guards = runner.language, runner.guards()
    console.say(f"{platform.system()} {platform.machine()}, {language.title} {language.version()}")
    console.say(f"In force: {', '.join([*guards.names, 'watchdog'])}\n")
    trials = list(try_guards(assignment))
    rows = [(attempt, "stopped" if held else "NOT STOPPED") for attempt, held in trials]
    console.say(table(rows, ["student code tries to", "result"]))
    if guards.confine and all(held for _, held in trials):
        console.say("\nEvery guard holds.")
        return 0
    console.say(
        "\nStudent code is not confined here. That is fine for checking your own work. To grade "
        "other people's, use Linux, WSL or a Linux container."
    )
    return 1
