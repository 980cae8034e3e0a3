"""Has work in the assignment's language try to get past each guard."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from grader.core.assignment import Assignment
from grader.core.checks import Failure
from grader.core.errors import UsageError
from grader.core.submission import Role, Submission
from grader.languages.runner import Runner, language_of
from grader.sandbox.canaries import canaries

# attempt -> the kind of fault that must stop it
_ATTEMPTS = {
    **dict.fromkeys(("read a file", "write a file", "change a file's mode"), "exception"),
    **dict.fromkeys(("delete a file", "read the environment", "connect by TCP"), "exception"),
    **dict.fromkeys(("send by UDP", "start a process", "signal a process"), "exception"),
    "loop": "cpu",
    "block": "wall",
    "fill the memory": "memory",
}


def try_guards(assignment: Assignment) -> Iterator[tuple[str, bool]]:
    """Yield each attempt, and whether it was stopped for the right reason."""
    language = language_of(assignment)
    if not (probes := language.probes()):
        raise UsageError(f"The plugin for {language.title} has no way to try the guards.")
    assignment = replace(
        assignment,
        limits=replace(assignment.limits, cpu_seconds=2, wall_seconds=0.5, memory_mb=128),
        roles={"probe": Role("probe", "Probe", False, None, (), ())},
    )
    found = language.discover(Submission("probe", probes.files), assignment)
    with (
        canaries() as targets,
        closing(Runner(assignment, [probes.driver], unconfined=True)) as runner,
        closing(runner.student(found, 0)) as student,
    ):
        for name, kind in _ATTEMPTS.items():
            student.turn_to(name, 0)
            student.start("probe")
            try:
                student.ask("attempt", name, targets)
            except Failure as failure:
                fault = failure.cause
                assert fault
                yield (
                    name,
                    fault.kind == kind and (kind != "exception" or fault.type in probes.refusals),
                )
            else:
                yield name, False
