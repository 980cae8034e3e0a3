"""All the marks in a results folder, given to the students whom they name."""

from collections.abc import Iterable, Mapping

from grader.course.by_hand import Maxima, read_overrides
from grader.course.folder import Store
from grader.course.logs import Mark, MarkFiles
from grader.model.flags import NO_SUBMISSION, NO_WORK
from grader.model.people import People
from grader.model.results import Header, Identity, Result
from grader.model.text import one_line
from grader.running.results_file import stamp_of


class ClassMarks:
    def __init__(self, store: Store, maxima: Maxima, identities: Mapping[str, Identity]) -> None:
        self.files, self.maxima = MarkFiles(store.marks_folder), maxima
        self.people = People(identities)
        self.on_roster = {one["keys"][0]: one for one in maxima.header.get("absent", [])}
        self.all: list[Mark] = []
        self.by_student: dict[str, list[Mark]] = {}
        self.absent: dict[str, Identity] = {}  # those who have a score, but no submission
        self.warnings: list[str] = []
        self._overrides_file = store.overrides_file
        self._overrides: list[Mark] = []
        self._stamps: list[object] = [None, None]

    def refresh(self) -> bool:
        """Read the files again if any has changed, and return whether one has."""
        overrides = self._overrides_file.exists() and stamp_of(self._overrides_file)
        stamps: list[object] = [overrides, [(path, stamp_of(path)) for path in self.files.paths]]
        if stamps == self._stamps:
            return False
        if overrides != self._stamps[0]:
            self._overrides = read_overrides(self._overrides_file, self.maxima)
        marks = {mark["id"]: mark for mark in self.files.read()}.values()
        self.all = sorted([*self._overrides, *marks], key=lambda mark: mark["time"])
        self._share_out(self.all)
        self._stamps = stamps
        return True

    def _share_out(self, marks: list[Mark]) -> None:
        self.by_student, self.absent = {}, {}
        missing = People(self.on_roster)
        for mark in marks:
            name = mark["student"]
            if mark["kind"] == "score" and not self.people.find(name):
                if len(listed := missing.find(name)) == 1:
                    self.absent[listed[0]] = self.on_roster[listed[0]]
                elif mark.get("absent") and not People(self.absent).find(name):
                    self.absent[name] = {}
        absent = People(self.absent)
        strays: dict[str, None] = {}
        for mark in marks:
            if len(ids := self.people.find(mark["student"]) or absent.find(mark["student"])) == 1:
                self.by_student.setdefault(ids[0], []).append(mark)
            else:
                strays[mark["student"]] = None
        self.warnings = self.files.warnings + list(map(self._stray_warning, strays))

    def _stray_warning(self, name: str) -> str:
        if self.people.find(name):
            return f"An override or mark counts for nobody: {self.people.problem(name)}"
        return (
            f"An override or mark names '{one_line(name)}', who has no submission. "
            f"{self.people.advice(name)}"
        )

    def absent_results(self, header: Header) -> Iterable[Result]:
        """Return an empty result for each student who has a score but handed in nothing."""
        return [
            {
                "id": id,
                "score": None,
                "max_score": header["max_score"],
                "raw_score": None,
                "penalty": 0,
                "penalty_percent": 0,
                "flags": [NO_SUBMISSION],
                "notes": [],
                "remarks": [],
                "overrides": [],
                "identity": identity,
                "hash": NO_WORK,
                "guards": [],
                "python": "",
                "items": [],
                "reasons": {},
            }
            for id, identity in self.absent.items()
        ]
