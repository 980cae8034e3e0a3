"""Sets a score by hand. It is recorded in overrides.yaml, and survives regrading."""

from argparse import ArgumentParser, Namespace

from grader.commands import console, options
from grader.course.by_hand import append_override
from grader.course.folder import Store
from grader.course.logs import HASH_LENGTH, now, standing
from grader.model.errors import UsageError, suggest
from grader.model.flags import CONFLICT, NO_WORK
from grader.model.people import People
from grader.model.points import from_hundredths
from grader.model.results import Result
from grader.views.findings import score_line
from grader.views.review.ledger import Ledger, open_ledger
from grader.views.review.opinions import marks_on, most_for


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    options.add_results(parser)
    add("--student", required=True, metavar="ID", help="any id, login or email of theirs")
    add("--item", help="the item to set (default: the final score, after any late penalty)")
    add("--score", required=True, type=options.amount, metavar="N")
    add("--author", required=True, metavar="NAME", help="who decided")
    add("--reason", required=True, metavar="TEXT", help="why; the student sees this")
    add("--bonus", action="store_true", help="allow a score above the maximum")
    add("--settle", action="store_true", help="overrule other people's scores for the same thing")
    add("--no-submission", action="store_true", help="they handed in nothing, and are on no roster")


def run(given: Namespace) -> int:
    with open_ledger(Store(options.results_folder(given))) as ledger:
        id = _student(ledger, given)
        before = ledger.result(id) if id in ledger.students else None
        entry = _entry(ledger, id, before, given)
        append_override(ledger.store.overrides_file, ledger.marks.maxima, entry)
        ledger.refresh()
        after = ledger.result(id)
        was = score_line(before) if before else "without a score"
        console.say(f"{id}: was {was}, now {score_line(after)}.")
        try:
            ledger.save()
        except UsageError as error:
            raise UsageError(f"The score is set, but not yet in every report. {error}") from None
    if "group" in after["identity"]:
        console.say(
            "This is a group's work: every member who shares the submission gets that score."
        )
    if given.item and any(change["item"] is None for change in after["overrides"]):
        console.say("The final score is overridden too, and that stands. See overrides.yaml.")
    if CONFLICT in after["flags"]:
        console.say(
            f"There is a conflict. {after['reasons'][CONFLICT]} No gradebook gets this score until "
            "that is settled: repeat the right one with --settle, or choose in `review`."
        )
    return 0


def _student(ledger: Ledger, given: Namespace) -> str:
    identities = ledger.marks.on_roster | {id: s["identity"] for id, s in ledger.students.items()}
    people = People(identities)
    if people.find(given.student):
        return people.one(given.student)
    if not given.no_submission:
        raise UsageError(
            f"{people.problem(given.student)} If they handed in nothing, give the id, login or "
            "email that the gradebook has, and add --no-submission."
        )
    return str(given.student)


def _entry(ledger: Ledger, id: str, before: Result | None, given: Namespace) -> dict[str, object]:
    points = ledger.header["item_points"]
    if given.item and given.item not in points:
        raise UsageError(f"There is no item '{given.item}'. {suggest(given.item, points)}")
    if given.item and not (before and before["items"]):
        raise UsageError(f"{id} has no graded items. Leave out --item to set the total.")
    most = most_for(given.item, ledger.header)
    if round(given.score, 2) != given.score or (given.score > most and not given.bonus):
        raise UsageError(
            f"--score must be from 0 to {most}, with at most two decimals. For more, add --bonus."
        )
    hash = before["hash"] if before else NO_WORK
    others = marks_on(given.item, standing(ledger.marks.by_student.get(id, [])))
    entry = {
        "student": id,
        "item": given.item,
        "score": from_hundredths(round(given.score * 100)),
        "out_of": most,
        "author": given.author,
        "reason": given.reason,
        "submission": hash[:HASH_LENGTH],
        "time": now(),
        "bonus": given.score > most or None,
        "absent": hash == NO_WORK or None,
        "replaces": (given.settle and [mark["id"] for mark in others]) or None,
    }
    return {key: value for key, value in entry.items() if value is not None}
