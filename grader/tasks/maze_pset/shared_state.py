"""Says what two solvers share, when one disturbs the other."""

from grader.api import Failure, Student, quote
from grader.tasks.maze_pset.phrases import phrases
from grader.tasks.maze_pset.rules import Breach

SHARED_STATE = "state shared between solvers"
# how the driver says that it is shared -> what that means, and what to do
_WORDS = {
    "default": "The default argument `{}` is made only once, so all solvers get the same one. "
    "Make a new one inside __init__.",
    "class": "`{}` belongs to the class, so all solvers share it. Keep all state on `self`, set in "
    "__init__, not in a class attribute.",
    "global": "`{}` is a global, so all solvers share it. Keep all state on `self`, set in "
    "__init__, not in a class attribute or a global.",
    "static": "The field `{}` is `static`, so all solvers share it. Take that word away.",
}


def shared_state(student: Student, which: str, what: Failure | Breach | None) -> Failure:
    """Return the failure of two solvers that have just taken turns, of which one went wrong."""
    advice, file, line = phrases(student).keep_state, None, None
    if not (isinstance(what, Failure) and what.fatal):
        try:
            shape = {None, (frozenset(_WORDS), str, str, int)}
            if found := student.ask("shared_state", expect=shape):
                sort, name, file, line = found
                advice = _WORDS[sort].format(quote(name, 40))
        except Failure:
            pass  # the general advice will do
    message = f"When two solvers took turns in one maze, the {which} went wrong. {advice}"
    return Failure(
        f"{message} {what.message if what else ''}".strip(),
        SHARED_STATE,
        file=file or None,
        line=line or None,
    )
