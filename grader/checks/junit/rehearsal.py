"""Runs the tests on the solution before anyone is graded, since only a run can list them.

Where there is no solution, the starter stands in for it, or else nothing does.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping

from grader.api import CompileError, Student, quote
from grader.checks.junit import marks
from grader.checks.junit.fitting import Fitting
from grader.checks.junit.session import Session
from grader.checks.junit.stripping import tests_in
from grader.checks.suites.marks import NotUnderstood
from grader.checks.suites.rehearsal import Rehearsal, ToRun, Verdict
from grader.checks.suites.suite import Suite, Test
from grader.languages.java.syntax import outline

_LIBRARY = re.compile(r"package ((?:org|com|net|io|edu|javax?)\.[\w.]+) does not exist")
_NEEDS_A_SOLUTION = "Name a model solution with `solution:`"


def rehearse(
    suite: Suite,
    files: Mapping[str, bytes],
    starter: Mapping[str, bytes],
    student: Student,
    to_run: ToRun,
) -> Rehearsal:
    """List all the tests. If only some are chosen, run those again alone, to see what they open."""
    seen = Rehearsal(bool(student.found.files), Verdict("passed"))
    stand_ins = {} if seen.solved else {f"starter/{path}": starter[path] for path in starter}
    fitting = Fitting(suite, {**files, **stand_ins}, student)
    stopped = fitting.compile(lenient=not seen.solved)
    if error := next((e for e in fitting.errors if stopped or _is_own(e, suite, fitting)), None):
        seen.problem = _does_not_compile(error, seen.solved)
        return seen
    student.close()
    session = Session(suite, files, fitting, student)
    session.run(None, lambda _: student.allow(None, seen.patience(suite)))
    try:
        _list(session, fitting, suite, seen)
    except NotUnderstood as error:
        seen.problem = str(error)
    if seen.problem or seen.loading.verdict != "passed":
        return seen
    chosen = to_run(seen)
    if chosen and len(chosen) < len(seen.tests) and session.data:
        student.close()
        session = Session(suite, files, fitting, student)
        addresses = [seen.specs[test.name] for test in chosen]
        session.run(addresses, lambda _: student.allow(None, seen.patience(suite)))
    seen.opened = {path for path in files if path.endswith(".java")} & _code_in_use(suite, fitting)
    seen.note_opened(student.files_read(session.data) if session.data else set())
    for test in chosen:
        if ending := session.ending_of(seen.specs[test.name]):
            seen.note(suite, test, ending.verdict, ending.seconds)
    return seen


def _list(session: Session, fitting: Fitting, suite: Suite, seen: Rehearsal) -> None:
    main, counts = posixpath.basename(suite.file).removesuffix(".java"), Counter[str]()
    functions = {
        address: ".".join([*owner.rpartition(".")[2].split("$"), method]).removeprefix(f"{main}.")
        for address, (owner, method, *_) in session.found.items()
    }
    in_all = Counter(functions.values())
    usual = 0 if any(marks.is_graded(own[3][0]) for own in session.found.values()) else 1
    for address, (_, _, title, annotations) in session.found.items():
        function = functions[address]
        name = f"{function}[{counts[function] + 1}]" if in_all[function] > 1 else function
        title = re.sub(r"^\[\d+\] ?|^\[(.*)\]$", r"\1", title)
        seen.tests.append(
            marks.marked(Test(name, function, counts[function], title, usual), annotations)
        )
        seen.specs[name] = address
        counts[function] += 1
    for address, ending in session.endings.items():
        never_ran = not any(f"{other}/".startswith(f"{address}/") for other in session.found)
        if ending.verdict.verdict in ("failed", "error") and (never_ran or not address):
            needs = "" if seen.solved else f" {_NEEDS_A_SOLUTION}, if that is what it needs."
            summary = " ".join([ending.verdict.summary, *ending.verdict.details[1:3]]) + needs
            seen.loading = ending.verdict._replace(summary=summary)
    written, compiled = (outline(one[suite.file]) for one in (fitting.originals, fitting.sources))
    if gone := sorted(tests_in(written).keys() - tests_in(compiled).keys()):
        seen.problem = f"{gone[0]} cannot be listed without the work. {_NEEDS_A_SOLUTION}"
    weighed = {name for name, own in tests_in(written).items() if "GradedTest" in own}
    if usual and weighed & {method for _, method, *_ in session.found.values()}:
        seen.problem = "its @GradedTest is lost in compiling. Give that @Retention(RUNTIME)"


def _code_in_use(suite: Suite, fitting: Fitting) -> set[str]:
    """Return the test file, and the helpers that it still names once its hidden tests are out."""
    used = [suite.file]
    for path in used:
        words = outline(fitting.originals[path]).words
        for other, source in fitting.originals.items():
            named = any(type.name in words for type in outline(source).types)
            if named and other not in used:
                used.append(other)
    return set(used)


def _is_own(error: CompileError, suite: Suite, fitting: Fitting) -> bool:
    """With no solution: return whether no work could mend this error."""
    if error.file not in suite.files:
        return False  # the starter need not compile
    source = outline(fitting.originals[error.file])
    theirs = {name for module in suite.modules for name in (module, module.rpartition(".")[2])}
    if library := _LIBRARY.search(error.text):
        return not any(name.startswith(f"{library[1]}.") for name in theirs) and bool(theirs)
    unknown_class = re.search(r"symbol: +(class|variable) [A-Z]|package \S+ does not", error.text)
    is_theirs = unknown_class or theirs & set(re.findall(r"[\w$]+", error.text))
    took_statics = any(one.static and "junit" not in one.name for one in source.imports)
    names_theirs = error.code.startswith("compiler.err.cant.resolve") and took_statics
    return not (
        is_theirs or names_theirs or error.code.endswith("static.imp.only.classes.and.interfaces")
    )


def _does_not_compile(error: CompileError, solved: bool) -> str:
    whose = "the solution's " if error.failure else ""
    if library := _LIBRARY.search(error.text):
        fix = f"If {library[1]} is a library, add its jar to `libraries`"
    else:
        fix = "Mend the tests or the solution" if solved and not whose else "Mend it"
    return f"{whose}{error.file}:{error.line} does not compile: {quote(error.summary)}. {fix}"
