"""Registers the report formats."""

from collections.abc import Iterable, Mapping
from functools import partial

from grader.model.hooks import hookimpl
from grader.model.results import Header, Report, Result, Results, json_lines
from grader.views import platforms, tables


def _class_page(results: Results) -> Iterable[str]:
    from grader.views.class_page import class_page  # Jinja2 is slow to import

    return class_page(results)


def _feedback_page(header: Header, result: Result) -> str:
    from grader.views.feedback_page import feedback_page

    return feedback_page(header, result)


@hookimpl
def maze_grader_reports() -> Mapping[str, Report]:
    return {
        "text": Report(".txt", tables.class_text, partial(tables.student_text, brief=True)),
        "full": Report(".txt", of_student=tables.student_text),
        "markdown": Report(".md", tables.class_markdown, tables.student_markdown),
        "csv": Report(".csv", tables.class_csv, tables.student_csv),
        "json": Report(
            ".json",
            lambda results: json_lines(results.header, results),
            lambda header, result: "".join(json_lines(header, [result])),
        ),
        "html": Report(".html", _class_page, _feedback_page),
        "junit": Report(".xml", of_student=platforms.junit),
        "gradescope": Report(".json", of_student=platforms.gradescope),
        "classroom50": Report(".json", of_student=platforms.classroom50),
    }
