"""The deadline, and what it costs to miss it."""

import math
import re
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone, tzinfo

from grader.model.dates import read_written_time
from grader.model.errors import suggest
from grader.model.node import Node

_MOST_DAYS = 36_500


@dataclass(frozen=True)
class Policy:
    deadline: datetime
    per_day: float  # percent of the raw score, for each day begun
    at_most: float
    grace: timedelta
    download_zone: tzinfo | None  # of times that a download gives without one
    extensions: dict[str, datetime]
    times: dict[str, datetime]  # of handing in, where the download has none

    def penalty(self, time: datetime, deadline: datetime) -> float | None:
        """Return the percentage lost, or None if that turns on a time zone that is not known."""
        moments = [time]
        if time.tzinfo is None:
            if self.download_zone is None:
                return None
            # When the clocks go back, one hour happens twice.
            moments = [time.replace(tzinfo=self.download_zone, fold=fold) for fold in (0, 1)]
        penalties = set()
        for moment in moments:
            days = _days_begun(deadline, moment.timestamp() - self.grace.total_seconds())
            penalties.add(min(self.at_most, round(days * self.per_day, 2)))
        return penalties.pop() if len(penalties) == 1 else None


def _days_begun(deadline: datetime, timestamp: float) -> int:
    """A day ends when the clock shows the deadline's time again, so it may have 23 or 25 hours."""
    days = max(0, math.floor((timestamp - deadline.timestamp()) / 86_400) - 1)
    while days < _MOST_DAYS and (deadline + timedelta(days=days)).timestamp() < timestamp:
        days += 1
    return days


def read_policy(node: Node) -> Policy:
    """Return the policy in an assignment's `late` section."""
    node.only(
        "deadline",
        "timezone",
        "per_day",
        "at_most",
        "grace_minutes",
        "download_timezone",
        "extensions",
        "times",
    )
    zone = _zone(node["timezone"])
    extensions = node.get("extensions", {}).mapping()
    deadline = _moment(node["deadline"], zone)
    for until in extensions.values():
        if _moment(until, zone) < deadline:
            raise until.error("this extension ends before the deadline. Check its date.")
    return Policy(
        deadline=deadline,
        per_day=node["per_day"].number(0, 100, "%"),
        at_most=node.get("at_most", "100%").number(0, 100, "%"),
        grace=timedelta(minutes=node.get("grace_minutes", "0").number()),
        download_zone=_zone(node["download_timezone"]) if "download_timezone" in node else None,
        extensions={who: _moment(until, zone) for who, until in extensions.items()},
        times={who: _moment(at, zone) for who, at in node.get("times", {}).mapping().items()},
    )


def _zone(node: Node) -> tzinfo:
    from zoneinfo import ZoneInfo, available_timezones

    name = node.text().strip()
    try:
        return timezone.utc if name == "UTC" else ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        choices = sorted(available_timezones())
        raise node.error(f"'{name}' is not a time zone. {suggest(name, choices)}") from None


def _moment(node: Node, zone: tzinfo) -> datetime:
    """A deadline lasts to the end of its last unit: 23:59 includes 23:59:59."""
    text = node.text().strip().replace("/", "-")
    if in_words := read_written_time(text):
        text = in_words.removesuffix(":00")
    match = re.fullmatch(r"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d)(:\d\d)?", text)
    try:
        if not match:
            raise ValueError
        moment = datetime.fromisoformat(f"{match[1]} {match[2]}{match[3] or ':59'}.999999")
    except ValueError:
        raise node.error("write a real date and a time, such as 2026-10-05 23:59.") from None
    return moment.replace(tzinfo=zone)
