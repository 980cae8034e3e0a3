"""Flags: what an instructor should know of a submission, each with its own reason."""

from collections.abc import Iterable

from grader.model.results import Result, Summary

FLAGS = {
    "attempt-unclear": "It is not certain which attempt is the latest.",
    "awaiting-review": "An item is still to be marked by hand.",
    "changed-given": "Their copy of the given package differs from ours.",
    "conflict": "Two people have set different scores.",
    "correct-over-limit": "The algorithm is right, but it is over the step limit.",
    "draft": "The LMS has it as a draft that was never submitted.",
    "empty": "No files were handed in.",
    "forgiven": "The work could not run as it was, so a forgiven copy was graded.",
    "grader-fault": "The grader failed, so there is no score.",
    "identical": "The code is identical to another student's.",
    "late": "Handed in after the deadline.",
    "marks-stale": "The work or the rubric has changed since a person marked it.",
    "missing-library": "The code imports a library that the assignment does not list.",
    "newer-python": "The code needs a newer Python than the grader's.",
    "no-java": "There are files, but none is Java.",
    "no-python": "There are files, but none is Python.",
    "no-submission": "Nothing was handed in, and a person has set the score.",
    "nothing-found": "None of what was asked for is there. Is it for another assignment?",
    "one-edit-from-right": "A gate took points from work that one small edit would mend.",
    "other-language": "The work is in another language, so there is no score.",
    "override": "A person has set a score.",
    "override-stale": "A person has set a score, but not for the work as it is now.",
    "partial-attempt": "An earlier attempt has files that the latest lacks.",
    "patches-given": "The code replaces parts of the given package.",
    "random-choices": "The result at the step limit rests on random choices.",
    "reaches-into-tests": "The code can reach into pytest or the tests, and so could fake a pass.",
    "same-name": "Another entry has the same name.",
    "several-works": "Everything is there more than once. It may be several students' work.",
    "starter": "The starter, untouched.",
    "time-unknown": "The time of handing in is not known.",
    "two-candidates": "Two definitions could have been graded.",
    "unknown-owner": "The download does not say whose this is.",
    "unmatched": "Not matched with exactly one person on the roster.",
    "unread-files": "Work is missing, and there are files that were not read.",
    "unreadable": "Something could not be read.",
}
AWAITING, CONFLICT, GRADER_FAULT = "awaiting-review", "conflict", "grader-fault"
NO_SUBMISSION, NO_WORK = "no-submission", "nothing"  # the flag and the hash of an absent student
# These call for no decision.
ROUTINE = {"forgiven", "late", "no-submission", "override", "random-choices"}
# These go only when their cause does, so nobody can settle them.
LASTING = {AWAITING, CONFLICT, GRADER_FAULT}


class Flag(str):
    """The name of a flag, which also knows why it was raised."""

    reason: str

    def __new__(cls, name: str, reason: str = "") -> "Flag":
        flag = super().__new__(cls, name)
        flag.reason = reason
        return flag


def with_reasons(flags: Iterable[str]) -> list[tuple[str, str]]:
    """Return the flags as plain data."""
    return [(str(flag), getattr(flag, "reason", "")) for flag in flags]


def add_flags(result: Result, flags: Iterable[str]) -> None:
    """Raise these flags on a result."""
    reasons = result.setdefault("reasons", {})
    for name, reason in with_reasons(flags):
        result["flags"] += [name] * (name not in result["flags"])
        if reason not in reasons.get(name, ""):
            reasons[name] = f"{reasons.get(name, '')} {reason}".lstrip()


def reasons_of(result: Result) -> dict[str, str]:
    """Return each flag with its reason."""
    # The first release kept no reasons, but they are among these.
    unsorted = "" if "reasons" in result else " ".join(result["remarks"] + result["notes"])
    return {flag: result.get("reasons", {}).get(flag, unsorted) for flag in result["flags"]}


def needing_a_look(result: Result) -> dict[str, str]:
    """Return the reason for each flag that calls for a decision which nobody has made."""
    done = {*ROUTINE, AWAITING, *result.get("settled", {})}
    return {flag: reason for flag, reason in reasons_of(result).items() if flag not in done}


def why_withheld(student: Summary) -> str:
    """Return why the score is not yet fit to go on a record, or ""."""
    if student["score"] is None:
        return "Not graded"
    if any(change.get("disputed") for change in student["overrides"]):
        return "Two people's scores are in conflict"
    set_while_absent = any(change["submission"] == NO_WORK for change in student["overrides"])
    if set_while_absent and "override-stale" in student["looks"]:
        return "Work has come since a score was set for having none (remove or repeat the override)"
    if "reaches-into-tests" in student["looks"]:
        return "The code reaches into the tests (settle the flag in `review`)"
    return "Awaiting review" * (AWAITING in student["flags"])
