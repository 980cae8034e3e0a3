"""What each person holds one score to be, so that a disagreement is never settled silently."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.course.logs import Mark
from grader.model.points import rescaled, total
from grader.model.results import Deduction, Header


class Opinion(NamedTuple):
    mark: Mark  # the author's last word on it
    score: float


def most_for(item: str | None, header: Header) -> float:
    """Return the maximum of an item, or of the final score."""
    return header["item_points"][item] if item else header["max_score"]


def marks_on(item: str | None, marks: Sequence[Mark]) -> list[Mark]:
    """Return those of the marks that bear on the score of an item, or on the final score."""
    scoring = ("score", "deduction", "done")
    return [mark for mark in marks if mark["kind"] in scoring and mark.get("item") == item]


def deductions_of(item: str | None, header: Header) -> Mapping[str, Deduction]:
    """Return the deductions that the rubric offers for an item, by id."""
    manual = header.get("manual", {}).get(item or "")
    return {one["id"]: one for one in manual["deductions"]} if manual else {}


def after_deductions(item: str | None, marks: Sequence[Mark], header: Header) -> float:
    """Return what is left of an item when each deduction in the marks is taken once."""
    ticked = {mark.get("deduction") for mark in marks}
    lost = total(one["points"] for id, one in deductions_of(item, header).items() if id in ticked)
    return max(0, total([most_for(item, header), -lost]))


def opinions(item: str | None, marks: Sequence[Mark], header: Header) -> list[Opinion]:
    """Return an opinion for each person whom nobody has overruled, the latest last.

    `marks` are those that stand. A score that is set beats its author's own ticks, and a tick
    made in sight of another person's adds to theirs.
    """
    own = marks_on(item, marks)
    seen = {id for mark in own for id in mark.get("replaces", [])}
    last: dict[str, Mark] = {}
    for mark in sorted(own, key=lambda mark: mark["kind"] == "score"):
        if mark["id"] not in seen:
            last.pop(mark["author"].casefold(), None)
            last[mark["author"].casefold()] = mark

    def score_of(mark: Mark) -> float:
        if mark["kind"] == "score":
            return rescaled(mark["score"], mark["out_of"], most_for(item, header))
        theirs = [
            m for m in own if m["author"] == mark["author"] or m["id"] in mark.get("replaces", [])
        ]
        return after_deductions(item, theirs, header)

    return [Opinion(mark, score_of(mark)) for mark in last.values()]


def differ(held: Sequence[Opinion]) -> bool:
    """Return whether the opinions are in conflict."""
    return len({opinion.score for opinion in held}) > 1
