"""Finds, for a failed item, the student's line and the smallest repair."""

import re
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace

from grader.explain.edit import Edit
from grader.explain.repair import Search, likely_edits, search
from grader.explain.suspects import MOST_SUSPECTS, Line, doubts, interleaved, ranked
from grader.languages.python.loader import PythonLoader, Watch
from grader.languages.runner import Runner
from grader.model.checks import Failure
from grader.model.results import Focus
from grader.model.submission import Discovery
from grader.model.text import quote
from grader.running.checking import Outcomes
from grader.running.plan import Plan, PlannedCheck
from grader.running.trials import Step, Trials

_RIGHT_CASES = 6  # that are recorded, to tell the lines of a wrong call from ordinary ones
_LONGEST_METHOD = 40  # lines that are shown of one
_ENUM_MEMBER = re.compile(r"<\w+\.(\w+): \w+>")
_CONTEXT = 3  # lines above the suspect whose variables are shown too


@dataclass
class Explanation:
    suspects: list[Line] = field(default_factory=list)
    repair: Edit | None = None
    focus: dict[str, Focus] = field(default_factory=dict)  # by check


@dataclass(eq=False)
class _Cause:
    """One mistake, with the first check that it fails."""

    step: Step  # a public case if any shows it
    failure: Failure
    checks: list[str]
    doubt: dict[Line, float] = field(default_factory=dict)
    ran: dict[Line, int] = field(default_factory=dict)  # how often, in the wrong call

    @property
    def named(self) -> list[Line]:
        """The line at which the code stopped, or that the check itself points to."""
        file, line = self.failure.file, self.failure.line
        return [(file, line)] if file and line and not self.step.case.hidden else []


def explain_item(
    checks: list[PlannedCheck],
    outcomes: Outcomes,
    found: Discovery,
    plan: Plan,
    runner: Runner,
    loader: object,
) -> Explanation:
    """Return the explanation of one item, whose checks these are. Only Python is traced."""
    causes = _causes(checks, outcomes)
    traceable = [cause for cause in causes if _can_run(cause, found)]
    if not (traceable and isinstance(loader, PythonLoader)):
        return _without_tracing(causes, found)
    causes = traceable + [cause for cause in causes if cause not in traceable]
    with closing(Trials(runner, found, loader)) as trials:
        for cause in traceable:
            _record(cause, outcomes, trials)
        failing, others = steps_to_pass(checks, outcomes)
        trials.plan_attempts(failing, others)
        doubt = causes[0].doubt | dict.fromkeys(causes[0].named, 1)
        edits: Iterable[Edit] = plan.edits or ()
        if plan.edits is None and plan.assignment.repair:
            edits = likely_edits(found, plan.assignment, doubt)
        searched = search(edits, trials.attempt)
        trials.close()  # that child may have seen hidden cases
        return _explanation(causes, searched, found, trials)


def explanation_of_edit(edit: Edit, checks: list[PlannedCheck]) -> Explanation:
    """Return the explanation of an item that could not run until this edit was made."""
    focus = _plain_focus((edit.file, edit.line))
    return Explanation([(edit.file, edit.line)], edit, {one.check.id: focus for one in checks})


def _plain_focus(line: Line) -> Focus:
    return {"file": line[0], "line": line[1], "ran": [], "values": {}, "values_at": None}


def steps_to_pass(checks: list[PlannedCheck], outcomes: Outcomes) -> tuple[list[Step], list[Step]]:
    """Return a case that fails now, and all the cases of the item, the public ones first.

    A gate may fail a right algorithm, so an edit must pass it only if nothing else is wrong.
    """
    failed = [planned for planned in checks if outcomes[planned.key].failure]
    if any(planned.check.points or not planned.check.gate for planned in failed):
        checks = [planned for planned in checks if planned.check.points or not planned.check.gate]
    steps = [Step(planned, case) for planned in checks for case in planned.cases]
    first = _causes(checks, outcomes)[0].step
    return [first], sorted(steps, key=lambda step: step.case.hidden)


def _causes(checks: list[PlannedCheck], outcomes: Outcomes) -> list[_Cause]:
    causes: dict[str, _Cause] = {}
    failed = [
        (planned, shown)
        for planned in checks
        if (shown := outcomes[planned.key].shown) and not shown.failure.blameless
    ]
    for planned, (case, _, failure) in sorted(failed, key=lambda pair: pair[1].case.hidden):
        cause = causes.setdefault(failure.cause_key, _Cause(Step(planned, case), failure, []))
        cause.checks.append(planned.check.id)
    return list(causes.values())[:MOST_SUSPECTS]


def _can_run(cause: _Cause, found: Discovery) -> bool:
    kind, fault = cause.step.planned.check.kind, cause.failure.cause
    compiles = not (fault and fault.kind == "syntax")
    return (
        kind.runs_code
        and compiles
        and any(role in found.places for role in kind.roles or found.places)
    )


def _record(cause: _Cause, outcomes: Outcomes, trials: Trials) -> None:
    planned = cause.step.planned
    outcome = outcomes[planned.key]
    passed = [
        case
        for case, _ in outcome.runs
        if not case.hidden and all(case is not run.case for run in outcome.failed)
    ]
    right = [
        call for case in passed[:_RIGHT_CASES] for call in trials.record(Step(planned, case)).calls
    ]
    calls, wrong, _ = trials.record(cause.step)
    cause.ran = calls[wrong]
    cause.doubt = doubts(cause.ran, calls[:wrong], right)
    if cause.step.case.hidden:
        trials.close()


def _explanation(
    causes: list[_Cause], searched: Search, found: Discovery, trials: Trials
) -> Explanation:
    repair = searched.repair
    explanation, rankings = Explanation(repair=repair), []
    if repair:  # then all are one
        causes = [replace(causes[0], checks=[id for cause in causes for id in cause.checks])]
    for cause in causes:
        named = [(repair.file, repair.line)] if repair else []
        progress = searched.progress if cause is causes[0] else {}
        doubt = {at: d for at, d in cause.doubt.items() if not _is_heading(found.line(*at))}
        rankings.append(lines := ranked(named + cause.named, progress, doubt))
        if lines:
            explanation.focus |= dict.fromkeys(cause.checks, _focus(cause, lines[0], found, trials))
    explanation.suspects = interleaved(rankings)
    return explanation


def _is_heading(code: str) -> bool:
    return code.startswith(("def ", "class ", "import ", "from ", '"""', "@"))


def _focus(cause: _Cause, suspect: Line, found: Discovery, trials: Trials) -> Focus:
    """Repeat the wrong call, for the values at the suspect, or else at its last line."""
    focus = _plain_focus(suspect)
    elsewhere = suspect in cause.named and suspect not in cause.ran  # as with shared state
    if cause.step.case.hidden or cause.failure.discreet or elsewhere or not cause.ran:
        return focus
    file, line = watched = suspect if suspect in cause.ran else list(cause.ran)[-1]
    near = found.files[file].split("\n")[max(0, line - 1 - _CONTEXT) : line][::-1]
    words = re.findall(r"(?<![\w.])(?:self\.\w+|[^\W\d]\w*)", "\n".join(near)[:2000])
    watch = Watch(watched, cause.ran[watched], list(dict.fromkeys(words)))
    values = trials.record(cause.step, watch).values
    focus["ran"] = sorted(number for own, number in cause.ran if own == suspect[0])
    focus["values"] = {
        name: quote(_ENUM_MEMBER.sub(r"\1", values[name]), 100) for name in words if name in values
    }
    focus["values_at"] = {"file": file, "line": line}
    return focus


def _without_tracing(causes: list[_Cause], found: Discovery) -> Explanation:
    """Point to where the code stopped, or else to the method that was called."""
    explanation = Explanation()
    for cause in causes:
        kind = cause.step.planned.check.kind
        place = found.methods.get(kind.role) or found.places.get(kind.role)
        place = None if kind.modules else place  # tests may have called any part of a module
        for file, line in cause.named or ([(place.file, place.line)] if place else []):
            focus = _plain_focus((file, line))
            if place and place.last_line and not cause.named:
                focus["last"] = min(place.last_line, line + _LONGEST_METHOD)
            explanation.focus |= dict.fromkeys(cause.checks, focus)
            explanation.suspects += [(file, line)] * ((file, line) not in explanation.suspects)
    return explanation
