"""Takes cases and verdicts from the instructor's file, and tells its bugs from the student's."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.api import (
    Caller,
    Case,
    CheckFault,
    CheckKind,
    Failure,
    Flag,
    Handout,
    Node,
    Student,
    Trace,
    UsageError,
    clean,
    has_shape,
    quote,
)
from grader.checks.referee.script import BUGS, Script, text_of

if TYPE_CHECKING:
    from grader.checks.referee.unusable import Blame

_LONGEST_MESSAGE = 2000
_TRACE = {"walk": str, "expected": str, "notes": [str]}
_TRACE |= dict.fromkeys(("steps", "cap", "wrong"), frozenset({int, None}))


class Referee(CheckKind):
    options = ("file", "judge", "cases", "mazes", "data", "cap", "hidden")
    needs_role = False  # a hidden check has none in a starter's rubric
    is_refereed = True

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        from grader.checks.referee.cases import MazeCases, OwnCases  # pickle is slow to import

        super().__init__(node, role, sections)
        self.hidden = node.get("hidden", "false").flag()
        self.is_withheld = self.hidden and "file" not in node
        self.prepared = self.is_withheld or not sections["modules"].has_solution
        if self.is_withheld:
            return
        self.role = node["role"].text().strip()
        self.script = script = Script(str(node["file"].path()), text_of(node["file"]))
        self.names = {*script.members, *map(Caller.in_camel_case, script.members)}
        self.rests_on_hashes = script.may_use_sets
        self.cap = node.get("cap", str(Caller.MOST_CALLS)).integer(1)
        self._judge_name = node.get("judge", "judge").text()
        self._takes_trace = script.takes(self._judge_name, 3)
        if not self._takes_trace:
            script.require(self._judge_name, ["case", "student"])
        self._cases = MazeCases(node, sections) if "mazes" in node else OwnCases(node, script)
        self._refusal = ""  # of the solution, if the referee has refused that
        self._crash = ""  # the type of exception, if that was for one in the solution's own code
        self._unknown: set[str] = set()  # those of its names that the solution does not have
        if not (self.hidden or self.cases(None)):
            raise node.error("this check has no public case, so `check` cannot run it. Add one.")
        self.has_hidden_cases = any(case.hidden for case in self.cases("trial"))
        if self.hidden and not self.has_hidden_cases:
            raise node.error("this check has no case. Add one.")

    def cases(self, seed: str | None) -> list[Case]:
        if self.is_withheld or (self.hidden and not seed):
            return []
        cases = self._cases.of(seed)
        return [replace(case, hidden=True) for case in cases] if self.hidden else cases

    def other_case(self, name_or_file: str) -> Case | None:
        return self._cases.other(name_or_file)

    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        try:
            self._judge(case, student, trace)
        except Failure as failure:
            is_alike = not self._crash or failure.raised(self._crash)
            if self._refusal and is_alike and self.role in student.found.places:
                raise CheckFault(self._refusal) from None
            if failure.wanted in self._unknown:
                raise CheckFault(
                    f"{self.script.path}:{self.script.line_of(failure)}: this line calls "
                    f"`{failure.wanted}`, which the solution does not have. Mend one of the two."
                ) from None
            raise
        finally:
            if trace.calls:
                trace.calls.insert(0, f"The calls in {self._cases.describe(case)}:")

    def prepare(self, student: Student) -> None:
        """Judge the solution. If the referee refuses that, it can fail no student."""
        if self.role not in student.found.places or self.role in student.found.stubs:
            return
        words = re.findall(r"\w+", "\n".join(student.found.files.values()))
        self._unknown = set(self.names).difference(words, ["__init__"])
        for case in self.cases("rehearsal"):
            try:
                student.allow(None)
                self._unknown -= self._judge(case, student, Trace(purpose="record"))
            except CheckFault:
                continue  # each student who comes to it is given no score
            except Failure as failure:
                self.warnings = [
                    f"{self.script.path}: the solution fails. {quote(failure.message)}"
                ]
                self._unknown.clear()
                if failure.cause and failure.cause.kind != "exception":  # such as a syntax error
                    return
                self._crash = failure.cause.type if failure.cause else ""
                bug = failure.__cause__
                self._refusal = (
                    f"{self.script.path}:{self.script.line_of(bug or failure)}: this line fails "
                    f"for the solution, so mend the referee or the solution. {failure.message}"
                    + (f"\n{self.script.traceback_of(bug)}" if bug else "")
                )
                return

    def settled(self) -> Iterator[str]:
        if not self.is_withheld:
            yield from (str(bool(self._refusal)), self._crash, *sorted(self._unknown))

    def handed_out(self, hidden: bool) -> Handout | None:
        from grader.checks.referee.public_copy import public_copy  # grading does without it

        if hidden or self.hidden:
            return None
        own = {case.name: case.data.pickled for case in self.cases(None)}
        public = own if self._cases.function else None
        copy = public_copy(self.script.source, self._judge_name, public, self.has_hidden_cases)
        if copy is None:
            raise UsageError(
                f"{self.script.path}: `{self._judge_name}` uses `cases`, `globals`, `eval` or "
                "`exec`, so the hidden cases cannot be taken out of the students' copy. Do "
                "without that, or give the check `hidden: true`."
            )
        name = Path(self.script.path).name
        return Handout({name: copy.encode()}, {"file": name}, drops=("cases",))

    def solution_within(self) -> str | None:
        from grader.checks.referee.held_solution import held_solution  # grading does without it

        own = self._judge_name, self._cases.function
        return held_solution(self.script, self._call_judge, self.cases("trial"), own)

    def _judge(self, case: Case, student: Student, trace: Trace) -> set[str]:
        """Return the names of the methods that were called, if the work passes."""
        with Caller(student, self.role, trace, self.cap) as caller:
            try:
                try:
                    self._run(case, caller, trace, quiet=trace.purpose != "grade")
                finally:
                    _tidy(trace)
            except Failure as failure:
                self._vet(failure)
                raise
            except BUGS as error:
                if not (blamed := self._answer_to_blame(error, case, caller, trace)):
                    raise self._bug(error, case) from None
                answer, flaw, is_certain = blamed
                if not is_certain:
                    where = f"{self.script.path}:{self.script.line_of(error)}"
                    reason = f"{where} raised {quote(repr(error))}. Have it test the answer first."
                    trace.flags.append(Flag("unusable-answer", reason))
                trace.wrong_call = answer.call
                raise caller.cannot_use(*answer[:3], flaw) from error
        return caller.called

    def _run(self, case: Case, caller: Any, trace: Trace, quiet: bool = True) -> None:
        with self.script.running(case.data.seed, quiet) as names:
            self._call_judge(names, case, caller, trace)

    def _call_judge(self, names: dict[str, Any], case: Case, caller: Any, trace: Trace) -> None:
        arguments = case.data.unpacked(), caller, *([trace] if self._takes_trace else [])
        if (result := names[self._judge_name](*arguments)) is not None and result is not True:
            raise RuntimeError(
                f"{self._judge_name} returned {quote(repr(result), 60)}. It must return nothing if "
                "the work is right, and raise Failure if not"
            )
        self.script.require_raised(names)

    def _answer_to_blame(
        self, error: BaseException, case: Case, caller: Caller, trace: Trace
    ) -> "Blame | None":
        if trace.purpose == "verdict":  # an edit has failed, whoever is to blame
            return None
        from grader.checks.referee.unusable import unusable_answer  # which is seldom needed

        return unusable_answer(error, caller, partial(self._run, case), self.script)

    def _vet(self, failure: Failure) -> None:
        """A student is told the mistake in a hidden case, so the file must spell that out."""
        failure.message = clean(str(failure.message))
        if len(failure.message) > _LONGEST_MESSAGE:
            failure.message = f"{failure.message[:_LONGEST_MESSAGE]}..."
        fixed = {*self.script.texts, *Caller.MISTAKES}
        if not (failure.cause or (isinstance(failure.mistake, str) and failure.mistake in fixed)):
            failure.mistake = Failure("").mistake

    def _bug(self, error: BaseException, case: Case) -> CheckFault:
        advice = "Mend it, and grade again."
        if isinstance(error, AssertionError):
            advice = "To fail the work, raise Failure in place of `assert`."
        return CheckFault(
            f"the referee has a bug, which {self._cases.describe(case)} has shown. {advice}\n"
            f"{self.script.traceback_of(error)}"
        )


def _tidy(trace: Trace) -> None:
    """Keep only what can be shown. A walk ends where a letter is no direction."""
    for name, shape in _TRACE.items():
        if not has_shape(value := getattr(trace, name), shape):
            setattr(trace, name, getattr(Trace(), name))
            sort = {"walk": "text", "expected": "text", "notes": "a list of text"}.get(
                name, "an int"
            )
            raise TypeError(f"trace.{name} must be {sort}, not {quote(repr(value), 60)}")
    trace.walk = re.split("[^NESW]", trace.walk, maxsplit=1)[0]
    trace.expected = re.sub("[^NESW]", "", trace.expected)
    trace.wrong = trace.wrong if 0 < (trace.wrong or 0) <= len(trace.walk) else None
    trace.notes = [quote(note) for note in trace.notes]
