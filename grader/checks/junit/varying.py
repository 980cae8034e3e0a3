"""Variations of JUnit tests: copies that have other literals, and note what they would assert."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from tree_sitter import Node

from grader.api import Student, decode
from grader.checks.junit.fitting import Fitting
from grader.checks.junit.literals import arguments_of, inputs_in, value_of, written
from grader.checks.junit.session import Session
from grader.checks.junit.stripping import tests_in
from grader.checks.suites.suite import Suite, Test
from grader.checks.suites.variations import MOST_OVERRUNS, SECONDS, SECONDS_IN_ALL, Call, vary
from grader.languages.java.syntax import Change, Outline, outline, replacing

_MOST_TESTS, _MOST_COPIES, _LONGEST_TEST = 20, 40, 3000
_ASSERTS = re.compile(r"assert((Not|Array|Iterable)?Equals|True|False|(Not)?Null)")


def make(suite: Suite, tests: list[Test], solution: Student) -> dict[str, Any]:
    """Return the file with the copies, and for each its address, its callees and its digest."""
    found = outline(_noting(outline(decode(suite.files[suite.file]))))
    copies, changes = list[dict[str, Any]](), []
    for address, callees, is_varied, change in _copies(found, suite, tests, solution):
        copies.append({"address": address, "callees": callees, "varied": is_varied})
        changes.append(change)
    if not any(copy["varied"] for copy in copies):
        return {}
    source = f"{found.edited(changes)}\n{Path(__file__).with_name('Noted.java').read_text('utf-8')}"
    fitting = _compiled(suite, suite.files, source, solution)
    session = partial(Session, suite, suite.files, fitting, solution)
    allow = partial(_allow_little, solution)
    first = _digests(session(), copies, allow, MOST_OVERRUNS)
    copies = [copy | {"digest": first.get(copy["address"])} for copy in copies]
    usable = {copy["callees"] for copy in copies if copy["digest"] and not copy["varied"]}
    copies = [copy for copy in copies if copy["digest"] and copy["callees"] in usable]
    second = _digests(session(), copies, allow, seed=1)
    unsteady = {copy["callees"] for copy in copies if second.get(copy["address"]) != copy["digest"]}
    copies = [copy for copy in copies if copy["callees"] not in unsteady]
    return {"source": source, "copies": copies} if any(c["varied"] for c in copies) else {}


def passes(suite: Suite, files: Mapping[str, bytes], student: Student) -> bool:
    """Tests may allow several answers, so what differs without any variation is not compared."""
    copies = suite.variations["copies"]
    fitting = _compiled(suite, files, suite.variations["source"], student)
    digests = _digests(
        Session(suite, files, fitting, student), copies, lambda _: student.allow(None)
    )
    wrong = [copy for copy in copies if digests.get(copy["address"]) != copy["digest"]]
    free = {copy["callees"] for copy in wrong if copy["address"] in digests and not copy["varied"]}
    return all(copy["callees"] in free for copy in wrong)


def _noting(found: Outline) -> str:
    """All arguments are noted, since tests often have the actual value in the wrong place."""
    changes = []
    for call in found.nodes("method_invocation"):
        if _ASSERTS.fullmatch(found.name(call)):
            values = [one for one in arguments_of(call) if one.type != "lambda_expression"]
            listed = ", ".join(f"(Object) ({found.text(value)})" for value in values)
            changes.append(replacing(call, f"Noted$.note({listed})"))
    return found.edited(changes)


def _copies(
    found: Outline, suite: Suite, tests: list[Test], solution: Student
) -> Iterator[tuple[str, str, bool, Change]]:
    """Yield a copy of each test as it is, and then the varied ones."""
    annotations, methods = tests_in(found), found.nodes("method_declaration")
    callees = {*suite.signatures, *(name.rpartition(".")[2] for name in suite.modules)}
    callees |= set(map(found.name, methods)) - annotations.keys()
    chosen: list[tuple[Test, Node]] = []
    for test in tests:
        named = [one for one in methods if found.name(one) == test.function.rpartition(".")[2]]
        if len(named) == 1 and "Test" in annotations.get(found.name(named[0]), ()):
            chosen += [(test, one) for one in named if len(found.text(one)) < _LONGEST_TEST]
    chosen = chosen[:_MOST_TESTS]
    inputs = [list(inputs_in(found, method, callees)) for _, method in chosen]
    scripts = [
        [Call(name, [value_of(found, node) for node in nodes]) for name, nodes in calls]
        for calls in inputs
    ]
    own = [(at, [call.arguments for call in script]) for at, script in enumerate(scripts)]
    varied = vary(scripts, solution.found.files.values(), _MOST_COPIES)
    for count, (number, rows) in enumerate(own + varied):
        (test, method), calls = chosen[number], inputs[number]
        literals = {
            node: written(found, node, value)
            for (_, nodes), row in zip(calls, rows, strict=True)
            for node, value in zip(nodes, row, strict=True)
            if value != value_of(found, node)
        }
        name = found.name(method)
        text = _copy(found, method, f"{name}_copy{count}", literals)
        yield (
            re.sub(rf"(?<=[/:]{re.escape(name)})(?=[#(])", f"_copy{count}", suite.specs[test.name]),
            " ".join(sorted({callee for callee, _ in calls})),
            count >= len(own),
            (method.end_byte, method.end_byte, text),
        )


def _copy(found: Outline, method: Node, name: str, literals: Mapping[Node, str]) -> str:
    body = method.children[-1]
    changes = [
        (0, method.start_byte, "\n"),
        replacing(method.child_by_field_name("name") or method, name),
        replacing(body.children[0], "{ Noted$.begin(); if (true) {"),
        *(replacing(node, text) for node, text in literals.items()),
        (body.end_byte, len(found.data), " Noted$.end(); }"),
    ]
    return f"\n{found.edited(changes).strip()}"


def _compiled(suite: Suite, files: Mapping[str, bytes], source: str, student: Student) -> Fitting:
    fitting = Fitting(suite, {**files, suite.file: source.encode()}, student)
    fitting.drop_timeouts()
    fitting.compile(lenient=True)
    return fitting


def _allow_little(solution: Student, session: Session) -> None:
    if sum(ending.seconds for ending in session.endings.values()) > SECONDS_IN_ALL:
        raise TimeoutError
    solution.allow(SECONDS)


def _digests(
    session: Session,
    copies: list[dict[str, Any]],
    allow: Callable[[Session], None],
    most_overruns: int = 1,
    seed: int = 0,
) -> dict[str, str]:
    """Return for each that has run its digest, "passed" if it threw as expected, or nothing."""
    session.run([copy["address"] for copy in copies], lambda _: allow(session), seed, most_overruns)
    verdicts = {address: ending.verdict for address, ending in session.endings.items()}
    said = {address: one.summary or one.verdict for address, one in verdicts.items()}
    return {at: text if text.startswith(("noted ", "passed")) else "" for at, text in said.items()}
