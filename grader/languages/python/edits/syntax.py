"""Edits that may mend a syntax error: a colon, bracket, quote, indent, `=` or keyword."""

import keyword
import re
import warnings
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice

from grader.model.editing import CERTAIN, Edit, indent_of

_MOST_COMPILED = 600
_MOST_OFFERED = 12
_TOKEN = re.compile(r"""#.*|"[^"]*"|'[^']*'|[\w.]+|[=!<>]=|=[<>]|&&|\|\||\+\+|--|\S""")
_REPLACEMENTS = {
    "=": ["==", "is"], "==": ["="], "=<": ["<="], "=>": [">="], "&&": ["and"], "||": ["or"],
    "!": ["not "], "++": [" += 1"], "--": [" -= 1"], ";": [":"], "{": [":"], ":": ["", ","],
    ",": ["", ":"], "else": ["elif"], "elif": ["else", "if"], "elseif": ["elif"],
    "(": ["", "["], "[": ["", "("], ")": ["", "]", "}"], "]": ["", ")", "}"], "}": ["", ")", "]"],
}  # fmt: skip


def syntax_edits(file: str, source: str, line: int) -> list[Edit]:
    """Return edits near the reported line after which the file compiles, or else gets further."""
    lines = source.split("\n")
    written = [number for number in range(1, min(line, len(lines) + 1)) if _code(lines[number - 1])]
    near = [*([line] if line <= len(lines) else []), *written[:-4:-1]]
    edits = (
        Edit(file, number, before, after, CERTAIN)
        for family in (_punctuation, _indentation, _insertions)
        for number in near
        for before, after in family(lines, number - 1)
    )
    compiling, further = [], []
    for edit in islice(dict.fromkeys(edits), _MOST_COMPILED):
        if (at := _line_of_error(edit.applied({file: source})[file])) is None:
            compiling.append(edit)
        elif at > max(line, edit.last):
            further.append(edit)
        if len(compiling) == _MOST_OFFERED:
            break
    return compiling or further[:_MOST_OFFERED]


def _line_of_error(source: str) -> int | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(source, "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return getattr(error, "lineno", 0) or 0
    return None


def _code(line: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(line[:500]) if not token[0].startswith("#")]


def _punctuation(lines: list[str], at: int) -> Iterator[tuple[str, str]]:
    line, tokens = lines[at], _code(lines[at])
    if not tokens:
        return
    end = tokens[-1].end()
    for ending in (":", ")", "]", "}", ",", '"', "'", '")', "')", "():"):
        yield line, f"{line[:end]}{ending}{line[end:]}"
    yield line, re.sub(r"\belse\s+if\b", "elif", line)
    yield line, re.sub(r"^(\s*else)\b.*:", r"\1:", line)
    yield line, re.sub(r"^(\s*print) +(.*)", r"\1(\2)", line)
    yield line, re.sub(r"^(\s*)(\w+\(.*:)", r"\1def \2", line)
    for token in tokens:
        near = get_close_matches(token[0].lower(), keyword.kwlist, 2, 0.65)
        for new in _REPLACEMENTS.get(token[0], near):
            yield line, f"{line[: token.start()]}{new}{line[token.end() :]}"


def _indentation(lines: list[str], at: int) -> Iterator[tuple[str, str]]:
    line, own = lines[at], indent_of(lines[at])
    above = [indent_of(other) for other in lines[:at][::-1] if _code(other)]
    below = [indent_of(other) for other in lines[at + 1 :] if _code(other)]
    levels = dict.fromkeys([*above[:1], *below[:1], *(f"{i}    " for i in above[:1]), *above])
    for level in sorted(levels, key=lambda level: abs(len(level) - len(own.expandtabs(4)))):
        yield line, level + line.lstrip()
    # A whole block that was not indented, or was indented too far.
    for last in islice((n for n in range(at + 1, len(lines)) if _code(lines[n])), 11):
        block = lines[at : last + 1]
        yield "\n".join(block), "\n".join(f"    {part}" for part in block)
        yield "\n".join(block), "\n".join(part.removeprefix("    ") for part in block)


def _insertions(lines: list[str], at: int) -> Iterator[tuple[str, str]]:
    line = lines[at]
    for mark in (")", "]", "}", ",", "(", "[", ":", " in", " ="):
        for token in reversed(_code(line)):
            yield line, f"{line[: token.end()]}{mark}{line[token.end() :]}"
