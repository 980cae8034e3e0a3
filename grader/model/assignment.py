"""A rubric, as read from YAML."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from grader.model.checks import CheckKind, Section
from grader.model.node import Node
from grader.model.results import Deduction
from grader.model.submission import Role

_BLOCKED = 0.2  # seconds


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float  # for one call into the student's code
    wall_seconds: float  # that one call may spend asleep or blocked
    item_cpu_seconds: float  # for all the calls of one check
    item_wall_seconds: float
    memory_mb: float


@dataclass(frozen=True)
class Check:
    id: str
    title: str
    points: float
    kind: CheckKind
    hints: dict[str, str]  # by the mistake that each fits; "" fits any
    needs: tuple[str, ...]  # earlier checks of the item that must pass first
    gate: float  # the percentage of the item that failing this check takes away
    files: dict[str, bytes] = field(default_factory=dict)  # all that it reads, by relative path
    paths: dict[str, list[str]] = field(default_factory=dict)  # option -> those that it names
    options: dict[str, Any] = field(default_factory=dict)  # the YAML that decides how it runs
    bonus: bool = False  # its points are outside the item's


@dataclass(frozen=True)
class Item:
    id: str
    title: str
    points: float
    checks: tuple[Check, ...]
    built_in: bool = False  # it comes from an assignment that ships with the grader
    deductions: tuple[Deduction, ...] = ()
    bonus: bool = False  # its points are outside the assignment's

    @property
    def manual(self) -> bool:
        """Whether a person marks it."""
        return not self.checks


@dataclass(frozen=True)
class Assignment:
    id: str
    title: str
    points: float
    limits: Limits
    roles: dict[str, Role]
    items: tuple[Item, ...]
    given: dict[str, str]  # the packages that students are given: path -> source
    folders: dict[str, Path]  # starter, solution and samples, where the YAML names them
    sections: dict[str, Section]
    late: Node | None
    rubric: dict[str, Any]  # the YAML that decides scores, less sections and paths
    language: str = "python"
    libraries: dict[str, bytes] = field(default_factory=dict)  # that the work may use, by name
    slip_costs: float | None = None  # the percentage of an item that each edit of a repair costs
    repair: bool = True  # whether one is searched for
    forgive: bool = True  # whether a forgiven copy is tried of work that cannot run
    reveal_hidden: Node | None = None  # the date after which failed hidden cases are shown
    reveal: dict[str, str] = field(default_factory=dict)  # "check", "final" -> nothing, line, edit

    @property
    def checks(self) -> list[Check]:
        """Those of every item."""
        return [check for item in self.items for check in item.checks]

    @property
    def opens_data(self) -> bool:
        """Whether a student's files other than code can matter."""
        return any(check.kind.real_files for check in self.checks)

    @cached_property
    def impatient(self) -> Assignment:
        """The same for an edited copy, which is cut off as soon as it blocks."""
        wait = min(self.limits.wall_seconds, _BLOCKED)
        return replace(self, limits=replace(self.limits, wall_seconds=wait))

    @property
    def packages(self) -> set[str]:
        """The names of the given packages."""
        return {path.split("/")[0].removesuffix(".py") for path in self.given}

    def dump(self, hidden: bool) -> dict[str, Any]:
        """Return the rubric as plain data that refers to no other file."""
        return self.rubric | {name: part.dump(hidden) for name, part in self.sections.items()}
