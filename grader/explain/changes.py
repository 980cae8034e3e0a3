"""Turns the edits that were found into the repair that is stored and shown."""

import re
from collections.abc import Mapping, Sequence
from typing import cast

from grader.model.code import Line
from grader.model.editing import Edit
from grader.model.results import Change, Repair
from grader.model.text import shared_start

_LITERAL = re.compile(r""""([^"\n]+)"|'([^'\n]+)'|(?<![\w.])(\d+(?:\.\d+)?)""")
_TELLS_NOTHING = {"0", "1", "0.0"}


def repair_of(edits: Sequence[Edit], files: Mapping[str, str], hidden_text: str) -> Repair:
    """Return the edits, which were made one after another, as changes of the files as they were."""
    edited = dict(files)
    for edit in edits:
        edited = edit.applied(edited)
    names = dict.fromkeys(edit.file for edit in edits)
    first, *others = (_change(name, files[name], edited[name], edits) for name in names)
    repair = cast(Repair, first)
    if len(edits) > 1:
        repair["edits"] = len(edits)
    if others:
        repair["also"] = others[0]
    spelt = {text for edit in edits for text in _literals(edit.after) - _literals(edit.before)}
    if (spelt - _TELLS_NOTHING) & _literals(hidden_text):
        repair["secret"] = True
    return repair


def edits_of(repair: Repair) -> list[Edit]:
    """Return one edit for each file that a repair changes."""
    changes = [repair, *([repair["also"]] if "also" in repair else [])]
    return [Edit(one["file"], one["line"], one["before"], one["after"]) for one in changes]


def lines_of(edits: Sequence[Edit]) -> list[Line]:
    """Return where each edit is, by the numbers that the lines had before any was made."""
    lines = []
    for count, edit in enumerate(edits):
        line = edit.line
        for earlier in reversed(edits[:count]):
            if earlier.file == edit.file and line > earlier.line:
                added = earlier.after.count("\n") - earlier.before.count("\n")
                line = max(earlier.line, line - added)
        lines.append((edit.file, line))
    return list(dict.fromkeys(lines))


def _change(file: str, before: str, after: str, edits: Sequence[Edit]) -> Change:
    old, new = before.split("\n"), after.split("\n")
    first = min(line for name, line in lines_of(edits) if name == file) - 1
    same = shared_start(old[:first:-1], new[:first:-1])
    before, after = ("\n".join(lines[first : len(lines) - same]) for lines in (old, new))
    return {"file": file, "line": first + 1, "before": before, "after": after}


def _literals(code: str) -> set[str]:
    return {"".join(parts) for parts in _LITERAL.findall(code)}
