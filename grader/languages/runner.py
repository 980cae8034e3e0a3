"""A language joined to a sandbox."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from grader.languages.student import SandboxedStudent
from grader.model import plugins
from grader.model.assignment import Assignment
from grader.model.checks import CheckKind
from grader.model.language import Language
from grader.model.submission import Discovery
from grader.sandbox.launch import Sandbox


def language_of(assignment: Assignment) -> type[Language]:
    """Return the language in which the work is written."""
    language: type[Language] = plugins.table("languages")[assignment.language]
    return language


class Runner:
    """Runs any number of submissions to one assignment, one at a time, until it is closed."""

    def __init__(self, assignment: Assignment, drivers: Sequence[str], unconfined: bool) -> None:
        self.language = language_of(assignment)(assignment, drivers)
        self._unconfined = unconfined
        self._sandboxes: dict[tuple[bool, bool], Sandbox] = {}

    def sandbox_for(self, kind: CheckKind) -> Sandbox:
        """Return the sandbox of a check, which allows no more than that check needs."""
        needs = kind.real_files, kind.starts_processes
        if needs not in self._sandboxes:
            self._sandboxes[needs] = Sandbox(self.language.policy_for(kind), self._unconfined)
        return self._sandboxes[needs]

    def guards(self) -> tuple[list[str], bool]:
        """Return the guards that take hold here, and whether they confine every check."""
        guards, confined = dict[str, None](), True
        kinds = (check.kind for check in self.language.assignment.checks)
        for policy in [sandbox.policy for sandbox in dict.fromkeys(map(self.sandbox_for, kinds))]:
            with closing(Sandbox(replace(policy, resident=""))) as empty:  # which starts sooner
                held = empty.guards()
                guards |= dict.fromkeys(held)
                confined &= empty.confines(held)
        return list(guards), confined

    def student(self, found: Discovery, keep_printed: int) -> SandboxedStudent:
        """Return the work, ready to be called. Close it before asking for the next."""
        return SandboxedStudent(self.sandbox_for, self.language.loader(found), keep_printed)

    def stop_servers(self) -> None:
        """End every process. The next child gets a new server."""
        for sandbox in self._sandboxes.values():
            sandbox.stop_server()

    def close(self) -> None:
        while self._sandboxes:
            self._sandboxes.popitem()[1].close()
        self.language.close()
