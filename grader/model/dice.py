"""Chance, for making cases."""

from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Chance that is the same on every Python: only `Random.random` is promised to be."""

    def __init__(self, seed: str) -> None:
        self._random = Random(seed).random

    def below(self, limit: int) -> int:
        """Return a whole number from 0 up to, but not including, the limit."""
        return int(self._random() * limit)

    def choice(self, options: Sequence[T]) -> T:
        """Return one of the options."""
        return options[self.below(len(options))]

    def shuffled(self, options: Iterable[T]) -> list[T]:
        """Return the options in a random order."""
        return sorted(options, key=lambda _: self._random())


# Lays out a maze of a width and a height, as pairs of adjacent (x, y).
Generator = Callable[[int, int, Dice], list[tuple[tuple[int, int], tuple[int, int]]]]
