"""Mends syntax and compile errors, so that each costs only the item in whose code it is."""

from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from grader.explain.suspects import Ran
from grader.languages.runner import Runner
from grader.model.checks import Failure
from grader.model.code import Line
from grader.model.editing import Edit, Editor, Function
from grader.model.submission import Discovery
from grader.running.checking import Outcomes
from grader.running.examination import Discover, steps_to_pass
from grader.running.forgiving import pardons_for
from grader.running.plan import Plan
from grader.running.trials import Step, Trials

_MOST_MENDED = 6  # errors in one piece of work
_MOST_COMPILED, _MOST_RUN = 40, 12  # edits for one error
_MOST_PARDONS = 20
_TOO_NEW = {"newer-python", "newer-java"}  # then the code is right, and there is nothing to mend


class Error(NamedTuple):
    at: Line
    text: str
    items: list[str]  # that it stops


class Mend(NamedTuple):
    error: Error
    edit: Edit


class _Result(NamedTuple):
    """How the items that an error stopped do with an edit. A greater one is better."""

    compiles: bool
    passing: int  # items
    cases: int  # that pass before one fails
    errors: list[Error]  # that are left


def errors_in(outcomes: Outcomes) -> list[Error]:
    """Return the errors that have kept checks from running."""
    return _errors((item, run.failure) for (item, _), one in outcomes.items() for run in one.failed)


def mend(
    found: Discovery, plan: Plan, outcomes: Outcomes, runner: Runner, discover: Discover
) -> tuple[Discovery, list[Mend]]:
    """Return the work with each error mended that can be, by the edit with which most passes."""
    flags = {
        *found.flags,
        *found.flags_on_failure,
        *(f for one in outcomes.values() for f in one.said.flags),
    }
    waiting, mends = [] if flags & _TOO_NEW else errors_in(outcomes), list[Mend]()
    with closing(Trials(runner, runner.language.loader(found))) as trials:
        while waiting and len(mends) < _MOST_MENDED:
            error = waiting.pop(0)
            steps = [steps_to_pass(plan.checks_of(item), outcomes) for item in error.items]
            if best := _best_edit(error, steps, found, plan, trials, discover):
                edit, found, result = best
                mends.append(Mend(error, edit))
                known = {other.at for other in waiting}
                waiting = [new for new in result.errors if new.at not in known] + waiting
    return found, mends


def _errors(failures: Iterable[tuple[str, Failure]]) -> list[Error]:
    errors: dict[Line, Error] = {}
    for item, failure in failures:
        if failure.cause and failure.cause.kind == "syntax" and failure.file:
            at = failure.file, failure.line or 1
            error = errors.setdefault(at, Error(at, failure.cause.text, []))
            if item not in error.items:
                error.items.append(item)
    return list(errors.values())


def _best_edit(
    error: Error,
    steps: list[list[Step]],
    found: Discovery,
    plan: Plan,
    trials: Trials,
    discover: Discover,
) -> tuple[Edit, Discovery, _Result] | None:
    editor = trials.runner.language.editor(found.files, plan.asked)
    edits = list(editor.mendings(*error.at, error.text)) if editor else []
    real = islice((edit for edit in edits if not edit.is_makeshift), _MOST_COMPILED)
    tried: list[tuple[Edit, Discovery, _Result]] = []
    for edit in [*real, *(edit for edit in edits if edit.is_makeshift)]:
        if len(tried) == _MOST_RUN or (tried and edit.is_makeshift):
            break
        edited = discover(edit.applied(found.files))
        result = _result(error, edit, edited, steps, plan, trials)
        if not any(_is_no_further(left, error, edit) for left in result.errors):
            tried.append((edit, edited, result))
        if result.passing == len(steps):
            break
    return max(tried, key=lambda one: one[2][:3], default=None)


def _is_no_further(left: Error, error: Error, edit: Edit) -> bool:
    """Return whether an error that is left is the same one, or one that the edit has made."""
    return left.at in (error.at, edit.at)


def _result(
    error: Error, edit: Edit, edited: Discovery, steps: list[list[Step]], plan: Plan, trials: Trials
) -> _Result:
    failures, cases = [], 0
    for item, own in zip(error.items, steps, strict=True):
        passed, failure = _run_forgiving(edit, edited, own, plan, trials)
        cases += passed
        failures += [(item, failure)] if failure else []
        if any(_is_no_further(left, error, edit) for left in _errors(failures)):
            break
    errors = _errors(failures)
    return _Result(not errors, len(steps) - len(failures) if not errors else 0, cases, errors)


def _run_forgiving(
    edit: Edit, edited: Discovery, steps: list[Step], plan: Plan, trials: Trials
) -> tuple[int, Failure | None]:
    """Return how many cases pass, with whatever must be forgiven, and the failure that follows."""
    trials.use(loader := trials.original.counting(edited))
    for passed, step in enumerate(steps):
        if not (failure := trials.run(step)):
            continue
        pardons = pardons_for(step.planned, failure, step.case.hidden, loader)
        # A statement that the edit itself has made to fail is not forgiven.
        forgives = plan.assignment.forgive and (failure.file, failure.line) != edit.at
        if forgives and pardons and len(edited.pardons) < _MOST_PARDONS:
            trials.close()
            return _run_forgiving(edit, edited.forgiven(pardons), steps, plan, trials)
        return passed, failure
    return len(steps), None


def owner_of(
    mend: Mend, editor: Editor, found: Discovery, plan: Plan, lines_of: Callable[[str], list[Ran]]
) -> str:
    """Return the item that the error is part of: by its class, its function or a caller of that.

    Names cannot tell items apart that share a file of tests, so then the one whose cases run that
    code most has it. `lines_of` gives an item's lines, case by case.
    """
    around = (editor.function_at(at) for at in (mend.edit.at, mend.error.at))
    function = max(filter(None, around), key=lambda one: (bool(one.name), bool(one.owner)))
    outer = function.owner or function.name

    def claim(item: str) -> tuple[bool, ...]:
        kinds = [planned.check.kind for planned in plan.checks_of(item)]
        roles = {role for kind in kinds for role in kind.roles} & found.places.keys()
        names = {found.places[role].name for role in roles}
        own = (plan.assignment.roles[role] for role in roles)
        methods = {name for role in own if not role.module for name in role.methods}
        for kind in kinds:  # a module serves several items, each with its names
            methods.update(name for pair in kind.modules.values() for some in pair for name in some)
        callers = (one for one in editor.functions if one.name in methods | names)
        calls = any(function.name in one.uses for one in callers)
        runs = any(kind.runs_code for kind in kinds)
        return runs, function.name in methods | names, outer in names | methods, calls

    def is_near(other: Function) -> bool:
        same_class = other.name and (other.file, other.owner) == (function.file, function.owner)
        return other is function if function.name else bool(function.owner and same_class)

    def use(item: str) -> float:
        cases = [[f for f, _ in editor.statements_on(ran)] for ran in lines_of(item)]
        return sum(any(map(is_near, own)) for own in cases) / (len(cases) or 1)

    best = max(map(claim, mend.error.items))
    tied = [item for item in mend.error.items if claim(item) == best]
    return max(tied, key=use) if tied[1:] else tied[0]
