"""Puts an assignment's dates into a folder's facts, from `grade` or again from `term`."""

import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from grader.commands.term_owners import person_called, roster_of
from grader.course.course import Course
from grader.course.folder import Facts, Folder, StoredRubric
from grader.course.students import absent_in, as_enrolled, identities_of
from grader.lms.gradebooks.candidates import Candidates
from grader.model.facts import Work
from grader.model.node import Node
from grader.model.people import People
from grader.rubric.extends import read_extended
from grader.rubric.late import read_dates
from grader.rubric.load import FORMAT
from grader.rubric.term import Term


def path_from(folder: Folder, file: Path) -> str:
    """Return how a folder's facts name a file, so that the two can be moved together."""
    return Path(os.path.relpath(file.resolve(), folder.path.resolve())).as_posix()


def assignment_file(folder: Folder, facts: Facts) -> Path | None:
    """Return the file by which a term's folder was last graded, if it is still there."""
    path = (folder.path.resolve() / facts["rubric"].get("file", "")).resolve()
    return Path(os.path.relpath(path)) if path.is_file() else None


def with_dates(rubric: StoredRubric, late: Node | None, reveal: datetime | None) -> StoredRubric:
    """Return the rubric with this late policy, and this time for showing hidden cases."""
    rubric = rubric.copy()
    rubric["late"] = late.plain() if late else None
    rubric.pop("reveal_hidden", None)
    if reveal:
        rubric["reveal_hidden"] = reveal.isoformat()
    return rubric


def with_todays_dates(course: Course, term: Term) -> Course:
    """Return the class with the dates that its assignment has now. Nothing is written."""
    facts, file = course.facts, assignment_file(course.folder, course.facts)
    root = file and read_extended(file, FORMAT)
    if not root or root.get("id", "").text() != course.header["assignment"]:
        return course
    keys = root.mapping()
    late, reveal = read_dates(keys.get("late"), keys.get("reveal_hidden"), term.zones)
    if (rubric := with_dates(facts["rubric"], late, reveal)) == facts["rubric"]:
        return course
    require_known_names(late, facts["works"], facts, term)
    earlier = {
        name: own | {"late": rubric["late"]} if own["late"] == facts["rubric"]["late"] else own
        for name, own in facts["earlier_rubrics"].items()
    }
    return Course(course.folder, facts | {"rubric": rubric, "earlier_rubrics": earlier})


def require_known_names(
    late: Node | None, works: Iterable[Work], facts: Facts, term: Term | None
) -> None:
    """Refuse a name that two submissions have. In a term, refuse an extension for nobody."""
    if not late:
        return
    extensions, times = (late.get(key, {}).mapping() for key in ("extensions", "times"))
    people = People(identities_of({work["id"]: as_enrolled(work) for work in works}))
    for name in (*extensions, *times):
        if people.find(name)[1:]:
            raise late.error(people.problem(name))
    if not term:
        return
    absent = People(absent_in(facts["header"]))
    others = (name for name in extensions if name not in term.matches)
    if unknown := [name for name in others if not (people.find(name) or absent.find(name))]:
        candidates = Candidates(roster_of(term), {})
        for name in unknown:
            person_called(name, extensions[name], candidates)
