"""Reads a course file: the results folders of a term, and what they have in common."""

import os
from dataclasses import dataclass
from pathlib import Path

from grader.model.node import Node
from grader.model.yaml_file import read_yaml
from grader.rubric.late import read_zone

FORMAT = 1
USUAL_NAME = "course.yaml"
_ZONES = ("timezone", "download_timezone")


@dataclass(frozen=True)
class Term:
    path: Path
    title: str
    roster: Node
    folders: list[Node]
    zones: dict[str, str]  # for any assignment's `late` that lacks them
    total: int  # of each student's free late days
    each: int  # the most of them for one assignment
    extra: dict[str, Node]  # further days, by student
    matches: dict[str, Node]  # the ids of a submission's owners, by its name
    behind: float  # the percentage under which a student is falling behind


def read_term(path: Path) -> Term:
    """Return the term in a file. Its folders need not exist yet."""
    root = read_yaml(path)
    root.require_format(FORMAT)
    if "items" in root or "extends" in root:
        raise root.error("this is an assignment. Name a course file, which lists results folders.")
    if "reveal_hidden" in root:
        raise root["reveal_hidden"].error(
            "each assignment has its own. Move it to that one's file."
        )
    root.only("format", "title", "roster", "assignments", "late_days", "matches", "behind", *_ZONES)
    days = root.get("late_days", {"total": Node("0", path, 1)}).only("total", "each", "extra")
    zones = {key: root[key] for key in _ZONES if key in root}
    for zone in zones.values():
        read_zone(zone)
    if not root["assignments"].sequence():
        raise root["assignments"].error("this is empty. List the folders that `grade` wrote.")
    for folder in root["assignments"].sequence():
        folder.path()
    return Term(
        path=path,
        title=root.get("title", "The term").text(),
        roster=root["roster"],
        folders=root["assignments"].sequence(),
        zones={key: zone.text().strip() for key, zone in zones.items()},
        total=days["total"].integer(0, 1000),
        each=days.get("each", "1000").integer(0, 1000),
        extra=days.get("extra", {}).mapping(),
        matches=root.get("matches", {}).mapping(),
        behind=root.get("behind", "60%").number(0, 100, "%"),
    )


def term_that_lists(folder: Path) -> Term | None:
    """Return the term of a results folder, if a course.yaml here or above it lists it."""
    for path in (home / USUAL_NAME for home in (Path(), *folder.parents)):
        root = read_yaml(path) if os.access(path, os.R_OK) and path.is_file() else None
        listed = root.get("assignments", []).sequence() if root and type(root.value) is dict else []
        if any(
            type(one.value) is str and one.path().resolve() == folder.resolve() for one in listed
        ):
            return read_term(path)
    return None
