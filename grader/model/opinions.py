"""What each person holds one score to be, so that a disagreement is never settled silently."""

from collections.abc import Sequence
from typing import NamedTuple

from grader.model.decisions import Decision, is_about_other_work


class Opinion(NamedTuple):
    last: Decision  # its author's last word: a score, or a tick
    ticks: list[Decision]  # their own and those that they added to; none if it is a score

    @property
    def deductions(self) -> set[str]:
        return {tick["deduction"] for tick in self.ticks if tick["kind"] == "deduction"}


def bearing_on(item: str | None, decisions: Sequence[Decision]) -> list[Decision]:
    """Return those that bear on the score of an item, or on the final score."""
    scoring = ("score", "deduction", "done", "choice")
    return [one for one in decisions if one["kind"] in scoring and one.get("item") == item]


def not_overruled(decisions: Sequence[Decision]) -> list[Decision]:
    """Return those that no later one among them has replaced. A tick replaces none."""
    kinds = "score", "choice", "match", "late-days"
    overruling = (one for one in decisions if one["kind"] in kinds)
    overruled = {id for one in overruling for id in one.get("replaces", [])}
    return [one for one in decisions if one["id"] not in overruled]


def opinions(item: str | None, decisions: Sequence[Decision], hash: str) -> list[Opinion]:
    """Return an opinion for each person whom nobody has overruled, in the order of joining in.

    `decisions` are those that stand. A score beats its author's own ticks. A tick that was made in
    sight of another person's takes theirs in. An opinion of this work beats any of earlier work.
    """
    every = bearing_on(item, decisions)
    live, ticks = not_overruled(every), [one for one in every if one["kind"] != "score"]
    by_ticks: dict[str, Opinion] = {}
    for tick in (one for one in live if one["kind"] != "score"):
        author = tick["author"].casefold()
        earlier = by_ticks.pop(author).ticks if author in by_ticks else []
        # What it adds to stays a part of it, even if someone who had not seen it overruled that.
        adds_to = tick.get("replaces", []) if tick["kind"] != "choice" else []
        ids = {tick["id"], *adds_to, *(one["id"] for one in earlier)}
        by_ticks[author] = Opinion(tick, [one for one in ticks if one["id"] in ids])
    held = dict(by_ticks)
    for author, opinion in by_ticks.items():
        others = (other for other in held.values() if other is not opinion)
        if any(all(tick in other.ticks for tick in opinion.ticks) for other in others):
            del held[author]
    for score in (one for one in live if one["kind"] == "score"):
        held.pop(score["author"].casefold(), None)
        held[score["author"].casefold()] = Opinion(score, [])
    authors = dict.fromkeys(one["author"].casefold() for one in every)
    in_order = [held[author] for author in authors if author in held]
    of_this_work = [one for one in in_order if not is_about_other_work(one.last, hash)]
    return of_this_work or in_order
