"""Runs a program afresh for each case, and shares the check's points among the cases."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from grader.api import Case, Discovery, Failure, Student, Trace, quote
from grader.checks.program.cases import SETTINGS, CaseReading, Spec
from grader.checks.program.judging import fault_in, mismatch_in
from grader.checks.program.matching import Comparison
from grader.checks.program.readings import answer_in, printed, readings, with_input
from grader.checks.program.terminal import CALL_MAIN, Run, run_program
from grader.checks.program.varying import ends_well, varied
from grader.checks.suites.kind import (
    COMMON_OPTIONS,
    VARIATIONS,
    SuiteCheck,
    label,
    would_be_left_out,
)
from grader.checks.suites.reading import Reading
from grader.checks.suites.rehearsal import Rehearsal, ToRun, Verdict
from grader.checks.suites.suite import Suite, Test
from grader.checks.suites.variations import MOST_OVERRUNS, SECONDS, SECONDS_IN_ALL

_SPARE_BYTES, _BYTES_OF_A_PROMPT = 20_000, 200  # beyond four times what is expected
_MOST_RECORDED = 1024 * 1024
_MAIN_CALLED = "Running your program did not call its `main`, so that was called for you."
_HOW_TO_CALL_MAIN = {
    ".py": "End the file with `main()`.",
    ".java": "Declare it `public static void main(String[] args)`.",
}


class Program(SuiteCheck):
    driver = Path(__file__).with_name("driver.py")
    other_drivers: ClassVar[Mapping[str, Path]] = {"java": driver.with_name("ProgramDriver.java")}
    options = ("cases", "main", *SETTINGS, *COMMON_OPTIONS)
    sort = "case"

    def read(self, course: Any) -> Reading:
        if "role" in self.node:
            raise self.node["role"].error(
                "a program has no role. Name its file or class in `main`."
            )
        self._reading = CaseReading(self.node, course, self.visibility)
        self.secrets = self._reading.secrets
        return self._reading

    def judge_test(self, case: Case, student: Student, trace: Trace) -> None:
        test: Test = case.data
        spec = Spec(**self.suite.specs[test.name])
        trace.title = _title(spec)
        if trace.purpose == "grade":  # a search for a repair cannot afford that
            student.renew()
        student.allow(test.timeout, test.least_seconds)
        run = self._run(student, spec, self.files_for(case), _most_output(spec))
        trace.printed = student.take_printed()
        test = test._replace(docstring=trace.title)
        if fault := fault_in(run, spec, trace):
            failure = self.in_test(fault, test)
            failure.forgivable = not would_be_left_out(fault)  # the top level is the work
            raise failure
        if wrong := mismatch_in(run, spec, trace):
            failure = Failure(f"{label(test)}: {wrong.message}", wrong.mistake)
            if run.has_idle_main and not run.has_read:
                advice = _HOW_TO_CALL_MAIN[Path(next(iter(self.modules))).suffix]
                failure.remedy = replace(CALL_MAIN, note=f"{_MAIN_CALLED} {advice}")
            raise failure

    def vary(self, suite: Suite, tests: list[Test], solution: Student) -> dict[str, Any]:
        source, kept, overruns, seconds = "\n".join(solution.found.files.values()), [], 0, 0.0
        specs = [Spec(**suite.specs[test.name]) for test in tests]
        for original, spec in varied(specs, source, suite.files):
            solution.renew()
            solution.allow(SECONDS)
            run = self._run(solution, spec, suite.files, _most_output(original))
            if (seconds := seconds + solution.seconds_spent) > SECONDS_IN_ALL:
                return {}
            overruns += bool(run.fault and run.fault.fatal)
            if overruns == MOST_OVERRUNS:
                break
            if ends_well(run, spec):
                spec = _completed(spec, run, source)
                if not self._passes(spec, suite.files, solution, seed=1):
                    return {}  # it depends on chance, so that others may have agreed by luck
                kept.append(vars(spec))
        return {"specs": kept} if kept else {}

    def passes_variations(self, student: Student) -> bool:
        specs = (Spec(**spec) for spec in self.suite.variations["specs"])
        return all(self._passes(spec, self.files_for(VARIATIONS), student) for spec in specs)

    def _passes(
        self, spec: Spec, data: Mapping[str, bytes], student: Student, seed: int = 0
    ) -> bool:
        student.renew()
        student.allow(None)
        run = self._run(student, spec, data, _most_output(spec), seed)
        return not (fault_in(run, spec, Trace()) or mismatch_in(run, spec, Trace()))

    def _run(
        self, student: Student, spec: Spec, data: Mapping[str, bytes], most: int, seed: int = 0
    ) -> Run:
        writes = [*spec.writes]
        return run_program(student, self.role, spec.input, spec.args, data, writes, most, seed)

    def rehearse(
        self,
        suite: Suite,
        files: Mapping[str, bytes],
        found: Discovery,
        student: Student,
        to_run: ToRun,
    ) -> Rehearsal:
        seen = Rehearsal(self.role in found.places, Verdict("passed"), self._reading.tests)
        main = next(iter(suite.modules))
        renamed = [pardon.file for pardon in found.pardons if pardon.role == self.role]
        if renamed and not self._reading.is_in_the_course(main):
            seen.problem = (
                f"`main` asks for {main}, but the solution has {renamed[0]}. Correct "
                "whichever is misnamed"
            )
            return seen
        seen.specs = {name: vars(spec) for name, spec in self._reading.specs.items()} | suite.specs
        for test in to_run(seen) if seen.solved else ():
            spec = Spec(**seen.specs[test.name])
            student.renew()
            student.allow(test.timeout, seen.patience(suite))
            try:
                run = self._run(student, spec, files, _MOST_RECORDED)
            except Failure as failure:
                seen.problem = f"the solution cannot be run: {failure.message} Mend it"
                return seen
            seen.note_opened(student.files_read(files) if files else set())
            fault = fault_in(run, spec, Trace())
            if not (fault or suite.specs):
                spec = _completed(spec, run, "\n".join(found.files.values()))
            wrong = fault or mismatch_in(run, spec, Trace())
            verdict = Verdict.of(wrong) if wrong else Verdict("passed")
            seen.note(suite, test, verdict, student.seconds_spent)
            seen.specs[test.name] = vars(spec)
            if wrong and not suite.specs and _lacks_an_answer(spec, solved=True):
                seen.problem = f"{test.name} is to be as the solution, which fails: {wrong.message}"
        for name, spec in seen.specs.items() if not seen.solved else ():
            if _lacks_an_answer(Spec(**spec), solved=False):
                seen.problem = (
                    f"{name} does not say what is expected, and there is no solution with "
                    f"{main} to take that from. Add one or an `output`, or correct `language`"
                )
        return seen


def _lacks_an_answer(spec: Spec, solved: bool) -> bool:
    """With no solution, a status or a written file is enough to judge by."""
    says_output = spec.outputs is not None or spec.pattern is not None
    says_more = not solved and (spec.status is not None or bool(spec.writes))
    return None in spec.writes.values() or not (says_output or says_more)


def _completed(spec: Spec, run: Run, source: str) -> Spec:
    """Return the case with the solution's results for those that it leaves out.

    If what it expects has the solution's prompts, the same without them will do too.
    """
    comparison, outputs = Comparison(*spec.comparison), spec.outputs
    whole, answer = printed(run.pieces), answer_in(run.pieces, source)
    shows_input = False
    if outputs is None and spec.pattern is None:
        outputs = [whole] if comparison.exact else [answer, whole]
    elif outputs and not comparison.exact and comparison.difference(answer, outputs[0]):
        plain = readings(run.pieces, may_show_input=False)
        has_prompts = any(not comparison.difference(text, outputs[0]) for text in plain)
        shows_input = not (has_prompts or comparison.difference(with_input(run.pieces), outputs[0]))
        outputs = [answer, *outputs] if (has_prompts or shows_input) and answer.strip() else outputs
    if outputs and not outputs[0].strip() and spec.outputs is None and not spec.writes:
        outputs = [whole]  # or a program that does nothing would pass
    writes = {n: run.files[n] if text is None else text for n, text in spec.writes.items()}
    outputs = outputs and list(dict.fromkeys(outputs))
    return replace(spec, outputs=outputs, writes=writes, may_show_input=shows_input)


def _most_output(spec: Spec) -> int:
    texts = [*(spec.outputs or ()), *filter(None, spec.writes.values())]
    expected = max((len(text.encode()) for text in texts), default=0)
    prompts = _BYTES_OF_A_PROMPT * min(len(spec.input.split()), 5000)
    return 4 * expected + prompts + _SPARE_BYTES


def _title(spec: Spec) -> str:
    """Return how the case begins, so that a student can tell it from the others."""
    lines = spec.input[:200].splitlines()
    parts = [f"arguments {' '.join(spec.args)}"] if spec.args else []
    parts += [f"input {' / '.join(lines)}"] if spec.input.strip() else []
    return quote(", ".join(parts), 60)
