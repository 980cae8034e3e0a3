"""Applies the late policy to results."""

from collections.abc import Iterable
from datetime import datetime

from grader.core.download import Entry
from grader.core.results import Identity, Result
from grader.rubric.late import Policy


def _names(id: str, who: Identity) -> set[str]:
    """Return all by which the YAML may name a student. A shared display name is not among them."""
    people = [{"lms_id": who.get("lms_id", ""), "email": who.get("email", "")}]
    people += who.get("members", [])
    return {id, *(person[key] for person in people for key in ("lms_id", "email"))} - {""}


def unknown_names(policy: Policy, entries: Iterable[Entry]) -> list[str]:
    """Return those who have an extension or a time, but no submission."""
    known = {name for entry in entries for name in _names(entry.id, entry.identity)}
    return sorted({*policy.extensions, *policy.times} - known)


def apply_lateness(result: Result, policy: Policy | None) -> None:
    """Set the penalty. Where the time is not known, flag that and take nothing."""
    who = result["identity"]
    if policy is None:
        result["flags"] += ["late"] * who.get("late", False)
        return
    names = _names(result["id"], who)
    extended = [until for name, until in policy.extensions.items() if name in names]
    times = [time for name, time in policy.times.items() if name in names]
    if times:
        who["time"] = max(times).replace(microsecond=0).isoformat()
    elif "time" not in who and who.get("late") is False:
        return  # the LMS gives no time, but says that it was not late
    try:
        time = datetime.fromisoformat(who.get("time", ""))
        percent = policy.penalty(time, max(extended, default=policy.deadline))
        fix = "Its time zone is not known, or is ambiguous: set `late.download_timezone`."
    except ValueError:
        percent, fix = None, "None was given that could be read: add it under `late.times`."
    if percent is None:
        result["flags"] += ["time-unknown", *["late"] * who.get("late", False)]
        result["remarks"].append(f"No late penalty was worked out, for want of a time. {fix}")
    elif percent:
        result["flags"].append("late")
        result["penalty_percent"] = percent
