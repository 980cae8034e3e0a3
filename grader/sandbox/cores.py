"""Keeps the referee and its children on one core, where a step takes less than half as long."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


def count() -> int:
    """Return how many cores this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def pin(number: int) -> None:
    """Keep this thread, and any process that it starts from now on, to one of its cores."""
    if sys.platform == "linux":
        cores = sorted(os.sched_getaffinity(0))
        with suppress(OSError):
            os.sched_setaffinity(0, {cores[number % len(cores)]})


@contextmanager
def one_core() -> Iterator[None]:
    """Pin this thread for a while, to the core that the system has chosen for it."""
    if sys.platform != "linux":
        yield
        return
    cores = sorted(os.sched_getaffinity(0))
    with suppress(OSError, ValueError), open("/proc/thread-self/stat") as status:
        pin(cores.index(int(status.read().rpartition(")")[2].split()[36])))
    try:
        yield
    finally:
        with suppress(OSError):
            os.sched_setaffinity(0, cores)
