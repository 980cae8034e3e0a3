"""Adds the check kind `docstring` and the report format `leaderboard`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from grader.api import Case, CheckKind, Failure, Node, Report, Results, Student, Trace, hookimpl


class Docstring(CheckKind):
    """A method has a docstring of at least so many words."""

    driver = Path(__file__).with_name("driver.py")
    options = ("method", "words")

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        self.method = node["method"].text()
        self.words = node.get("words", "1").integer(1)

    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        student.start(self.role)
        words = len(student.ask("docstring", self.method, expect=str).split())
        if words < self.words:
            message = f"The docstring of {self.method} has {words} words; write {self.words}."
            raise Failure(message, "a docstring missing or short")


def leaderboard(results: Results) -> Iterator[str]:
    ranked = sorted((-(result["score"] or 0), result["id"]) for result in results)
    for place, (score, student) in enumerate(ranked, 1):
        yield f"{place}. {student}: {-score}\n"


@hookimpl
def maze_grader_check_kinds() -> Mapping[str, type[CheckKind]]:
    return {"docstring": Docstring}


@hookimpl
def maze_grader_reports() -> Mapping[str, Report]:
    return {"leaderboard": Report(".txt", of_class=leaderboard)}
