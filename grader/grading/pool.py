"""Grades on this machine's cores, and is the one task that any executor is given."""

import multiprocessing
import os
import pickle
import signal
import threading
import traceback
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from grader.core.errors import UsageError
from grader.core.files import PACKAGE
from grader.core.hooks import hookimpl
from grader.core.results import Result
from grader.core.submission import Submission
from grader.grading.grade import grade, launcher_for
from grader.grading.plan import Plan, code_hash
from grader.grading.scoring import new_result
from grader.sandbox import cores

T = TypeVar("T")
GRADER_FAULT = "grader-fault"
_worker = threading.local()


@dataclass(frozen=True)
class Packed:
    """A plan in a form that is cheap to send with every task."""

    code: str  # a hash of the code that made it
    data: bytes

    @classmethod
    def of(cls, plan: Plan) -> "Packed":
        return cls(code_hash(), zlib.compress(pickle.dumps(plan), 1))


def work(packed: Packed, submission: Submission) -> Result:
    """Grade one submission. A fault of ours gives a result with no score, never a zero."""
    if getattr(_worker, "packed", None) != packed:
        _release()
        if packed.code != code_hash():
            raise UsageError(
                "A worker has another version of maze-grader or of a plugin. "
                "Install the same ones everywhere."
            )
        _worker.plan = pickle.loads(zlib.decompress(packed.data))
        _worker.launcher, _worker.packed = launcher_for(_worker.plan), packed
    try:
        return grade(submission, _worker.plan, _worker.launcher)
    except UsageError:
        raise
    except Exception:
        result = new_result(submission, _worker.plan.header)
        result["flags"].append(GRADER_FAULT)
        result["remarks"].append(f"The grader failed:\n{traceback.format_exc(limit=-3)}")
        _release()
        return result


def _release() -> None:
    if getattr(_worker, "packed", None):
        _worker.packed = None
        _worker.launcher.close()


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


@hookimpl(trylast=True)
@contextmanager
def maze_grader_executor(jobs: int) -> Iterator[tuple[Executor, int]]:
    if jobs == 1:
        try:
            with cores.one_core():
                yield _InThisProcess(), 1
        finally:
            _release()
        return
    from concurrent.futures import ProcessPoolExecutor

    # A new worker imports from its working folder first, which could be the class itself.
    before = os.getcwd()
    os.chdir(PACKAGE)
    try:
        context = multiprocessing.get_context("spawn")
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
