"""All that a worker needs in order to grade, fixed before any grading starts."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from grader import __version__
from grader.languages.runner import Runner, language_of
from grader.lms.downloads.collect import read_submission
from grader.model.assignment import Assignment, Check, Item
from grader.model.checks import Case, CheckKind
from grader.model.errors import UsageError, suggest
from grader.model.facts import CheckPoints, ItemPoints, Rubric
from grader.model.files import digest
from grader.model.points import percent_of, total
from grader.model.results import FORMAT, Board, Header, Repair
from grader.model.submission import Discovery
from grader.model.text import decode, texts
from grader.sandbox.cores import one_core

KEEP_PRINTED = 1000  # characters, from each run and then of each item
Key = tuple[str, str]  # the ids of an item and a check


class PlannedCheck(NamedTuple):
    item: Item
    check: Check
    cases: tuple[Case, ...]
    driver: int  # its place among the plan's drivers

    @property
    def key(self) -> Key:
        return self.item.id, self.check.id

    @property
    def urgency(self) -> int:
        """A repair must pass the most urgent checks that fail: scored ones, a gate, or a bonus."""
        return 0 if self.check.bonus else 2 if self.check.points or not self.check.gate else 1


@dataclass(frozen=True)
class Plan:
    assignment: Assignment
    seed: str | None  # of the hidden cases; without one there are none
    checks: tuple[PlannedCheck, ...]  # those that are run
    drivers: tuple[str, ...]  # sources
    unconfined: bool = False  # whether it may run where files and network cannot be confined
    keep_printed: int = KEEP_PRINTED
    final: bool = False  # for the record: manual items count, and feedback may give more away
    is_watched: bool = False  # as by `play`, which shows every call
    explains: bool = True  # whether failed items are traced and repaired
    repairs: Mapping[str, Repair] | None = None  # by item, to try in place of a search
    starter: Mapping[str, str] = field(default_factory=dict)  # its code, if a repair is sought

    @property
    def item_ids(self) -> list[str]:
        return list(dict.fromkeys(planned.item.id for planned in self.checks))

    def checks_of(self, item: str) -> list[PlannedCheck]:
        """Return those of one item."""
        return [planned for planned in self.checks if planned.item.id == item]

    @cached_property
    def rubric(self) -> Rubric:
        """The points of the checks that are run, and for the record of the manual items."""
        items = [
            self._points_of(item)
            for item in self.assignment.items
            if item.id in self.hashes or (item.manual and self.final)
        ]
        # Only hidden and fresh cases can confirm a repair, so `check` promises nothing for one.
        confirms = self.final or self.seed is not None
        return Rubric(items, self.assignment.slip_costs if confirms else None)

    def _points_of(self, item: Item) -> ItemPoints:
        checks: list[CheckPoints] = [
            {
                "id": check.id,
                "title": check.title,
                "hash": self.hashes[item.id, check.id],
                "points": check.points,
                "gate": percent_of(item.points, check.gate),
                "hints": check.hints,
                "needs": list(check.needs),
                "scores_each_case": check.kind.scores_each_case,
                "hidden": check.kind.hidden,
            }
            for _, check, *_ in self.checks_of(item.id)
        ]
        for points, planned in zip(checks, self.checks_of(item.id), strict=True):
            if planned.check.bonus:
                points["bonus"] = True
        counted = (check["points"] for check in checks if not check.get("bonus"))
        rule: ItemPoints = {
            "id": item.id,
            "title": item.title,
            "hash": self.hashes.get(item.id, ""),
            "points": total(counted) if checks else item.points,
            "checks": checks,
            "manual": item.manual,
            "deductions": list(item.deductions),
        }
        if item.bonus:
            rule["bonus"] = True
        return rule

    def fresh_cases(self, planned: PlannedCheck) -> list[Case]:
        """Return the further cases that a repair of the check must pass."""
        if planned.key not in self._fresh:
            self._fresh[planned.key] = planned.check.kind.fresh_cases(self.seed or "check")
        return self._fresh[planned.key]

    @cached_property
    def _fresh(self) -> dict[Key, list[Case]]:
        return {}

    @cached_property
    def asked(self) -> frozenset[str]:
        """Every word in the roles, the drivers, the given code and the checks' own code."""
        assignment, suffix = self.assignment, language_of(self.assignment).suffix
        files = (pair for check in assignment.checks for pair in check.files.items())
        code = (decode(content) for path, content in files if path.endswith(suffix))
        sources = repr(assignment.roles), *self.drivers, *assignment.given.values(), *code
        words = frozenset(word for source in sources for word in re.findall(r"\w+", source))
        return words.union(*(check.kind.names for check in assignment.checks))

    @cached_property
    def hidden_text(self) -> str:
        """All in the checks that have hidden tests, which no edit that is shown may quote."""
        parts: list[bytes] = []
        for _, check, cases, _ in self.checks:
            if any(case.visibility for case in cases):
                parts += [*check.files.values(), *check.kind.secrets.values()]
                parts.append(repr(check.options).encode())
        return b"\n".join(parts).decode("utf-8", "replace")

    @cached_property
    def boards(self) -> Mapping[str, Board]:
        """The boards of the cases, by name."""
        cases = (case for planned in self.checks for case in planned.cases)
        return {case.name: case.board for case in cases if case.board}

    @cached_property
    def hashes(self) -> Mapping[Key | str, str]:
        """For each check and item, a hash of all in the rubric that can change what it finds."""
        hashes: dict[Key | str, str] = {}
        for planned in self.checks:
            item, check = planned.key
            needs = (hashes.get((item, need), "") for need in planned.check.needs)
            hashes[item, check] = digest(item, check, *needs, *self._inputs(planned))[:16]
            earlier = hashes.get(item, digest(*self.starter.values()))
            hashes[item] = digest(earlier, hashes[item, check], str(planned.urgency))[:16]
        return hashes

    @cached_property
    def hash(self) -> str:
        """A hash of all those."""
        return digest(*self.hashes.values())[:16]

    def _inputs(self, planned: PlannedCheck) -> Iterator[str | bytes]:
        check, kind = planned.check, planned.check.kind
        yield repr((check.options, kind.modules, kind.roles or self.assignment.roles))
        yield from (part for file in check.files.items() for part in file)
        yield repr([(case.name, case.board, self.boards.get(case.name)) for case in planned.cases])
        yield repr([(case.hidden, case.weight, case.visibility) for case in planned.cases])
        yield from kind.settled()
        # Our own kinds read only the parts of a section that their options name.
        words = set(texts(check.options)) if type(kind).__module__.startswith("grader.") else None
        for dump in self._sections:
            if words is None:
                yield repr(dump)
            elif isinstance(dump, dict):
                yield from (repr(dump[name]) for name in sorted(words & dump.keys()))

    @cached_property
    def _sections(self) -> list[object]:
        sections = self.assignment.sections
        return [sections[name].dump(hidden=True) for name in sections if name != "modules"]

    def header(self, arguments: str = "") -> Header:
        """Return a new header for the results."""
        assignment = self.assignment
        header: Header = {
            "format": FORMAT,
            "version": __version__,
            "assignment": assignment.id,
            "title": assignment.title,
            "assignment_hash": digest(
                repr(assignment.dump(hidden=True)),
                repr(assignment.given),
                *assignment.libraries.values(),
                *(
                    part
                    for check in assignment.checks
                    for file in check.files.items()
                    for part in file
                ),
                *(part for check in assignment.checks for part in check.kind.settled()),
            ),
            "max_score": self.rubric.max_score,
            "item_points": {item.id: item.points for item in assignment.items},
            "hidden": self.seed is not None,
            "seed": self.seed,
            "boards": dict(self.boards),
            "arguments": arguments,
            "reveal": assignment.reveal["final" if self.final else "check"],
            "left_out": {
                f"{item.id}.{check.id}": check.points
                for item in assignment.items
                for check in item.checks
                if check.kind.hidden and not self.seed
            },
            "language": assignment.language,
            "manual": {
                item.id: {
                    "title": item.title,
                    "points": item.points,
                    "deductions": [*item.deductions],
                }
                for item in assignment.items
                if item.manual
            },
            "absent": [],
            "missing": [],
            "warnings": [],
        }
        if not self.seed and any(one.check.kind.has_hidden_cases for one in self.checks):
            header["cases_left_out"] = True
        if assignment.slip_costs is not None:
            header["slip_costs"] = assignment.slip_costs
        return header


def make_plan(assignment: Assignment, seed: str | None, unconfined: bool = False) -> Plan:
    """Return the plan for every check. With a seed it has the hidden cases too."""
    prepare_checks(assignment)
    sources, driver_of = _drivers(assignment)
    checks = (
        PlannedCheck(item, check, tuple(check.kind.cases(seed)), driver_of[check.kind])
        for item in assignment.items
        for check in item.checks
    )
    run = tuple(one for one in checks if one.cases)
    starter = starter_code(assignment) if assignment.repair else {}
    return Plan(assignment, seed, run, sources, unconfined, starter=starter)


def starter_code(assignment: Assignment) -> dict[str, str]:
    """Return the source files that students are handed, by their paths."""
    folder = assignment.folders.get("starter")
    return read_submission(folder, assignment).files if folder and folder.exists() else {}


def prepare_checks(assignment: Assignment) -> None:
    """Let each check find its cases, the hidden ones first. Only the instructor's code runs."""
    if not (waiting := [check.kind for check in assignment.checks if check.kind.must_be_prepared]):
        return
    found, folder = Discovery({}), assignment.folders.get("solution")
    if folder and folder.exists():
        solution = read_submission(folder, assignment)
        found = language_of(assignment).discover(solution, assignment).renamed()
    sources, driver_of = _drivers(assignment)
    with one_core(), closing(Runner(assignment, sources, unconfined=True)) as runner:
        for kind in sorted(waiting, key=lambda kind: not kind.hidden):
            with closing(runner.student(found, 0)) as student:
                student.turn_to(kind, kind, driver_of[kind])
                kind.prepare(student)
            kind.prepared = True


def _drivers(assignment: Assignment) -> tuple[tuple[str, ...], dict[CheckKind, int]]:
    """Return the source of each driver, and which of them each check has."""
    driver_of = language_of(assignment).driver_of
    paths = {check.kind: driver_of(check.kind, assignment.language) for check in assignment.checks}
    own = {kind: path.read_text("utf-8") if path else "" for kind, path in paths.items()}
    sources = tuple(sorted(set(own.values())))
    return sources, {kind: sources.index(source) for kind, source in own.items()}


def matching(name: str, keys: list[Key]) -> list[Key]:
    """Return the checks that `item`, `item.check` or `check` names."""
    chosen = [key for key in keys if name in (key[0], ".".join(key))]
    if chosen := chosen or [key for key in keys if name == key[1]]:
        return chosen
    choices = [*(item for item, _ in keys), *map(".".join, keys)]
    raise UsageError(f"There is no item or check '{name}'. {suggest(name, choices)}")


def narrowed(plan: Plan, name: str, with_needs: bool = True) -> Plan:
    """Return the plan with only the checks of that name or of that class, and those they need."""
    checks = {planned.key: planned.check for planned in plan.checks}
    roles = plan.assignment.roles
    of_class = [
        key
        for key, check in checks.items()
        if getattr(roles.get(check.kind.role), "name", "") == name
    ]
    items = {item for item, _ in checks}
    keys = of_class if of_class and name not in items else matching(name, list(checks))
    for item, check in keys if with_needs else ():
        keys += [(item, need) for need in checks[item, check].needs if (item, need) in checks]
    return replace(plan, checks=tuple(planned for planned in plan.checks if planned.key in keys))
