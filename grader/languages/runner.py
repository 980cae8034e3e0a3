"""A language joined to a sandbox."""

from collections.abc import Sequence

from grader.core import plugins
from grader.core.assignment import Assignment
from grader.core.language import Language
from grader.core.submission import Discovery
from grader.languages.student import SandboxedStudent
from grader.sandbox.launch import Sandbox


def language_of(assignment: Assignment) -> type[Language]:
    """Return the language in which the work is written."""
    language: type[Language] = plugins.table("languages")[assignment.language]
    return language


class Runner:
    """Runs any number of submissions to one assignment, one at a time, until it is closed."""

    def __init__(self, assignment: Assignment, drivers: Sequence[str], unconfined: bool) -> None:
        self.language = language_of(assignment)(assignment, drivers)
        self.sandbox = Sandbox(self.language.policy(), unconfined)

    def student(self, found: Discovery, keep_printed: int) -> SandboxedStudent:
        """Return the work, ready to be called. Close it before asking for the next."""
        return SandboxedStudent(self.sandbox, self.language.loader(found), keep_printed)

    def close(self) -> None:
        self.sandbox.close()
        self.language.close()
