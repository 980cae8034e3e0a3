"""Answers questions about Python code from its syntax tree."""

import ast
from collections.abc import Iterator, Mapping

from grader.languages.python.definitions import is_placeholder
from grader.languages.python.survey.methods import Methods
from grader.languages.python.survey.names import Function, Names, Part, Use, imports, name_of
from grader.languages.python.survey.recursion import functions_in, recursive_calls
from grader.model.checks import Failure
from grader.model.code import Line
from grader.model.submission import Discovery, Role
from grader.model.text import quote


class PythonCode:
    """Implements `grader.model.code.Code`."""

    def __init__(self, found: Discovery, roles: Mapping[str, Role], role: str) -> None:
        self._found, self._roles = found, [roles[role]] if role else list(roles.values())
        scripts = {place.file for id, place in found.places.items() if roles[id].script}
        names = self._names = Names(found, scripts)
        self._whole = not (role and (place := found.places[role]).name)
        if self._whole:
            self._parts, self._live = names.parts, _live(names, self._roles, scripts)
        else:
            own = [part for part in names.defined.get(place.name, []) if part.file == place.file]
            self._parts = self._live = names.reached_from(own)
        self._uses = [use for part in self._parts for use in names.uses(part)]

    def require_work(self) -> None:
        asked = {name for one in self._roles for name in (one.name, *one.methods, *one.words)}
        functions = [
            (f, node) for f, node in functions_in(self._parts) if isinstance(node, Function)
        ]
        idle = {node for _, node in functions if is_placeholder(node) and not node.decorator_list}
        ordinary = {node for _, node in functions if node.name != "__init__"}
        for file, node in functions:
            if node in idle and (node.name in asked or ordinary <= idle):
                where = self._found.where(file, node.lineno)
                message = f"{where}: {quote(node.name, 60)} is not written yet."
                raise Failure(message, "not written yet", file=file, line=node.lineno, fault=True)
        nodes = (node for _, top in self._parts for node in ast.walk(top))
        if not any(isinstance(node, ast.Lambda | ast.Call | Function) for node in nodes):
            raise Failure("There is no code to hold to the rules.", "missing work", fault=True)

    def import_of(self, module: str) -> Line | None:
        uses = [use for part in self._parts for use in imports(*part)]
        uses += [] if self._whole else [use for use in self._uses if "." in use.name]
        within = (use for use in uses if f"{use.name}.".startswith(f"{module}."))
        return None if module in self._names.own_modules else _first(within)

    def use_of(self, function: str) -> Line | None:
        methods, uses = Methods(self._names), sorted(self._uses, key=lambda use: use.line)
        return _first(use for use in uses if _is(use, function) and not methods.callees(use))

    def calls(self, function: str) -> bool:
        uses = (use for part in self._live for use in self._names.uses(part))
        return any(use.called and _is(use, function) for use in uses)

    def recursive_call(self) -> Line | None:
        return _first(recursive_calls(self._live, self._names))


def _first(uses: Iterator[Use]) -> Line | None:
    return next(((use.file, use.line) for use in uses), None)


def _is(use: Use, name: str) -> bool:
    """`sort` and `list.sort` both name the method; `sorted` names only the function."""
    owner, _, last = name.rpartition(".")
    method = owner in ("list", "dict", "set", "str", "tuple") or not owner
    if method and use.name.endswith(f".{last}"):
        return use.called
    if use.name.startswith("<def "):
        return use.name.endswith((f" {name}>", f".{name}>"))
    return use.name == name


def _live(names: Names, roles: list[Role], scripts: set[str]) -> list[Part]:
    """Return what the graded names lead to: a function that nothing uses meets no requirement."""
    asked = {name for role in roles for name in (role.name, *role.methods)}
    asked |= {"main"} if scripts else set()  # which is called even if they forget to
    defined = {part for some in names.defined.values() for part in some}
    entries = [
        part
        for part in names.parts
        if (name_of(part.node) in asked if part in defined else part.file in scripts)
    ]
    return names.reached_from(entries) if entries else names.parts
