"""Grades on this machine's cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from grader.model.files import PACKAGE
from grader.running.task import release
from grader.sandbox import cores

T = TypeVar("T")
_MOST_ON_WINDOWS = 61  # that it can wait for at once


class _InThisProcess(Executor):
    def submit(self, function: Callable[..., T], /, *arguments: Any, **options: Any) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(function(*arguments, **options))
        return future


def _start_worker(counter: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    with counter.get_lock():
        counter.value += 1
        cores.pin(counter.value)

    def die_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=die_with_parent, daemon=True).start()


@contextmanager
def local_pool(jobs: int) -> Iterator[tuple[Executor, int]]:
    """Yield an executor with that many workers, none of which outlives this process."""
    if jobs == 1:
        try:
            with cores.one_core():
                yield _InThisProcess(), 1
        finally:
            release()
        return
    jobs = min(jobs, _MOST_ON_WINDOWS) if os.name == "nt" else jobs
    # A spawned worker imports from its working folder first, which could be the class itself.
    before = os.getcwd()
    os.chdir(PACKAGE)
    try:
        context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        counter = context.Value("i", os.getpid())  # so that two runs do not crowd the same cores
        with ProcessPoolExecutor(jobs, context, _start_worker, (counter,)) as pool:
            try:
                yield pool, jobs
            except BaseException:
                for process in multiprocessing.active_children():
                    process.kill()
                raise
    finally:
        os.chdir(before)
