"""One table of a term's students by its assignments, in each format."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from grader.lms.gradebooks.roster import Person
from grader.model.files import file_stem
from grader.model.points import total
from grader.model.results import Header, Summary, to_json
from grader.model.text import one_line
from grader.rubric.term import Term
from grader.views.tables import Cell, as_csv, markdown_table, table

FORMATS = ("text", "markdown", "csv", "json", "html")
_RECENT = 2  # assignments, of which to miss one is to fall behind
_SHARP_DROP = 25  # percentage points


class Standing:
    """One student's term so far."""

    def __init__(self, person: Person, days: int) -> None:
        self.person, self.id = person, one_line(next(iter(person.keys.values()), person.name))
        self.days = self.days_left = days  # free late days
        self.works: dict[str, tuple[Summary, int]] = {}  # by assignment, with the days spent on it


class TermTable(NamedTuple):
    term: Term
    assignments: list[tuple[Header, Path]]  # in order, each with its folder
    students: list[Standing]


def term_report(whole: TermTable, format: str, home: Path) -> str:
    """Return the report. A page's links start from the folder `home`."""
    headers = [header for header, _ in whole.assignments]
    students = [_student(one, headers, whole.term) for one in whole.students]
    assignments = [
        {"id": one["assignment"], "title": one["title"], "max_score": one["max_score"]}
        for one in headers
    ]
    if format == "json":
        return f"{to_json({'format': 1, 'assignments': assignments, 'students': students})}\n"
    if format == "html":
        return _page(whole, assignments, students, home)
    headings, rows = _rows([one["assignment"] for one in headers], students)
    if format == "csv":
        return as_csv([headings, *rows])
    return f"{(markdown_table if format == 'markdown' else table)(rows, headings)}\n"


def _student(standing: Standing, headers: list[Header], term: Term) -> dict[str, Any]:
    """Missing work counts as 0. A score that is not yet fit for the record counts for nothing."""
    entries = {one["assignment"]: _entry(standing, one["assignment"]) for one in headers}
    counted = [
        (header, entry)
        for header, entry in zip(headers, entries.values(), strict=True)
        if not entry["withheld"]
    ]
    earned = total(entry["score"] or 0 for _, entry in counted)
    most = total(header["max_score"] for header, _ in counted)
    student = {
        "id": standing.id,
        "name": one_line(standing.person.name),
        "section": one_line(standing.person.section),
        "assignments": entries,
        "total": earned,
        "out_of": most,
        "percent": round(100 * earned / most, 1) if most else None,
        "late_days_used": standing.days - standing.days_left,
        "late_days_left": standing.days_left,
    }
    signs = list(_signs_of_falling_behind(student, counted, term))
    if signs and standing.days and not standing.days_left:
        signs.append("No late days left.")
    return student | {"behind": signs}


def _entry(standing: Standing, assignment: str) -> dict[str, Any]:
    if assignment not in standing.works:
        nothing = {"submission": None, "score": None, "penalty": 0, "days_late": 0, "late_days": 0}
        return nothing | {"withheld": "", "note": "missing"}
    work, days = standing.works[assignment]
    unknown = "its time is not known" if "time-unknown" in work["open_flags"] else ""
    return {
        "submission": work["id"],
        "score": None if work["withheld"] else work["score"],
        "penalty": work["penalty"],
        "days_late": work["days_late"],
        "late_days": days,
        "withheld": work["withheld"],
        "note": work["withheld"].partition(" (")[0].lower() or unknown,
    }


def _signs_of_falling_behind(
    student: dict[str, Any], counted: list[tuple[Header, dict[str, Any]]], term: Term
) -> Iterator[str]:
    missing = [id for id, entry in student["assignments"].items() if entry["submission"] is None]
    if missing[1:] or set(missing) & set(list(student["assignments"])[-_RECENT:]):
        yield f"Nothing handed in for {', '.join(missing)}."
    if student["out_of"] and 100 * student["total"] < term.behind * student["out_of"]:
        yield f"Under {term.behind}% in all."
    scored = [
        (header["assignment"], 100 * entry["score"] / header["max_score"])
        for header, entry in counted
        if header["max_score"] and entry["score"] is not None
    ]
    if earlier := [min(percent, 100) for _, percent in scored[:-1]]:
        (id, latest), usual = scored[-1], sum(earlier) / len(earlier)
        if latest <= usual - _SHARP_DROP:
            yield f"Down to {latest:.0f}% in {id}, from an average of {usual:.0f}%."


def _rows(ids: list[str], students: list[dict[str, Any]]) -> tuple[list[str], list[list[Cell]]]:
    """Return the headings and a row for each student. Columns that nobody needs are left out."""
    about = ["id", *(key for key in ("name", "section") if any(one[key] for one in students))]
    sums = ["total", "out_of", "percent"]
    if any(one["late_days_used"] or one["late_days_left"] for one in students):
        sums += ["late_days_used", "late_days_left"]
    rows = [
        [
            *(one[key] for key in about),
            *(entry["score"] for entry in one["assignments"].values()),
            *(one[key] for key in sums),
            "; ".join(f"{id}: {e['note']}" for id, e in one["assignments"].items() if e["note"]),
        ]
        for one in students
    ]
    return ["student", *about[1:], *ids, *(key.replace("_", " ") for key in sums), "notes"], rows


def _page(
    whole: TermTable, assignments: list[dict[str, Any]], students: list[dict[str, Any]], home: Path
) -> str:
    from grader.views.page import page  # Jinja2 is slow to import

    folders = {
        header["assignment"]: quote(Path(os.path.relpath(folder, home)).as_posix())
        for header, folder in whole.assignments
    }
    behind = [one for one in students if one["behind"]]
    return page(
        "term.html",
        "class.js",
        term=whole.term,
        assignments=assignments,
        students=students,
        behind=sorted(behind, key=lambda one: (one["percent"] is None, one["percent"])),
        has_days=any(one.days for one in whole.students),
        sections=any(one["section"] for one in students),
        folders=folders,
        feedback=lambda id, work: f"{folders[id]}/feedback/{quote(file_stem(work))}.html",
    )
