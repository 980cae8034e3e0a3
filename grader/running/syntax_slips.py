"""Mends a syntax error, so that it costs only the item in whose code it is."""

import re
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from grader.explain.edit import Edit
from grader.explain.syntax_edits import syntax_edits
from grader.languages.python.loader import PythonLoader
from grader.languages.runner import Runner
from grader.model.submission import Discovery
from grader.running.checking import Outcomes
from grader.running.explaining import steps_to_pass
from grader.running.forgiving import pardons_for
from grader.running.plan import Plan
from grader.running.trials import Trials

_MOST_PARDONS = 20


class Mended(NamedTuple):
    edit: Edit
    found: Discovery  # the work with the edit made
    owner: str  # the item in whose code the error is
    repairs_owner: bool
    others: list[str]  # the other items that it stopped


def mend_syntax(
    plan: Plan,
    outcomes: Outcomes,
    found: Discovery,
    runner: Runner,
    discover: Callable[[dict[str, str]], Discovery],
) -> list[Mended]:
    """Return the best edit of each file that does not compile: that with which most items pass."""
    stopped: dict[tuple[str, int], dict[str, None]] = {}
    for (item, _), outcome in outcomes.items():
        failure = outcome.failure
        if (
            failure
            and failure.cause
            and failure.cause.kind == "syntax"
            and failure.file in found.files
        ):
            stopped.setdefault((str(failure.file), failure.line or 1), {})[item] = None
    mended = []
    for (file, line), items in stopped.items():
        tried = []
        for edit in syntax_edits(file, found.files[file], line):
            edited = discover(found.files | {file: edit.applied(found.files[file])})
            owner = _owner(edit, list(items), edited.renamed(), plan)
            passing = [
                item for item in items if _passes(item, edit, edited, plan, outcomes, runner)
            ]
            others = [item for item in items if item != owner]
            tried.append((len(passing), Mended(edit, edited, owner, owner in passing, others)))
            if len(passing) == len(items):
                break
        mended += [max(tried, key=lambda pair: pair[0])[1]] if tried else []
    return mended


def _passes(
    item: str, edit: Edit, edited: Discovery, plan: Plan, outcomes: Outcomes, runner: Runner
) -> bool:
    """Return whether an item passes with the edit, and with whatever must be forgiven besides."""
    loader = runner.language.loader(edited)
    assert isinstance(loader, PythonLoader)
    with closing(Trials(runner, edited, loader)) as trials:
        trials.plan_attempts(*steps_to_pass(plan.checks_of(item), outcomes))
        if not (failed := trials.first_failure()):
            return True
    step, failure = failed
    pardons = pardons_for(step.planned, failure, step.case.hidden, loader)
    # A statement that the edit itself has made to fail is not forgiven.
    forgives = plan.assignment.forgive and (failure.file, failure.line) != (edit.file, edit.line)
    if not (forgives and pardons and len(edited.pardons) < _MOST_PARDONS):
        return False
    return _passes(item, edit, edited.forgiven(pardons), plan, outcomes, runner)


def _owner(edit: Edit, items: list[str], found: Discovery, plan: Plan) -> str:
    """Return the item that the line is part of: by its function, a caller of that, or its class."""
    source = found.files[edit.file]
    above = "\n".join(source.split("\n")[: edit.line])
    function = (re.findall(r"\bdef\s+(\w+)", above) or [""])[-1]
    outer = (re.findall(r"(?m)^(?:class|def)\s+(\w+)", above) or [""])[-1]
    bodies = dict(re.findall(r"(?s)\bdef\s+(\w+)(.*?)(?=\bdef\s|\Z)", source))

    def claim(item: str) -> tuple[bool, ...]:
        roles = {
            role for planned in plan.checks_of(item) for role in planned.check.kind.roles
        } & found.places.keys()
        names = {found.places[role].name for role in roles}
        own = (plan.assignment.roles[role] for role in roles)
        methods = {name for role in own if not role.module for name in role.methods}
        for planned in plan.checks_of(item):  # a module serves several items, each with its names
            uses = planned.check.kind.modules.values()
            methods.update(name for taken, members in uses for name in (*taken, *members))
        calls = any(f"{function}(" in bodies.get(name, "") for name in methods | names)
        return outer in names, function in methods or outer in methods, calls

    return max(items, key=claim)
