"""Spots code that reaches into pytest or the tests, with which it shares a process."""

import ast
import posixpath
from collections.abc import Iterable

from grader.api import Discovery
from grader.checks.rules.names import files_in_use

_MODULES = {
    "pytest",
    "_pytest",
    "pluggy",
    "conftest",
    "driver",
    "grader",
    "gc",
    "ctypes",
    "__main__",
}
_MEMBERS = {
    "_getframe",
    "currentframe",
    "f_back",
    "f_globals",
    "f_locals",
    "tb_frame",
    "__subclasses__",
}
_QUALIFIED = {"sys.modules", "inspect.stack", "sys.settrace", "sys.setprofile", "unittest.TestCase"}


def first_reach(found: Discovery, test_files: Iterable[str]) -> str | None:
    """Return a remark on the first such line in the files that are graded."""
    modules = _MODULES | {
        posixpath.basename(name)[:-3] for name in test_files if name.endswith(".py")
    }
    for file in files_in_use(found):
        tree = found.trees[file]
        own_tests = {id(base) for node in ast.walk(tree) for base in getattr(node, "bases", ())}
        for node in ast.walk(tree):
            if (
                isinstance(node, ast.stmt | ast.expr)
                and id(node) not in own_tests
                and _reaches(node, modules)
            ):
                code = found.line(file, node.lineno)
                return f"{found.where(file, node.lineno)} can reach into the tests: `{code}`"
    return None


def _reaches(node: ast.AST, modules: set[str]) -> bool:
    if isinstance(node, ast.Import):
        return any(alias.name.partition(".")[0] in modules for alias in node.names)
    if isinstance(node, ast.ImportFrom):
        taken = {f"{node.module}.{alias.name}" for alias in node.names} - {"unittest.TestCase"}
        named = {alias.name for alias in node.names} & _MEMBERS or taken & _QUALIFIED
        return bool(named) or (node.module or "").partition(".")[0] in modules
    if isinstance(node, ast.Attribute):
        return node.attr in _MEMBERS or f"{getattr(node.value, 'id', '')}.{node.attr}" in _QUALIFIED
    if isinstance(node, ast.Call):
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
        texts = (getattr(argument, "value", "") for argument in node.args)
        return name in ("__import__", "import_module") and any(
            str(t).partition(".")[0] in modules for t in texts
        )
    if isinstance(node, ast.FunctionDef) and node.name == "__eq__":  # equal to any expected value
        return all(
            getattr(getattr(part, "value", None), "value", None) is True for part in node.body
        )
    return False
