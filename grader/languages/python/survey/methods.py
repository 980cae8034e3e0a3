"""Which of the student's own functions a call goes to. For a method, that rests on its receiver."""

import ast
import re
from collections.abc import Iterator
from typing import cast

from grader.languages.python.survey.names import Names, Part, Use

_BUILT_IN_METHODS = {name for kind in (list, dict, set, str) for name in dir(kind)}
# What people call another node of the same structure
_LINK = re.compile(r"(?i)left|right|next|prev|child|parent|rest|tail|branch|subtree|node|neighbo")
_FOREIGN = cast(ast.ClassDef, ast.parse("class NotTheirs: pass").body[0])
_TAKING = "get", "setdefault", "pop"  # an element from a container
_DEEPEST = 4  # assignments that are followed
Classes = set[ast.ClassDef]


class Methods:
    def __init__(self, code: Names) -> None:
        self._code = code
        parts = (part for some in code.defined.values() for part in some)
        self._classes = [part.node for part in parts if isinstance(part.node, ast.ClassDef)]

    def callees(self, use: Use) -> list[Part]:
        """Return the student's definitions that a name stands for, as far as can be told."""
        node = use.node
        meant = self._code.resolve(node) if node else ""
        if isinstance(meant, Part):
            return [meant]
        if not (isinstance(node, ast.Attribute) and meant.startswith(".")):
            return []
        return self.method_of(node.value, node.attr)

    def method_of(self, receiver: ast.expr, name: str) -> list[Part]:
        """Return the student's methods of that name which a value may have."""
        named = [
            part for part in self._code.defined.get(name, []) if part.node in self._code.owners
        ]
        own = self._class_around(receiver)
        if own and getattr(getattr(receiver, "func", None), "id", "") == "super":
            return self._found_in(self._lineage(own)[1:], named)
        if classes := self._classes_of(receiver):
            return [part for one in classes for part in self._found_in(self._lineage(one), named)]
        if own and self._is_another_of_its_class(receiver, name, own, named):
            return self._found_in(self._lineage(own), named)
        others = [part for part in named if self._code.owners[part.node] is not own]
        return others if len(named) == 1 and name not in _BUILT_IN_METHODS else []

    def _found_in(self, lineage: list[ast.ClassDef], named: list[Part]) -> list[Part]:
        return [p for one in lineage for p in named if self._code.owners[p.node] is one][:1]

    def _lineage(self, first: ast.ClassDef) -> list[ast.ClassDef]:
        line = [first]
        for member in line:
            bases = (self._class_named(base) for base in member.bases)
            line += [base for base in bases if base and base not in line]
        return line

    def _class_named(self, node: ast.expr) -> ast.ClassDef | None:
        meant = self._code.resolve(node)
        return (
            meant.node if isinstance(meant, Part) and isinstance(meant.node, ast.ClassDef) else None
        )

    def _class_around(self, node: ast.AST) -> ast.ClassDef | None:
        owners = map(self._code.owners.get, self._code.function_around(node))
        return next(filter(None, owners), None)

    def _classes_of(self, node: ast.expr, depth: int = 0) -> Classes:
        """Return the classes that a value is seen to have. It is empty if nothing is known."""
        own = self._class_around(node)
        if isinstance(node, ast.Constant):
            return set() if node.value is None else {_FOREIGN}
        if isinstance(
            node, ast.List | ast.Dict | ast.Set | ast.Tuple | ast.ListComp | ast.DictComp
        ):
            return {_FOREIGN}
        if isinstance(node, ast.Call):
            if own and ast.unparse(node.func) in ("cls", "type(self)", "self.__class__"):
                return {own}
            if named := self._class_named(node.func):
                return {named}
            made_by = self._code.meaning(node.func)  # these return what they were given
            passes_on = re.search(r"^(next|min|max|getattr)$|copy|cast", made_by)
            if made_by[:1].isalpha() and not passes_on:
                return {_FOREIGN}
        if own and getattr(node, "id", "") in ("self", "cls"):
            return {own}
        if isinstance(node, ast.Name | ast.Attribute) and (named := self._class_named(node)):
            return {named}
        values = self._values_of(node, own) if depth < _DEEPEST else ()
        return {
            one
            for value, is_hint in values
            for one in (self._hinted(value) if is_hint else self._classes_of(value, depth + 1))
        }

    def _values_of(
        self, node: ast.expr, own: ast.ClassDef | None
    ) -> Iterator[tuple[ast.expr, bool]]:
        """Yield what a variable or an attribute is set to, or else its type hint."""
        places: list[ast.AST] = []
        if isinstance(node, ast.IfExp):
            yield from ((node.body, False), (node.orelse, False))
        elif isinstance(node, ast.Subscript):
            yield from self._elements_of(node.value)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            yield from self._elements_of(node.func.value) if node.func.attr in _TAKING else ()
        elif isinstance(node, ast.BoolOp):
            yield from ((value, False) for value in node.values)
        elif isinstance(node, ast.Name):
            places += self._code.function_around(node)
        elif isinstance(node, ast.Attribute):
            is_own = own and getattr(node.value, "id", "") == "self"
            places += self._lineage(own) if own and is_own else self._classes
        name = _last_name(node)
        for part in (part for place in places for part in ast.walk(place)):
            hinted = getattr(part, "arg", None) or _last_name(getattr(part, "target", part))
            if (hint := getattr(part, "annotation", None)) and hinted == name:
                yield hint, True
            for target, value in _assignments(part):
                if type(target) is type(node) and _last_name(target) == name:
                    yield value, False

    def _hinted(self, hint: ast.expr) -> Classes:
        text = ast.unparse(hint)
        if re.match(r"(?i)'?(typing\.)?(list|dict|set|deque|tuple|str)\b", text):
            return {_FOREIGN}
        return {one for one in self._classes if one.name in re.findall(r"\w+", text)}

    def _elements_of(self, container: ast.expr) -> Iterator[tuple[ast.expr, bool]]:
        """Yield what is put into a list or dict of that name."""
        name = _last_name(container)
        for part in (part for one in self._classes for part in ast.walk(one)) if name else ():
            method = part.func if isinstance(part, ast.Call) and part.args else None
            fills = isinstance(method, ast.Attribute) and method.attr in ("append", "setdefault")
            if (
                isinstance(part, ast.Call)
                and fills
                and _last_name(getattr(method, "value", part)) == name
            ):
                yield part.args[-1], False
            for target, value in _assignments(part):
                if isinstance(target, ast.Subscript) and _last_name(target.value) == name:
                    yield value, False

    def _is_another_of_its_class(
        self, node: ast.expr, name: str, own: ast.ClassDef, named: list[Part]
    ) -> bool:
        """Where nothing shows a receiver's class, its name and the shape of the method decide.

        Recursion needs a way to end, so the method must test or loop over what it calls.
        """
        receiver, method = ast.unparse(node), next(self._code.function_around(node))
        sources = (
            [value for value, _ in self._values_of(node, own)] if isinstance(node, ast.Name) else []
        )
        texts = map(ast.unparse, (node, *sources))
        if any(_LINK.search(text) and not text.endswith(("s", "children")) for text in texts):
            return True
        family = set(self._lineage(own))
        if name in _BUILT_IN_METHODS or any(
            family.isdisjoint(self._lineage(self._code.owners[part.node])) for part in named
        ):
            return False
        guards = (getattr(n, "test", None) or getattr(n, "target", None) for n in ast.walk(method))
        guarded = any(receiver.partition("[")[0] in ast.unparse(one) for one in guards if one)
        alike = (n for n in ast.walk(method) if isinstance(n, ast.Attribute) and n.attr == name)
        return guarded or len({ast.unparse(one.value) for one in alike}) > 1


def _last_name(node: ast.AST) -> str:
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def _assignments(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    for target in node.targets if isinstance(node, ast.Assign) else ():
        assert isinstance(node, ast.Assign)
        if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
            yield from zip(target.elts, node.value.elts, strict=False)
        else:
            yield target, node.value
