"""What went wrong in a child, as data, and the words for each kind of fault."""

from collections.abc import Mapping
from dataclasses import dataclass, field

Frame = tuple[str, int, str]  # file, line, function
OVERRUNS = ("cpu", "steps", "wall", "timeout", "memory", "disk", "flood")


@dataclass
class Fault(Exception):
    """A child did not answer.

    `kind` is a key of `WORDING`. `type` and `text` are the exception's own, and hold nothing of
    the student's source.
    """

    kind: str
    type: str = ""
    text: str = ""
    frames: list[Frame] = field(default_factory=list)  # outermost first
    fatal: bool = True  # whether the process is gone
    bases: list[str] = field(default_factory=list)  # the classes that its type descends from


class GraderFault(Exception):
    """The grader, a plugin or the machine has failed. The student gets no score, not a zero."""


class CheckFault(GraderFault):
    """A check or its driver has failed on a line of its own."""


class Disturbed(GraderFault):
    """Something outside the grader has signalled a child, so its run says nothing of the work."""


SYNTAX_ERROR, COMPILE_ERROR = "a syntax error", "a compile error"

# A fault's kind, or else its exception's type -> the mistake, and the words for it
Wording = Mapping[str, tuple[str, str]]
WORDING: Wording = {
    "exception": ("an exception", "raised {error}."),
    "syntax": (SYNTAX_ERROR, "has a {error}."),
    "exit": ("an exit from the program", "ends the program. Return a value instead."),
    "input": ("waiting for input", "waits for input, but nobody is there to type. Remove it."),
    "breakpoint": ("a breakpoint left in", "starts the debugger. Remove the breakpoint."),
    "stray": ("stray top-level code", "{error}."),
    "cpu": (
        "an endless loop",
        "did not finish in time ({limits.cpu_seconds} s of CPU for one call, "
        "{limits.item_cpu_seconds} s for a check). Is this an endless loop?",
    ),
    "steps": ("an endless loop", "runs millions of lines without end. Is this an endless loop?"),
    "wall": (
        "sleeping or blocking",
        "sleeps or waits too long ({limits.wall_seconds} s is allowed for one call).",
    ),
    "timeout": ("over the test's timeout", "did not finish within the test's own timeout."),
    "memory": (
        "too much memory",
        "ran out of memory ({limits.memory_mb} MB is allowed). Does something grow for ever?",
    ),
    "flood": (
        "a flood of output",
        "printed far more than is expected, and was stopped. Is this an endless loop?",
    ),
    "disk": ("too many files", "wrote more than fits in the scratch folder."),
    "processes": (
        "misuse of processes",
        "started too many processes at once, or signalled one that is not its own.",
    ),
    "crash": ("a crash", "crashed or ended its process."),
    "garbled": ("interference with the grader", "sent the grader something that it cannot use."),
}
