"""Finds, for a failed item, the student's line and the smallest repair."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.explain.changes import edits_of, lines_of, repair_of
from grader.explain.search import MOST_EDITS, Search, search
from grader.explain.suspects import MOST_SUSPECTS, interleaved, ranked
from grader.model.checks import Failure
from grader.model.code import Line
from grader.model.editing import Edit, Watch
from grader.model.facts import Explained
from grader.model.results import Focus, Repair
from grader.model.submission import Discovery
from grader.model.text import quote
from grader.running.bench import Bench
from grader.running.examination import Examination
from grader.running.trials import Recording, Step

_LONGEST_METHOD = 40  # lines that are shown of one
_ENUM_MEMBER = re.compile(r"<\w+\.(\w+): \w+>")
_NAME = re.compile(r"(?<![\w.])(?:(?:self|this)\.\w+|[^\W\d]\w*)")
_CONTEXT = 3  # lines above the suspect whose variables are shown too


@dataclass(eq=False)
class _Cause:
    """One way of failing, with the first check that shows it."""

    step: Step  # a public case if any shows it
    failure: Failure
    checks: list[str]
    recording: Recording | None = None

    @property
    def named(self) -> list[Line]:
        """The line at which the code stopped, or that the check itself points to."""
        file, line = self.failure.file, self.failure.line
        return [(file, line)] if file and line and not self.step.case.hidden else []


def explain_item(exam: Examination, found: Discovery) -> Explained:
    """Return the explanation of an item that has failed on this version of the work."""
    causes = _causes(exam)
    why = _without_tracing(causes, found)
    if not (causes and exam.trials.runner.language.editor({}, ())):
        return why
    if bench := _bench(exam, causes, found):
        searched = _searched(exam, bench, MOST_EDITS)
        repair = _known_repair(exam, found) or _repair(exam, searched.repair, found.files)
        why = _traced(exam, bench, causes, searched, repair)
    if exam.plan.assignment.repair and not why["repair"]:
        lines = bench.lines if bench else why["suspects"]
        why["is_substantial"] = exam.authorship_of(exam.editor_of(found)).is_substantial(lines)
    return why


def explain_syntax_repair(
    exam: Examination, compiling: Discovery, made: Sequence[Edit], files: Mapping[str, str]
) -> Explained | None:
    """Return the repair of an item that could not run until these edits were made to the files.

    `exam` has how it went then.
    """
    if len(made) > MOST_EDITS or any(edit.is_makeshift for edit in made):
        return None
    editor = exam.editor_of(compiling)
    if not all(exam.authorship_of(editor).may_edit(edit, editor.used) for edit in made):
        return None
    causes, edits = _causes(exam), list(made)
    if any(cause.step.planned is step.planned for step in exam.required for cause in causes):
        bench = _bench(exam, causes, compiling) if len(made) < MOST_EDITS else None
        if not (bench and (more := _searched(exam, bench, MOST_EDITS - len(made)).repair)):
            return None
        edits += more
    elif exam.objection(compiling, compiling.files):
        return None
    lines, checks = lines_of(edits), [planned.check.id for planned in exam.checks]
    return {
        "suspects": lines,
        "repair": _repair(exam, edits, files),
        "focus": dict.fromkeys(checks, _plain_focus(lines[0])),
        "mends": checks,
    }


def _causes(exam: Examination) -> list[_Cause]:
    """Return each way in which the item fails. Those that a repair must mend come first."""
    causes: dict[object, _Cause] = {}
    required = {step.planned.key for step in exam.required}
    failed = [
        (planned, shown)
        for planned in exam.checks
        if (shown := exam.outcomes[planned.key].shown) and not shown.failure.blameless
    ]
    failed.sort(key=lambda pair: (pair[0].key not in required, pair[1].case.hidden))
    for planned, (case, _, failure) in failed:
        alone = planned.check.kind.scores_each_case and not failure.fault
        key = planned.key if alone else failure.cause_key
        cause = causes.setdefault(key, _Cause(Step(planned, case), failure, []))
        cause.checks.append(planned.check.id)
    return list(causes.values())[:MOST_SUSPECTS]


def _can_run(cause: _Cause, found: Discovery) -> bool:
    kind, fault = cause.step.planned.check.kind, cause.failure.cause
    compiles = not (fault and fault.kind == "syntax")
    has_work = any(role in found.places for role in kind.roles or found.places)
    return kind.runs_code and compiles and has_work


def _bench(exam: Examination, causes: list[_Cause], found: Discovery) -> Bench | None:
    """Record each cause that can be run, and return the bench of the first."""
    if not (traceable := [cause for cause in causes if _can_run(cause, found)]):
        return None
    first, *others = traceable
    bench = Bench(exam, found, list(dict.fromkeys([first.step, *exam.failing])))
    first.recording = bench.recording
    for cause in others:
        if exam.trials.has_seen_hidden:
            exam.trials.close()
        cause.recording = exam.trials.record(found, cause.step)
    return bench


def _searched(exam: Examination, bench: Bench, most_edits: int) -> Search:
    wanted = exam.plan.assignment.repair and (exam.plan.repairs is None or most_edits < MOST_EDITS)
    return search(bench, most_edits) if wanted else Search()


def _known_repair(exam: Examination, found: Discovery) -> Repair | None:
    """Return the repair that the plan has in place of a search, if it holds."""
    repair, files = (exam.plan.repairs or {}).get(exam.item), found.files
    for edit in edits_of(repair) if repair else ():
        files = edit.applied(files)
    return repair if repair and not exam.objection(found, files) else None


def _repair(exam: Examination, edits: Sequence[Edit], files: Mapping[str, str]) -> Repair | None:
    return repair_of(edits, files, exam.plan.hidden_text) if edits else None


def _traced(
    exam: Examination, bench: Bench, causes: list[_Cause], searched: Search, repair: Repair | None
) -> Explained:
    why: Explained = {"suspects": [], "repair": repair, "focus": {}}
    if repair:  # then what it mends is one cause
        why["mends"] = mends = _checks_that_pass_with(exam, bench.found, repair)
        for cause in causes:
            cause.checks = [id for id in cause.checks if id not in mends]
        causes[0].checks = [causes[0].step.planned.check.id, *mends]
    rankings = []
    for cause in (cause for cause in causes if cause.checks):
        is_first, seen = cause.recording is bench.recording, cause.recording
        suspicion = bench.suspicions_in(seen) if seen and seen.failure else {}
        edited = lines_of(searched.repair or edits_of(repair)) if repair else []
        lines = ranked(cause.named, searched.gains if is_first else {}, suspicion)
        rankings.append(lines := edited if repair and cause is causes[0] else lines)
        if lines:
            why["focus"] |= dict.fromkeys(cause.checks, _plain_focus(lines[0]))
            why["focus"][cause.checks[0]] = _focus(cause, lines[0], bench.found, exam)
    why["suspects"] = interleaved(rankings)
    return why


def _checks_that_pass_with(exam: Examination, found: Discovery, repair: Repair) -> list[str]:
    """Return the checks that pass with the repair. It need not pass a gate, but it may."""
    required = {step.planned.check.id for step in exam.required}
    files = found.files
    for edit in edits_of(repair):
        files = edit.applied(files)
    gates = [one for one in exam.checks if one.check.id not in required]
    if gates := [one for one in gates if exam.outcomes[one.key].failure]:
        exam.trials.use(exam.trials.original.counting(exam.rediscovered(found, files)))
    passing = (g for g in gates if not any(exam.trials.run(Step(g, case)) for case in g.cases))
    return sorted([*required, *(gate.check.id for gate in passing)])


def _plain_focus(line: Line) -> Focus:
    return {"file": line[0], "line": line[1], "ran": [], "values": {}, "values_at": None}


def _focus(cause: _Cause, suspect: Line, found: Discovery, exam: Examination) -> Focus:
    """Repeat the wrong call, for the values at the suspect, or else at its last line."""
    focus, seen = _plain_focus(suspect), cause.recording
    ran = seen.calls[seen.wrong] if seen and seen.failure else {}
    elsewhere = suspect in cause.named and suspect not in ran  # as with shared state
    if cause.step.case.hidden or cause.failure.discreet or elsewhere or not ran:
        return focus
    file, line = watched = suspect if suspect in ran else list(ran)[-1]
    near = found.files[file].split("\n")[max(0, line - 1 - _CONTEXT) : line][::-1]
    words = list(dict.fromkeys(_NAME.findall("\n".join(near)[:2000])))
    if exam.trials.has_seen_hidden:
        exam.trials.close()
    values = exam.trials.record(found, cause.step, Watch(watched, ran[watched], words)).values
    focus["ran"] = sorted(number for own, number in ran if own == suspect[0])
    focus["values"] = {
        name: quote(_ENUM_MEMBER.sub(r"\1", values[name]), 100) for name in words if name in values
    }
    focus["values_at"] = {"file": file, "line": line}
    return focus


def _without_tracing(causes: list[_Cause], found: Discovery) -> Explained:
    """Point to where the code stopped, or else to the method that was called."""
    why: Explained = {"suspects": [], "repair": None, "focus": {}}
    for cause in causes:
        kind = cause.step.planned.check.kind
        place = found.methods.get(kind.role) or found.places.get(kind.role)
        place = None if kind.modules else place  # tests may have called any part of a module
        for file, line in cause.named or ([(place.file, place.line)] if place else []):
            focus = _plain_focus((file, line))
            if place and place.last_line and not cause.named:
                focus["last"] = min(place.last_line, line + _LONGEST_METHOD)
            why["focus"] |= dict.fromkeys(cause.checks, focus)
            if (file, line) not in why["suspects"]:
                why["suspects"].append((file, line))
    return why
