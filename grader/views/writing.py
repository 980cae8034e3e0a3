"""Looks up report formats, and writes reports to files."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from grader.model import plugins
from grader.model.errors import UsageError, suggest
from grader.model.files import file_stem, write_if_changed, write_whole
from grader.model.results import Header, Report, Result, Results
from grader.model.student_view import for_student


def _report(name: str, side: str) -> Report:
    reports: dict[str, Report] = plugins.table("reports")
    fitting = {key: report for key, report in reports.items() if getattr(report, f"of_{side}")}
    if name not in fitting:
        raise UsageError(f"There is no format '{name}' for a {side}. {suggest(name, fitting)}")
    return fitting[name]


def class_format(name: str) -> Callable[[Results], Iterable[str]]:
    """Return the function that shows a class in that format."""
    render = _report(name, "class").of_class
    assert render
    return render


def student_format(name: str) -> Callable[[Header, Result], str]:
    """Return the function that shows a student their result. It is given nothing hidden."""
    return partial(_for_student, _report(name, "student"))


def _for_student(report: Report, header: Header, result: Result) -> str:
    assert report.of_student
    return report.of_student(*for_student(header, result))


def write_feedback(
    header: Header, results: Iterable[Result], folder: Path, names: Iterable[str]
) -> None:
    """Write a file for each student in each format."""
    reports = [_report(name, "student") for name in names]
    for result in results:
        stem, shown = file_stem(result["id"]), for_student(header, result)
        for report in reports:
            assert report.of_student
            write_whole(folder / f"{stem}{report.suffix}", report.of_student(*shown))


def write_class(results: Results, folder: Path, name: str) -> None:
    """Write the class's report in a format."""
    path = folder / f"class{_report(name, 'class').suffix}"
    write_if_changed(path, "".join(class_format(name)(results)).encode())


def feedback_files(folder: Path, names: Iterable[str]) -> Callable[[str], list[str]]:
    """Return a function that gives the paths of a student's files in those formats."""
    suffixes = [_report(name, "student").suffix for name in names]

    def paths(id: str) -> list[str]:  # not Path objects, which are slow to make by the thousand
        stem = os.path.join(folder, file_stem(id))
        return [stem + suffix for suffix in suffixes]

    return paths
