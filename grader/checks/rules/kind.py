"""Judges the imports, calls and recursion in a student's code."""

import ast
import builtins
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from grader.api import Case, CheckKind, Discovery, Failure, Node, Student, Trace, quote
from grader.checks.rules.methods import Methods
from grader.checks.rules.names import Code, Function, Part, Use, imports, name_of
from grader.checks.rules.recursion import functions_in, recursive_calls

_LISTS = ("forbid_imports", "forbid_calls", "require_calls")


class Rules(CheckKind):
    driver = Path(__file__).with_name("driver.py")
    options = (*_LISTS, "recursion")
    needs_role = runs_code = False

    def __init__(self, node: Node, role: str, sections: Mapping[str, Any]) -> None:
        super().__init__(node, role, sections)
        self.forbid_imports, self.forbid_calls, self.require_calls = (
            [entry.text().strip().removesuffix("()") for entry in node.get(key, []).sequence()]
            for key in _LISTS
        )
        known = {*sys.stdlib_module_names, *vars(builtins), *sections["modules"].modules}
        for key in _LISTS[1:]:
            for entry in node.get(key, []).sequence():
                first, dot, _ = entry.text().strip().partition(".")
                ours = (
                    first in known or first in sections["modules"].provided or not first.islower()
                )
                if dot and not (ours or find_spec(first)):
                    raise entry.error(
                        f"'{first}' is no module, so this would never match. Write the module's "
                        "full name, as in numpy.sort, or just the function's."
                    )
        self.recursion = node["recursion"].flag() if "recursion" in node else None
        if not any(key in node for key in self.options):
            raise node.error(f"there is no rule. Add one of {', '.join(self.options)}.")

    def judge(self, case: Case, student: Student, trace: Trace) -> None:
        found = student.found.renamed()  # a file that is forgiven its name must keep the rules too
        roles = [self.role] if self.role else [*found.places, *found.missing]
        for role in roles:
            if role in found.missing and (self.role or not found.places):
                raise Failure(found.missing[role], "missing work", fault=True)
            if role in found.places and found.places[role].file not in found.trees:
                raise _syntax_failure(role, found, student)
        try:
            self._judge_code(Code(found), found, student)
        except RecursionError:
            raise Failure(
                "The code is nested too deeply to be read.", "code nested too deeply"
            ) from None

    def _judge_code(self, code: Code, found: Discovery, student: Student) -> None:
        parts = code.parts
        if self.role and (place := found.places[self.role]).name:
            parts = code.reached_from(
                [p for p in code.defined.get(place.name, []) if p.file == place.file]
            )
        uses = [use for part in parts for use in code.uses(part)]
        _require_work(parts, student, self.role)

        def broken(use: Use, words: str, mistake: str) -> Failure:
            where = f"{found.where(use.file, use.line)}: `{found.line(use.file, use.line)}`"
            return Failure(f"{where} {words}", mistake, file=use.file, line=use.line)

        imported = [use for part in parts for use in imports(*part)]
        for use in (
            *imported,
            *(use for use in uses if "." in use.name and parts is not code.parts),
        ):
            for module in self.forbid_imports:
                if f"{use.name}.".startswith(f"{module}.") and module not in code.own_modules:
                    raise broken(
                        use,
                        f"uses the module {module}, which is not allowed here.",
                        "a forbidden import",
                    )
        methods = Methods(code)
        for use in sorted(uses, key=lambda use: use.line):
            for name in self.forbid_calls:
                if _is(use, name) and not methods.callees(use):
                    raise broken(
                        use, f"uses {name}, which is not allowed here.", "a forbidden call"
                    )
        live = _live(parts, code, student) if parts is code.parts else parts
        for name in self.require_calls:
            if not any(use.called and _is(use, name) for part in live for use in code.uses(part)):
                raise Failure(
                    f"Your code must call {name}, but it never does.", "a required call missing"
                )
        if self.recursion is not None:
            call = next(recursive_calls(live, code), None)
            if call and not self.recursion:
                raise broken(
                    call, "is a recursive call, which is not allowed here.", "recursion used"
                )
            if self.recursion and not call:
                raise Failure(
                    "Your code must be recursive, but no function calls itself.", "no recursion"
                )


def _syntax_failure(role: str, found: Discovery, student: Student) -> Failure:
    """Return what is wrong with a file that does not parse. No line of it can run."""
    if role not in student.found.misnamed:
        student.start(role)
    return Failure(
        f"{quote(found.places[role].file)} is not valid Python.", "a syntax error", fault=True
    )


def _is(use: Use, name: str) -> bool:
    """`sort` and `list.sort` both name the method; `sorted` names only the function."""
    owner, _, last = name.rpartition(".")
    method = owner in ("list", "dict", "set", "str", "tuple") or not owner
    if method and use.name.endswith(f".{last}"):
        return use.called
    if use.name.startswith("<def "):
        return use.name.endswith((f" {name}>", f".{name}>"))
    return use.name == name


def _live(parts: list[Part], code: Code, student: Student) -> list[Part]:
    """Return what the graded names lead to: a function that nothing uses meets no requirement."""
    names = {name for role in student.roles.values() for name in (role.name, *role.methods)}
    defined = {part for some in code.defined.values() for part in some}
    entries = [part for part in parts if name_of(part.node) in names and part in defined]
    return code.reached_from(entries) if entries else parts


def _require_work(parts: list[Part], student: Student, role: str) -> None:
    """A stub breaks no rule, but it has not kept one either."""
    roles = [student.roles[role]] if role else student.roles.values()
    asked = {name for one in roles for name in (one.name, *one.methods, *one.words)}
    functions = [(file, node) for file, node in functions_in(parts) if isinstance(node, Function)]
    stubs = [(file, node) for file, node in functions if _is_stub(node)]
    ordinary = [node for _, node in functions if node.name != "__init__"]
    for file, node in stubs:
        if node.name in asked or all(map(_is_stub, ordinary)):
            where = student.found.where(file, node.lineno)
            message = f"{where}: {quote(node.name, 60)} is not written yet."
            raise Failure(message, "not written yet", file=file, line=node.lineno, fault=True)
    if not any(
        isinstance(n, ast.Lambda | ast.Call | Function) for _, top in parts for n in ast.walk(top)
    ):
        raise Failure("There is no code to hold to the rules.", "missing work", fault=True)


def _is_stub(function: Function) -> bool:
    return not function.decorator_list and all(
        isinstance(node, ast.Pass | ast.Raise)
        or (isinstance(node, ast.Expr | ast.Return) and isinstance(node.value, ast.Constant | None))
        for node in function.body
    )
