"""Runs one submission: find the classes, run the cases, explain what failed."""

import platform
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace

from grader.languages.runner import Runner, language_of
from grader.model import plugins
from grader.model.facts import Runs, bare_work, no_runs
from grader.model.faults import Disturbed
from grader.model.results import Result
from grader.model.submission import Discovery, Submission
from grader.running.checking import Outcome
from grader.running.explainer import Explainer
from grader.running.forgiving import run_forgiving
from grader.running.locating import find_line
from grader.running.mending import errors_in
from grader.running.observed import check_seen, still_to_run
from grader.running.plan import Plan
from grader.running.unfit_files import judge_files
from grader.sandbox.cores import one_core
from grader.scoring import grade

_REPEATS = 2  # of a submission whose process was signalled from outside


def discover(submission: Submission, plan: Plan) -> Discovery:
    """Return where the submission plays each role."""
    hook, assignment = plugins.manager().hook.maze_grader_discover, plan.assignment
    found: Discovery | None = hook(submission=submission, assignment=assignment)
    return found or language_of(assignment).discover(submission, assignment)


def runner_for(plan: Plan) -> Runner:
    """Return a runner, which serves any number of submissions until it is closed."""
    return Runner(plan.assignment, plan.drivers, plan.unconfined)


def run_and_grade(submission: Submission, plan: Plan, runner: Runner) -> Result:
    """Return the result of work that is in no class, and so is neither late nor marked."""
    work = bare_work(submission.id, submission.hash)
    return grade(work, observe(submission, plan, runner), [], plan.rubric)


def grade_alone(submission: Submission, plan: Plan) -> Result:
    """Grade one submission in a sandbox of its own."""
    with one_core(), closing(runner_for(plan)) as runner:
        return run_and_grade(submission, plan, runner)


def observe(submission: Submission, plan: Plan, runner: Runner, known: Runs | None = None) -> Runs:
    """Run whatever is not known of the submission yet, and return all that is."""
    for _ in range(_REPEATS):
        try:
            return _observe(submission, plan, runner, known)
        except Disturbed:
            runner.stop_servers()  # the signal may have been meant for those too
    return _observe(submission, plan, runner, known)


def _observe(submission: Submission, plan: Plan, runner: Runner, known: Runs | None) -> Runs:
    found, seen = discover(submission, plan), no_runs()
    seen["plan"], seen["sealed"] = plan.hash, submission.sealed
    seen["python"] = platform.python_version()
    judge_files(submission, found, plan.assignment, seen)
    if not seen["gradable"]:
        return seen
    places = found.renamed().places
    seen["places"] = {role: f"{place.file}:{place.name}" for role, place in places.items()}
    seen["runtime"] = f"{runner.language.title} {runner.language.version()}"
    waiting = list(plan.checks)
    if known and _still_holds(known, seen):
        seen["checks"], seen["items"], seen["code"] = known["checks"], known["items"], known["code"]
        waiting = still_to_run(known, plan)
    outcomes = {planned.key: Outcome() for planned in plan.checks}  # the others have passed
    run_forgiving(waiting, found, plan, runner, outcomes)
    seen["has_syntax_error"] = bool(errors_in(outcomes))
    if seen["has_syntax_error"] and len(waiting) < len(plan.checks):
        return _observe(submission, plan, runner, None)
    for one in waiting:
        find_line(one, outcomes[one.key], runner)
        seen["checks"][plan.hashes[one.key]] = check_seen(one, outcomes[one.key], plan)

    def rediscover(files: Mapping[str, str]) -> Discovery:
        return discover(replace(submission, files={**submission.files, **files}), plan)

    explainer = Explainer(found, plan, runner, outcomes, seen, rediscover)
    if seen["has_syntax_error"] and plan.explains and plan.assignment.repair:
        explainer.mend_errors()
    for item in dict.fromkeys(planned.item.id for planned in waiting):
        why = seen["items"][plan.hashes[item]] = explainer.explain(item)
        seen["code"] |= {file: found.files[file] for file, _ in why["suspects"]}
    return seen


def _still_holds(known: Runs, now: Runs) -> bool:
    """Return whether earlier runs can stand beside new ones."""
    same = all(now["places"].get(role, place) == place for role, place in known["places"].items())
    return same and bool(known["places"]) and not known["has_syntax_error"]
