"""In a trial, a thread that is alone does not wait at a queue: nothing could ever come."""

import sys
from collections.abc import Callable
from typing import Any, NoReturn

_stop: Callable[[str], NoReturn] | None = None  # during a trial


def is_alone() -> bool:
    """Return whether there is only this thread."""
    return len(sys._current_frames()) == 1


def cut_futile_waits(in_a_trial: bool, stop: Callable[[str], NoReturn]) -> None:
    """From now on, a wait with a time-out ends at once, and one without stops the trial."""
    global _stop
    _stop = stop if in_a_trial else None
    kind: Any = getattr(sys.modules.get("queue"), "Queue", None)
    if _stop and kind and getattr(getattr(kind, "get", None), "__module__", "") == "queue":
        kind.get, kind.put = _at_once(kind.get, 0), _at_once(kind.put, 1)


def _at_once(method: Callable[..., Any], before: int) -> Callable[..., Any]:
    """Wrap a method whose parameters, after so many, are `block` and `timeout`."""

    def wrapped(self: Any, *arguments: Any, **options: Any) -> Any:
        given = dict(zip(("block", "timeout"), arguments[before:], strict=False)) | options
        waits = given.get("block", True) and (self.full() if before else self.empty())
        if not (_stop and waits and is_alone()):
            return method(self, *arguments, **options)
        if given.get("timeout") is None:
            _stop("wall")
        return method(self, *arguments[:before], block=False)

    return wrapped
