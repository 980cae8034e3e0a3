"""Runs beside the driver: keeps a value that equals anything from passing an assertion.

Whatever the course's code compares, or hands to an `assert...` method, is looked at first.
"""

import ast
import builtins
import io
import os
from collections import deque
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from itertools import chain
from types import WrapperDescriptorType
from typing import Any
from unittest import mock

import pytest
from _pytest.assertion import rewrite

_PLAIN = {bool, int, float, complex, str, bytes, type(None)}
_COLLECTIONS = list, tuple, set, frozenset, deque
_NOT_BY_EQUALITY = "assertIs", "assertNotIs", "assertRaises", "assertTrue", "assertFalse"
_MOST_LOOKED_AT = 10_000  # objects in one value


class _TestsOwn(mock._ANY):  # type: ignore[misc,name-defined,unused-ignore]
    """What the course's code gets for `mock.ANY`, so that the student's can be told from it."""


class Wildcards:
    def __init__(self, is_ours: Callable[[str], bool], scratch: str) -> None:
        """`is_ours` says whether a file is the course's. Others in `scratch` are the student's."""
        self.found: list[str] = []  # the type of each, in the present test
        self.allowed = False
        self._is_ours, self._scratch = is_ours, scratch

    def watch(self) -> None:
        """Add the looking to each of the course's files that pytest loads from now on."""
        plain = rewrite.rewrite_asserts

        def rewrite_asserts(tree: ast.Module, source: bytes, path: str, config: Any) -> None:
            plain(tree, source, path, config)
            if self._is_ours(path):
                _Wrapping().visit(tree)

        vars(rewrite)["rewrite_asserts"] = rewrite_asserts
        own = _TestsOwn()
        vars(builtins).update({"@vet": self._vet, "@own": lambda v: own if v is mock.ANY else v})

    def _vet(self, value: Any, is_searched: bool = False) -> Any:
        """Return the value, or fail. Of what `in` searches, only a sequence is compared."""
        unseen = is_searched and isinstance(value, set | frozenset | dict)
        waiting = [] if self.allowed or unseen or type(value) in _PLAIN else [value]
        seen: set[int] = set()
        for part in waiting:
            if id(part) in seen or len(seen) > _MOST_LOOKED_AT:
                continue
            seen.add(id(part))
            theirs = self._has_their_equality(part)
            if theirs and _equals_anything(part):
                self.found.append("mock.ANY" if part is mock.ANY else type(part).__name__)
                pytest.fail("it equals anything")
            inside = _parts(part, theirs)
            if not _PLAIN.issuperset(map(type, inside)):
                waiting += [inner for inner in inside if type(inner) not in _PLAIN]
        return value

    def _has_their_equality(self, value: object) -> bool:
        equality = type(value).__eq__
        if isinstance(equality, WrapperDescriptorType) or isinstance(value, _TestsOwn):
            return False
        file = getattr(getattr(equality, "__code__", None), "co_filename", "<none>")
        installed = os.path.isabs(file) and not file.startswith(self._scratch)
        return isinstance(value, type(mock.ANY)) or not (installed or self._is_ours(file))


def _parts(value: Any, with_attributes: bool) -> list[object]:
    parts: list[object] = []
    with suppress(Exception):  # it has no attributes, or has its own idea of `__dict__`
        parts += vars(value).values() if with_attributes else ()
    if isinstance(value, dict):
        parts += chain(dict.keys(value), dict.values(value))
    for kind in _COLLECTIONS:  # through the built-in, so that none of their code runs
        if isinstance(value, kind):
            parts += kind.__iter__(value)  # type: ignore[arg-type,unused-ignore]
    return parts


def _equals_anything(value: object) -> bool:
    """Return whether it says that it equals two things which are not each other."""
    pairs: list[tuple[object, object]] = [(object(), object()), (987_654_323, -123_456_791)]
    pairs += [
        p for p in (("?", "! !"), ([-7], [9, 9]), ((-7,), (9, 9))) if isinstance(value, type(p[0]))
    ]
    with redirect_stdout(io.StringIO()):
        for pair in pairs:
            with suppress(Exception):
                if all(isinstance(same := value == other, int | str) and same for other in pair):
                    return True
    return False


def _call(function: str, node: ast.expr, *more: ast.expr) -> ast.expr:
    name = ast.Name(function, ast.Load())
    call = ast.Call(name, [node, *more], [])
    for new in (name, call, *more):
        ast.copy_location(new, node)
    return call


class _Wrapping(ast.NodeTransformer):
    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if not any(isinstance(op, ast.Is | ast.IsNot) for op in node.ops):
            node.left = _call("@vet", node.left)
            node.comparators = [
                _call("@vet", right, ast.Constant(isinstance(op, ast.In | ast.NotIn)))
                for op, right in zip(node.ops, node.comparators, strict=True)
            ]
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        if name.startswith("assert") and not name.startswith(_NOT_BY_EQUALITY):
            node.args = [a if isinstance(a, ast.Starred) else _call("@vet", a) for a in node.args]
            for keyword in node.keywords:
                keyword.value = _call("@vet", keyword.value)
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        node.body = list(map(self.visit, node.body))  # a pattern cannot hold a call
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return _call("@own", node) if node.id == "ANY" and isinstance(node.ctx, ast.Load) else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        return (
            _call("@own", node) if node.attr == "ANY" and isinstance(node.ctx, ast.Load) else node
        )
