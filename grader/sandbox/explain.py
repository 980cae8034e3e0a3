"""Puts a child's fault into words for the student."""

import ast
import re

from grader.core.assignment import Limits
from grader.core.checks import Failure
from grader.core.submission import Discovery, Place
from grader.core.text import one_line, tidy
from grader.sandbox.messages import Fault, Frame

# kind or exception -> the mistake, and the words for it
_WORDING = {
    "exit": ("an exit from the program", "ends the program. Return a value instead."),
    "input": ("waiting for input", "waits for input, but nobody is there to type. Remove it."),
    "breakpoint": ("a breakpoint left in", "starts the debugger. Remove the breakpoint."),
    "stray": ("stray top-level code", "{text}."),
    "cpu": (
        "an endless loop",
        "did not finish in time ({limits.cpu_seconds} s of CPU for one call, "
        "{limits.item_cpu_seconds} s for an item). Is this an endless loop?",
    ),
    "wall": (
        "sleeping or blocking",
        "sleeps or waits too long ({limits.wall_seconds} s is allowed for one call).",
    ),
    "memory": (
        "too much memory",
        "ran out of memory ({limits.memory_mb} MB is allowed). Does something grow for ever?",
    ),
    "crash": ("a crash of the interpreter", "crashed the Python interpreter or ended its process."),
    "garbled": ("interference with the grader", "sent the grader something that it cannot use."),
    "NotImplementedError": ("not written yet", "is not written yet."),
    "RecursionError": (
        "runaway recursion",
        "raised RecursionError: calls were nested about 1,000 deep. Use a loop instead.",
    ),
    "ModuleNotFoundError": (
        "a missing module",
        "raised {text}. Only the standard library, the given package and your own files are "
        "there when your work is graded.",
    ),
    "PermissionError": (
        "use of files, the network or processes",
        "raised {text}. Graded code cannot use files, the network or other processes.",
    ),
    "SyntaxError": ("a syntax error", "has a {text}."),
    "exception": ("an exception", "raised {text}."),
}


def own_frames(fault: Fault, found: Discovery) -> list[Frame]:
    """Return the frames that name a line which the submission really has."""
    return [
        (file, line, function)
        for file, line, function in fault.frames
        if file in found.files and 0 < line <= found.files[file].count("\n") + 1
    ]


def explain(fault: Fault, found: Discovery, place: Place, limits: Limits) -> Failure:
    """Return the failure, at the student's line or else at the definition that was called."""
    frames = own_frames(fault, found)
    key, text = fault.kind, tidy(fault.text).rstrip(".")
    if key == "exception":
        name = text.partition(":")[0]
        key = "SyntaxError" if frames and frames[-1][2] == "<syntax>" else name
        key = key if key in _WORDING and key[0].isupper() else "exception"
    mistake, words = _WORDING[key]
    words = words.format(text=text, limits=limits)
    if not frames:
        file, line, subject = place.file, place.line, place.name
        if key == "NotImplementedError" and ": " in text:  # from the given class that it extends
            subject = f"{subject}.{text.partition(': ')[2]}"
    else:
        repeating = key in ("cpu", "wall", "memory")
        file, line, function = (repeating and _outermost_loop(frames, found)) or frames[-1]
        if key == "RecursionError":  # where the stack ran out is chance; the repeated call is not
            file, line, function = max(frames, key=frames.count)
        subject = f"`{source_line(found, file, line)}`"
        if key == "NotImplementedError" and function.isidentifier():
            subject = tidy(function, 60)
    message = f"{one_line(file)}:{line}: {subject} {words}"
    return Failure(message, mistake, file=file, line=line, fault=True)


def source_line(found: Discovery, file: str, line: int) -> str:
    """Return a line of the student's code, fit to quote."""
    return one_line(found.files[file].split("\n")[line - 1].strip(), 70)


def missing_name(fault: Fault) -> str | None:
    """Return the name that the code could not find, if that is what went wrong."""
    match = re.match(
        r"(?:NameError: name|ImportError: cannot import name|AttributeError: module .* attribute)"
        r" '(\w+)'",
        fault.text[:600],
    )
    return match[1] if match else None


def _outermost_loop(frames: list[Frame], found: Discovery) -> Frame | None:
    """Where a loop is interrupted is chance; the line on which it starts is not."""
    for kind in (ast.While, ast.For):
        for file, line, function in frames:
            for node in ast.walk(found.trees[file]) if file in found.trees else ():
                if isinstance(node, kind) and node.lineno <= line <= (node.end_lineno or 0):
                    return file, node.lineno, function
    return None
