"""Ranks the student's lines by how likely each is to hold the mistake."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import sqrt

Line = tuple[str, int]  # file, number
MOST_SUSPECTS = 3


def doubts(
    wrong: Collection[Line], earlier: Iterable[Iterable[Line]], right: Iterable[Iterable[Line]]
) -> dict[Line, float]:
    """Return a doubt from 0 to 1 for each line that ran in the failed case.

    A line is doubted most if it ran in the wrong call and in few others. `earlier` are the other
    calls of that case, which may have left bad state, and `right` those of cases that passed.
    """
    earlier = list(earlier)
    elsewhere = Counter(line for call in (*earlier, *right) for line in set(call))
    doubt = {line: 0.1 / sqrt(1 + elsewhere[line]) for call in earlier for line in call}
    for order, line in enumerate(wrong):
        # Of lines that always run together, the later is nearer to the decision.
        doubt[line] = 0.2 + 0.7 / sqrt(1 + elsewhere[line]) + 0.001 * order / len(wrong)
    return doubt


def ranked(
    named: Iterable[Line], progress: Mapping[Line, int], doubt: Mapping[Line, float]
) -> list[Line]:
    """Return the lines that are named, then those where an edit helped most, then the doubted."""
    rest = sorted({**progress, **doubt}, key=lambda at: (-progress.get(at, 0), -doubt.get(at, 0)))
    return list(dict.fromkeys([*named, *rest]))[:MOST_SUSPECTS]


def interleaved(rankings: Iterable[Sequence[Line]]) -> list[Line]:
    """Return the likeliest line of each cause, then the next likeliest, up to the limit."""
    rankings = list(rankings)
    lines = (own[at] for at in range(MOST_SUSPECTS) for own in rankings if at < len(own))
    return list(dict.fromkeys(lines))[:MOST_SUSPECTS]
