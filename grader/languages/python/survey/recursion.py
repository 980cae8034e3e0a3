"""Finds the calls by which a function can come to run itself."""

import ast
from collections.abc import Iterator
from typing import TypeGuard

from grader.languages.python.survey.methods import Methods
from grader.languages.python.survey.names import Function, Names, Part, Use, name_of

# Built-in functions that call a special method of their first argument
_SPECIAL = {"len": "len", "str": "str", "repr": "repr", "hash": "hash", "reversed": "reversed"}
_SPECIAL |= dict.fromkeys(("iter", "list", "tuple"), "iter")


def functions_in(parts: list[Part]) -> list[Part]:
    """Return the functions, methods and named lambdas of these parts, the nested ones too."""
    inner = (
        Part(file, node) for file, top in parts for node in ast.walk(top) if _is_function(node)
    )
    return list(dict.fromkeys(inner))


def recursive_calls(parts: list[Part], code: Names) -> Iterator[Use]:
    """Yield each call in these parts that can lead back to the function that makes it."""
    methods = Methods(code)
    graph = {one: list(_calls(one, code, methods)) for one in functions_in(code.parts)}
    for function in functions_in(parts):
        for use, first in graph[function]:
            reached = [first]
            for caller in reached:
                reached += dict.fromkeys(to for _, to in graph.get(caller, ()) if to not in reached)
            if function in reached:
                yield use


def _is_function(node: ast.AST) -> TypeGuard[ast.stmt]:
    is_lambda = isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda)
    return is_lambda or isinstance(node, Function)


def _calls(function: Part, code: Names, methods: Methods) -> Iterator[tuple[Use, Part]]:
    """Yield what a function calls, hands to another as in `map(f, xs)`, or reads as a property."""
    nested = (one.node for one in functions_in([function]) if one != function)
    own = set(ast.walk(function.node)) - {node for top in nested for node in ast.walk(top)}
    calls = [node for node in own if isinstance(node, ast.Call)]
    handed = {
        argument for call in calls for argument in (*call.args, *(k.value for k in call.keywords))
    }
    for use in (use for use in code.uses(function) if use.node in own):
        for callee in methods.callees(use):
            decorators = map(ast.unparse, getattr(callee.node, "decorator_list", ()))
            if isinstance(callee.node, ast.ClassDef):
                made = methods.method_of(use.node, "__init__") if use.called and use.node else []
                yield from ((use, part) for part in made)
            elif (
                use.called or use.node in handed or any(d.endswith("property") for d in decorators)
            ):
                yield use, callee
    name = name_of(function.node)
    for node in ast.walk(function.node) if name.startswith("__") else ():
        for receiver in _special_receivers(node, name.strip("_")) if node in own else ():
            use = Use(name, function.file, receiver.lineno, True)
            yield from ((use, part) for part in methods.method_of(receiver, name))


def _special_receivers(node: ast.AST, method: str) -> list[ast.expr]:
    """Return the values whose special method of that name this syntax calls."""
    match node:
        case ast.Call(func=ast.Name(id=function)) if _SPECIAL.get(function) == method:
            return node.args[:1]
        case ast.FormattedValue() if method in ("str", "repr"):
            return [node.value]
        case ast.YieldFrom() if method == "iter":
            return [node.value]
        case ast.For() | ast.comprehension() if method == "iter":
            return [node.iter]
        case ast.Subscript() if method == "getitem":
            return [node.value]
        case ast.Compare(ops=[ast.In() | ast.NotIn()]) if method == "contains":
            return node.comparators
        case ast.Compare(ops=[ast.Eq()]) if method == "eq":
            return [node.left]
    return []
