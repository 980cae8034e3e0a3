"""Variations of the calls that pytest tests make. scripts.py says what a script is."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import Any

from grader.api import Student, decode
from grader.checks.pytest_files.session import collect
from grader.checks.pytest_files.values import NotPlain, agree, decoded, encoded
from grader.checks.suites.suite import Suite, Test
from grader.checks.suites.variations import Call, vary

_MOST_TESTS, _MOST_SCRIPTS, _MOST_CALLS = 50, 150, 400
_SECONDS = 1  # for the solution, where its lines are few but slow
Script = list[dict[str, Any]]  # once the solution has run it, each step has what is `expected`


def make(suite: Suite, tests: list[Test], solution: Student) -> dict[str, Any]:
    """Return the tests' own scripts and variations of them, with what the solution gives."""
    solution.close()
    solution.allow(None)
    if collect(suite, suite.files, solution.found, solution).verdict != "passed":
        return {}
    solution.allow(_SECONDS)
    recorded = (solution.ask("record", *test.key) for test in tests[:_MOST_TESTS])
    own = list({repr(script): script for script in recorded if script}.values())
    names = re.findall(r"\.([A-Za-z]\w*)\b(?!\()", decode(suite.files[suite.file]))
    attributes = sorted(set(names))
    varied = list(_varied(own, solution))
    scripts = own + [script for _, script in varied]
    seen = solution.ask("replay", scripts, attributes, True)
    scripts = [_answered(*pair) for pair in zip(scripts, seen, strict=True)]
    own = scripts[: len(own)]
    others = [
        _until_it_raises(script, own[number])
        for (number, _), script in zip(varied, scripts[len(own) :], strict=True)
    ]
    # In another order, and with other dice, whatever depends on those comes out otherwise.
    scripts = [*own, *others][::-1]
    usable = {(step["name"], key) for one in own for step in one for key in step["expected"]}
    usable -= _differences(scripts, solution, attributes)
    for step in (step for script in scripts for step in script):
        expected = step["expected"].items()
        step["expected"] = {k: value for k, value in expected if (step["name"], k) in usable}
    others = [script for script in others if script]
    return {"own": own, "varied": others, "attributes": attributes} if others else {}


def passes(variations: dict[str, Any], student: Student) -> bool:
    """Tests may allow several answers, so what differs without any variation is not compared."""
    own, varied, attributes = variations["own"], variations["varied"], variations["attributes"]
    free = _differences(own, student, attributes)
    unusable = {name for name, key in free if key == "raised"}
    varied = [list(takewhile(lambda step: step["name"] not in unusable, one)) for one in varied]
    return _differences(varied, student, attributes) <= free


def _varied(own: list[Script], solution: Student) -> Iterator[tuple[int, Script]]:
    calls = [[Call(step["name"], decoded(step["arguments"])) for step in one] for one in own]
    most = min(_MOST_SCRIPTS, _MOST_CALLS * len(own) // max(1, sum(map(len, own))))
    for number, rows in vary(calls, solution.found.files.values(), most):
        with suppress(NotPlain):
            steps = zip(own[number], rows, strict=True)
            yield number, [step | {"arguments": list(map(encoded, row))} for step, row in steps]


def _answered(script: Script, seen: list[dict[str, Any]]) -> Script:
    """An argument is compared after the call only where the solution has changed it."""
    answered = []
    for step, observed in zip(script, seen, strict=False):
        given = {str(at): value for at, value in enumerate(step["arguments"])}
        expected = {k: value for k, value in observed.items() if given.get(k, ...) != value}
        answered.append(step | {"expected": expected})
    return answered


def _until_it_raises(script: Script, original: Script) -> Script:
    """A new exception shows that the variation has left what the task allows."""
    pairs = zip(script, original, strict=False)
    allowed = takewhile(lambda p: p[0]["expected"]["raised"] <= p[1]["expected"]["raised"], pairs)
    return [step for step, _ in allowed]


def _differences(
    scripts: list[Script], student: Student, attributes: list[str]
) -> set[tuple[str, str]]:
    """Return each name that is called, with each thing after it that is not as expected."""
    orders = [[step | {"expected": None} for step in script] for script in scripts]
    seen = student.ask("replay", orders, attributes, False, expect=[[dict]])
    return {
        (step["name"], key)
        for script, own in zip(scripts, seen, strict=False)
        for step, observed in zip(script, own, strict=False)
        for key, value in step["expected"].items()
        if key not in observed or not agree(value, observed[key])
    }
