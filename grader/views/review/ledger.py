"""A results folder with its marks applied. Only the students whose marks have changed cost time.

`results.json` is written first, then the feedback, then the index. An index that is not of the
present `results.json` shows that a run was cut short, and everything is written again.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from grader import __version__
from grader.course.by_hand import Maxima
from grader.course.folder import Store, read_json
from grader.model.files import digest, write_whole
from grader.model.flags import NO_SUBMISSION
from grader.model.people import People
from grader.model.results import Header, Result, Results, Summary, to_json
from grader.running.results_file import ResultsFile, Span, stamp_of, write_results
from grader.views.review.adjustments import final_result, signature
from grader.views.review.class_marks import ClassMarks
from grader.views.summary import summarise
from grader.views.writing import remove_feedback, write_class, write_feedback

_CLASS_FORMATS = ("html", "csv")
_STUDENT_FORMATS = ("full", "html")
_WORTH_A_WORKER = 50  # students; each worker must load the templates for itself


class Ledger:
    def __init__(self, store: Store) -> None:
        self.store, self._file = store, ResultsFile(store.results_file)
        self.header = self._file.header
        index: Any = read_json(store.index_file)
        self._whole = isinstance(index, dict) and index.get("of") == _version_of(store)
        rows = (
            index["rows"] if self._whole else [(summarise(r), at) for r, at in self._file.results()]
        )
        self.students: dict[str, Summary] = {summary["id"]: summary for summary, _ in rows}
        self._spans: dict[str, Span] = {summary["id"]: span for summary, span in rows}
        self._changed: dict[str, Result] = {}  # since results.json was written
        numbers = numbered(self.students, self.students)  # for results that are older than numbers
        for id, summary in self.students.items():
            summary["number"] = numbers[id]
        handed_in = (one for one in self.students.values() if NO_SUBMISSION not in one["flags"])
        identities = {one["id"]: one["identity"] for one in handed_in}
        self.marks = ClassMarks(store, self.maxima_for(self.header), identities)

    @property
    def is_outdated(self) -> bool:
        """Whether another command has replaced the results since they were read."""
        return stamp_of(self._file.path) != self._file.stamp

    def maxima_for(self, header: Header) -> Maxima:
        """Return what the overrides were out of, for results with this header or a newer one."""
        changes = (change for one in self.students.values() for change in one["overrides"])
        applied = {change["id"]: change["out_of"] for change in changes if "out_of" in change}
        return Maxima(header, self.header, applied)

    def refresh(self) -> None:
        """Apply the marks as they now stand, in memory."""
        if not self.marks.refresh():
            return
        for id, one in list(self.students.items()):
            if NO_SUBMISSION in one["flags"] and id not in self.marks.absent:
                del self.students[id]
        for result in self.marks.absent_results(self.header):
            if result["id"] not in self.students:
                self._apply(result)
        for id, one in self.students.items():
            marks = self.marks.by_student.get(id, [])
            if signature(marks) != one["marks"] or (one["overrides"] and not marks):
                self._apply(self.result(id))

    def _apply(self, result: Result) -> None:
        id = result["id"]
        if not (number := id in self.students and self.students[id]["number"]):
            number = numbered([id], self.students)[id]
        marks = self.marks.by_student.get(id, [])
        self._changed[id] = final_result(result, self.header, marks, self.store.source)
        self._changed[id]["number"] = number
        self.students[id] = summarise(self._changed[id])

    def find(self, name: str) -> str:
        """Return the id of the student who is known by this name."""
        return People({id: one["identity"] for id, one in self.students.items()}).one(name)

    def result(self, id: str) -> Result:
        """Return one student's result."""
        return self._changed.get(id) or json.loads(next(self._lines([id])))

    def results(self) -> Results:
        """Return the whole class's."""
        ids, summaries = list(self.students), list(self.students.values())
        return Results(self.header, lambda: map(json.loads, self._lines(ids)), summaries)

    def _lines(self, ids: list[str]) -> Iterator[bytes]:
        stored = self._file.lines_at(self._spans[id] for id in ids if id not in self._changed)
        for id in ids:
            yield to_json(self._changed[id]).encode() if id in self._changed else next(stored)
        next(stored, None)  # which closes the file: Windows cannot replace one that is open

    def write_feedback(self, ids: Iterable[str]) -> None:
        """Write these students' feedback."""
        _write_feedback(self.store, self.header, map(self.result, ids))

    def save(self, everything: bool = False) -> None:
        """Bring the folder's files up to date with the marks. The caller holds its lock."""
        self.refresh()
        gone, changed = (
            self._spans.keys() - self.students.keys(),
            self._changed.keys() & self.students.keys(),
        )
        _remove_feedback(self.store, gone)
        if gone or changed:
            spans = write_results(self._file.path, self.header, self._lines(list(self.students)))
            self._file, self._changed = ResultsFile(self._file.path), {}
            self._spans = dict(zip(self.students, spans, strict=True))
        self.write_feedback(changed if self._whole and not everything else self.students)
        if gone or changed or not self._whole:
            _write_index(self.store, self.students.values(), self._spans.values())
            self._whole = True
        for name in _CLASS_FORMATS:
            write_class(self.results(), self.store.folder, name)


@contextmanager
def open_ledger(store: Store) -> Iterator[Ledger]:
    """Yield the results with the marks applied. Other runs stay out, unless it is read-only."""
    ResultsFile(store.results_file)  # so that no lock is made in a folder that is not ours
    with store.locked() if store.writable else nullcontext():
        ledger = Ledger(store)
        ledger.refresh()
        yield ledger


def publish(
    store: Store, header: Header, results: Iterable[Result], before: Iterable[str], jobs: int
) -> Ledger:
    """Replace the folder's results, which were those of the students `before`, and its reports."""
    from grader.running.pool import local_pool  # slow to import, and only `grade` needs it

    summaries: list[Summary] = []

    def lines() -> Iterator[bytes]:
        for result in results:
            summaries.append(summarise(result))
            yield to_json(result).encode()

    spans = write_results(store.results_file, header, lines())
    _remove_feedback(store, set(before) - {one["id"] for one in summaries})
    jobs = min(jobs, 1 + len(summaries) // _WORTH_A_WORKER)
    with local_pool(jobs) as (pool, _):
        for task in [pool.submit(_write_share, store, part, jobs) for part in range(jobs)]:
            task.result()
    _write_index(store, summaries, spans)
    ledger = Ledger(store)
    ledger.save()
    return ledger


def numbered(ids: Iterable[str], earlier: dict[str, Summary]) -> dict[str, int]:
    """Return each student's number: the one that they had, or else a new one, in hash order."""
    had = {id: number for id, one in earlier.items() if (number := one["number"])}
    numbers = {id: had[id] for id in ids if id in had}
    if new := sorted(set(ids) - numbers.keys(), key=digest):
        people = People({id: earlier[id]["identity"] for id in had.keys() - numbers.keys()})
        last, taken = max(had.values(), default=0), set(numbers.values())
        for id in new:
            renamed = people.find(id)
            if len(renamed) == 1 and had[renamed[0]] not in taken:
                numbers[id] = had[renamed[0]]
            else:
                numbers[id] = last = last + 1
            taken.add(numbers[id])
    return numbers


def _version_of(store: Store) -> list[object]:
    return [__version__, *stamp_of(store.results_file)]


def _write_index(store: Store, summaries: Iterable[Summary], spans: Iterable[Span]) -> None:
    index = {"of": _version_of(store), "rows": list(zip(summaries, spans, strict=True))}
    write_whole(store.index_file, json.dumps(index, separators=(",", ":")))


def _write_share(store: Store, part: int, parts: int) -> None:
    file = ResultsFile(store.results_file)
    _write_feedback(store, file.header, (result for result, _ in file.results(part, parts)))


def _write_feedback(store: Store, header: Header, results: Iterable[Result]) -> None:
    write_feedback(header, results, store.folder / "feedback", _STUDENT_FORMATS)


def _remove_feedback(store: Store, ids: Iterable[str]) -> None:
    for id in ids:
        remove_feedback(store.folder / "feedback", id, _STUDENT_FORMATS)
