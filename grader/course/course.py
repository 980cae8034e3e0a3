"""A class's facts, with each decision given to the student whom it names."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path

from grader.course.by_hand import read_matches, read_overrides
from grader.course.folder import Facts, Folder
from grader.course.logs import Logs
from grader.course.rubrics import (
    earlier_rubric,
    hidden_until,
    how_outdated,
    late_policy,
    restore_boards,
)
from grader.course.students import (
    absent_in,
    as_enrolled,
    as_matched,
    flag_copies,
    identities_of,
    matches_in,
    numbered,
)
from grader.course.upgrade import has_results, upgraded
from grader.model.decisions import Decision, problem_with, standing
from grader.model.errors import UsageError
from grader.model.facts import Rubric, Work, bare_work, no_runs
from grader.model.files import digest, stamp_of
from grader.model.flags import GRADER_FAULT, NO_SUBMISSION, NO_WORK
from grader.model.lateness import LatePolicy
from grader.model.people import People, fold
from grader.model.results import Header, Identity, Result
from grader.model.text import one_line
from grader.scoring import grade


def facts_in(folder: Folder) -> Facts | None:
    """Return the facts of a folder that any release wrote, if its class has been graded."""
    return folder.facts() or upgraded(folder)


def read_course(path: Path) -> "Course":
    """Return the class in a results folder."""
    folder = Folder(path)
    stamp = stamp_of(folder.works_file)
    return Course(folder, facts_in(folder) or _not_graded(folder), stamp)


@contextmanager
def open_course(path: Path) -> Iterator["Course"]:
    """Yield the class in a results folder. Other runs stay out, unless it is read-only."""
    folder = Folder(path)
    if not (folder.works_file.exists() or has_results(folder)):  # no lock goes in any other folder
        _not_graded(folder)
    with folder.locked() if folder.writable else nullcontext():
        yield read_course(path)


def _not_graded(folder: Folder) -> Facts:
    raise UsageError(
        f"{folder.path}: it holds no graded class. Name the folder that `grade` wrote."
    )


class Course:
    works: dict[str, Work]  # by id, with those who have a score but handed in nothing
    people: People  # finds any of those
    decisions: dict[str, list[Decision]]  # by id, with those that have been removed
    matches: dict[str, list[Decision]]  # those that stand, by id
    header: Header

    def __init__(self, folder: Folder, facts: Facts, read_at: tuple[int, ...] = ()) -> None:
        """`read_at` is the stamp of the file that holds these facts, if one does."""
        self.folder, self.facts, self.read_at = folder, facts, read_at
        self.logs = Logs(folder.logs)
        self.all: list[Decision] = []
        self.decisions, self.matches = {}, {}
        self.on_roster = absent_in(facts["header"])
        self._enrolled = {work["id"]: as_enrolled(work) for work in facts["works"]}
        flag_copies(self._enrolled)
        for work in self._enrolled.values():
            work["flags"] += how_outdated(work, facts) if "rubric" in work else []
        self._unmatched = People(identities_of(self._enrolled))
        self._handed_in: dict[str, Work] = {}
        self._stamps: dict[str, str] = {}
        self._files: object = None
        self._has_free_days = False
        until = hidden_until(facts)
        self._reveals = bool(until and until < datetime.now(timezone.utc))
        self._typed: tuple[object, list[Decision]] = None, []
        self.refresh()

    @property
    def is_outdated(self) -> bool:
        """Whether another command has replaced the facts since they were read."""
        return stamp_of(self.folder.works_file) != self.read_at

    @property
    def late(self) -> LatePolicy | None:
        """Today's late policy."""
        return self._rubric.late

    def reveal_hidden(self) -> None:
        """Put the hidden cases that failed into the feedback that is made from now on."""
        self._reveals = self.header["hidden_revealed"] = True

    def refresh(self) -> None:
        """Read the decisions again, if any file of them has changed."""
        folder = self.folder
        typed = stamp_of(folder.overrides_file), stamp_of(folder.matches_file)
        files = typed, [(path, stamp_of(path)) for path in self.logs.paths]
        if files == self._files:
            return
        if typed != self._typed[0]:
            facts = self.facts
            overrides = read_overrides(folder.overrides_file, facts["applied"], [facts["header"]])
            self._typed = typed, [*overrides.values(), *read_matches(folder.matches_file)]
        self.all = sorted([*self._typed[1], *self.logs.read()], key=lambda one: one["time"])
        self._assign_decisions()
        self._files = files

    def decide(self, decisions: Sequence[Decision]) -> None:
        """Add one author's new decisions to their log, if all of them make sense."""
        for decision in decisions:
            if problem := problem_with(decision, self.header):
                raise UsageError(problem)
        if decisions:
            self.logs.add(decisions)
            self.refresh()

    def standing(self, id: str) -> list[Decision]:
        """Return the decisions about a student that have not been removed."""
        return standing(self.decisions.get(id, []))

    def result(self, id: str, with_more: Iterable[Decision] = ()) -> Result:
        """Return one student's result, or what it would be with more decisions."""
        work, decisions = self.works[id], [*self.decisions.get(id, []), *with_more]
        runs = self.folder.runs(work["runs"]) if "runs" in work else no_runs()
        if runs is None:
            reason = f"facts/runs/{work['runs']}.json is missing or damaged. Run `grade` again."
            runs = no_runs((GRADER_FAULT, reason))
        at_lines = any("anchor" in decision for decision in decisions)
        files = self.folder.sources.code(work["hash"]) if at_lines else None
        result = grade(work, runs, decisions, rubric := self._rubric_of(work), files)
        if rubric.late is not self.late:  # an older release stored the penalty, but no deadline
            result.pop("days_late", None)
            result.pop("due", None)
            result.pop("handed_in", None)
        result["number"] = self.numbers[id]
        if "rubric" in work:
            restore_boards(result, work, self.facts)
        return result

    def stamp(self, id: str) -> str:
        """Return a hash of all that is the student's own in what their result is made from."""
        if id not in self._stamps:
            work, late = self.works[id], self._rubric.late
            own = late and (late.extensions.get(id), late.times.get(id), late.has_free_days)
            about = work, self.decisions.get(id), self.numbers[id], repr(own)
            self._stamps[id] = digest(json.dumps(about))[:16]
        return self._stamps[id]

    def _assign_decisions(self) -> None:
        matches = matches_in(self.all, self._unmatched, self.facts["former"])
        has_free_days = any(one["kind"] == "late-days" for one in self.all)
        if (matches, has_free_days) != (self.matches, self._has_free_days) or not self._handed_in:
            self.matches, self._has_free_days = matches, has_free_days
            self._match()
        named = {name: self._id_of(name) for name in {one["student"] for one in self.all}}
        absent = self._absent(named)
        missing = People(identities_of(absent))
        decisions: dict[str, list[Decision]] = defaultdict(list)
        strays: dict[str, None] = {}
        for one in self.all:
            name = one["student"]
            if len(ids := named[name] or missing.find(name)) == 1:
                decisions[ids[0]].append(one)
            elif name not in self.facts["former"] and one["kind"] not in ("match", "late-days"):
                strays[one["id"]] = None
        for id in {*decisions, *self.decisions}:
            if decisions.get(id) != self.decisions.get(id) or id in absent:
                self._stamps.pop(id, None)
        self.decisions, self.works = dict(decisions), self._handed_in | absent
        self.people = People(identities_of(self.works)) if absent else self._matched
        self.numbers = numbered(absent, self.facts["numbers"])
        self._warn_of_what_does_not_count(strays)

    def _warn_of_what_does_not_count(self, strays: Collection[str]) -> None:
        """`strays` are the ids of decisions about nobody who is here."""
        stand = standing(self.all)
        lost = (one for one in stand if one["id"] in strays)
        names = dict.fromkeys(one["student"] for one in lost if one["kind"] != "remove")
        self.warnings = [*self.logs.warnings, *map(self._stray_warning, names)]
        ids_that_stand = {one["id"] for one in stand}
        self.warnings += [
            f"overrides.yaml: the {one['score']} for '{one_line(one['student'])}' was taken back, "
            "so it does not count. Delete the entry, or reword its reason to set it again."
            for one in self._typed[1]
            if one["kind"] == "score" and one["id"] not in ids_that_stand
        ]
        self.header = self.facts["header"].copy()
        self.header["warnings"] = [*self.warnings, *self._late_warnings, *self.header["warnings"]]
        if self._reveals:
            self.reveal_hidden()

    def _match(self) -> None:
        """Take in the matches. They give students more ids, which an extension may name."""
        self._handed_in = {
            id: as_matched(work, self.matches.get(id, [])) for id, work in self._enrolled.items()
        }
        identities = identities_of(self._handed_in)
        self._matched, self._stamps = People(identities), {}
        stored, late = self.facts["rubric"], late_policy(self.facts["rubric"])
        if late and (self._has_free_days or stored.get("has_free_days")):
            late = replace(late, has_free_days=True)
        absent = People(self.on_roster)
        self._late_warnings = late.warnings(self._matched, absent, identities) if late else []
        self._rubric = Rubric(
            stored["items"], stored["slip_costs"], late and late.by_submission(self._matched)
        )

    def _id_of(self, name: str) -> list[str]:
        return self._matched.find(self.facts["former"].get(name) or name)

    def _absent(self, named: Mapping[str, list[str]]) -> dict[str, Work]:
        """Return an empty work for each person who has a final score but handed in nothing."""
        on_roster, absent = People(self.on_roster), dict[str, Identity]()
        for one in standing(self.all):
            name = one["student"]
            pruned = name in self.facts["former"] and not one.get("absent")
            if one["kind"] == "score" and "item" not in one and not (named[name] or pruned):
                if len(listed := on_roster.find(name)) == 1:
                    absent[listed[0]] = self.on_roster[listed[0]]
                elif one.get("absent") and fold(name) not in map(fold, absent):
                    absent[name] = {}
        return {
            id: bare_work(id, NO_WORK) | {"identity": who, "flags": [(NO_SUBMISSION, "")]}
            for id, who in absent.items()
        }

    def _stray_warning(self, name: str) -> str:
        if self._matched.find(name):
            return f"An override or mark counts for nobody: {self._matched.problem(name)}"
        return (
            f"An override or mark names '{one_line(name)}', who has no submission. "
            f"{self._matched.advice(name)}"
        )

    def _rubric_of(self, work: Work) -> Rubric:
        return earlier_rubric(work, self.facts, self._rubric) if "rubric" in work else self._rubric
