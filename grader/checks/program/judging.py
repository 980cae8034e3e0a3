"""Says what is wrong with one run of a program."""

import re

from grader.api import Failure, Trace, quote
from grader.checks.program.cases import Spec
from grader.checks.program.matching import Comparison, Difference
from grader.checks.program.readings import (
    printed,
    readings,
    without_lines_before_reads,
    without_prompts,
)
from grader.checks.program.terminal import Piece, Run
from grader.checks.program.transcript import transcript, visible

_NO_MORE_INPUT = "EOFError", "NoSuchElementException"


def fault_in(run: Run, spec: Spec, trace: Trace) -> Failure | None:
    """Return how the run ended badly, if it did. An exception is status 1, as may be right."""
    if not run.fault or (run.status is not None and run.status == spec.status):
        return None
    fault, cause = run.fault, run.fault.cause
    if run.pieces:
        trace.transcript = transcript(run.pieces, ("output",), (spec.outputs or [""])[0], None)
    if run.read_closed:
        advice = "It reads from System.in after closing it, as closing any Scanner on it does."
        return fault.advised(advice, root=fault.cause_key)
    if cause and (cause.kind == "input" or (run.ran_dry and cause.type in _NO_MORE_INPUT)):
        count = len(spec.input.splitlines())
        has = f"only {count} line{'s' if count > 1 else ''}" if count else "none"
        message = f"{fault.where} reads past the end of the input."
        failure = Failure(
            message,
            "reading past the end of the input",
            file=fault.file,
            line=fault.line,
            fault=True,
            cause=cause,
        )
        return failure.advised(f"This case has {has}.{_astray(run, spec, trace)}", root=message)
    if run.ran_dry and cause and cause.kind == "exception":
        return fault.advised("All of the input had been read by then.", root=fault.cause_key)
    return fault


def _astray(run: Run, spec: Spec, trace: Trace) -> str:
    """Return a sentence if the output was wrong before it broke off: the likelier cause."""
    comparison, texts = Comparison(*spec.comparison), [*readings(run.pieces, spec.may_show_input)]
    differences = (comparison.difference(text, one) for text in texts for one in spec.outputs or ())
    if not spec.outputs or not all(one and one.printed.text for one in differences):
        return ""
    return f" Before that, {_wrong_output(run.pieces, spec.outputs, comparison, trace).message}"


def mismatch_in(run: Run, spec: Spec, trace: Trace) -> Failure | None:
    """Return how its output, its status or a file that it wrote is not as expected."""
    comparison = Comparison(*spec.comparison)
    may_show_input = spec.may_show_input and not comparison.only_numbers
    texts = [printed(run.pieces)] if comparison.exact else [*readings(run.pieces, may_show_input)]
    if spec.pattern is not None and not any(comparison.fits(one, spec.pattern) for one in texts):
        trace.transcript = transcript(run.pieces, (), "", None)
        message = f"the output does not match the pattern `{quote(spec.pattern, 200)}`."
        return Failure(message, "wrong output")
    if spec.outputs and all(comparison.difference(t, one) for t in texts for one in spec.outputs):
        return _wrong_output(run.pieces, spec.outputs, comparison, trace)
    if spec.status is not None and run.status != spec.status:
        message = f"it ended with the exit status {run.status}, not {spec.status}."
        return Failure(message, "a wrong exit status")
    for name, expected in spec.writes.items():
        if (written := run.files.get(name)) is None:
            return Failure(f"it did not write {name}.", "a file not written")
        if expected is not None and (difference := comparison.difference(written, expected)):
            trace.transcript = transcript(
                [Piece("output", written)], ("output",), expected, difference
            )
            return Failure(f"in {name}, {_words(written, expected, difference)}", "a wrong file")
    return None


def _wrong_output(
    pieces: list[Piece], outputs: list[str], comparison: Comparison, trace: Trace
) -> Failure:
    """Show the reading that agrees for longest: without the prompts, or with them."""
    choices: list[tuple[tuple[str, ...], str]] = [(("output", "prompt"), printed(pieces))]
    choices = choices if comparison.exact else [(("output",), without_prompts(pieces)), *choices]
    differences = [
        (difference, counted, text, outputs[0])
        for counted, text in choices
        if (difference := comparison.difference(text, outputs[0]))
    ]
    difference, counted, text, expected = max(differences, key=lambda one: one[0].expected.at)
    trace.transcript = transcript(pieces, counted, expected, difference)
    own, wanted = difference
    trace.differing = _whole_line(text, own.at), _whole_line(expected, wanted.at)
    mistake = "wrong output" if text.strip() else "no output"
    words = _words(text, expected, difference)
    if not (
        comparison.exact or comparison.difference(without_lines_before_reads(pieces), expected)
    ):
        words += " If that is a prompt, print it with no line end, and it will not count."
    return Failure(words, mistake)


def _words(text: str, expected: str, difference: Difference) -> str:
    own, wanted = difference
    if not text.strip() and wanted.text:
        return f"there is no output, but `{_line(expected, wanted.at)}` was expected."
    if not own.text and expected[wanted.at] == "\n" and expected[wanted.at :].strip():
        following = wanted.at + len(re.split(r"\S", expected[wanted.at :], maxsplit=1)[0])
        return f"the output ends before `{_line(expected, following)}`."
    if not wanted.text and text[own.at] == "\n" and text[own.at :].strip():
        following = own.at + len(re.split(r"\S", text[own.at :], maxsplit=1)[0])
        return f"the output goes on with `{_line(text, following)}`, where it should end."
    lines = [_line(text, own.at), _line(expected, wanted.at)]
    if "".join(lines[0].split()) == "".join(lines[1].split()):
        lines = [_line(text, own.at, True), _line(expected, wanted.at, True)]
    said = [f"`{line}`" if line else "an empty line" for line in lines]
    return f"the output has {said[0]} where {said[1]} was expected."


def _whole_line(text: str, at: int) -> str:
    start, end = _line_round(text, at)
    return text[start:end].removesuffix("\n")[:500]


def _line_round(text: str, at: int) -> tuple[int, int]:
    return text.rfind("\n", 0, at) + 1, text.find("\n", at) + 1 or len(text)


def _line(text: str, at: int, with_spaces: bool = False) -> str:
    """Return the line that has this place, or as much of it as is near there."""
    start, end = _line_round(text, at)
    first, last = max(start, at - 40), min(end, at + 40)
    shown = visible(text[first:last], with_spaces).replace("`", "'")
    return ("..." if first > start else "") + shown + ("..." if last < end - 1 else "")
