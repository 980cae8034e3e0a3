"""The deadline, and the percentage that missing it costs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo

from grader.model.people import People
from grader.model.points import from_hundredths
from grader.model.results import Identity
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

    def by_submission(self, people: People) -> "LatePolicy":
        """Return it with submissions' ids for its names. Of two times for one, the later counts."""

        def renamed(moments: Mapping[str, datetime]) -> dict[str, datetime]:
            names = sorted(moments, key=moments.__getitem__)
            return {ids[0]: moments[name] for name in names if len(ids := people.find(name)) == 1}

        return replace(self, extensions=renamed(self.extensions), times=renamed(self.times))

    def warnings(self, people: People, identities: Mapping[str, Identity]) -> list[str]:
        """Return what an instructor should know of how it fits the class."""
        warnings = [
            f"`late` names '{one_line(name)}', which counts for nobody. {people.problem(name)} "
            "A roster or a --match can supply other ids."
            for name in (*self.extensions, *self.times)
            if len(people.find(name)) != 1
        ]
        if any(who.get("late") is False and "time" not in who for who in identities.values()):
            warnings.append(
                "The download has no times. Work that it does not mark late counts as on time."
            )
        return warnings

    def percent(self, id: str, time: datetime, granted: str | None) -> float | None:
        """Return the percentage lost, or None if that turns on a time zone that is not known.

        `granted` is the minute until which the LMS itself has given an extension.
        """
        deadline = self.extensions.get(id, self.deadline)
        if granted:
            zone = self.download_zone or self.deadline.tzinfo
            until = datetime.fromisoformat(granted).replace(second=59, tzinfo=zone)
            deadline = max(deadline, until)
        moments = [time]
        if time.tzinfo is None:
            if self.download_zone is None:
                return None
            # When the clocks go back, one hour happens twice.
            moments = [time.replace(tzinfo=self.download_zone, fold=fold) for fold in (0, 1)]
        penalties = set()
        for moment in moments:
            days = _days_begun(deadline, moment.timestamp() - self.grace.total_seconds())
            penalties.add(min(self.at_most, from_hundredths(round(days * self.per_day * 100))))
        return penalties.pop() if len(penalties) == 1 else None


def _days_begun(deadline: datetime, timestamp: float) -> int:
    """A day ends when the clock shows the deadline's time again, so it may have 23 or 25 hours."""
    days = max(0, math.floor((timestamp - deadline.timestamp()) / 86_400) - 1)
    while days < _MOST_DAYS and (deadline + timedelta(days=days)).timestamp() < timestamp:
        days += 1
    return days
