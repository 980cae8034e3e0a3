"""Reads an assignment's dates: its `late` section, and `reveal_hidden`."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta, timezone, tzinfo
from pathlib import Path

from grader.model.dates import read_written_time
from grader.model.errors import suggest
from grader.model.lateness import LatePolicy
from grader.model.node import Node

_LAST_ZONE = timezone(timedelta(hours=-12))  # in which a day ends


def read_dates(
    late: Node | None, reveal: Node | None, zones: Mapping[str, str]
) -> tuple[Node | None, datetime | None]:
    """Return `late` with those of a course's zones that it lacks, and when to reveal."""
    given = {key: Node(name, Path(), 1) for key, name in zones.items()}
    zone = read_zone(given["timezone"]) if "timezone" in given else _LAST_ZONE
    if late:
        late = replace(late, value=given | late.mapping())
    deadline = late and read_policy(late).deadline
    if not reveal:
        return late, None
    if re.fullmatch(r"[\d/-]+", reveal.text().strip()):  # a day lasts to its end
        reveal = replace(reveal, value=f"{reveal.text().strip()} 23:59")
    moment = _moment(reveal, (deadline and deadline.tzinfo) or zone)
    if deadline and moment < deadline:
        raise reveal.error("this is before the deadline. Give a day when no more work is taken.")
    return late, moment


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
    if "timezone" not in node:
        raise node.error(
            "'timezone' is missing. Add a line such as `timezone: Europe/Paris` here, or in a "
            "course file that lists the results folder."
        )
    zone = read_zone(node["timezone"])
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
        download_zone=read_zone(node["download_timezone"]) if "download_timezone" in node else None,
        extensions={who: _moment(until, zone) for who, until in extensions.items()},
        times={who: _moment(at, zone) for who, at in node.get("times", {}).mapping().items()},
    )


def read_zone(node: Node) -> tzinfo:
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
