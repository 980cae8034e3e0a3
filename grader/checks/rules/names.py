"""What each name in a student's code stands for, through imports and aliases."""

import ast
import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from grader.api import Discovery

Function = ast.FunctionDef | ast.AsyncFunctionDef
Scope = dict[str, ast.expr | str]  # a name -> what it was set to, or its dotted name
_BUILT_IN_METHODS = {name for kind in (list, dict, set, str) for name in dir(kind)}
_DEEPEST = 50  # aliases and attributes


class Use(NamedTuple):
    name: str  # dotted, as the module that has it calls it; ".sort" for a method of something
    file: str
    line: int
    called: bool


class Part(NamedTuple):
    """A function, class or top-level statement."""

    file: str
    node: ast.stmt


def files_in_use(found: Discovery) -> list[str]:
    """Return the files that are graded, and those of the student's that they import."""
    files = [place.file for place in found.places.values()] or [
        file
        for file in found.trees
        if not posixpath.basename(file).startswith(("test", "conftest"))
    ]
    files = [file for file in dict.fromkeys(files) if file in found.trees]
    for file in files:
        modules = {part for use in imports(file, found.trees[file]) for part in use.name.split(".")}
        files += [
            f for f in found.trees if f not in files and posixpath.basename(f)[:-3] in modules
        ]
    return files


def imports(file: str, node: ast.AST) -> Iterator[Use]:
    """Yield all that is imported within the node, by a statement or by a call."""
    for part in ast.walk(node):
        if isinstance(part, ast.Import):
            yield from (Use(alias.name, file, part.lineno, False) for alias in part.names)
        elif isinstance(part, ast.ImportFrom):
            names = (f"{part.module or ''}.{alias.name}".lstrip(".") for alias in part.names)
            yield from (Use(name, file, part.lineno, False) for name in names)
        elif isinstance(part, ast.Call) and (name := _imported_by_call(part)):
            yield Use(name, file, part.lineno, False)


def _imported_by_call(call: ast.expr) -> str | None:
    if not isinstance(call, ast.Call):
        return None
    function = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
    first = getattr(call.args[0], "value", None) if call.args else None
    return first if function in ("__import__", "import_module") and isinstance(first, str) else None


class Code:
    """The files in use, less what runs only as a script."""

    def __init__(self, found: Discovery) -> None:
        self.parts = [
            Part(file, node)
            for file in files_in_use(found)
            for node in found.trees[file].body
            if not (isinstance(node, ast.If) and "__name__" in ast.unparse(node.test))
        ]
        self.own_modules = {posixpath.basename(file)[:-3] for file in found.trees}
        self.defined: dict[str, list[Part]] = {}  # functions, classes and methods, by name
        self._starred: dict[str, list[str]] = {}
        self._scopes: dict[ast.AST, list[Scope]] = {}  # of each node, the innermost first
        for file in files_in_use(found):
            scope: Scope = {}
            for part in (part for part in self.parts if part.file == file):
                self._enter(file, part.node, [scope])

    def uses(self, part: Part) -> Iterator[Use]:
        """Yield each name that is read within the part."""
        called = {node.func for node in ast.walk(part.node) if isinstance(node, ast.Call)}
        for node in ast.walk(part.node):
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                name = self._resolve(node)
                starred = self._starred.get(part.file, []) if "." not in name else []
                for full in (name, *(f"{module}.{name}" for module in starred)):
                    yield Use(full, part.file, node.lineno, node in called)

    def own(self, use: Use) -> list[Part]:
        """Return the student's definitions that a name may stand for."""
        owner, _, last = use.name.rpartition(".")
        theirs = ("", "self", "cls", *self.own_modules, *self.defined)
        if use.name.startswith(".") and last in _BUILT_IN_METHODS:
            return []  # `self.items.pop()` in a method called `pop` is the list's
        return self.defined.get(last, []) if owner.rpartition(".")[2] in theirs else []

    def reached_from(self, entries: list[Part]) -> list[Part]:
        """Return these parts and every helper and variable of the student's that they lead to."""
        reached = list(entries)
        for part in reached:
            for use in self.uses(part):
                variables = [p for p in self.parts if use.name in _stored(p.node)]
                reached += [new for new in (*self.own(use), *variables) if new not in reached]
        return reached

    def _enter(self, file: str, node: ast.AST, scopes: list[Scope]) -> None:
        self._scopes[node] = scopes
        self._learn(file, node, scopes[0])
        inner = [{}, *scopes] if isinstance(node, Function | ast.Lambda | ast.ClassDef) else scopes
        for child in ast.iter_child_nodes(node):
            # A method does not see the variables of its class.
            skips = isinstance(node, ast.ClassDef) and isinstance(child, Function)
            self._enter(file, child, scopes if skips else inner)

    def _learn(self, file: str, node: ast.AST, scope: Scope) -> None:
        if isinstance(node, Function | ast.ClassDef):
            self.defined.setdefault(node.name, []).append(Part(file, node))
        elif isinstance(node, ast.Import):
            scope |= {alias.asname: alias.name for alias in node.names if alias.asname}
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                scope[alias.asname or alias.name] = f"{node.module or ''}.{alias.name}".lstrip(".")
                if alias.name == "*":
                    self._starred.setdefault(file, []).append(node.module or "")
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            if isinstance(node.value, ast.Name | ast.Attribute) or _imported_by_call(node.value):
                scope[node.targets[0].id] = node.value
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            scope.setdefault(node.id, _variable(node.id))
        elif isinstance(node, ast.arg) and node.arg not in ("self", "cls"):
            scope[node.arg] = _variable("")

    def _resolve(self, node: ast.expr, depth: int = 0) -> str:
        if depth > _DEEPEST:
            return ""
        if isinstance(node, ast.Attribute):
            owner = self._resolve(node.value, depth + 1)
            of_an_object = owner.startswith((".", "self.", "<"))
            return f"{'' if of_an_object else owner}.{node.attr}".removeprefix("builtins.")
        if not isinstance(node, ast.Name):
            return _imported_by_call(node) or ""
        meaning = next((s[node.id] for s in self._scopes[node] if node.id in s), node.id)
        if isinstance(meaning, str):
            return meaning.removeprefix("builtins.")
        return self._resolve(meaning, depth + 1)


def _variable(name: str) -> str:
    """Return how a variable of theirs is known, so that one called `sum` is not the function."""
    return f"<{name}>"


def _stored(node: ast.stmt) -> set[str]:
    """Return the top-level variables that a statement sets."""
    targets = getattr(node, "targets", [])
    return {_variable(target.id) for target in targets if isinstance(target, ast.Name)}
