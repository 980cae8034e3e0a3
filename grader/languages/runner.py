"""A language joined to a sandbox."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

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


class Guards(NamedTuple):
    names: list[str]  # of those that take hold here
    confine: bool  # every check, fully
    keep_secrets: bool  # at least: no check can use the network, or read our private files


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

    def guards(self) -> Guards:
        """Return the guards that take hold here, as a real child of each sandbox reports them."""
        names, confine, keep_secrets = dict[str, None](), True, True
        kinds = (check.kind for check in self.language.assignment.checks)
        for policy in [sandbox.policy for sandbox in dict.fromkeys(map(self.sandbox_for, kinds))]:
            with closing(Sandbox(replace(policy, resident=""))) as empty:  # which starts sooner
                held = empty.guards()
                names |= dict.fromkeys(held)
                confine &= empty.confines(held)
                keep_secrets &= empty.keeps_secrets(held)
        return Guards(list(names), confine, keep_secrets)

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
