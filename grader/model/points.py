"""Arithmetic on points, which are exact to a hundredth."""

from collections.abc import Iterable, Sequence


def from_hundredths(hundredths: int) -> float:
    """Return points that print as people write them: 4, not 4.0."""
    return hundredths // 100 if hundredths % 100 == 0 else hundredths / 100


def total(points: Iterable[float]) -> float:
    """Return the exact sum."""
    return from_hundredths(sum(round(value * 100) for value in points))


def percent_of(points: float, percent: float) -> float:
    """Return that part of the points, rounded down: it is only ever taken away."""
    return from_hundredths(round(points * 100) * round(percent * 100) // 10_000)


def scale(parts: Sequence[float], target: float) -> list[float]:
    """Return points in the same proportions that add up exactly to the target."""
    whole, goal = round(total(parts) * 100), round(target * 100)
    exact = [divmod(round(part * 100) * goal, whole) for part in parts]
    spare = goal - sum(floor for floor, _ in exact)
    lucky = sorted(range(len(parts)), key=lambda index: -exact[index][1])[:spare]
    return [from_hundredths(floor + (index in lucky)) for index, (floor, _) in enumerate(exact)]


def rescaled(score: float, old_most: float, new_most: float) -> float:
    """Return the same fraction of another maximum, rounded in the student's favour."""
    if not old_most:
        return score
    return from_hundredths(-(-round(score * 100) * round(new_most * 100) // round(old_most * 100)))
