"""Sets a score by hand. It is recorded in overrides.yaml, and survives regrading."""

from argparse import ArgumentParser, Namespace

from grader.commands import console, options
from grader.commands.export import with_current_overrides
from grader.core.errors import UsageError, suggest
from grader.grading.overrides import HASH_LENGTH, append_override
from grader.grading.store import Store
from grader.reports.findings import score_line


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    options.add_results(parser)
    add("--student", required=True, metavar="ID", help="as in the class table")
    add("--item", help="the item to set (default: the final score, after any late penalty)")
    add("--score", required=True, type=options.amount, metavar="N")
    add("--author", required=True, metavar="NAME", help="who decided")
    add("--reason", required=True, metavar="TEXT", help="why; the student sees this")


def run(given: Namespace) -> int:
    store = Store(options.results_folder(given))
    store.published()  # so that no lock is made in a folder that is not ours
    with store.locked():
        results = store.published()
        before, points = results.of(given.student), results.header["item_points"]
        if given.item and given.item not in points:
            raise UsageError(f"There is no item '{given.item}'. {suggest(given.item, points)}")
        if given.item and not before["items"]:
            raise UsageError(
                f"{given.student} has no graded items. Leave out --item to set the total."
            )
        most = points.get(given.item, before["max_score"])
        if given.score > most or round(given.score, 2) != given.score:
            raise UsageError(f"--score must be from 0 to {most}, with at most two decimals.")
        entry = {"student": given.student, **({"item": given.item} if given.item else {})}
        entry |= {"score": int(given.score) if given.score.is_integer() else given.score}
        entry |= {"author": given.author, "reason": given.reason}
        entry |= {"submission": before["hash"][:HASH_LENGTH]}
        append_override(store.overrides_file, results.header, entry)
        after = with_current_overrides(store).of(given.student)
    console.say(f"{given.student}: was {score_line(before)}, now {score_line(after)}.")
    if given.item and any(change["item"] is None for change in after["overrides"]):
        console.say("The final score is overridden too, and that stands. See overrides.yaml.")
    return 0
