"""Tells whether a referee has crashed on an ill-shaped answer, or on a bug of its own.

The run is replayed from its record, with other values in place of an answer. That answer is to
blame only if the referee then gets past the line. No code of the student's is run.
"""

import sys
import traceback
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from copy import deepcopy
from functools import partial
from itertools import chain, islice, permutations, product
from types import FrameType
from typing import Any, NamedTuple, cast

from grader.api import Caller, Failure, Student, Trace
from grader.checks.referee.script import BUGS, Script

_OF_THE_TYPE, _OF_THE_VALUE = (TypeError, AttributeError), (LookupError, ValueError)
_USUAL: tuple[object, ...] = (
    *(0, 1, 0.5, "", "a", "0", True, [], [0], [0, 0], [0, 0, 0], ["a"], [[0, 0]], {}, frozenset()),
)
_SORTS: dict[str, tuple[type, ...]] = {
    "a number": (int, float),
    "text": (str,),
    "a list": (list, tuple),
    "a set": (set, frozenset),
    "a mapping": (dict,),
}
_USUAL_ARGUMENTS: tuple[object, ...] = (0, [0], "0", [0, 0], ["0"])
_MOST_SUSPECTS, _MOST_STAND_INS, _MOST_CALLS = 8, 80, 500_000
_IN_DOUBT = "which the referee could not use"
_NOT_AS_ASKED = "which is not of the form that the task asks for"
Judging = Callable[[Caller, Trace], None]


class Answer(NamedTuple):
    source: str  # the method that returned it, or that the student's code called with it
    argument: int | None  # which of that call's it was
    data: Any  # as it was sent
    value: Any
    call: int  # the number of the round trip
    shape: Hashable


class Blame(NamedTuple):
    answer: Answer
    flaw: str
    is_certain: bool  # its shape is wrong. If only its value is, the referee may have a gap


class _Ended(BaseException):
    """The referee has gone beyond the record."""


class _Record:
    """Stands for the student, and says again what their code said."""

    def __init__(self, original: Caller) -> None:
        student = original._student
        self.language, self.roles, self.found = student.language, student.roles, student.found
        self.replies, self.given = original._replies, 0

    def ask(self, *request: object) -> Any:
        if self.given == len(self.replies):
            raise _Ended
        self.given += 1
        if isinstance(reply := self.replies[self.given - 1], Exception):
            raise reply
        return reply

    answer = ask

    def close(self) -> None:
        """There is no process."""


class _Replay(Caller):
    """Runs the referee on the record, with a stand-in for some answers, by call and argument."""

    def __init__(
        self,
        original: Caller,
        path: str,
        judging: Judging,
        stand_ins: Mapping[tuple[int, int | None], object],
    ) -> None:
        self.record = _Record(original)
        super().__init__(cast(Student, self.record), original._role.id, Trace(), original._cap)
        self._path, self._stand_ins = path, stand_ins
        self.answers: list[Answer] = []
        self.lines: set[int] = set()  # of the referee, that ran after the last answer
        # "accepts", "refuses" or "crashes"; or "strays" if it leaves the record early
        self.outcome = self._run(judging)

    def _run(self, judging: Judging) -> str:
        def note(frame: FrameType, event: str, argument: object) -> Any:
            if frame.f_code.co_filename != self._path:
                return None
            if self.record.given == len(self.record.replies):
                self.lines.add(frame.f_lineno)
            return note

        earlier = sys.gettrace()
        sys.settrace(note)
        try:
            judging(self, self._trace)
            outcome = "accepts"
        except _Ended:
            outcome = "accepts"
        except Failure:
            outcome = "refuses"
        except BUGS:
            return "crashes"
        finally:
            sys.settrace(earlier)
        return outcome if self.record.given == len(self.record.replies) else "strays"

    def got_past(self, line: int) -> bool:
        """Return whether the run went through that line, and on to a verdict."""
        return self.outcome in ("accepts", "refuses") and line in self.lines

    def _heard(self, source: str, data: Any, argument: int | None = None) -> Any:
        value, own = super()._heard(source, data, argument), super()._heard(source, data, argument)
        call = len(self._calls)
        if self.record.given == len(self.record.replies):  # the lines that wait for it count too
            waiting = traceback.walk_stack(sys._getframe())
            self.lines |= {n for frame, n in waiting if frame.f_code.co_filename == self._path}
        self.answers.append(Answer(source, argument, data, own, call, _shape(own)))
        at = call, argument
        return deepcopy(self._stand_ins[at]) if at in self._stand_ins else value

    def _stop(self, call: Any, error: BaseException) -> None:
        self._calls.append(call)  # no code is waiting


def unusable_answer(
    error: BaseException, caller: Caller, judging: Judging, script: Script
) -> Blame | None:
    """Return the answer that has made the referee raise this, if one has."""
    line = script.line_of(error)
    if not (line and isinstance(error, _OF_THE_TYPE + _OF_THE_VALUE)):
        return None
    replay = partial(_Replay, caller, script.path, judging)
    if (first := replay({})).outcome != "crashes":
        return None
    by_type = isinstance(error, _OF_THE_TYPE)

    of_the_last = (one for one in first.answers if one.call == first.answers[-1].call)
    given = [one for one in of_the_last if one.argument is not None]  # if that was a callback

    def gets_past(arguments: Sequence[object]) -> bool:
        stand_ins = {(a.call, a.argument): new for a, new in zip(given, arguments, strict=True)}
        return replay(stand_ins).got_past(line)

    # The task may well allow a set where the referee has thought only of a list.
    as_lists = [list(one.value) if isinstance(one.value, frozenset) else one.value for one in given]
    if any(isinstance(one.value, frozenset) for one in given) and gets_past(as_lists):
        return Blame(_together(given), _IN_DOUBT, False)

    def likeness(answer: Answer) -> Hashable:
        return answer.source, answer.argument, answer.shape if by_type else repr(answer.data)

    latest = {likeness(answer): answer for answer in first.answers}
    suspects = sorted(latest.values(), key=lambda answer: -answer.call)
    if isinstance(error, KeyError):
        suspects = [one for one in suspects if error.args and _holds(one.value, error.args[0])]
    seen = list(_in_sight(script.frames_of(error)))
    tries = min(
        _MOST_STAND_INS, max(4, _MOST_CALLS // _MOST_SUSPECTS // len(caller._replies or "-"))
    )
    for suspect in suspects[:_MOST_SUSPECTS]:
        earlier = [one.value for one in first.answers if one[:2] == suspect[:2]][-4:]
        texts = [text for text in seen if isinstance(text, str)][:6]
        twins = [_filled_with(leaf, suspect.value) for leaf in (0, 1, 0.0, *texts)]
        others = {repr(one): one for one in (*earlier, *twins, *_USUAL, *seen) if _is_plain(one)}
        alike = {(a.call, a.argument) for a in first.answers if likeness(a) == likeness(suspect)}
        usable, is_of_a_right_type = list[object](), False
        for other in islice(others.values(), tries):
            if (again := replay(dict.fromkeys(alike, other))).got_past(line):
                usable.append(other)
            is_of_a_right_type |= again.outcome == "accepts" and _shape(other) == suspect.shape
        if usable and not (by_type and is_of_a_right_type):
            # A slip in wording a Failure shows only on wrong work, so the solution cannot find it.
            in_wording = line in script.raising and suspect.value is not None
            is_of_a_right_shape = not by_type and suspect.shape in map(_shape, usable)
            return _blame(suspect, usable, in_wording or is_of_a_right_shape)
    return _several_arguments(given, gets_past, tries * _MOST_SUSPECTS, by_type)


def _several_arguments(
    given: list[Answer], gets_past: Callable[[Sequence[object]], bool], tries: int, by_type: bool
) -> Blame | None:
    """Return the arguments of a callback, if the referee could use others in their place."""
    values = [one.value for one in given]
    usual = product(*([value, *_USUAL_ARGUMENTS] for value in values))
    others = islice(chain(islice(permutations(values), 6), usual), tries) if given[1:] else ()
    for other in filter(gets_past, others):
        if by_type and list(map(_shape, other)) != [one.shape for one in given]:
            return Blame(_together(given), _NOT_AS_ASKED, True)
        return Blame(_together(given), _IN_DOUBT, False)
    return None


def _together(arguments: list[Answer]) -> Answer:
    data = {"tuple": [one.data for one in arguments]} if arguments[1:] else arguments[0].data
    return arguments[0]._replace(data=data)


def _blame(answer: Answer, usable: list[object], is_in_doubt: bool) -> Blame:
    if is_in_doubt:
        return Blame(answer, _IN_DOUBT, False)
    sorts = set(map(_sort_of, usable))
    if len(sorts) == 1 and _sort_of(answer.value) not in sorts:
        return Blame(answer, f"but {sorts.pop()} is needed", True)
    return Blame(answer, _NOT_AS_ASKED, True)


def _filled_with(leaf: object, value: object) -> object:
    """Return a value of the same shape, with this for each part of its type."""
    if isinstance(value, list):
        return type(value)(_filled_with(leaf, part) for part in value)
    if isinstance(value, dict):
        return {key: _filled_with(leaf, part) for key, part in value.items()}
    return leaf if type(value) is type(leaf) else value


def _sort_of(value: object) -> str:
    return next((sort for sort, kinds in _SORTS.items() if isinstance(value, kinds)), "")


def _parts(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [*value, *value.values()]
    return list(value) if isinstance(value, list | tuple | set | frozenset) else []


def _shape(value: object) -> Hashable:
    if isinstance(value, list | tuple):
        return "list", min(len(value), 4), frozenset(map(_shape, value))
    return type(value).__name__, frozenset(map(_shape, _parts(value)))


def _holds(value: object, key: object) -> bool:
    if isinstance(value, str) and isinstance(key, str):
        return key.strip().casefold() in value.casefold()
    return value == key or any(_holds(part, key) for part in _parts(value))


def _is_plain(value: object, depth: int = 4) -> bool:
    if isinstance(value, list | tuple | set | frozenset | dict):
        return depth > 0 and all(_is_plain(part, depth - 1) for part in _parts(value))
    return isinstance(value, int | float | str)


def _in_sight(frames: list[tuple[FrameType, int]]) -> Iterator[object]:
    """Yield the values that the referee had at hand, since a right answer is often among them."""
    for frame, _ in reversed(frames):
        names = (name for name in frame.f_code.co_names if name in frame.f_globals)
        values = [*frame.f_locals.values(), *map(frame.f_globals.get, names)]
        for value in (*values, *frame.f_code.co_consts):
            yield value
            parts = list(value) if isinstance(value, str) and len(value) < 9 else _parts(value)
            yield from (sorted(parts, key=repr) if isinstance(value, set | frozenset) else parts)[
                :2
            ]
