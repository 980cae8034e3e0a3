"""The deadline, and what missing it costs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo

from grader.model.decisions import Decision
from grader.model.flags import LATE_DAYS_UNSPENT, NO_WORK, add_flag
from grader.model.opinions import not_overruled
from grader.model.people import People
from grader.model.points import from_hundredths, percent_of, total
from grader.model.results import Identity, Result
from grader.model.text import one_line

_MOST_DAYS = 36_500


@dataclass(frozen=True)
class LatePolicy:
    deadline: datetime
    per_day: float  # percent of the raw score, for each day begun
    at_most: float
    grace: timedelta
    download_zone: tzinfo | None  # of times that a download gives without one
    extensions: dict[str, datetime]
    times: dict[str, datetime]  # of handing in, where the download has none
    has_free_days: bool = False  # the assignment is in a term that gives some

    def by_submission(self, people: People) -> "LatePolicy":
        """Return it with submissions' ids for its names. Of two times for one, the later counts."""

        def renamed(moments: Mapping[str, datetime]) -> dict[str, datetime]:
            names = sorted(moments, key=moments.__getitem__)
            return {ids[0]: moments[name] for name in names if len(ids := people.find(name)) == 1}

        return replace(self, extensions=renamed(self.extensions), times=renamed(self.times))

    def warnings(
        self, people: People, absent: People, identities: Mapping[str, Identity]
    ) -> list[str]:
        """Return what an instructor should know of how it fits the class."""
        warnings = [
            f"`late` names '{one_line(name)}', which counts for nobody. {people.problem(name)} "
            "A roster or a --match can supply other ids."
            for name in (*self.extensions, *self.times)
            if len(people.find(name) or absent.find(name)) != 1
        ]
        if any(who.get("late") is False and "time" not in who for who in identities.values()):
            warnings.append(
                "The download has no times. Work that it does not mark late counts as on time."
            )
        return warnings

    def percent(self, days: int) -> float:
        """Return the percentage that so many days cost."""
        return min(self.at_most, from_hundredths(round(days * self.per_day * 100)))

    def days_late(self, id: str, time: datetime, granted: str | None) -> set[int]:
        """Return each count of days begun that the time could mean; none if its zone is unknown.

        `granted` is the minute until which the LMS itself has given an extension.
        """
        deadline = self.deadline_of(id, granted)
        moments = [time]
        if time.tzinfo is None:
            zone = self.download_zone  # when the clocks go back, one hour happens twice
            moments = [time.replace(tzinfo=zone, fold=fold) for fold in (0, 1)] if zone else []
        grace = self.grace.total_seconds()
        return {_days_begun(deadline, moment.timestamp() - grace) for moment in moments}

    def deadline_of(self, id: str, granted: str | None) -> datetime:
        """Return a submission's own, with any extension."""
        return max(self.extensions.get(id, self.deadline), self.end_of(granted))

    def end_of(self, granted: str | None) -> datetime:
        """Return when an extension that the LMS has given ends, or with none the deadline."""
        if not granted:
            return self.deadline
        zone = self.download_zone or self.deadline.tzinfo
        return datetime.fromisoformat(granted).replace(second=59, tzinfo=zone)


def apply_lateness(result: Result, policy: LatePolicy | None, decisions: list[Decision]) -> None:
    """Take the penalty off. Where the time is not known, flag that and take nothing."""
    who = result["identity"]
    if policy and result["id"] in policy.times:
        who["time"] = policy.times[result["id"]].replace(microsecond=0).isoformat()
    is_late = who.get("late")
    if policy and result["hash"] != NO_WORK:
        spent = next(reversed(late_days_in(decisions)), None)
        days = _days_late(result, policy, spent["days"] if spent else 0)
        used = _use_free_days(result, spent, days or 0)
        if days is not None:
            result["penalty_percent"] = policy.percent(days - used)
            is_late = bool(result["penalty_percent"] or used)
        if days:
            result["days_late"] = days
            result["due"], result["handed_in"] = _times(result, policy)
        if result["penalty_percent"] and policy.has_free_days and days != (spent and spent["late"]):
            add_flag(result, LATE_DAYS_UNSPENT, "Run `maze-grader term`.")
    if is_late:
        add_flag(result, "late")
    if (raw := result["raw_score"]) is not None:
        result["penalty"] = percent_of(raw, result["penalty_percent"])
        result["score"] = total([raw, -result["penalty"]])


def late_days_in(decisions: Sequence[Decision]) -> list[Decision]:
    """Return those of the standing decisions that spend late days, and have not been replaced."""
    return not_overruled([one for one in decisions if one["kind"] == "late-days"])


def _days_late(result: Result, policy: LatePolicy, free: int) -> int | None:
    who = result["identity"]
    if "time" not in who and who.get("late") is False:
        return 0
    try:
        time = datetime.fromisoformat(who.get("time", ""))
        counts = policy.days_late(result["id"], time, who.get("extension"))
        fix = "Its time zone is not known, or is ambiguous: set `late.download_timezone`."
    except ValueError:
        counts, fix = set(), "None was given that could be read: add it under `late.times`."
    if len({policy.percent(max(0, days - free)) for days in counts}) == 1:
        return min(counts)
    result["remarks"].append(f"No late penalty was worked out, for want of a time. {fix}")
    add_flag(result, "time-unknown", result["remarks"][-1])
    return None


def _times(result: Result, policy: LatePolicy) -> tuple[str, str]:
    """Return when late work was due and when it came, both in the zone of the deadline."""
    who = result["identity"]
    came = datetime.fromisoformat(who["time"])
    came = came.replace(tzinfo=came.tzinfo or policy.download_zone)
    due = policy.deadline_of(result["id"], who.get("extension"))
    first, second = (one.astimezone(policy.deadline.tzinfo) for one in (due, came))
    return f"{first:%Y-%m-%d %H:%M %Z}", f"{second:%Y-%m-%d %H:%M %Z}"


def _use_free_days(result: Result, spent: Decision | None, days_late: int) -> int:
    """Return how many cover the work. Those that it no longer needs are its owners' again."""
    if not (spent and any(one["total"] for one in spent["balances"])):
        return 0
    used = min(spent["days"], days_late)
    balances = [one | {"left": one["left"] + spent["days"] - used} for one in spent["balances"]]
    result["late_days"] = {"used": used, "balances": balances}
    return used


def _days_begun(deadline: datetime, timestamp: float) -> int:
    """A day ends when the clock shows the deadline's time again, so it may have 23 or 25 hours."""
    days = max(0, math.floor((timestamp - deadline.timestamp()) / 86_400) - 1)
    while days < _MOST_DAYS and (deadline + timedelta(days=days)).timestamp() < timestamp:
        days += 1
    return days
