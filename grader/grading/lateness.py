"""Works out what the late policy costs a student."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from grader.core.download import Entry
from grader.core.results import Identity
from grader.rubric.late import Policy


class Lateness(NamedTuple):
    percent: float = 0  # of the raw score
    time: str | None = None  # of handing in, by which it was judged
    flags: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()


def _names(id: str, who: Identity) -> set[str]:
    """Return all by which the YAML may name a student. A shared display name is not among them."""
    people = [{"lms_id": who.get("lms_id", ""), "email": who.get("email", "")}]
    people += who.get("members", [])
    return {id, *(person[key] for person in people for key in ("lms_id", "email"))} - {""}


def unknown_names(policy: Policy, entries: Iterable[Entry]) -> list[str]:
    """Return those who have an extension or a time, but no submission."""
    known = {name for entry in entries for name in _names(entry.id, entry.identity)}
    return sorted({*policy.extensions, *policy.times} - known)


def lateness_of(id: str, who: Identity, policy: Policy | None) -> Lateness:
    """Return the penalty. Where the time is not known, flag that and take nothing."""
    marked_late = ("late",) * who.get("late", False)
    if policy is None:
        return Lateness(flags=marked_late)
    names = _names(id, who)
    extended = [until for name, until in policy.extensions.items() if name in names]
    time = who.get("time")
    if times := [time for name, time in policy.times.items() if name in names]:
        time = max(times).replace(microsecond=0).isoformat()
    elif time is None and who.get("late") is False:
        return Lateness()  # the LMS gives no time, but says that it was not late
    try:
        moment = datetime.fromisoformat(time or "")
        percent = policy.penalty(moment, max(extended, default=policy.deadline))
        fix = "Its time zone is not known, or is ambiguous: set `late.download_timezone`."
    except ValueError:
        percent, fix = None, "None was given that could be read: add it under `late.times`."
    if percent is None:
        remark = f"No late penalty was worked out, for want of a time. {fix}"
        return Lateness(0, time, ("time-unknown", *marked_late), (remark,))
    return Lateness(percent, time, ("late",) * bool(percent))
