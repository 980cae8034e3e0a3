"""Tries edits on one failing version of the work. Implements `grader.explain.search.Bench`."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, takewhile

from grader.explain.output import printer_of, rewordings
from grader.explain.search import Gain, Verdict
from grader.explain.suspects import suspicions
from grader.model.checks import Failure, Trace
from grader.model.code import Line
from grader.model.editing import CERTAIN, Edit, Function
from grader.model.language import Loader
from grader.model.submission import Discovery
from grader.running.examination import Examination
from grader.running.trials import STEPS, Recording, Step, was_cut_short

_RIGHT_CASES = 6  # that are recorded, to tell the lines of a wrong call from ordinary ones
_MANY_CALLS, _SHORT_CASES = 200, 12
_MOST_WEIGHED = 12  # failing cases, and passing ones, by which a first edit is judged
_MOST_MADE = 20_000  # edits, of which the likeliest are tried
_MUCH_UNUSED = 40  # statements
_PATIENCE = 30  # times the usual steps
_WEIGHT_OF_SUSPICION = 1.5  # against the rarity of a slip


class Bench:
    def __init__(self, exam: Examination, found: Discovery, failing: Sequence[Step]) -> None:
        """Run the work as it is, by the same path as its edits. `failing` is what should fail."""
        self._exam, self._trials, self.found = exam, exam.trials, found
        self.editor = exam.editor_of(found)
        self._failing, step = list(failing), failing[0]
        # These are left until an edit is confirmed, unless one has stopped an edit there.
        self._is_large = dict.fromkeys(exam.long - {step}, True)
        passing = [one for one in exam.passing if one.turn == step.turn and one not in failing]
        passing = [one for one in passing if one not in self._is_large]
        alike = sorted(passing, key=lambda one: one.planned is not step.planned)
        public = [one for one in alike if not one.case.hidden][:_RIGHT_CASES]
        self._right = [self._trials.record(found, one, steps=STEPS) for one in public]
        self.recording = self._trials.record(found, step)
        usual = 0 if was_cut_short(self._failure) else self.recording.steps
        self._limit = max(STEPS, 4 * usual)
        # A long case waits behind a few short ones, which stop most wrong edits far sooner.
        short = passing[:_SHORT_CASES] if len(self.recording.calls) > _MANY_CALLS else []
        self._lead = [*short, step]
        if not self._failure:  # it may fail only after the cases that come before it
            self._lead = exam.steps[: exam.steps.index(step) + 1] if step in exam.steps else []
        rest = [one for one in exam.steps if one not in self._lead]
        self._rest = sorted(rest, key=lambda one: (one.turn != step.turn, one not in failing))
        self._passing = passing[:_MOST_WEIGHED]

    @property
    def spent(self) -> int:
        return self._trials.spent

    @cached_property
    def suspicions(self) -> dict[Line, float]:
        return self.suspicions_in(self.recording)

    def suspicions_in(self, failed: Recording) -> dict[Line, float]:
        """Return how suspect each statement is, of a case that failed."""
        right = (call for one in self._right if not one.failure for call in one.calls)
        wrong, earlier = failed.calls[failed.wrong], failed.calls[: failed.wrong]
        printed = failed.differing[0] if failed.differing else ""
        printer = printer_of(printed, self.found.files, self._whole(wrong)) if printed else None
        return suspicions(self.editor, wrong, earlier, right, printer)

    def suspicion(self, edit: Edit) -> float:
        lines = [(edit.file, line) for line in range(edit.line, edit.last + 1)]
        if self._stopped_at in lines:
            return 1
        return max(self._suspicion_of_line.get(line, 0.3) for line in lines[:1] + lines[-1:])

    @cached_property
    def lines(self) -> set[Line]:
        """Those that the failing case ran, or was stopped at."""
        ran = {line for call in self.recording.calls for line in call}
        return ran | ({self._stopped_at} if self._stopped_at else set())

    @cached_property
    def edits(self) -> Sequence[Edit]:
        authorship = self._exam.authorship_of(self.editor)
        if not self._repeats() or authorship.is_unfinished(self._functions, self._exam.tested):
            return []
        types = self.recording.types.union(*(one.types for one in self._right))
        made = list(islice(self.editor.edits(self.lines, types), _MOST_MADE))
        if (differing := self.recording.differing) and not self._failing[0].case.hidden:
            made += rewordings(*differing, self.found.files, self._whole(self.lines))
        if self._failure and self._not_called:
            made.append(self.editor.renaming(self._not_called, self._failure.wanted))
        work = self.editor.used if self._not_called else self._functions  # none may have run yet
        likeliest = sorted(made, key=lambda e: e.rarity - _WEIGHT_OF_SUSPICION * self.suspicion(e))
        return [
            edit
            for edit in dict.fromkeys(likeliest)
            if edit.after != edit.before and authorship.may_edit(edit, work)
        ]

    def attempts(self, edits: Sequence[Edit], patient: bool = False) -> Iterator[Verdict]:
        for edit, loader in self._loaders(edits, self._limit * (_PATIENCE if patient else 1)):
            yield self._attempt(edit, loader) if loader else "fails"

    def gains(self, edits: Sequence[Edit]) -> Iterator[Gain]:
        failing = [one for one in self._failing if one.turn == self._failing[0].turn]
        failing = [one for one in failing if not self._is_large.get(one)]
        for _, loader in self._loaders(edits, self._limit):
            if not loader:
                yield Gain(0)
                continue
            self._trials.use(loader)
            outcomes = map(self._trials.run, failing[:_MOST_WEIGHED])
            now_pass = sum(not one for one in takewhile(lambda f: not (f and f.fatal), outcomes))
            yield Gain(now_pass, bool(now_pass and self._first_to_fail(self._passing, loader)))

    def confirms(self, edit: Edit) -> bool:
        function = self.editor.function_at(edit.at)
        # If the item passes when anything equals anything, its tests cannot vouch for equality.
        if function and function.always_true and "passes" in self.attempts([function.always_true]):
            return False
        stopped_by = self._exam.objection(self.found, edit.applied(self.found.files))
        if stopped_by in self._exam.long:
            self._is_large[stopped_by] = False
        if stopped_by and stopped_by.turn == "trials" and stopped_by not in self._rest:
            self._rest.append(stopped_by)  # it will stop others more cheaply here
        return not stopped_by

    def after(self, edit: Edit) -> Bench | None:
        found = self._exam.rediscovered(self.found, edit.applied(self.found.files))
        self._trials.use(self._trials.original.counting(found, self._limit))
        steps = dict.fromkeys([*self._failing, *self._rest, *self._exam.fresh])
        failing = (one for one in steps if not self._is_large.get(one) and self._trials.run(one))
        step = next(failing, None)
        return Bench(self._exam, found, [step]) if step else None

    @property
    def _failure(self) -> Failure | None:
        return self.recording.failure

    @cached_property
    def _not_called(self) -> Function | None:
        """The function that was meant for a call that could not be made."""
        wanted = self._failure and self._failure.wanted
        return self.editor.meant_for(wanted, "") if wanted else None

    @cached_property
    def _stopped_at(self) -> Line | None:
        if self._not_called:
            return self._not_called.file, self._not_called.first
        failure = self._failure
        return (failure.file, failure.line) if failure and failure.file and failure.line else None

    @cached_property
    def _suspicion_of_line(self) -> dict[Line, float]:
        return {
            (function.file, line): self.suspicions.get((function.file, one.line), 0)
            for function, one in self.editor.statements_on(self.lines)
            for line in range(one.line, one.last + 1)
        }

    @cached_property
    def _functions(self) -> set[Function]:
        return {function for function, _ in self.editor.statements_on(self.lines)}

    @cached_property
    def _cost_of_an_edit(self) -> int:
        return self.editor.cost_of_an_edit(self.lines)

    @cached_property
    def _to_edit(self) -> Discovery:
        """The work, less its unused code if that is much, and none of it has run after all."""
        editor = self.editor
        unused = set(editor.functions) - set(editor.used)
        ran = {line for one in (self.recording, *self._right) for c in one.calls for line in c}
        has_run = any(function in unused for function, _ in editor.statements_on(ran))
        if has_run or sum(len(function.statements) for function in unused) < _MUCH_UNUSED:
            return self.found
        return replace(self.found, files=dict(editor.without_unused()))

    def _whole(self, ran: Collection[Line]) -> set[Line]:
        """Return every line of the statements that have run."""
        spans = ((f.file, one.line, one.last) for f, one in self.editor.statements_on(ran))
        return {(file, line) for file, first, last in spans for line in range(first, last + 1)}

    def _repeats(self) -> bool:
        """Return whether the work fails here with no edit. If not, no edit can be said to help."""
        if self._failure:
            return True
        self._trials.use(self._trials.original.counting(self.found, self._limit))
        return any(map(self._trials.run, self._lead))

    def _loaders(self, edits: Sequence[Edit], steps: int) -> Iterator[tuple[Edit, Loader | None]]:
        loaders = self._trials.original.trying(self._to_edit, edits, steps)
        for edit, loader in zip(edits, loaders, strict=True):
            self._trials.spent += self._cost_of_an_edit + (loader.cost_of_a_build if loader else 0)
            yield edit, loader

    def _attempt(self, edit: Edit, loader: Loader) -> Verdict:
        self._trials.use(loader)
        for step in self._lead:
            if not (failure := self._trials.run(step, trace := Trace(purpose="verdict"))):
                continue
            if step != self._lead[-1]:
                if self._is_too_large(step, failure, loader):
                    continue
                return "fails"
            if was_cut_short(failure):
                return "cut short" if self._failure and self._failure.fault else "fails"
            if self._gets_further(edit, failure, trace):
                return "nearer"
            return "raises" if self._raises(edit, failure) else "fails"
        return "nearer" if self._first_to_fail(self._rest, loader) else "passes"

    def _gets_further(self, edit: Edit, failure: Failure, trace: Trace) -> bool:
        was = self._failure
        if was and was.fault and edit.rarity == CERTAIN:
            return not failure.fault or (failure.file, failure.line) != self._stopped_at
        walked = self.recording.wrong_step
        return bool(walked and not failure.fault and (trace.wrong or 0) > walked)

    def _raises(self, edit: Edit, failure: Failure) -> bool:
        is_edited = 0 <= (failure.line or 0) - edit.line <= edit.after.count("\n")
        is_new = not (self._failure and self._failure.fault)
        return bool(failure.cause) and failure.file == edit.file and is_edited and is_new

    def _first_to_fail(self, steps: list[Step], loader: Loader) -> Step | None:
        """A case that stops one wrong edit will stop others, so it moves up among its like."""
        for step in steps:
            failure = None if self._is_large.get(step) else self._trials.run(step)
            if failure and not self._is_too_large(step, failure, loader):
                first = next(at for at, other in enumerate(steps) if other.turn == step.turn)
                steps.insert(first, steps.pop(steps.index(step)))
                return step
        return None

    def _is_too_large(self, step: Step, failure: Failure, loader: Loader) -> bool:
        """A case that needs so many steps even with no edit is left until an edit is confirmed."""
        if was_cut_short(failure) and step not in self._is_large:
            spent = self._trials.spent
            self._trials.use(self._trials.original.counting(self.found, self._limit // 2))
            self._is_large[step] = step not in self._failing and was_cut_short(
                self._trials.run(step)
            )
            self._trials.spent = spent
            self._trials.use(loader)
        return self._is_large.get(step, False)
