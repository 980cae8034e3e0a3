"""The names that a slip may have put in place of another. None comes from any solution."""

import ast
import builtins
import sys
from collections.abc import Mapping
from functools import lru_cache

from grader.model.assignment import Assignment

_PYTHON_FAMILIES = (
    ("min", "max"),
    ("any", "all"),
    ("append", "extend", "add", "insert"),
    ("pop", "popleft", "remove", "clear"),
    ("keys", "values", "items"),
    ("get", "setdefault", "pop"),
    ("list", "tuple", "set", "frozenset", "sorted", "reversed"),
    ("len", "sum"),
    ("int", "float", "round", "abs"),
    ("upper", "lower"),
    ("sort", "reverse"),
    ("index", "count", "find"),
    ("startswith", "endswith"),
    ("strip", "split", "lstrip", "rstrip"),
    ("isalpha", "isdigit", "isalnum"),
    ("append", "appendleft"),
)
_BUILT_IN_MEMBERS = {name for kind in (list, dict, set, str) for name in dir(kind)}


class Vocabulary:
    """What is defined in the student's files and in the given package."""

    def __init__(
        self,
        trees: Mapping[str, ast.Module],
        given: Mapping[str, ast.Module],
        assignment: Assignment,
    ) -> None:
        roles = assignment.roles.values()
        self.asked = {name for role in roles for name in (*role.methods, role.name)}
        self.bases = list(dict.fromkeys(role.base for role in roles if role.base))
        self.families: list[tuple[str, ...]] = list(_PYTHON_FAMILIES)
        self.methods: dict[str, int] = {}  # name -> how many arguments it takes beside `self`
        self.functions: dict[str, int] = {}  # likewise, of the student's own plain functions
        self.fields: dict[str, None] = {}
        self.members = _BUILT_IN_MEMBERS | self.asked
        self.members.update(name for check in assignment.checks for name in check.kind.names)
        self.globals = set(dir(builtins))
        self.texts: list[str] = []  # every string that is written in the code
        self.moduli: set[str] = set()  # what the code takes remainders by
        self.used: set[str] = set()  # the members and functions that the student's code names
        self.classes: dict[str, dict[str, None]] = {}  # name -> members, with the inherited
        self._used_on: dict[str, set[str]] = {}  # variable -> members
        self._modules = dict.fromkeys(("Counter", "defaultdict", "deque"), "collections")
        for path, tree in {**given, **trees}.items():
            self._learn(tree)
            module = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            self._modules |= {getattr(node, "name", ""): module for node in tree.body}
        for node in (node for tree in trees.values() for node in tree.body):
            if isinstance(node, ast.FunctionDef):
                self.functions[node.name] = len(node.args.args)
        for part in (part for tree in trees.values() for part in _parts(tree)):
            if isinstance(part, ast.Attribute):
                self.used.add(part.attr)
                self._used_on.setdefault(getattr(part.value, "id", ""), set()).add(part.attr)
            elif isinstance(part, ast.BinOp) and isinstance(part.op, ast.Mod):
                self.moduli.update([ast.unparse(part.right)][: 3 - len(self.moduli)])
            elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Load):
                self.used.add(part.id)

    def may_have(self, variable: str, method: str) -> bool:
        """Return whether the way in which a variable is used suggests that method."""
        used = self._used_on.get(variable, set())
        return any(
            method in members and bool(variable == "self" or used & members.keys())
            for members in self.classes.values()
        )

    def import_of(self, name: str) -> str | None:
        """Return the statement that would import a name, if it is known."""
        if name in self._modules:
            return f"from {self._modules[name]} import {name}"
        return f"import {name}" if name in sys.stdlib_module_names else None

    def relatives(self, name: str) -> list[str]:
        """Return the names of the same sort."""
        families = (family for family in self.families if name in family and len(family) <= 8)
        return [other for other in dict.fromkeys(sum(families, ())) if other != name]

    def _learn(self, tree: ast.Module) -> None:
        classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
        for node in classes:
            bases = [base.id for base in node.bases if isinstance(base, ast.Name)]
            own = self.classes.setdefault(node.name, {})
            own |= {name: None for base in bases for name in self.classes.get(base, ())}
            self.families += [(node.name, base) for base in bases]
            by_sort: dict[object, dict[str, None]] = {}
            for inner in node.body:
                if isinstance(inner, ast.FunctionDef) and not inner.name.startswith("_"):
                    count = len(inner.args.args) - 1
                    by_sort.setdefault("field" if inner.decorator_list else count, {})[
                        inner.name
                    ] = None
                    if not inner.decorator_list:
                        self.methods[inner.name] = count
                elif isinstance(inner, ast.Assign):
                    by_sort.setdefault("constant", {}).update(dict.fromkeys(stored_names(inner)))
            for part in _parts(node):
                if isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store):
                    by_sort.setdefault("field", {})[part.attr] = None
            self.fields |= {name: None for name in by_sort.get("field", ()) if name[0] != "_"}
            for names in by_sort.values():
                self.members.update(names)
                own |= names
                self.families.append(tuple(name for name in names if not name.startswith("_")))
        remarks = {id(part.value) for part in _parts(tree) if isinstance(part, ast.Expr)}
        for part in _parts(tree):
            if isinstance(part, ast.Constant) and isinstance(part.value, str):
                if id(part) not in remarks:
                    self.texts.append(part.value)
            elif isinstance(part, ast.FunctionDef):
                self.members.add(part.name)


@lru_cache(maxsize=64)
def _parts(node: ast.AST) -> list[ast.AST]:
    """The given package, and each file that is not edited, is read again for every search."""
    return list(ast.walk(node))


def stored_names(node: ast.AST) -> list[str]:
    """Return the variables that are given a value anywhere in the node, in order."""
    names = []
    for part in ast.walk(node):
        if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            names.append(part.id)
        elif isinstance(part, ast.arg):
            names.append(part.arg)
    return list(dict.fromkeys(names))
