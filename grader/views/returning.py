"""Feedback in the forms that an LMS takes back: a zip of files, or a short comment."""

import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from grader.model.errors import UsageError
from grader.model.flags import NO_SUBMISSION, why_withheld
from grader.model.results import Header, Identity, Result, Results, Summary
from grader.model.student_view import for_student
from grader.model.text import one_line, plural
from grader.views.by_hand import decisions, item_points
from grader.views.findings import findings, score_line
from grader.views.summary import mistake_name, summaries_of
from grader.views.writing import student_format

_LONGEST_COMMENT = 900
_OWNER_IN_DOUBT = {"same-name", "several-works", "unknown-owner"}


class _Route(NamedTuple):
    format: str
    path: Callable[[str, Identity], str]  # in the zip, or "" if the LMS has no way to place it
    why_none: str


def _canvas_path(id: str, who: Identity) -> str:
    """Canvas takes the first two numbers for the user and the upload, so the name has none."""
    if "address" not in who:
        return ""
    name = re.sub("[^a-z]|^anon$|^late$", "", id.rpartition("_")[0]) or "student"
    return f"{name if 'lms_id' in who else 'anon'}_{who['address']}_feedback.txt"


def _moodle_path(id: str, who: Identity) -> str:
    name = re.sub(r"[_/\\]", " ", id.rpartition("_")[0]).strip(" .~") or "Student"
    return f"{name}_{who['lms_id']}_assignsubmission_file_/feedback.html" if "lms_id" in who else ""


def _brightspace_path(id: str, who: Identity) -> str:
    name, _, numbers = id.rpartition("_")
    folder = who.get("address", f"{numbers} - {name}")
    return f"{folder}/feedback.html" if re.match(r"\d+-\d+ - ", folder) else ""


ROUTES = {
    "canvas": _Route(
        "full",
        _canvas_path,
        "No upload to attach it to (a text entry, or results from before 0.2: grade again)",
    ),
    "moodle": _Route("html", _moodle_path, "The download has no participant or group id"),
    "brightspace": _Route("html", _brightspace_path, "The download lacks Brightspace's two ids"),
}


def feedback_zip(results: Results, system: str) -> tuple[bytes, list[str]]:
    """Return the zip, and an account of who is left out and why."""
    route, students = ROUTES[system], summaries_of(results)
    render, archive = student_format(route.format), io.BytesIO()
    times = Counter(_owner(one) for one in students)
    left_out: dict[str, list[str]] = defaultdict(list)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as zipped:
        for student, result in zip(students, results, strict=True):
            if why := _why_left_out(student, system, times[_owner(student)]):
                left_out[why].append(student["id"])
            else:
                zipped.writestr(
                    route.path(student["id"], student["identity"]), render(results.header, result)
                )
        count = len(zipped.namelist())
    left_out["No submission"] += results.header["missing"]
    account = [f"Left out. {why}: {'; '.join(ids)}" for why, ids in left_out.items() if ids]
    if not count:
        raise UsageError("\n".join([f"Nobody's feedback can go back through {system}.", *account]))
    return archive.getvalue(), [f"Feedback for {plural(count, 'submission')}.", *account]


def _owner(student: Summary) -> tuple[str, str]:
    return student["identity"].get("source", ""), student["identity"].get("lms_id", student["id"])


def _why_left_out(student: Summary, system: str, submissions: int) -> str:
    if NO_SUBMISSION in student["flags"]:
        return "No submission"
    if student["identity"].get("source") != system:
        return f"The work is not from a {system.title()} download"
    if submissions > 1:
        return "Several submissions have this id in the LMS (grade just one of them)"
    if student["looks"].keys() & _OWNER_IN_DOUBT:
        return "It may hold another student's work (settle its flag in `review`)"
    reaches = ROUTES[system].path(student["id"], student["identity"])
    return why_withheld(student) or ("" if reaches else ROUTES[system].why_none)


def short_comment(header: Header, result: Result) -> str:
    """Return the score, its parts and the main reasons, on one line."""
    _, result = for_student(header, result)
    items = ", ".join(f"{item['title']} {item_points(item)}" for item in result["items"])
    parts = [f"{score_line(result)}{f' ({items})' if items else ''}.", *decisions(result)]
    parts += [f"Late: {result['penalty_percent']}% off."] * bool(result["penalty_percent"])
    parts += [f"{one['author']}: {one['text']}" for one in result.get("comments", [])]
    if mistakes := dict.fromkeys(map(mistake_name, findings(result))):
        parts.append(f"The checks found: {'; '.join(mistakes)}.")
    return one_line(" ".join(" ".join(parts).split()), _LONGEST_COMMENT)
