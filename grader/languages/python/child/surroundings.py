"""The keyboard, screen, clock and dice that student code sees.

These make runs repeatable and give accidents a clear message. They are not guards.
"""

import builtins
import io
import os
import random
import sys
import time
from collections.abc import Callable
from typing import Any, NoReturn

_EPOCH = 1_700_000_000.0
_seed_directly = super(random.Random, vars(random)["_inst"]).seed
real_sleep = time.sleep


class Screen(io.RawIOBase):
    """Keeps the start of what is printed, and counts nothing else against the student."""

    pending = b""
    room = 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self.room > 0:
            self.pending += bytes(data[: self.room])
            self.room -= len(data)
        return len(data)

    def fileno(self) -> int:
        return 1  # the null device

    def close(self) -> None:
        """Stays open: a discarded wrapper would close it."""


class Surroundings:
    def __init__(self, stop: Callable[[str], NoReturn], wall_seconds: float) -> None:
        self.screen = Screen()
        self.slept = 0.0  # in the present call
        self._now = _EPOCH
        self._stop, self._wall_seconds = stop, wall_seconds
        self._seed = random.Random.seed

        def stopper(kind: str) -> Callable[..., NoReturn]:
            # Not an exception, which a bare `except:` in a loop would swallow for ever.
            return lambda *arguments, **options: stop(kind)

        class Keyboard(io.TextIOBase):
            read = readline = __next__ = stopper("input")
            buffer = property(lambda self: self)

        def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
            self._seed(generator, random.getrandbits(64) if a is None else a, version)

        self._keyboard = Keyboard()
        vars(builtins).update(input=stopper("input"), exit=sys.exit, quit=sys.exit, help=print)
        vars(sys).update(breakpointhook=stopper("breakpoint"))
        vars(os).update(_exit=stopper("exit"), urandom=random.randbytes)
        vars(time).update(sleep=self._sleep, time=self._time, time_ns=self._time_ns)
        vars(random).update(_urandom=random.randbytes, seed=seed.__get__(vars(random)["_inst"]))
        random.Random.seed = seed  # type: ignore[method-assign,assignment]

    def reset(self, seed: int, keep: int) -> None:
        """Put all back as at the start of a run, keeping so many bytes of what it prints."""
        self._now = _EPOCH + seed
        self.screen.pending, self.screen.room = b"", keep
        _seed_directly(seed)
        vars(random)["_inst"].gauss_next = None

    def connect(self) -> None:
        """Undo whatever an earlier run did to the streams and the recursion limit."""
        sys.stdin = self._keyboard
        sys.stdout = sys.stderr = io.TextIOWrapper(
            self.screen,
            "utf-8",
            "backslashreplace",
            newline="\n",
            write_through=True,
        )
        sys.setrecursionlimit(1000)

    def _sleep(self, seconds: float) -> None:
        """Move the clock at once, so that a pause for animation costs the class nothing."""
        self.slept += seconds
        self._now += seconds
        if self.slept > self._wall_seconds:
            self._stop("wall")

    def _time(self) -> float:
        self._now += 0.0001
        return self._now

    def _time_ns(self) -> int:
        return int(self._time() * 1e9)
