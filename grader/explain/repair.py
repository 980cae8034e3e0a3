"""The search for one edit that mends a failed item. Counts bound it, so it is the same anywhere."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from grader.explain.edit import Edit
from grader.explain.edits import Editor
from grader.explain.suspects import Line
from grader.explain.vocabulary import Vocabulary
from grader.model.assignment import Assignment
from grader.model.submission import Discovery

MOST_EDITS = 1200
MOST_WORK = 2_500_000  # as `SandboxedStudent.work` counts it: about that many microseconds
_MOST_MADE = 20_000  # edits of one file, of which the likeliest are tried


class Attempt(NamedTuple):
    """How the work did with one edit."""

    mended: bool  # the whole item passes
    progress: int  # how many cases passed before one failed
    work: int


@dataclass
class Search:
    repair: Edit | None = None
    progress: dict[Line, int] = field(default_factory=dict)  # the most that an edit there made


def search(edits: Iterable[Edit], attempt: Callable[[Edit], Attempt]) -> Search:
    """Try the edits in turn until one mends the item or the budget is spent."""
    found, work = Search(), 0
    for edit in islice(edits, MOST_EDITS):
        result = attempt(edit)
        if result.mended:
            found.repair = edit
            break
        line = edit.file, edit.line
        found.progress[line] = max(result.progress, found.progress.get(line, 0))
        if (work := work + result.work) > MOST_WORK:
            break
    return found


def likely_edits(
    found: Discovery, assignment: Assignment, doubt: Mapping[Line, float]
) -> list[Edit]:
    """Return the edits of the code that ran: commoner slips first, and on more doubtful lines."""
    words = Vocabulary(found.trees, assignment)
    edits: dict[tuple[str, int, str], Edit] = {}
    for file, tree in found.trees.items():
        if ran := {line for own, line in doubt if own == file}:
            try:
                made = list(
                    islice(Editor(file, found.files[file], tree, words, ran).edits(), _MOST_MADE)
                )
            except RecursionError:
                continue
            for edit in sorted(made, key=lambda edit: edit.rarity):
                if edit.after != edit.before:
                    edits.setdefault((file, edit.line, edit.after), edit)
    return sorted(edits.values(), key=lambda e: (e.rarity, -doubt.get((e.file, e.line), 0)))
