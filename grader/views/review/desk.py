"""One reviewer at a results folder: whom they see, under what names, and how they save."""

from collections.abc import Callable, Iterable
from pathlib import Path

from grader.course.course import Course, read_course
from grader.course.sources import HANDED_OUT
from grader.course.students import identities_of
from grader.model.decisions import Change, Decision, made
from grader.model.errors import UsageError
from grader.model.files import stamp_of
from grader.model.flags import NO_SUBMISSION
from grader.model.results import Summary
from grader.views.index import Index
from grader.views.publishing import rewrite_feedback
from grader.views.review.names import Names, is_named
from grader.views.review.queues import queues_of
from grader.views.similarity.found import Found, read_found

Changes = Iterable[tuple[Summary, Change]]


class Desk:
    def __init__(self, path: Path, author: str, part: tuple[int, int], hide_names: bool) -> None:
        self.path, self.author, self.part, self.hide_names = path, author, part, hide_names
        self.trail: list[tuple[str, int]] = []  # each queue and student that was left with "Next"
        self._open()
        self.refresh()

    def _open(self) -> None:
        course = read_course(self.path)
        self._names = _names_in(course) if self.hide_names else None
        self._masks: dict[tuple[str, ...], Callable[[str], str]] = {}
        self._found_at: object = None
        self.course, self._index = course, Index(course)

    def refresh(self) -> None:
        """Take in what other reviewers and other commands have done."""
        if self.course.is_outdated:
            self._open()
        self.course.refresh()
        self.students = self._index.summaries()
        if (stamp := stamp_of(self.course.folder.similar_file)) != self._found_at:
            self.found: Found | None = read_found(self.course.folder)
            self._found_at = stamp

    @property
    def own_part(self) -> list[Summary]:
        """The students of this reviewer's part. With names hidden, their order tells nothing."""
        part, parts = self.part
        own = [one for one in self.students.values() if one["number"] % parts == part % parts]
        return sorted(own, key=lambda one: one["number"]) if self.hide_names else own

    def in_the_class(self, queue: str) -> list[Summary]:
        """Return all who are in a queue, in any part."""
        return [one for one in self.students.values() if queue in queues_of(one)]

    def student(self, number: int) -> Summary | None:
        """Return the student of that number, in any part."""
        return next((one for one in self.students.values() if one["number"] == number), None)

    def name(self, id: str) -> str:
        """Return what to call a student, or other work that they were compared with."""
        if not self.hide_names:
            return id
        return f"Student {self.students[id]['number']}" if id in self.students else "Other work"

    def mask(self, ids: Iterable[str] = ()) -> Callable[[str], str]:
        """Return a function that blots names out of a text about these students, if need be."""
        if not self._names:
            return str
        works = self.course.works
        if (owners := tuple(ids)) not in self._masks:
            known = ((id, works[id]["identity"] if id in works else {}) for id in owners)
            self._masks[owners] = self._names.mask(known)
        return self._masks[owners]

    def decisions(self, batch: str, changes: Changes) -> list[Decision]:
        """Return changes that belong together as this author's decisions."""
        return [
            made(
                f"{batch}-{at}",
                self.author,
                student["id"],
                student["hash"],
                change | {"batch": batch},
            )
            for at, (student, change) in enumerate(changes)
        ]

    def has_saved(self, batch: str) -> bool:
        """Return whether the page is trying again what has been done."""
        return any(one.get("batch") == batch for one in self.course.all)

    def save(self, decisions: list[Decision]) -> str:
        """Store them, then rewrite the feedback. Return "", or why that is not up to date."""
        self.course.decide(decisions)
        try:
            self.refresh()
            rewrite_feedback(
                self.course, {one["student"] for one in decisions} & self.students.keys()
            )
        except (UsageError, OSError) as error:
            cause = self.mask(one["student"] for one in decisions)(str(error))
            return f" It counts, but the feedback is not up to date until `export` is run. {cause}"
        return ""


def _names_in(course: Course) -> Names:
    """A roster may lack one or two, who are then hidden by their ids and the names left over."""
    identities, absent = identities_of(course.works), course.header["absent"]
    unknown = [
        id
        for id, work in course.works.items()
        if not (
            is_named(work["identity"])
            or {NO_SUBMISSION, "unknown-owner"} & dict(work["flags"]).keys()
        )
    ]
    roster = any(is_named(who) and "keys" in who for who in (*identities.values(), *absent))
    if unknown and not roster:
        raise UsageError(
            f"{course.folder.path}: the download does not give {len(unknown)} of the students' "
            "names, so they cannot be hidden. Run `grade` again with --roster and a file that has "
            "a column of names, or leave out --hide-names."
        )
    handed_out = "\n".join((course.folder.sources.code(HANDED_OUT) or {}).values())
    return Names([*identities.items(), *(("", who) for who in absent)], handed_out)
