"""Flags: what an instructor should know of a submission, each with its own reason."""

from collections.abc import Iterable

from grader.model.results import Result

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
    "late-days-unspent": "It has a late penalty, and `term` has yet to spend free late days on it.",
    "low-for-an-attempt": "A real attempt has under a quarter of an item, and no repair was found.",
    "marks-stale": "The work or the rubric has changed since a person marked it.",
    "missing-library": "The code imports a library that the assignment does not list.",
    "newer-java": "The code needs a newer JDK than the grader's.",
    "newer-python": "The code needs a newer Python than the grader's.",
    "no-java": "There are files, but none is Java.",
    "no-python": "There are files, but none is Python.",
    "no-submission": "Nothing was handed in, and a person has set the score.",
    "not-regraded": "The rubric has changed, and this work could not be run again.",
    "nothing-found": "None of what was asked for is there. Is it for another assignment?",
    "one-edit-from-right": "A gate took points from work that one small edit would mend.",
    "other-language": "The work is in another language, so there is no score.",
    "other-points": "It was graded for other points than the rubric now has.",
    "override": "A person has set a score.",
    "override-stale": "A person has set a score, but not for the work as it is now.",
    "partial-attempt": "An earlier attempt has files that the latest lacks.",
    "patches-given": "The code replaces parts of the given package.",
    "random-choices": "The result at the step limit rests on random choices.",
    "reaches-into-tests": "The code can reach into the tests, and so could fake a pass.",
    "same-name": "Another entry has the same name.",
    "several-works": "Everything is there more than once. It may be several students' work.",
    "starter": "The starter, untouched.",
    "time-unknown": "The time of handing in is not known.",
    "two-candidates": "Two definitions could have been graded.",
    "two-edits-from-right": "A gate took points from work that two small edits would mend.",
    "unknown-owner": "The download does not say whose this is.",
    "unmatched": "Not matched with exactly one person on the roster.",
    "unread-files": "Work is missing, and there are files that were not read.",
    "unreadable": "Something could not be read.",
    "unusable-answer": "An answer made the referee raise. It was taken for the student's fault.",
}
AWAITING, CONFLICT, GRADER_FAULT = "awaiting-review", "conflict", "grader-fault"
LATE_DAYS_UNSPENT = "late-days-unspent"
MARKS_STALE, OVERRIDE_STALE = "marks-stale", "override-stale"
NO_SUBMISSION, NO_WORK = "no-submission", "nothing"  # the flag and the hash of an absent student
# These call for no decision.
ROUTINE = {"forgiven", "late", "no-submission", "override", "random-choices"}
# These go only when their cause does, so nobody can settle them.
LASTING = {AWAITING, CONFLICT, GRADER_FAULT}
# A final score that a person sets answers these, and any flag that a check has raised.
ABOUT_THE_SCORE = {
    *("attempt-unclear", "changed-given", "empty", "missing-library", "newer-python", "no-java"),
    *("no-python", "not-regraded", "nothing-found", "other-language", "partial-attempt"),
    *("reaches-into-tests", "starter", "time-unknown", "two-candidates", "unread-files"),
    *("unreadable", "newer-java", LATE_DAYS_UNSPENT),
}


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


def add_flag(result: Result, flag: str, reason: str = "") -> None:
    """Raise a flag on a result."""
    if flag not in result["flags"]:
        result["flags"].append(flag)
    if reason not in (earlier := result["reasons"].get(flag, "")):
        result["reasons"][flag] = f"{earlier} {reason}".lstrip()


def needing_a_look(result: Result) -> dict[str, str]:
    """Return the reason for each flag that calls for a decision which nobody has made."""
    done = {*ROUTINE, AWAITING, *result["settled"]}
    return {flag: result["reasons"].get(flag, "") for flag in result["flags"] if flag not in done}
