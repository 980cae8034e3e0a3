"""Breaks the model solution in small ways, to see which of them the instructor's checks miss."""

from collections.abc import Iterator
from contextlib import closing

from grader.explain.edit import COMMON, Edit
from grader.explain.repair import likely_edits
from grader.languages.python.loader import PythonLoader
from grader.model.submission import Submission
from grader.model.text import one_line
from grader.running.observing import discover, runner_for
from grader.running.plan import Plan
from grader.running.trials import Step, Trials

_MOST_MUTANTS = 200
_MOST_LISTED = 15


def advice_from_mutants(solution: Submission, plan: Plan) -> Iterator[str]:
    """Yield how many of the repair search's edits the checks catch, and each that they miss."""
    found = discover(solution, plan).renamed()
    own = [planned for planned in plan.checks if not planned.item.built_in]
    files = {
        found.places[role].file
        for one in own
        for role in one.check.kind.roles
        if role in found.places
    }
    lines = {
        (file, number + 1): 0.0
        for file in files
        for number in range(found.files[file].count("\n") + 1)
    }
    edits = [edit for edit in likely_edits(found, plan.assignment, lines) if edit.rarity <= COMMON]
    # What is only added, such as a statement or a `return` before a call, mostly changes nothing.
    edits = [edit for edit in edits if not _only_adds(edit)]
    edits = sorted(
        edits[:: len(edits) // _MOST_MUTANTS + 1], key=lambda edit: (edit.file, edit.line)
    )
    steps = [
        Step(one, case)
        for one in plan.checks
        for case in one.cases
        if one in own or all(r in found.places for r in one.check.kind.roles)
    ]
    with closing(runner_for(plan)) as runner:
        loader = runner.language.loader(found)
        if not (edits and isinstance(loader, PythonLoader)):
            return
        with closing(Trials(runner, found, loader, generous=True)) as trials:
            trials.plan_attempts([], sorted(steps, key=lambda step: step.case.hidden))
            if trials.first_failure():
                return
            missed = [edit for edit in edits if trials.attempt(edit).mended]
    yield f"the checks catch {len(edits) - len(missed)} of {len(edits)} mutants of the solution" + (
        ". Each of these passes: add a test, unless it is right too" * bool(missed)
    )
    for edit in missed[:_MOST_LISTED]:
        before, after = (one_line(text.strip(), 70) for text in (edit.before, edit.after))
        yield f"  {edit.file}:{edit.line}: `{after}` for `{before}`"
    if missed[_MOST_LISTED:]:
        yield f"  and {len(missed) - _MOST_LISTED} more"


def _only_adds(edit: Edit) -> bool:
    before, after = edit.before.strip(), edit.after.strip()
    return after.count("\n") > before.count("\n") or after.endswith(f" {before}")
