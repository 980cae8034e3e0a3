"""Feedback in the forms that an LMS takes back: a zip of files, or a short comment."""

import io
import zipfile
from collections.abc import Sequence

from grader.course.course import Course
from grader.lms.system import System
from grader.model.errors import UsageError
from grader.model.results import Header, Result, Summary
from grader.model.student_view import for_student
from grader.model.text import one_line, plural
from grader.views.by_hand import decisions, item_points
from grader.views.findings import is_penalised, late_days_note, score_line
from grader.views.summary import mistake_name, mistakes_in
from grader.views.writing import student_format

_LONGEST_COMMENT = 900


def feedback_zip(
    course: Course, students: Sequence[Summary], system: System
) -> tuple[bytes, list[str]]:
    """Return the zip, and an account of who is left out and why."""
    assert system.upload
    paths, left_out = system.feedback_paths(students)
    left_out["No submission"] += course.header["missing"]
    account = [f"Left out. {why}: {'; '.join(ids)}" for why, ids in left_out.items() if ids]
    if not paths:
        refusal = f"Nobody's feedback can go back through {system.name}."
        raise UsageError("\n".join([refusal, *account]))
    render, archive = student_format(system.upload.format), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for id, path in paths.items():
            undated = zipfile.ZipInfo(path)  # so that the same facts give the same bytes
            undated.external_attr = 0o600 << 16
            zipped.writestr(undated, render(course.header, course.result(id)), zipfile.ZIP_DEFLATED)
    count = f"Feedback for {plural(len(paths), 'submission')}."
    return archive.getvalue(), [count, *account, system.upload.advice]


def short_comment(header: Header, result: Result) -> str:
    """Return the score, its parts and the main reasons, on one line."""
    _, result = for_student(header, result)
    items = ", ".join(f"{item['title']} {item_points(item)}" for item in result["items"])
    parts = [f"{score_line(result)}{f' ({items})' if items else ''}.", *decisions(result)]
    if is_penalised(result):
        parts.append(f"Late: {result['penalty_percent']}% off.")
    parts += late_days_note(result)
    parts += [f"{one['author']}: {one['text']}" for one in result["comments"]]
    if mistakes := dict.fromkeys(map(mistake_name, mistakes_in(result))):
        parts.append(f"The checks found: {'; '.join(mistakes)}.")
    return one_line(" ".join(" ".join(parts).split()), _LONGEST_COMMENT)
