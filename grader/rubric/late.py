"""Reads an assignment's `late` section."""

import re
from datetime import datetime, timedelta, timezone, tzinfo

from grader.model.dates import read_written_time
from grader.model.errors import suggest
from grader.model.lateness import LatePolicy
from grader.model.node import Node


def read_policy(node: Node) -> LatePolicy:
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
    return LatePolicy(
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
