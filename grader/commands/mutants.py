"""Breaks the model solution in small ways, to see which of them the instructor's checks miss."""

from collections.abc import Iterable, Iterator
from contextlib import closing

from grader.model.checks import Trace
from grader.model.code import Line
from grader.model.editing import COMMON, Edit, Editor
from grader.model.flags import with_reasons
from grader.model.language import Loader
from grader.model.submission import Submission
from grader.model.text import one_line
from grader.running.observing import discover, runner_for
from grader.running.plan import Plan, PlannedCheck
from grader.running.trials import STEPS, Step, Trials

_MOST_MUTANTS = 200
_MOST_LISTED = 15
_STEPS = 100 * STEPS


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
    lines = {(file, at + 1) for file in files for at in range(found.files[file].count("\n") + 1)}
    steps = [
        Step(one, case)
        for one in plan.checks
        for case in one.cases
        if one in own or all(r in found.places for r in one.check.kind.roles)
    ]
    steps.sort(key=lambda step: step.case.hidden)
    reasons: list[str] = []
    with closing(runner_for(plan)) as runner:
        editor = runner.language.editor(found.files, plan.asked)
        edits = _sample(editor.edits(_of_the_work(lines, editor, own, plan), ())) if editor else []
        if not edits:
            return
        with closing(Trials(runner, original := runner.language.loader(found))) as trials:

            def fails(step: Step) -> bool:
                """A crash of a referee's own counts, since a student could bring it about."""
                if not step.planned.check.kind.is_refereed:
                    return bool(trials.run(step))
                trials.upset = None
                failure = trials.run(step, trace := Trace(purpose="record"))
                if trials.upset:
                    raise trials.upset
                reasons.extend(reason for _, reason in with_reasons(trace.flags))
                return bool(failure)

            def passes(loader: Loader) -> bool:
                trials.use(loader)
                if stopper := next(filter(fails, steps), None):
                    first = next(at for at, step in enumerate(steps) if step.turn == stopper.turn)
                    steps.insert(first, steps.pop(steps.index(stopper)))
                return not stopper

            if not passes(original.counting(found, _STEPS)):
                return
            mutants = zip(edits, original.trying(found, edits, _STEPS), strict=True)
            missed = [edit for edit, loader in mutants if loader and passes(loader)]
    if reasons:
        yield f"with a mutant's answer, {reasons[0]}"
    yield f"the checks catch {len(edits) - len(missed)} of {len(edits)} mutants of the solution" + (
        ". Each of these passes: add a test, unless it is right too" if missed else ""
    )
    for edit in missed[:_MOST_LISTED]:
        before, after = (one_line(text.strip(), 70) for text in (edit.before, edit.after))
        yield f"  {edit.file}:{edit.line}: `{after}` for `{before}`"
    if missed[_MOST_LISTED:]:
        yield f"  and {len(missed) - _MOST_LISTED} more"


def _of_the_work(
    lines: set[Line], editor: Editor, checks: list[PlannedCheck], plan: Plan
) -> set[Line]:
    """Outside its functions a module has mostly trial code, but there a program has its work."""
    if any(plan.assignment.roles[id].script for one in checks for id in one.check.kind.roles):
        return lines
    return {at for at in lines if (own := editor.function_at(at)) and (own.name or own.owner)}


def _sample(edits: Iterable[Edit]) -> list[Edit]:
    """What is only added, such as a statement or a `return` before a call, mostly does no harm."""
    common = (edit for edit in edits if edit.rarity <= COMMON and edit.after != edit.before)
    changing = [edit for edit in dict.fromkeys(common) if not _only_adds(edit)]
    return sorted(changing[:: len(changing) // _MOST_MUTANTS + 1], key=lambda edit: edit.at)


def _only_adds(edit: Edit) -> bool:
    before, after = edit.before.strip(), edit.after.strip()
    return after.count("\n") > before.count("\n") or after.endswith(f" {before}")
