"""Ranks pairs of submissions by the code that they share and the rest of the class does not."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypedDict

SHORTEST = 30  # fingerprints of a student's own; with fewer, honest answers often agree
_PROBES = 60  # of each one's rarest fingerprints, which are looked up
_HOLDERS = 25  # of each, who are looked at
_CANDIDATES = 8  # for each, which are then compared in full
_USUAL_CLASS = 30  # added to the size of a class, so that a small one still has rare code
_DOUBT = 12  # weight that two strangers may share by chance, so that a short match scores less


class Work(NamedTuple):
    id: str
    hash: str
    prints: frozenset[int]  # less those of the starter and the given packages
    team: frozenset[str] = frozenset()  # two that have any of these in common are teammates
    outside: bool = False  # it comes from --against


class Pair(TypedDict):
    students: list[str]
    score: float  # from 0 to 1
    shared: float  # the part of the shorter one's own code that the other has too
    too_short: bool
    hashes: list[str]  # of the two, under which their sources are kept


def ranked_pairs(works: Sequence[Work]) -> list[Pair]:
    """Return the pairs that share anything rare, the likeliest first."""
    holders: dict[int, list[int]] = defaultdict(list)
    for number, work in enumerate(works):
        for mark in work.prints:
            holders[mark].append(number)
    size = len(works) + _USUAL_CLASS
    by_count = [(math.log(size / max(2, n)) / math.log(size / 2)) ** 3 for n in range(size)]
    weights = {mark: by_count[len(numbers)] for mark, numbers in holders.items()}
    totals = [sum(map(weights.__getitem__, work.prints)) for work in works]
    pairs: list[Pair] = []
    for first, second in set(_candidates(works, holders)):
        one, other = works[first], works[second]
        common, fewer = one.prints & other.prints, min(len(one.prints), len(other.prints))
        small, large = sorted((totals[first], totals[second]))
        # Mostly against the shorter, so that padding a copy does not hide it.
        score = math.fsum(map(weights.__getitem__, common)) / (0.75 * small + 0.25 * large + _DOUBT)
        pairs.append(
            {
                "students": [one.id, other.id],
                "score": round(score, 4),
                "shared": round(len(common) / fewer, 2),
                "too_short": fewer < SHORTEST,
                "hashes": [one.hash, other.hash],
            }
        )
    return sorted(pairs, key=lambda pair: (-pair["score"], pair["students"]))


def _candidates(works: Sequence[Work], holders: dict[int, list[int]]) -> Iterator[tuple[int, int]]:
    """Yield a few partners for each, so that the time grows only as the class does."""
    for number, work in enumerate(works):
        shared = sorted((len(holders[m]), m) for m in work.prints if len(holders[m]) > 1)
        votes: Counter[int] = Counter()
        for _, mark in shared[:_PROBES]:
            votes.update(holders[mark][:_HOLDERS])
        strangers = [
            other
            for other, _ in votes.most_common()
            if other != number
            and work.team.isdisjoint(works[other].team)
            and not (work.outside and works[other].outside)
        ]
        yield from ((min(number, other), max(number, other)) for other in strangers[:_CANDIDATES])
