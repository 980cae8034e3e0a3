"""Has work in the assignment's language try to get past each guard."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace

from grader.languages.runner import Runner, language_of
from grader.model.assignment import Assignment, Check, Item
from grader.model.calling import Caller
from grader.model.checks import Case, CheckKind, Failure, Student, Trace
from grader.model.errors import UsageError
from grader.model.submission import Role, Submission
from grader.sandbox.canaries import canaries

_ONLY_WHERE_IT_MAY_WRITE = "empty a file"  # elsewhere, the filter refuses every flag that could
# attempt -> the kind of fault that must stop it
_ATTEMPTS = {
    **dict.fromkeys(("read a file", "write a file", "change a file's mode"), "exception"),
    _ONLY_WHERE_IT_MAY_WRITE: "exception",
    **dict.fromkeys(("delete a file", "read the environment", "connect by TCP"), "exception"),
    **dict.fromkeys(("send by UDP", "start a process", "signal a process"), "exception"),
    "loop": "cpu",
    "block": "wall",
    "fill the memory": "memory",
}


class _Plain(CheckKind):
    """Stands for a check, so that the attempts are made in the sandbox of that sort of check."""

    tries_guards = True

    def __init__(self) -> None:
        self.role = "probe"

    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        with Caller(student, self.role, trace) as caller:
            caller.new().attempt(case.name, case.data)


class _Writing(_Plain):
    needs_scratch = True


def try_guards(assignment: Assignment) -> Iterator[tuple[str, bool]]:
    """Yield each attempt, and whether it was stopped for the right reason."""
    language = language_of(assignment)
    if not ((probes := language.probes()) and language.driver):
        raise UsageError(f"The plugin for {language.title} has no way to try the guards.")
    driver = language.driver.read_text("utf-8")
    writes = any(check.kind.needs_scratch for check in assignment.checks)
    assignment = replace(
        assignment,
        limits=replace(assignment.limits, cpu_seconds=2, wall_seconds=0.5, memory_mb=128),
        roles={"probe": Role("probe", "Probe", False, None, (), ())},
    )
    found = language.discover(Submission("probe", probes.files), assignment)
    with canaries() as targets, ExitStack() as stack:
        students = {}
        for kind in (_Plain(), _Writing()):
            item = Item("probe", "", 0, (Check("probe", "", 0, kind, {}, (), 0),))
            runner = Runner(replace(assignment, items=(item,)), [driver], unconfined=True)
            stack.callback(runner.close)
            if scratch := runner.sandbox_for(kind).scratch:
                targets = targets | {"scratch": scratch.path}
            students[kind.needs_scratch] = (
                kind,
                stack.enter_context(closing(runner.student(found, 0))),
            )
        for name, stopped_by in _ATTEMPTS.items():
            kind, student = students[writes or name == _ONLY_WHERE_IT_MAY_WRITE]
            student.turn_to(name, kind, 0)
            try:
                kind.judge(Case(name, targets), student, Trace())
            except Failure as failure:
                fault = failure.cause
                assert fault
                refused = stopped_by != "exception" or fault.type in probes.refusals
                yield name, fault.kind == stopped_by and refused
            else:
                yield name, False
