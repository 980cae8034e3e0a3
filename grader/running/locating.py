"""Finds the student's line for a failure that came after their code had returned, or never ran."""

from contextlib import closing

from grader.languages.runner import Runner
from grader.model.checks import Failure
from grader.model.submission import Discovery, Place
from grader.running.checking import Outcome
from grader.running.plan import PlannedCheck
from grader.running.trials import Step, Trials


def find_line(planned: PlannedCheck, outcome: Outcome, runner: Runner) -> None:
    """Put a public case's failure at the line that gave the answer, or at a function's heading."""
    if not (outcome.shown and outcome.loader) or outcome.shown.case.hidden:
        return
    (case, _, failure), found = outcome.shown, outcome.loader.found
    if failure.wanted:
        _at_the_heading(failure, found, found.places[planned.check.kind.role], runner)
    elif failure.seeks_line:
        with closing(Trials(runner, outcome.loader)) as trials:
            if at := trials.record(found, Step(planned, case)).last_line:
                _place(failure, found, *at)


def _at_the_heading(failure: Failure, found: Discovery, role: Place, runner: Runner) -> None:
    editor = runner.language.editor({role.file: found.files[role.file]}, ())
    meant = editor and editor.meant_for(failure.wanted, role.owner or role.name)
    if meant and meant.name != failure.wanted:
        failure.message += f" You have `{meant.name}`: call it `{failure.wanted}`."
    _place(failure, found, role.file, meant.first if meant else role.line)


def _place(failure: Failure, found: Discovery, file: str, line: int) -> None:
    failure.place(f"{found.where(file, line)}: `{found.line(file, line)}`", file, line)
