"""Grades one submission: find the classes, run the cases, score the items."""

from contextlib import closing

from grader.core import plugins
from grader.core.results import Result
from grader.core.submission import Discovery, Submission
from grader.grading.adjustments import final_result
from grader.grading.other_language import right_assignment
from grader.grading.plan import Plan
from grader.grading.running import Outcomes, run_cases
from grader.grading.scoring import new_result, score_items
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
    with closing(runner.student(found, plan.keep_printed)) as student:
        # State can outlive a run, so nothing that the child says after its first hidden case may
        # reach the student. Every public case, of every item, comes first.
        run_cases(plan, student, outcomes, hidden=False)
        traces = [trace for outcome in outcomes.values() for _, trace in outcome.runs]
        notes = found.notes + student.loader.notes + [n for trace in traces for n in trace.notes]
        run_cases(plan, student, outcomes, hidden=True)
    flags = found.flags + student.loader.flags + [flag for trace in traces for flag in trace.flags]
    result["notes"] = list(dict.fromkeys(result["notes"] + notes))
    result["flags"] = sorted({*result["flags"], *flags})
    result["remarks"] = list(dict.fromkeys(student.loader.remarks))
    result["guards"] = student.guards
    result["runtime"] = f"{runner.language.title} {runner.language.version()}"
    result["items"] = score_items(plan, outcomes, found)
    return final_result(result)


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
