"""Shows a run as a terminal would have, beside what was expected, round the first difference."""

import unicodedata
from itertools import groupby

from grader.api import Transcript, clean
from grader.checks.program.matching import Difference, Token
from grader.checks.program.terminal import Piece

_ABOVE, _BELOW = 8, 3  # lines
_WIDEST, _BEFORE = 60, 35  # characters of a line, and of those how many before the difference
_SIGNS = {" ": "·", "\t": "→", "\n": "⏎"}
_Line = list[tuple[str, str]]  # each character with its sort


def transcript(
    pieces: list[Piece], counted: tuple[str, ...], expected: str, difference: Difference | None
) -> Transcript:
    """`counted` are the sorts of piece that make up the text which was compared."""
    lines, rows = _terminal_lines(pieces, counted, difference and difference.printed)
    wanted = _terminal_lines(
        [Piece("output", expected)], ("output",), difference and difference.expected
    )[0]
    beside: dict[int, _Line] = {}
    for number, line in enumerate(wanted):
        beside[rows[number] if number < len(rows) else len(lines) + number - len(rows)] = line
    count = max(len(lines), max(beside, default=-1) + 1)
    pairs = [(lines[at] if at < len(lines) else [], beside.get(at, [])) for at in range(count)]
    marked = (
        at for at, pair in enumerate(pairs) if any(_marked_at(line) is not None for line in pair)
    )
    middle = next(marked, min(len(lines), _ABOVE))
    first, last = max(0, middle - _ABOVE), middle + _BELOW + 1
    shown: Transcript = [
        {"parts": _parts(own), "expected": _parts(other)} for own, other in pairs[first:last]
    ]
    return _cut(first, "earlier") + shown + _cut(count - last, "more")


def visible(text: str, with_spaces: bool = False) -> str:
    """Return the text with whatever cannot be seen spelled out."""

    def shown(character: str) -> str:
        if character in _SIGNS:
            return _SIGNS[character] if with_spaces or character == "\t" else character.strip("\n")
        unseen = unicodedata.category(character)[0] in "CZ"
        return ascii(character)[1:-1] if unseen else character

    return clean("".join(map(shown, text)))


def _terminal_lines(
    pieces: list[Piece], counted: tuple[str, ...], mark: Token | None
) -> tuple[list[_Line], list[int]]:
    """Return the lines, and on which of them each line of the compared text ends."""
    lines: list[_Line] = [[]]
    rows, at, unended = [], 0, None
    for sort, text in pieces:
        for character in text:
            is_marked = mark and sort in counted and mark.at <= at < mark.at + len(mark.text)
            lines[-1].append(("different" if is_marked else sort, character))
            if sort in counted:
                at, unended = at + 1, None if character == "\n" else len(lines) - 1
                if character == "\n":
                    rows.append(len(lines) - 1)
            lines += [[]] if character == "\n" else []
    rows += [] if unended is None else [unended]
    return lines if lines[-1] else lines[:-1], rows


def _marked_at(line: _Line) -> int | None:
    return next((at for at, (sort, _) in enumerate(line) if sort == "different"), None)


def _parts(line: _Line) -> list[tuple[str, str]]:
    marked = _marked_at(line)
    start = max(0, min((marked or 0) - _BEFORE, len(line) - _WIDEST))
    groups = groupby(line[start : start + _WIDEST], key=lambda pair: pair[0])
    parts = [
        (sort, visible("".join(c for _, c in group), sort == "different")) for sort, group in groups
    ]
    before, after = (
        [("note", "...")] if start else [],
        [("note", "...")] if line[start + _WIDEST :] else [],
    )
    return [part for part in (*before, *parts, *after) if part[1]]


def _cut(count: int, word: str) -> Transcript:
    note = f"({count:,} {word} line{'s' if count > 1 else ''})"
    return [{"parts": [("note", note)], "expected": []}] if count > 0 else []
