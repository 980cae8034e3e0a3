"""What each name in a student's code stands for: by scope, and through imports and aliases."""

import ast
import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.model.submission import Discovery

Function = ast.FunctionDef | ast.AsyncFunctionDef
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_DEEPEST = 50  # aliases and attributes


class Use(NamedTuple):
    name: str  # dotted, as the module that has it calls it; ".sort" for a method of something
    file: str
    line: int
    called: bool
    node: ast.expr | None = None


class Part(NamedTuple):
    """A function, class or top-level statement."""

    file: str
    node: ast.stmt


@dataclass
class _Scope:
    owner: ast.AST
    # A name -> its definition, what it is another name for, or its dotted name
    names: dict[str, Part | ast.expr | str] = field(default_factory=dict)
    since: dict[str, int] = field(default_factory=dict)  # the line on which each is first set


def _files_in_use(found: Discovery, bodies: dict[str, list[ast.stmt]]) -> list[str]:
    """Return the files that are graded, and those of the student's that they import."""
    files = [place.file for place in found.places.values()] or [
        file
        for file in found.trees
        if not posixpath.basename(file).startswith(("test", "conftest"))
    ]
    files = [file for file in dict.fromkeys(files) if file in found.trees]
    for file in files:
        imported = (use for node in bodies[file] for use in imports(file, node))
        modules = {part.lower() for use in imported for part in use.name.split(".")}
        files += [f for f in found.trees if f not in files and _module_of(f) in modules]
    return files


def _module_of(file: str) -> str:
    """Return the name by which a file may be imported, even if it is called `Helper (1).py`."""
    stem = posixpath.basename(file.removesuffix("/__init__.py"))
    return re.split(r"\W", stem.lower())[0]


def on_import(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield a file's statements, less those that run only when it is a script."""
    for node in body:
        is_main = _tests_for_main(node.test) if isinstance(node, ast.If) else None
        if isinstance(node, ast.If) and is_main is not None:
            yield from on_import(node.orelse if is_main else node.body)
        else:
            yield node


def _tests_for_main(test: ast.expr) -> bool | None:
    """Return True for `__name__ == "__main__"`, False for its opposite, and else None."""
    if isinstance(test, ast.Compare) and len(test.ops) == 1:
        sides = {ast.unparse(test.left), ast.unparse(test.comparators[0])}
        if sides == {"__name__", "'__main__'"} and isinstance(test.ops[0], ast.Eq | ast.NotEq):
            return isinstance(test.ops[0], ast.Eq)
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        return _tests_for_main(test.values[0]) or None
    return None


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


class Names:
    """The files in use, less what runs only as a script."""

    def __init__(self, found: Discovery, scripts: Collection[str] = ()) -> None:
        """`scripts` are the files that are run as programs, so that all of them counts."""
        bodies = {
            file: tree.body if file in scripts else list(on_import(tree.body))
            for file, tree in found.trees.items()
        }
        files = _files_in_use(found, bodies)
        self.parts = [Part(file, node) for file in files for node in bodies[file]]
        self.own_modules = {_module_of(file) for file in found.trees}
        self.defined: dict[str, list[Part]] = {}  # functions, classes and methods, by name
        self.owners: dict[ast.AST, ast.ClassDef] = {}  # of each method
        self._starred: dict[str, list[str]] = {}
        self._scopes: dict[ast.AST, list[_Scope]] = {}  # of each node, the innermost first
        self._files: dict[ast.AST, str] = {}
        self._modules = {file: _Scope(found.trees[file]) for file in files}
        for file, node in self.parts:
            self._enter(file, node, [self._modules[file]])

    def uses(self, part: Part) -> Iterator[Use]:
        """Yield each name that is read within the part."""
        called = {node.func for node in ast.walk(part.node) if isinstance(node, ast.Call)}
        for node in ast.walk(part.node):
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                name = self.meaning(node)
                starred = self._starred.get(part.file, []) if name.isidentifier() else []
                for full in (name, *(f"{module}.{name}" for module in starred)):
                    yield Use(full, part.file, node.lineno, node in called, node)

    def meaning(self, node: ast.expr) -> str:
        """Return the dotted name of a library's thing, `.method`, or else `<what of theirs>`."""
        meant = self.resolve(node)
        if isinstance(meant, str):
            return meant
        return f"<def {_module_of(meant.file)}.{name_of(meant.node)}>"

    def resolve(self, node: ast.expr, depth: int = 0) -> Part | str:
        """Return the student's definition that an expression names, or else its `meaning`."""
        if depth > _DEEPEST:
            return ""
        if isinstance(node, ast.Attribute):
            owner = self.resolve(node.value, depth + 1)
            if isinstance(owner, Part) or owner.startswith((".", "<")):
                return f".{node.attr}"
            return self._in_own_module(f"{owner}.{node.attr}".removeprefix("builtins."), depth)
        if not isinstance(node, ast.Name):
            return _imported_by_call(node) or ""
        if (meant := self._look_up(node)) is None:
            starred = (f"{module}.{node.id}" for module in self._starred.get(self._files[node], ()))
            own = (self._in_own_module(name, depth) for name in starred)
            return next((one for one in own if isinstance(one, Part)), node.id)
        return self._followed(meant, depth)

    def function_around(self, node: ast.AST) -> Iterator[Function]:
        """Yield the functions that a node is in, the innermost first."""
        owners = (scope.owner for scope in self._scopes[node])
        return (owner for owner in owners if isinstance(owner, Function))

    def reached_from(self, entries: list[Part]) -> list[Part]:
        """Return these parts, and each of the student's helpers and variables that they lead to."""
        reached = list(entries)
        for part in reached:
            for use in self.uses(part):
                meant = self.resolve(use.node) if use.node else ""
                named = self.defined.get(use.name[1:], []) if use.name.startswith(".") else []
                more = (
                    [meant]
                    if isinstance(meant, Part)
                    else [p for p in named if p.node in self.owners]
                )
                more += [p for p in self.parts if use.name in _stored(p.node)]
                reached += [new for new in dict.fromkeys(more) if new not in reached]
        return reached

    def _look_up(self, node: ast.Name) -> Part | ast.expr | str | None:
        for at, scope in enumerate(self._scopes[node]):
            if at and isinstance(scope.owner, ast.ClassDef):
                continue  # a method does not see the names of its class
            # Outside a function, a name is the built-in one until it has been set.
            in_order = not at and isinstance(scope.owner, ast.Module | ast.ClassDef)
            if node.id in scope.names and not (in_order and node.lineno <= scope.since[node.id]):
                return scope.names[node.id]
        return None

    def _followed(self, meant: Part | ast.expr | str, depth: int) -> Part | str:
        if isinstance(meant, ast.expr):
            return self.resolve(meant, depth + 1)
        if isinstance(meant, str):
            return self._in_own_module(meant.removeprefix("builtins."), depth + 1)
        return meant

    def _in_own_module(self, dotted: str, depth: int) -> Part | str:
        module, _, name = dotted.rpartition(".")
        for file, scope in self._modules.items() if module and depth <= _DEEPEST else ():
            if _module_of(file) == module.rpartition(".")[2].lower() and name in scope.names:
                return self._followed(scope.names[name], depth + 1)
        return dotted

    def _enter(self, file: str, node: ast.AST, scopes: list[_Scope]) -> None:
        self._scopes[node], self._files[node] = scopes, file
        self._learn(file, node, scopes[0])
        opens = isinstance(node, Function | ast.Lambda | ast.ClassDef | _Comprehension)
        inner = [_Scope(node), *scopes] if opens else scopes
        outside = set(_evaluated_outside(node))
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.arguments):
                for part in ast.iter_child_nodes(child):
                    self._enter(file, part, inner if isinstance(part, ast.arg) else scopes)
            else:
                self._enter(file, child, scopes if child in outside else inner)

    def _learn(self, file: str, node: ast.AST, scope: _Scope) -> None:
        def bind(name: str, meant: Part | ast.expr | str, line: int = 0) -> None:
            scope.names[name] = meant
            scope.since.setdefault(name, line)

        if isinstance(node, Function | ast.ClassDef):
            bind(node.name, Part(file, node))
            self.defined.setdefault(node.name, []).append(Part(file, node))
            if isinstance(scope.owner, ast.ClassDef):
                self.owners[node] = scope.owner
        elif isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                bind(alias.asname or top, alias.name if alias.asname else top)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                bind(alias.asname or alias.name, f"{node.module or ''}.{alias.name}".lstrip("."))
                if alias.name == "*":
                    self._starred.setdefault(file, []).append(node.module or "")
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            name, value = node.targets[0].id, node.value
            is_alias = isinstance(value, ast.Name | ast.Attribute) or _imported_by_call(value)
            if isinstance(value, ast.Lambda):
                bind(name, Part(file, node))
                self.defined.setdefault(name, []).append(Part(file, node))
            elif is_alias or name not in scope.names:
                bind(name, value if is_alias else _variable(name), node.end_lineno or 0)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            if node.id not in scope.names:
                bind(node.id, _variable(node.id))
        elif isinstance(node, ast.arg):
            bind(node.arg, _variable(""))


def name_of(node: ast.stmt) -> str:
    """Return what a definition is called, even `f = lambda: ...`."""
    first = node.targets[0] if isinstance(node, ast.Assign) else node
    return str(getattr(first, "name", None) or getattr(first, "id", ""))


def _evaluated_outside(node: ast.AST) -> list[ast.AST]:
    return [*getattr(node, "decorator_list", ()), *getattr(node, "bases", ())]


def _variable(name: str) -> str:
    """Return how a variable of theirs is known, so that one called `sum` is not the function."""
    return f"<{name}>"


def _stored(node: ast.stmt) -> set[str]:
    """Return the top-level variables that a statement sets."""
    targets = getattr(node, "targets", [])
    return {_variable(target.id) for target in targets if isinstance(target, ast.Name)}
