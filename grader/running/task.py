"""The one task that any executor is given: run a submission by a plan."""

import gc
import pickle
import threading
import traceback
import zlib
from dataclasses import dataclass

from grader.model.errors import UsageError
from grader.model.facts import Runs, no_runs
from grader.model.faults import GraderFault
from grader.model.flags import GRADER_FAULT
from grader.model.plugins import code_hash
from grader.model.submission import Submission
from grader.running.observing import observe, runner_for
from grader.running.plan import Plan

_worker = threading.local()


@dataclass(frozen=True)
class PackedPlan:
    """A plan in a form that is cheap to send with every task."""

    code: str  # a hash of the code that made it
    data: bytes

    @classmethod
    def of(cls, plan: Plan) -> "PackedPlan":
        return cls(code_hash(), zlib.compress(pickle.dumps(plan), 1))

    def unpacked(self) -> Plan:
        plan: Plan = pickle.loads(zlib.decompress(self.data))
        return plan


def observe_task(packed: PackedPlan, submission: Submission, known: Runs | None) -> Runs:
    """Run one submission. A fault of ours leaves it with no score, never a zero."""
    if getattr(_worker, "packed", None) != packed:
        release()
        if packed.code != code_hash():
            raise UsageError(
                "A worker has another version of maze-grader or of a plugin. "
                "Install the same ones everywhere."
            )
        _worker.plan = packed.unpacked()
        gc.freeze()  # the plan is here to stay, so the collector need not look through it
        _worker.runner, _worker.packed = runner_for(_worker.plan), packed
    try:
        return observe(submission, _worker.plan, _worker.runner, known)
    except UsageError:
        raise
    except Exception as error:
        release()
        cause = error if isinstance(error, GraderFault) else f"\n{traceback.format_exc(limit=-3)}"
        return grader_failed(str(cause))


def grader_failed(cause: str) -> Runs:
    """Return the record of a submission that we could not run."""
    return no_runs((GRADER_FAULT, f"The grader failed: {cause}"))


def release() -> None:
    """End this worker's sandbox."""
    if getattr(_worker, "packed", None):
        _worker.packed = None
        _worker.runner.close()
