"""The grader's side of the driver: lays the files out, has them collected, and runs a test."""

import base64
import re
from collections.abc import Mapping

from grader.api import Discovery, Failure, Student
from grader.checks.pytest_files.layout import lay_out
from grader.checks.suites.rehearsal import Verdict
from grader.checks.suites.suite import Suite, Test

_BYTES_AT_ONCE = 1 << 20
# Without one of these, work cannot make a value that equals anything, and tests run unwatched.
_COULD_EQUAL_ANYTHING = re.compile(r"__e|mock|ANY|setattr|exec|eval|__import__|\btype\(.*,")
VERDICTS = "passed", "failed", "error", "skipped", "missing", "broken", "wildcard"
_SHAPE = frozenset(VERDICTS), str, [str], str, frozenset({None, (str, str, str)})


def collect(
    suite: Suite, files: Mapping[str, bytes], found: Discovery, student: Student, words: bool = True
) -> Verdict:
    """Begin a run. A process that has these tests already, as in a search, loads them again.

    Without `words`, a failed assertion does not say what it compared, which is far quicker.
    """
    student.start("")
    stand_ins = [(p.file, p.name, p.near) for p in found.pardons if p.sort == "stand in"]
    if student.ask("has_collected", expect=bool):
        return Verdict(*student.ask_to_load("load_again", stand_ins, expect=_SHAPE))
    layout = lay_out(suite, files, found)
    batch, size = {}, 0
    for path, content in (layout.data | layout.course).items():
        batch[path], size = base64.b64encode(content).decode(), size + len(content)
        if size > _BYTES_AT_ONCE:
            student.ask_to_load("write", batch)
            batch, size = {}, 0
    orders = {
        "file": suite.file,
        "batch": batch,
        "sources": layout.sources,
        "imports_from": layout.imports_from,
        "course": [path for path in files if path.endswith(".py")],
        "stand_ins": stand_ins,
        "words": words,
        "vets": any(map(_COULD_EQUAL_ANYTHING.search, found.files.values())),
    }
    return Verdict(*student.ask_to_load("collect", orders, expect=_SHAPE))


def can_load_again(student: Student) -> bool:
    """Return whether the process has the tests, though this version of the work has not loaded."""
    try:
        return bool(student.ask("has_collected", expect=bool))
    except Failure:
        return False


def run_test(test: Test, student: Student) -> Verdict:
    """Return how a test went. An exception on the student's own lines is raised as a Failure."""
    return Verdict(*student.ask("run_test", *test.key, test.allows_wildcards, expect=_SHAPE))
