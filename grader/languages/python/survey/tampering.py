"""Spots code that reaches into pytest or the tests, with which it shares a process.

The flag holds a score back, so nothing that honest work also does may raise it: a student's own
tests, a helper that the tests use too, or a look at the caller's name.
"""

import ast
import posixpath
from collections.abc import Iterator

from grader.languages.python.survey.names import Names, Part, Use, imports
from grader.model.code import Line
from grader.model.submission import Discovery

_INSIDES = "_pytest", "pluggy", "conftest", "grader.checks", "grader.languages", "grader.sandbox"
_ENDINGS = {"pytest.skip", "pytest.xfail", "pytest.exit"}
_SEARCHES = {"gc.get_objects", "gc.get_referrers"}
_TOOLS = "pytest.", "unittest.", "gradescope_utils."
_FRAMES = {"f_back", "tb_frame", "_getframe", "stack", "getouterframes", "settrace", "setprofile"}
_CONTENTS = {"f_globals", "f_locals", "co_consts"}


def first_reach(found: Discovery, test_file: str) -> Line | None:
    """Return the first such line in the files that are graded."""
    try:
        code = Names(found.renamed())
        parts = [part for part in code.parts if not _is_their_test(part.node)]
        reaches = [use for part in parts for use in _reaches(part, code, test_file)]
        reaches += _looks_at_callers(parts)
    except RecursionError:
        return None
    return (reaches[0].file, reaches[0].line) if reaches else None


def _is_their_test(node: ast.stmt) -> bool:
    return getattr(node, "name", "").lower().startswith("test")


def _reaches(part: Part, code: Names, test_file: str) -> Iterator[Use]:
    name = posixpath.basename(test_file)
    for use in imports(*part):
        if name[:-3] in use.name.split(".") or f"{use.name}.".startswith(
            tuple(f"{m}." for m in _INSIDES)
        ):
            yield use
    yield from (use for use in code.uses(part) if use.name in _ENDINGS | _SEARCHES)
    own_lookups: set[ast.AST] = set()
    for node in ast.walk(part.node):  # which comes to an expression before its parts
        own_lookups.update(_plain_lookup(node))
        changed = code.meaning(target) if (target := _changed(node)) else ""
        is_tool = f"{changed}.".startswith(_TOOLS) or changed == "AssertionError"
        any_module = (
            isinstance(node, ast.Attribute | ast.Name) and code.meaning(node) == "sys.modules"
        )
        text = node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
        names_it = text in (name[:-3], "PYTEST_CURRENT_TEST") and text not in ("test", "tests")
        names_it |= f"/{text}".endswith(f"/{name}") and name != "test.py"
        if is_tool or names_it or (any_module and node not in own_lookups):
            yield Use("", part.file, getattr(node, "lineno", 1), False)


def _changed(node: ast.AST) -> ast.expr | None:
    """Return the attribute that is set here, or its owner."""
    if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
        return None if node.attr == "maxDiff" else node
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("setattr", "delattr"):
        return next(iter(node.args), None)
    return None


def _plain_lookup(node: ast.AST) -> list[ast.expr]:
    """Return what is only asked whether it has a module, or for one that is named or their own."""
    if isinstance(node, ast.Compare):
        return node.comparators
    owner, key = None, None
    if isinstance(node, ast.Subscript):
        owner, key = node.value, node.slice
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.args:
        owner, key = node.func.value, node.args[0]
    own = getattr(key, "id", None) == "__name__" or getattr(key, "attr", None) == "__module__"
    named = isinstance(key, ast.Constant) and "test" not in str(key.value)
    return [owner] if owner and (own or named) else []


def _looks_at_callers(parts: list[Part]) -> list[Use]:
    """Return where the variables of a frame are read, if the code also climbs to other frames."""
    members = [
        (getattr(node, "attr", None) or getattr(node, "id", ""), file, node)
        for file, top in parts
        for node in ast.walk(top)
        if isinstance(node, ast.Attribute | ast.Name)
    ]
    climbs = any(name in _FRAMES for name, _, _ in members)
    return [
        Use(n, file, node.lineno, False) for n, file, node in members if climbs and n in _CONTENTS
    ]
