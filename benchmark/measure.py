"""Times commands on Linux, counting every process that they start."""

import ctypes
import os
import resource
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil

_PR_SET_CHILD_SUBREAPER = 36


@dataclass
class Cost:
    cpu: float
    wall: float
    megabytes: float  # the peak of all processes together, if it was watched


def _cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(*command: object, **options: Any) -> int:
    """Run a command without its output, and return its status."""
    null = subprocess.DEVNULL
    return subprocess.run([*map(str, command)], stdout=null, stderr=null, **options).returncode


def measure(action: Callable[[], object], memory: bool = False) -> Cost:
    """Return what the processes that the action starts have cost."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # so that orphans count too
    peak, done = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while memory and not done.wait(0.25):
            with suppress(psutil.Error):
                tree = psutil.Process().children(recursive=True)
                peak = max(peak, sum(process.memory_info().rss for process in tree))

    watcher = threading.Thread(target=watch)
    watcher.start()
    cpu, wall = _cpu(), time.perf_counter()
    try:
        action()
        wall = time.perf_counter() - wall
    finally:
        done.set()
        watcher.join()
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return Cost(_cpu() - cpu, wall, peak / 2**20)
