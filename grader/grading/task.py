"""The one task that any executor is given: grade a submission by a plan."""

import gc
import pickle
import threading
import traceback
import zlib
from dataclasses import dataclass

from grader.core.errors import UsageError
from grader.core.faults import GraderFault
from grader.core.results import Result
from grader.core.submission import Submission
from grader.grading.grade import grade, runner_for
from grader.grading.plan import Plan, code_hash
from grader.grading.scoring import new_result

GRADER_FAULT = "grader-fault"
_worker = threading.local()


@dataclass(frozen=True)
class PackedPlan:
    """A plan in a form that is cheap to send with every task."""

    code: str  # a hash of the code that made it
    data: bytes

    @classmethod
    def of(cls, plan: Plan) -> "PackedPlan":
        return cls(code_hash(), zlib.compress(pickle.dumps(plan), 1))


def grade_task(packed: PackedPlan, submission: Submission) -> Result:
    """Grade one submission. A fault of ours gives a result with no score, never a zero."""
    if getattr(_worker, "packed", None) != packed:
        release()
        if packed.code != code_hash():
            raise UsageError(
                "A worker has another version of maze-grader or of a plugin. "
                "Install the same ones everywhere."
            )
        _worker.plan = pickle.loads(zlib.decompress(packed.data))
        gc.freeze()  # the plan is here to stay, so the collector need not look through it
        _worker.runner, _worker.packed = runner_for(_worker.plan), packed
    try:
        return grade(submission, _worker.plan, _worker.runner)
    except UsageError:
        raise
    except Exception as error:
        result = new_result(submission, _worker.plan)
        result["flags"].append(GRADER_FAULT)
        cause = error if isinstance(error, GraderFault) else f"\n{traceback.format_exc(limit=-3)}"
        result["remarks"].append(f"The grader failed: {cause}")
        release()
        return result


def release() -> None:
    """End this worker's sandbox."""
    if getattr(_worker, "packed", None):
        _worker.packed = None
        _worker.runner.close()
