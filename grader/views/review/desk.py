"""One reviewer at a results folder: whom they see, under what names, and how they save."""

import re
import secrets
from collections.abc import Callable, Iterable
from typing import Any

from grader.course.folder import Store, read_json
from grader.course.logs import HASH_LENGTH, Mark, now, standing
from grader.model.results import Summary
from grader.views.review.ledger import Ledger
from grader.views.review.queues import queues_of
from grader.views.similarity.comparing import pairs_file
from grader.views.similarity.ranking import Pair

_HIDDEN = "\u2592" * 3


class Desk:
    def __init__(self, store: Store, author: str, part: tuple[int, int], hide_names: bool) -> None:
        self.store, self.author, self.part, self.hide_names = store, author, part, hide_names
        self.ledger = Ledger(store)
        self.pairs: list[Pair] | None = None
        self.refresh()

    def refresh(self) -> None:
        """Take in what other reviewers and other commands have done."""
        if self.ledger.is_outdated:
            self.ledger, self.pairs = Ledger(self.store), None
        self.ledger.refresh()

    @property
    def share(self) -> list[Summary]:
        """The students of this reviewer's part. With names hidden, their order tells nothing."""
        part, parts = self.part
        own = [s for s in self.ledger.students.values() if number_of(s) % parts == part % parts]
        return sorted(own, key=number_of) if self.hide_names else own

    def queue(self, name: str) -> list[Summary]:
        """Return those of the share who are in a queue."""
        return [student for student in self.share if name in queues_of(student)]

    def student(self, number: int) -> Summary | None:
        """Return the student of that number, in any part."""
        return next((s for s in self.ledger.students.values() if s["number"] == number), None)

    def name(self, id: str) -> str:
        """Return what to call a student, or other work that they were compared with."""
        student = self.ledger.students.get(id)
        if self.hide_names:
            return f"Student {student['number']}" if student else "Other work"
        return id

    def mask(self, ids: Iterable[str]) -> Callable[[str], str]:
        """Return a function that blots these students' names and ids out of a text, if need be."""
        known: list[str] = []
        for id in ids if self.hide_names else ():
            who = self.ledger.students[id]["identity"] if id in self.ledger.students else {}
            known += [id, who.get("name", ""), who.get("lms_id", ""), *who.get("keys", [])]
            known += [text for member in who.get("members", []) for text in member.values()]
        parts = (re.split(r"[\W_]+", text.partition("@")[0]) for text in known)
        words = {*known, *(word for some in parts for word in some)}
        listed = sorted((word for word in words if len(word) > 2), key=len, reverse=True)
        pattern = re.compile(rf"(?i)(?<![^\W_])({'|'.join(map(re.escape, listed))})(?![^\W_])")
        return (lambda text: pattern.sub(_HIDDEN, text)) if listed else str

    def similar_pairs(self) -> list[Pair]:
        """Return the pairs that `similar` has found, as far as the work is still the same."""
        stored: Any = read_json(pairs_file(self.store))
        pairs = stored["pairs"] if stored else self.pairs or []
        students = self.ledger.students
        return [
            pair
            for pair in pairs
            if all(
                id not in students or students[id]["hash"] == hash
                for id, hash in zip(pair["students"], pair["hashes"], strict=True)
            )
        ]

    def marks_of(self, student: Summary) -> list[Mark]:
        """Return the marks that stand."""
        return standing(self.ledger.marks.by_student.get(student["id"], []))

    def save(self, batch: str, changes: Iterable[tuple[Summary, dict[str, Any]]]) -> None:
        """Store marks that belong together, then rewrite the feedback of those they concern."""
        marks: list[Any] = [
            {
                **{"id": f"{batch}-{at}", "student": student["id"], "author": self.author},
                **{"time": now(), "submission": student["hash"][:HASH_LENGTH], "batch": batch},
                **change,
            }
            for at, (student, change) in enumerate(changes)
        ]
        if not any(mark.get("batch") == batch for mark in self.ledger.marks.all):  # a second try
            self.ledger.marks.files.add(marks)
        self.ledger.refresh()
        self.ledger.write_feedback(
            {mark["student"] for mark in marks} & self.ledger.students.keys()
        )

    def undo(self) -> list[Summary]:
        """Take back this author's last action, and return the students whom that concerns."""
        owners = {m["id"]: id for id, marks in self.ledger.marks.by_student.items() for m in marks}
        own = [
            mark
            for mark in standing(self.ledger.marks.all)
            if mark["author"] == self.author and "batch" in mark and not mark.get("undo")
            if mark["id"] in owners
        ]
        last = [mark for mark in own if mark["batch"] == own[-1]["batch"]]
        changes = [
            (
                self.ledger.students[owners[mark["id"]]],
                {"kind": "remove", "replaces": [mark["id"]], "undo": True},
            )
            for mark in last
        ]
        if changes:
            self.save(secrets.token_hex(8), changes)
        return [student for student, _ in changes]


def number_of(student: Summary) -> int:
    return student["number"] or 0
