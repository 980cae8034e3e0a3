"""What each name in a student's code stands for, through imports and aliases."""

import ast
import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from grader.api import Discovery

Function = ast.FunctionDef | ast.AsyncFunctionDef
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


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


def _imported_by_call(call: ast.Call) -> str | None:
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
        self._aliases: dict[tuple[str, str], ast.expr | str] = {}
        self._starred: dict[str, list[str]] = {}
        for file, top in self.parts:
            for node in ast.walk(top):
                self._learn(file, node)

    def uses(self, part: Part) -> Iterator[Use]:
        """Yield each name that is read within the part."""
        called = {id(node.func) for node in ast.walk(part.node) if isinstance(node, ast.Call)}
        variables = {node.arg for node in ast.walk(part.node) if isinstance(node, ast.arg)}
        for node in ast.walk(part.node):
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                if getattr(node, "id", None) in variables:
                    continue
                name = self._resolve(part.file, node)
                starred = self._starred.get(part.file, []) if "." not in name else []
                for full in (name, *(f"{module}.{name}" for module in starred)):
                    yield Use(full, part.file, node.lineno, id(node) in called)

    def own(self, use: Use) -> list[Part]:
        """Return the student's definitions that a name may stand for."""
        owner, _, last = use.name.rpartition(".")
        of_theirs = owner.rpartition(".")[2] in (
            "",
            "self",
            "cls",
            *self.own_modules,
            *self.defined,
        )
        parts = self.defined.get(last, []) if of_theirs else []
        is_method = [
            isinstance(p.node, Function) and p not in self.parts and p.node.col_offset > 0
            for p in parts
        ]
        # `self.items.pop()` in a method called `pop` is the list's, and no recursion.
        return (
            []
            if use.name.startswith(".") and any(is_method) and hasattr(_BUILT_IN, last)
            else parts
        )

    def reached_from(self, entries: list[Part]) -> list[Part]:
        """Return these parts and every helper and variable of the student's that they lead to."""
        reached = list(entries)
        for part in reached:
            for use in self.uses(part):
                variables = [p for p in self.parts if use.name in _stored(p.node)]
                reached += [new for new in (*self.own(use), *variables) if new not in reached]
        return reached

    def _learn(self, file: str, node: ast.AST) -> None:
        if isinstance(node, _DEFINITIONS):
            self.defined.setdefault(node.name, []).append(Part(file, node))
        elif isinstance(node, ast.Import):
            self._aliases |= {(file, a.asname): a.name for a in node.names if a.asname}
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                self._aliases[file, alias.asname or alias.name] = f"{node.module}.{alias.name}"
                if alias.name == "*":
                    self._starred.setdefault(file, []).append(node.module or "")
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            value = node.value
            if isinstance(value, ast.Name | ast.Attribute) or (
                isinstance(value, ast.Call) and _imported_by_call(value)
            ):
                self._aliases[file, node.targets[0].id] = value
            else:  # a variable of theirs, even one called `sum`
                self._aliases.setdefault(
                    (file, node.targets[0].id), f"<variable>.{node.targets[0].id}<"
                )

    def _resolve(self, file: str, node: ast.expr, depth: int = 0) -> str:
        if isinstance(node, ast.Attribute):
            owner = self._resolve(file, node.value, depth + 1) if depth < 50 else ""
            of_an_object = "<" in owner or owner.startswith((".", "self."))
            return f"{'' if of_an_object else owner}.{node.attr}".removeprefix("builtins.")
        if isinstance(node, ast.Call):
            return _imported_by_call(node) or ""
        if not isinstance(node, ast.Name):
            return ""
        alias = self._aliases.get((file, node.id), node.id)
        if isinstance(alias, str):
            return alias.removeprefix("builtins.")
        return self._resolve(file, alias, depth + 1) if depth < 10 else node.id


_BUILT_IN = type(
    "BuiltIn",
    (),
    {name: None for kind in (list, dict, set, str) for name in dir(kind) if name[0] != "_"},
)


def _stored(node: ast.stmt) -> set[str]:
    """Return the top-level variables that a statement sets, as `uses` names them."""
    targets = getattr(node, "targets", [])
    return {f"<variable>.{target.id}<" for target in targets if isinstance(target, ast.Name)}
