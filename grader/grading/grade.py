"""Grades one submission: find the classes, run the cases, explain what failed, give points."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from grader.core import plugins
from grader.core.language import Loader
from grader.core.results import ItemResult, Result
from grader.core.submission import Discovery, Submission
from grader.core.text import one_line
from grader.grading.adjustments import final_result
from grader.grading.explaining import Explanation, explain_item, explanation_of_edit
from grader.grading.other_language import right_assignment
from grader.grading.plan import Plan, PlannedCheck
from grader.grading.running import Outcomes, find_look_alikes, measure_shares, run_cases
from grader.grading.scoring import new_result, score_item
from grader.grading.syntax_slips import mend_syntax
from grader.languages.python.loader import PythonLoader
from grader.languages.runner import Runner, language_of
from grader.sandbox.cores import one_core


def discover(submission: Submission, plan: Plan) -> Discovery:
    """Return where the submission plays each role."""
    hook, assignment = plugins.manager().hook.maze_grader_discover, plan.assignment
    found: Discovery | None = hook(submission=submission, assignment=assignment)
    return found or language_of(assignment).discover(submission, assignment)


def runner_for(plan: Plan) -> Runner:
    """Return a runner, which serves any number of submissions until it is closed."""
    return Runner(plan.assignment, plan.drivers, plan.unconfined)


def grade(submission: Submission, plan: Plan, runner: Runner) -> Result:
    """Return the submission's result, before any late penalty or override."""
    found = discover(submission, plan)
    result = new_result(submission, plan)
    if not _can_be_graded(submission, found, plan, result):
        return result
    outcomes: Outcomes = {}
    loader = _run(plan.checks, found, plan, runner, outcomes, result)
    versions = dict.fromkeys(plan.item_ids, (found, loader))  # of the work, as each item has it
    explained: dict[str, Explanation] = {}

    if plan.explains and isinstance(loader, PythonLoader):

        def rediscover(files: dict[str, str]) -> Discovery:
            return discover(replace(submission, files=submission.files | files), plan)

        for edit, edited, owner, repaired, others in mend_syntax(
            plan, outcomes, found, runner, rediscover
        ):
            if repaired:
                explained[owner] = explanation_of_edit(edit, plan.checks_of(owner))
            if others and plan.assignment.slip_costs is not None:
                checks = [planned for item in others for planned in plan.checks_of(item)]
                versions |= dict.fromkeys(
                    others, (edited, _run(checks, edited, plan, runner, outcomes, result))
                )
                result["notes"].append(
                    f"The syntax error on line {edit.line} of {one_line(edit.file)} counts against "
                    f"{owner} alone. It was mended in order to grade {', '.join(others)}."
                )

    for item, (version, its_loader) in versions.items():
        checks = plan.checks_of(item)
        why = explained.get(item, Explanation())
        if plan.explains and not why.repair and any(outcomes[one.key].failure for one in checks):
            why = explain_item(checks, outcomes, version, plan, runner, its_loader)
        result["items"].append(score_item(checks, outcomes, why, version, plan))
        _tell_of(why, result["items"][-1], found, result)
    result["notes"] = list(dict.fromkeys(result["notes"]))
    result["runtime"] = f"{runner.language.title} {runner.language.version()}"
    return final_result(result)


def _run(
    checks: Sequence[PlannedCheck],
    found: Discovery,
    plan: Plan,
    runner: Runner,
    outcomes: Outcomes,
    result: Result,
) -> Loader:
    """Set the outcomes of these checks, and add to the result what was said along the way."""
    own: Outcomes = {}
    with closing(runner.student(found, plan.keep_printed)) as student:
        # State can outlive a run, so nothing that the child says after its first hidden case may
        # reach the student. Every public case, of every item, comes first.
        run_cases(checks, student, own, hidden=False)
        traces = [trace for outcome in own.values() for _, trace in outcome.runs]
        result["notes"] += found.notes + student.loader.notes + [n for t in traces for n in t.notes]
        if any(one.check.kind.hidden for one in checks):
            student.close()  # hidden tests get a child of their own
        run_cases(checks, student, own, hidden=True)
        measure_shares(checks, student, own, plan.seed)
        result["guards"] = student.guards or result["guards"]
        student.close()  # a new child has seen nothing hidden
        if plan.explains:
            find_look_alikes(checks, student, own)
    outcomes |= own
    result["flags"] += found.flags + student.loader.flags + [f for t in traces for f in t.flags]
    every = [trace for outcome in own.values() for _, trace in outcome.runs]
    result["flags"] += [flag for trace in every if trace.remarks for flag in trace.flags]
    result["remarks"] += list(
        dict.fromkeys(student.loader.remarks + [r for t in every for r in t.remarks])
    )
    return student.loader


def _tell_of(why: Explanation, item: ItemResult, found: Discovery, result: Result) -> None:
    """Keep the code that is pointed to, and flag a slip that a gate has made costly."""
    for file in dict.fromkeys(file for file, _ in why.suspects):
        result.setdefault("code", {})[file] = found.files[file]
    if (edit := why.repair) and item["graded"] < item["before_gate"]:
        result["flags"].append("one-edit-from-right")
        before, after = (one_line(text.strip(), 120) for text in (edit.before, edit.after))
        result["remarks"].append(
            f"{item['id']} passes if {one_line(edit.file)}:{edit.line} is `{after}` in place of "
            f"`{before}`. The gate cut {item['before_gate']} to {item['graded']}."
        )


def _can_be_graded(submission: Submission, found: Discovery, plan: Plan, result: Result) -> bool:
    """Say in the result what is amiss with the files, and return whether a score would be fair."""
    if submission.problems:
        result["flags"].append("unreadable")
        result["notes"] += [f"Not read: {problem}" for problem in submission.problems]
        return not found.missing  # what is missing may be in what could not be read
    if not found.places and (advice := right_assignment(submission, plan.assignment)):
        result["flags"].append("other-language")
        result["notes"].append(advice)
        return False
    if not submission.files:
        result["flags"].append(f"no-{plan.assignment.language}" if submission.others else "empty")
    return True


def grade_alone(submission: Submission, plan: Plan) -> Result:
    """Grade one submission in a sandbox of its own."""
    with one_core(), closing(runner_for(plan)) as runner:
        return grade(submission, plan, runner)
