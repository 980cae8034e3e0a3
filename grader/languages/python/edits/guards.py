"""A guard or a base case that was left out."""

import ast
from collections.abc import Iterator

from grader.languages.python.edits.scope import COLLECTIONS, Change, Scope
from grader.model.editing import COMMON, LAST_RESORT, RARE

_NOTHING = {"int": ("0", "1", "-1"), "bool": ("False", "True"), "list": ("[]",), "str": ('""',)}


def base_cases(function: ast.FunctionDef, scope: Scope) -> Iterator[tuple[int, str, str]]:
    """Yield how rare it is to forget each early `return`, with its test and its value."""
    parameters = [argument.arg for argument in function.args.args if argument.arg != "self"]
    parts = list(ast.walk(function))
    recurs = any(function.name in (getattr(p, "id", ""), getattr(p, "attr", "")) for p in parts)
    results = [part.value for part in parts if isinstance(part, ast.Return) and part.value]
    own = [scope.text(value) for value in results if isinstance(value, ast.Constant)]
    types = {type for value in results for type in scope.types_of(value)}
    plain = [
        text for type, texts in _NOTHING.items() if type in types or not types for text in texts
    ]
    values = list(dict.fromkeys([*own, *plain, "None"]))
    for name in [*parameters, *(name for name in scope.having(*COLLECTIONS) if "." in name)]:
        if name in scope.having(*COLLECTIONS):
            tests = [
                (COMMON, f"not {name}"),
                (RARE if recurs else LAST_RESORT, f"len({name}) <= 1"),
            ]
        elif name in scope.having("int", "float"):
            rarity = COMMON if recurs else LAST_RESORT
            tests = [(rarity, f"{name} {test}") for test in ("== 0", "<= 1", "< 0")]
        else:
            tests = [(RARE, f"{name} is None")]
        for rarity, test in tests:
            yield from ((rarity, test, value) for value in values[:3])
            yield from (
                (min(rarity + 1, LAST_RESORT), test, value) for value in (*values[3:], name)
            )


def guards(node: ast.stmt, scope: Scope) -> Iterator[Change]:
    """Yield the tests under which alone a statement should perhaps be run."""
    parts = [part for part in ast.walk(node) if isinstance(part, ast.Name | ast.Attribute)]
    named = [name for name in dict.fromkeys(map(scope.text, parts)) if name in scope.names]
    collections = scope.having("list", "set", "dict")
    for name in named:
        for among in (among for among in collections if among != name):
            yield RARE if among in named else LAST_RESORT, f"{name} not in {among}"
        yield from ((RARE, f"{name} {test} None") for test in ("is", "is not"))
        yield LAST_RESORT, name
