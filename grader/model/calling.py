"""Calls the student's code with plain data, in any language, through the language's own driver.

The driver answers `["value", result]`, `["unfit", why]` if the call cannot be made, or
`["asks", object, method, arguments]` when the code calls something that was handed over.
"""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from grader.model.checks import Failure, Student, Trace
from grader.model.faults import WORDING
from grader.model.text import one_line, plural, quote
from grader.model.transcripts import Call, transcript
from grader.model.values import decoded, encoded, shown
from grader.model.wire import has_shape

_MOST_CALLS = 100_000
_UNFIT, _OVER_THE_CAP = "a call that does not fit", "too many calls"
_UNUSABLE = "an answer of the wrong form"
_TOO_LARGE = "answers that are too large"
_GARBLED, _GARBLED_WORDS = WORDING["garbled"]
_MOST_SENT = 20_000_000  # characters, in all the answers of one run
_REPLY = frozenset({("value", object), ("unfit", str)})
_QUESTION = "asks", int, str, list


class TheirObject:
    """An object in the student's process. Each of its methods is a round trip."""

    def __init__(self, caller: Caller, number: int, kind: str) -> None:
        self._caller, self._number, self._kind = caller, number, kind

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if method.startswith("_"):
            raise AttributeError(method)
        name = Caller.in_camel_case(method) if self._caller.language == "java" else method

        def call(*arguments: object, **named: object) -> Any:
            if named:
                raise TypeError(f"pass the arguments of {method} by position, not by name")
            return self._caller._request(name, arguments, "call", self._number, method)

        return call

    def __repr__(self) -> str:
        return f"<{self._kind}>"


@dataclass(eq=False)
class _HandedOver:
    thing: Any
    cap: int
    name: str
    methods: dict[str, list[str]]  # with their parameters; "" is the thing, if it is a function
    calls: int = 0


class Caller:
    """One run of a role, from freshly loaded code. As a context, it fills in the trace."""

    MOST_CALLS = _MOST_CALLS
    MISTAKES = _UNFIT, _UNUSABLE, _OVER_THE_CAP, _TOO_LARGE, _GARBLED  # that it finds by itself

    def __init__(self, student: Student, role: str, trace: Trace, cap: int = _MOST_CALLS) -> None:
        self.language = student.language
        self._student, self._role, self._trace, self._cap = student, student.roles[role], trace, cap
        place = student.found.places.get(role)
        self._name = place.name if place else self._role.name
        self._theirs: dict[int, TheirObject] = {}
        self._ours: list[_HandedOver] = []
        self._calls: list[Call] = []
        self._replies: list[Any] = []  # to each of those: a message, or a Failure
        self._room = _MOST_SENT
        self._is_waiting = False  # the student's code is, for the answer to a call of its own
        self._end: Exception | None = None  # after which the run cannot go on, even if it is caught
        self._stopped_at: Failure | None = None  # where the code was when a call of its own failed

    def __enter__(self) -> Caller:
        self._student.start(self._role.id)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        trace, printed = self._trace, self._student.take_printed()
        if (error or self._end or trace.in_full) and trace.purpose == "grade":
            trace.calls = list(transcript(self._calls, printed, self.language, trace.in_full))
        if trace.walk:
            steps = [call.step + 1 for call in self._calls]
            began = max((at for at in range(1, len(steps)) if steps[at] < steps[at - 1]), default=0)
            printed = [(steps[n - 1] if began < n <= len(steps) else 0, t) for n, t in printed]
        trace.printed = printed if trace.walk or not trace.in_full else []
        if self._ours and trace.cap is None:
            busiest = max(self._ours, key=lambda one: one.calls / (one.cap or 1))
            trace.steps, trace.cap = busiest.calls, busiest.cap
        if self._end and error is not self._end:
            raise self._end

    @staticmethod
    def in_camel_case(name: str) -> str:
        """Return a method's name as Java has it."""
        return re.sub(r"(?<=.)_(.)", lambda found: found[1].upper(), name)

    @property
    def called(self) -> set[str]:
        """The names in the calls so far."""
        return {call.name for call in self._calls}

    def new(self, *arguments: object) -> Any:
        """Return a new object of the student's class."""
        if self._role.function:
            raise TypeError(f"the role '{self._role.id}' is a function, so use `call`, not `new`")
        return self._request(self._name, arguments, "make")

    def call(self, *arguments: object) -> Any:
        """Return what the student's function does."""
        if not self._role.function:
            raise TypeError(f"the role '{self._role.id}' is a class, so use `new`, not `call`")
        return self._request(self._name, arguments, "call", -1, "")

    def hand_over(self, thing: object, cap: int = _MOST_CALLS) -> object:
        """Return an argument by which the code can call a function, or an object's methods."""
        names = (name for name in dir(thing) if not name.startswith("_"))
        methods = [n for n in names if inspect.isroutine(inspect.getattr_static(thing, n, None))]
        name = getattr(thing, "__name__", type(thing).__name__).replace("<lambda>", "function")
        functions = {"": thing} if callable(thing) else {n: getattr(thing, n) for n in methods}
        parameters = {key: _parameters(function) for key, function in functions.items()}
        self._ours.append(_HandedOver(thing, cap, name, parameters))
        return self._ours[-1]

    def cannot_use(self, source: str, argument: int | None, data: Any, flaw: str) -> Failure:
        """Return the failure for what a call has returned, or for an argument of a callback."""
        value = shown(data, self.language)
        said = f"{source} returned {value}" if argument is None else f"{source} was given {value}"
        failure = Failure(f"{said}, {flaw}.", _UNUSABLE, fault=True)
        if argument is not None and self._stopped_at:
            failure.place_as(self._stopped_at)
        failure.seeks_line = not failure.file
        return failure

    def _request(self, name: str, values: Sequence[object], operation: str, *target: object) -> Any:
        if self._is_waiting:
            raise RuntimeError("what is handed over cannot itself call the student's code")
        call = Call(name, [encoded(one, self._reference) for one in values], len(self._trace.walk))
        reply = self._send(call, partial(self._student.ask, operation, *target, call.arguments))
        while has_shape(reply, _QUESTION):
            reply = self._answer(*reply[1:])
        if not has_shape(reply, _REPLY):
            raise self._garbled()
        if reply[0] == "unfit":
            raise self._unfit(call, reply[1], operation == "make")
        result = self._heard(name, reply[1])
        self._calls[-1].ended = name, None if operation == "make" else reply[1]
        return result

    def _send(self, call: Call, send: Callable[[], Any]) -> Any:
        if self._end:
            raise self._end
        if len(self._calls) >= self._cap:
            message = f"Your code had not finished after {plural(self._cap, 'call')}."
            raise self._ending(Failure(message, _OVER_THE_CAP))
        self._calls.append(call)
        try:
            self._replies.append(reply := send())
        except Exception as error:
            self._replies.append(error)
            if not (isinstance(error, Failure) and error.cause and error.cause.kind == "exception"):
                self._end = error
            raise
        self._room -= len(repr(reply))
        if self._room < 0:
            message = f"Your answers came to over {_MOST_SENT:,} characters."
            raise self._ending(Failure(message, _TOO_LARGE, fault=True))
        return reply

    def _answer(self, number: int, method: str, arguments: list[Any]) -> Any:
        """Make a call for the student's code, and return the next thing that it says."""
        if number not in range(len(self._ours)):
            raise self._garbled()
        ours = self._ours[number]
        name = one_line(f"{ours.name}.{method}".rstrip("."), 80)
        values = [self._heard(name, one, at) for at, one in enumerate(arguments)]
        call = Call(name, arguments, len(self._trace.walk), is_callback=True)
        self._is_waiting = True
        try:
            call.answer = encoded(self._perform(ours, method, name, values), self._reference)
        except BaseException as error:
            self._stop(call, error)
            raise
        finally:
            self._is_waiting = False
        call.step = len(self._trace.walk)
        return self._send(call, partial(self._student.answer, [call.answer]))

    def _perform(self, ours: _HandedOver, method: str, name: str, values: list[Any]) -> object:
        if ours.calls >= ours.cap:
            message = f"Your code called {name} again, after all {ours.cap} calls that are allowed."
            raise Failure(message, _OVER_THE_CAP)
        ours.calls += 1
        in_python = re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", method)
        if not (known := [one for one in ("", method, in_python) if one in ours.methods]):
            raise Failure(f"There is no method {name}.", _UNFIT, fault=True)
        function = getattr(ours.thing, known[0]) if known[0] else ours.thing
        try:
            return function(*values)
        except TypeError as error:
            is_from_inside = error.__traceback__ and error.__traceback__.tb_next
            lacks_self = inspect.ismethod(function) and not {"self", "cls"}.intersection(
                _parameters(function.__func__)[:1]
            )
            if is_from_inside or lacks_self:
                raise
            message = f"{name} cannot take these arguments: {quote(str(error))}."
            raise Failure(message, _UNFIT, fault=True) from None

    def _stop(self, call: Call, error: BaseException) -> None:
        """Have the waiting code raise, which tells its line. If it goes on, end its process."""
        self._trace.wrong_call = len(self._calls)
        self._calls.append(call)
        self._stopped_at = None
        try:
            self._student.answer([])
        except Failure as failure:
            if failure.raised("Stopped"):
                self._stopped_at = failure
        if not self._stopped_at:
            self._student.close()
            self._end = error if isinstance(error, Failure) else None
        elif isinstance(error, Failure) and not error.file:
            error.place_as(self._stopped_at)

    def _heard(self, source: str, data: Any, argument: int | None = None) -> Any:
        """Return what a call has returned, or else one argument of a call that the code made."""
        try:
            return decoded(data, self._object)
        except (TypeError, IndexError):
            raise self._garbled() from None

    def _object(self, whose: str, number: int, kind: str) -> object:
        if whose == "ours":
            return self._ours[number].thing
        return self._theirs.setdefault(number, TheirObject(self, number, one_line(kind, 60)))

    def _reference(self, thing: object) -> object:
        if isinstance(thing, TheirObject):
            return {"theirs": [thing._number, thing._kind]}
        for number, ours in enumerate(self._ours):
            if thing is ours or thing is ours.thing:
                return {"ours": [number, ours.name], "methods": ours.methods}
        raise TypeError(
            f"a {type(thing).__name__} is not plain data. Pass numbers, text, lists, tuples, sets "
            "and dicts, or else what `hand_over` returns"
        )

    def _unfit(self, call: Call, why: str, is_new: bool) -> Failure:
        message = f"The call {call.written(self.language)} failed: {quote(why)}."
        failure = Failure(message, _UNFIT, fault=True)
        failure.wanted = "__init__" if is_new and self.language == "python" else call.name
        return self._ending(failure)

    def _garbled(self) -> Exception:
        return self._ending(Failure(f"Your code {_GARBLED_WORDS}", _GARBLED, fault=True))

    def _ending(self, failure: Failure) -> Failure:
        self._student.close()
        self._end = failure
        return failure


def _parameters(function: Any) -> list[str]:
    try:
        return list(inspect.signature(function).parameters)
    except ValueError:  # as for some that are built in
        return []
