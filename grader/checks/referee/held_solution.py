"""Finds a solution in a referee, by letting parts of the file play the student.

A part is a function or class, wherever it is defined, or a variable that a loop of the judge fills.
"""

import ast
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Any

from grader.api import Case, Trace
from grader.checks.referee.script import BUGS, MOST_ROUNDS, Script

_ROUNDS = MOST_ROUNDS // 10
_ENOUGH_ANSWERS = 5  # of one case; each more takes another run of the judge
_ADDING = "append", "add", "extend", "insert", "update"
Judging = Callable[[dict[str, Any], Case, Any, Trace], None]


def held_solution(
    script: Script, judging: Judging, cases: Sequence[Case], apart_from: Collection[str | None]
) -> str | None:
    """Return the name of a part that passes every case. `apart_from` are functions not to try."""
    tree = ast.parse(script.source)
    trials: list[tuple[str, Callable[[Script, Judging, Case], bool]]] = [
        (name, partial(_definition_passes, name, node))
        for name, node in _definitions(script, tree)
        if name not in apart_from
    ]
    if "call" in script.members:  # a variable can be a function's answer, but not a class
        variables = dict.fromkeys(_filled_by_loops(tree))
        trials += [(name, partial(_variable_passes, name)) for name in variables]
    passing = (name for name, passes in trials if all(passes(script, judging, c) for c in cases))
    return next(passing, None)


class _Player:
    """Stands for the student, with this as their function or class."""

    language, was_called, was_handed_something = "python", False, False

    def __init__(self, work: Callable[..., object]) -> None:
        self._work = work

    def call(self, *arguments: object) -> object:
        self.was_called = True
        return self._work(*arguments)

    new = call

    def hand_over(self, thing: object, cap: int = 0) -> object:
        self.was_handed_something = True
        return thing


def _definitions(script: Script, tree: ast.Module) -> Iterator[tuple[str, ast.stmt | None]]:
    """Yield each one's name, with its statement if it is inside another."""
    with script.running("", quiet=True) as names:
        own = [n for n, v in names.items() if getattr(v, "__module__", "") == names["__name__"]]
    yield from ((name, None) for name in own)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node not in tree.body:
            yield node.name, node


def _definition_passes(
    name: str, node: ast.stmt | None, script: Script, judging: Judging, case: Case
) -> bool:
    try:
        with script.running(case.data.seed, True, _ROUNDS) as names:
            scope = dict(names) if node else names
            if node:
                script.define(node, scope)
            judging(names, case, player := _Player(scope[name]), Trace())
    except BUGS:
        return False
    return player.was_called


def _filled_by_loops(tree: ast.Module) -> Iterator[str]:
    """Yield the names that a loop assigns or adds to, if it makes no call of the student's."""
    for loop in (node for node in ast.walk(tree) if isinstance(node, ast.For | ast.While)):
        parts = [part for statement in loop.body for part in ast.walk(statement)]
        if any(isinstance(part, ast.Attribute) and part.attr == "call" for part in parts):
            continue
        for part in parts:
            if isinstance(part, ast.Attribute | ast.Subscript) and isinstance(part.value, ast.Name):
                if isinstance(part.ctx, ast.Store) or getattr(part, "attr", "") in _ADDING:
                    yield part.value.id
            elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                yield part.id


def _variable_passes(name: str, script: Script, judging: Judging, case: Case) -> bool:
    """Answer each call with what the variable held when the judge refused None for it."""
    answers: list[object] = []
    while len(answers) <= _ENOUGH_ANSWERS:
        player = _Player(given := _Answers(answers))
        try:
            with script.running(case.data.seed, True, _ROUNDS) as names:
                judging(names, case, player, Trace())
        except BUGS as error:
            scopes = [frame.f_locals for frame, _ in script.frames_of(error)]
            held = [scope[name] for scope in scopes if name in scope]
            # What is handed over may hide a secret, which the judge knows and need not work out.
            if not held or given.calls <= len(answers) or player.was_handed_something:
                return False
            answers.append(held[-1])
        else:
            break
    return bool(answers)


class _Answers:
    """A function that gives these answers in turn, and then None."""

    def __init__(self, answers: Sequence[object]) -> None:
        self._left, self.calls = iter(list(answers)), 0

    def __call__(self, *arguments: object) -> object:
        self.calls += 1
        return next(self._left, None)
