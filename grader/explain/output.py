"""Uses the line at which a program's output goes wrong: which code printed it, and what to edit."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from grader.model.code import Line
from grader.model.editing import CERTAIN, COMMON, Edit
from grader.model.text import shared_start

_STRING_OR_COMMENT = re.compile(r"""#.*|//.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")
_HOLE = re.compile(r"\{[^}]*\}|%[-\d.,]*\w|\\.")
_PLACES = re.compile(r"(?<=\.)\d(?=f)")
_WORDING = re.compile(r"[^\d\"'\\{}%]{0,20}")  # so that no answer is copied in
_LEAST_SHARED = 3  # characters, by which a string is known to be part of a line


def printer_of(printed: str, files: Mapping[str, str], ran: Iterable[Line]) -> Line | None:
    """Return the line of code whose strings have the most of this line of output."""
    shared: Counter[Line] = Counter()
    for at, _, text in _strings(files, ran):
        for part in filter(None, map(str.strip, _HOLE.split(text[0][1:-1]))):
            if part in printed:
                shared[at] += len(part)
    best = max(shared, key=shared.__getitem__, default=None)
    return best if best and shared[best] >= _LEAST_SHARED else None


def rewordings(
    printed: str, expected: str, files: Mapping[str, str], ran: Iterable[Line]
) -> Iterator[Edit]:
    """Yield edits of the strings that ran: a word as the case has it, or other decimal places."""
    start = shared_start(printed, expected)
    end = shared_start(printed[start:][::-1], expected[start:][::-1])
    old, new = (text[start : len(text) - end] for text in (printed, expected))
    is_wording = _WORDING.fullmatch(old) and _WORDING.fullmatch(new)

    for at, line, text in _strings(files, ran):
        for digit in _PLACES.finditer(line, *text.span()):
            for places in sorted({0, 1, 2, 3, 4} - {int(digit[0])}):
                after = f"{line[: digit.start()]}{places}{line[digit.end() :]}"
                yield Edit(*at, line, after, COMMON)
        for first in range(text.start() + 1, text.end()) if is_wording else ():
            last = first + len(old)
            shared = shared_start(line[:first][::-1], printed[:start][::-1])
            shared += shared_start(line[last:], printed[len(printed) - end :])
            if line[first:last] == old and last < text.end() and shared >= _LEAST_SHARED:
                yield Edit(*at, line, line[:first] + new + line[last:], CERTAIN)


def _strings(
    files: Mapping[str, str], ran: Iterable[Line]
) -> Iterator[tuple[Line, str, re.Match[str]]]:
    lines = {file: text.split("\n") for file, text in files.items()}
    for file, number in sorted(ran):
        line = "".join(lines[file][number - 1 : number])
        found = _STRING_OR_COMMENT.finditer(line[:500])
        yield from (((file, number), line, text) for text in found if text[0][0] not in "#/")
