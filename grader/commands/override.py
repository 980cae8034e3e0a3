"""Sets a score by hand, or removes it. It goes in its author's log, and survives regrading."""

import secrets
from argparse import ArgumentParser, Namespace

from grader.commands import console, options
from grader.course.by_hand import NO_TIME
from grader.course.course import Course, open_course
from grader.course.students import identities_of
from grader.model.decisions import Change, made, problem_with, same_person, score_change
from grader.model.errors import UsageError
from grader.model.flags import CONFLICT, NO_WORK
from grader.model.opinions import bearing_on
from grader.model.people import People
from grader.model.results import Result
from grader.views.findings import score_line
from grader.views.publishing import publish


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    options.add_results(parser)
    add("--student", required=True, metavar="ID", help="any id, login or email of theirs")
    add("--item", help="the item to set (default: the final score, after any late penalty)")
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--score", type=options.amount, metavar="N")
    what.add_argument("--remove", action="store_true", help="take back every score set for this")
    add("--author", required=True, metavar="NAME", help="who decided")
    add(
        "--reason", default="", metavar="TEXT", help="why; needed with --score. The student sees it"
    )
    add("--bonus", action="store_true", help="allow a score above the maximum")
    add("--settle", action="store_true", help="overrule other people's scores for the same thing")
    add("--no-submission", action="store_true", help="they handed in nothing, and are on no roster")


def run(given: Namespace) -> int:
    with open_course(options.results_folder(given)) as course:
        id, author = _student(course, given), options.author(given.author)
        before = course.result(id) if id in course.works else None
        change = _removal(course, id, given) if given.remove else _score(course, id, before, given)
        decision = made(
            secrets.token_hex(8), author, id, before["hash"] if before else NO_WORK, change
        )
        if problem := problem_with(decision, course.header):
            raise UsageError(problem.replace("it is given as a bonus", "you add --bonus"))
        course.decide([decision])
        after = course.result(id) if id in course.works else None
        was, now = (
            score_line(result) if result else "without a score" for result in (before, after)
        )
        console.say(f"{id}: was {was}, now {now}.")
        try:
            publish(course)
        except UsageError as error:
            raise UsageError(f"The score is set, but not yet in every report. {error}") from None
    if after:
        _tell_of(after, given.item)
    return 0


def _student(course: Course, given: Namespace) -> str:
    people = People(course.on_roster | identities_of(course.works))
    if people.find(given.student):
        return people.one(given.student)
    if not given.no_submission:
        raise UsageError(
            f"{people.problem(given.student)} If they handed in nothing, give the id, login or "
            "email that the gradebook has, and add --no-submission."
        )
    return str(given.student)


def _score(course: Course, id: str, before: Result | None, given: Namespace) -> Change:
    if given.item in course.header["item_points"] and not (before and before["items"]):
        raise UsageError(f"{id} has no graded items. Leave out --item to set the total.")
    if not given.reason.strip():
        raise UsageError("Say why with --reason. The student sees it.")
    change = score_change(given.item or None, given.score, given.reason, course.header)
    replaced = [
        one["id"]
        for one in bearing_on(given.item, course.standing(id))
        # What they typed into overrides.yaml would otherwise count as the later.
        if given.settle or (one["time"] == NO_TIME and same_person(one["author"], given.author))
    ]
    optional = {
        "bonus": given.bonus and given.score > change["out_of"],
        "absent": not before or before["hash"] == NO_WORK,
        "replaces": replaced,
    }
    return change | {key: value for key, value in optional.items() if value}


def _removal(course: Course, id: str, given: Namespace) -> Change:
    scores = [
        one["id"] for one in bearing_on(given.item, course.standing(id)) if one["kind"] == "score"
    ]
    if not scores:
        raise UsageError(
            f"Nobody has set {given.item or 'the final score'} for {id}. Check --item."
        )
    return {"kind": "remove", "replaces": scores}


def _tell_of(result: Result, item: str | None) -> None:
    if "group" in result["identity"]:
        console.say(
            "This is a group's work: every member who shares the submission gets that score."
        )
    if item and any(change["item"] is None for change in result["overrides"]):
        console.say(
            "The final score is set too, and that stands. --remove, with no --item, undoes it."
        )
    if CONFLICT in result["flags"]:
        console.say(
            f"There is a conflict. {result['reasons'][CONFLICT]} No gradebook gets this score "
            "until that is settled: repeat the right one with --settle, or choose in `review`."
        )
