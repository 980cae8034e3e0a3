"""Ranks pairs of submissions by the code that they share and the rest of the class does not."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.model.results import Pair

SHORTEST = 30  # fingerprints of a student's own; with fewer, honest answers often agree
COPIED = 0.7  # of the shorter one's own code; a match like this with outside work is always listed
_LOOKUPS = 3_000_000  # of who holds a fingerprint, shared out among the class
_LEAST_LOOKUPS = 2000  # for each
_PATIENCE = 8  # partners in a row who do not make the list, before the rest are passed over
_USUAL_CLASS = 30  # added to the size of a class, so that a small one still has rare code
_BY_CHANCE = 12  # weight that two strangers may share by chance, so that a short match scores less


class Printed(NamedTuple):
    id: str
    hash: str
    prints: frozenset[int]  # less those of the starter and the given packages
    team: frozenset[str] = frozenset()  # two that have any of these in common are teammates
    outside: bool = False  # it comes from --against


class Ranking:
    def __init__(self, works: Sequence[Printed]) -> None:
        self.works = works
        self._holders: dict[int, list[int]] = defaultdict(list)
        for number, work in enumerate(works):
            for mark in work.prints:
                self._holders[mark].append(number)
        size = len(works) + _USUAL_CLASS
        by_count = [(math.log(size / max(2, n)) / math.log(size / 2)) ** 3 for n in range(size)]
        self._weights = {mark: by_count[len(numbers)] for mark, numbers in self._holders.items()}
        self._totals = [self._weigh(work.prints) for work in works]

    def _weigh(self, prints: frozenset[int]) -> tuple[float, float]:
        """Return the weight of them all, and of those that are not of a string's wording."""
        shape = math.fsum(self._weights[mark] for mark in prints if mark > 0)
        return shape + math.fsum(self._weights[mark] for mark in prints if mark < 0), shape

    def is_common(self, mark: int) -> bool:
        """Return whether so many have a fingerprint that it counts for under half."""
        return self._weights[mark] < 0.5

    def best_pairs(self, top: int, all_copies: bool) -> list[Pair]:
        """Return so many pairs, the likeliest first.

        `all_copies` adds each student's best match with outside work, if that is close.
        """
        best: list[tuple[float, bool, int, int]] = []  # a heap, with the least likely first
        tried: set[tuple[int, int]] = set()
        copies: dict[int, tuple[float, bool, int, int]] = {}
        for number in range(len(self.works)):
            misses = 0
            for other in self._partners(number):
                first, second = sorted((number, other))  # outside work comes after the class
                if (first, second) in tried:
                    continue
                tried.add((first, second))
                pair, outside = self._pair(first, second), self.works[second].outside
                entry = pair["score"], outside, -first, -second
                heapq.heappush(best, entry)
                listed = len(best) <= top or heapq.heappop(best) is not entry
                if all_copies and outside and pair["shared"] >= COPIED and not pair["too_short"]:
                    listed |= first not in copies
                    copies[first] = max(entry, copies.get(first, entry))
                if (misses := 0 if listed else misses + 1) == _PATIENCE:
                    break
        entries = sorted({*best, *copies.values()}, reverse=True)
        return [self._pair(-first, -second) for _, _, first, second in entries]

    def _partners(self, number: int) -> Iterator[int]:
        """Yield those who share its rarest fingerprints, whoever shares most first."""
        work, votes = self.works[number], Counter[int]()
        room = max(_LEAST_LOOKUPS, _LOOKUPS // len(self.works), 2 * len(work.prints))
        counts = ((len(self._holders[mark]), mark) for mark in work.prints)
        for count, mark in sorted(pair for pair in counts if pair[0] > 1):
            votes.update(self._holders[mark])
            if (room := room - count) <= 0:
                break
        for other, _ in votes.most_common():
            partner = self.works[other]
            strangers = work.team.isdisjoint(partner.team) and not (
                work.outside and partner.outside
            )
            if other != number and strangers:
                yield other

    def _pair(self, first: int, second: int) -> Pair:
        one, other = self.works[first], self.works[second]
        common, fewer = one.prints & other.prints, min(len(one.prints), len(other.prints))
        # The higher of the two, so that rewording a copy does not hide it.
        score = max(map(_score, self._weigh(common), self._totals[first], self._totals[second]))
        return {
            "students": [one.id, other.id],
            "score": round(score, 4),
            "shared": round(len(common) / fewer, 2),
            "too_short": fewer < SHORTEST,
            "hashes": [one.hash, other.hash],
        }


def _score(shared: float, one: float, other: float) -> float:
    """It is mostly against the shorter, so that padding a copy does not hide it."""
    return shared / (0.75 * min(one, other) + 0.25 * max(one, other) + _BY_CHANCE)
