"""One mistake costs once: code is tried with our classes, and only then with the student's."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from grader.api import Failure, Trace

T = TypeVar("T")


def ours_then_theirs(
    attempt: Callable[[bool, Trace], T],
    trace: Trace,
    worth_retrying: Callable[[Failure], bool] = lambda failure: True,
) -> T:
    """Return `attempt(stand_ins=True)`, or if that fails, the attempt without stand-ins.

    Right code may rely on more of its own classes than the handout asks of them. If both fail,
    the first failure and its trace stand.
    """
    try:
        return attempt(True, trace)
    except Failure as failure:
        if worth_retrying(failure) and not failure.fatal and trace.purpose != "record":
            second = Trace(purpose=trace.purpose)
            with suppress(Failure):
                result = attempt(False, second)
                vars(trace).update(vars(second))
                return result
        raise
