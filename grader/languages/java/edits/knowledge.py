"""What the student's classes and the given ones declare, and so what type an expression has."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from grader.languages.java.scope import Variable, declared_by, parameters_of, plain_type
from grader.languages.java.syntax import TYPES, Outline, around, has_modifier, members

NUMBERS = "int", "long", "double", "float", "short", "byte"
_LITERALS = {
    "decimal_integer_literal": "int",
    "decimal_floating_point_literal": "double",
    "character_literal": "char",
    "string_literal": "String",
    **dict.fromkeys(("true", "false", "instanceof_expression"), "boolean"),
}
_RESULTS = {  # of the library's methods, by name
    **dict.fromkeys(("size", "length", "indexOf", "ordinal", "compareTo", "nextInt"), "int"),
    **dict.fromkeys(("isEmpty", "contains", "containsKey", "equals", "hasNext"), "boolean"),
    **dict.fromkeys(("toString", "substring", "trim", "next", "nextLine"), "String"),
    "charAt": "char",
}
_GIVING_AN_ENTRY = re.compile(r"get(OrDefault|First|Last)?|pop|p(eek|oll)\w*|remove\w*")
_COMPARING = {"==", "!=", "<", "<=", ">", ">=", "&&", "||"}


class Method(NamedTuple):
    name: str
    takes: tuple[str, ...]
    gives: str
    is_static: bool


@dataclass
class Class:
    package: str
    bases: list[str]
    methods: list[Method] = field(default_factory=list)
    fields: dict[str, Variable] = field(default_factory=dict)
    constants: list[str] = field(default_factory=list)  # of an enum


class Knowledge:
    def __init__(
        self, given: Iterable[Outline], own: Iterable[Outline], unused: Collection[str]
    ) -> None:
        """`unused` are the student's methods that nothing calls."""
        self.classes: dict[str, Class] = {}
        for found in own:
            self._learn(found, unused, hidden="")
        for found in given:
            self._learn(found, (), hidden="private")

    def methods_of(self, type: str) -> list[Method]:
        """Return those of a class, with the inherited."""
        return list(dict.fromkeys(one for kind in self._line_of(type) for one in kind.methods))

    def fields_of(self, type: str) -> dict[str, Variable]:
        """Return those of a class, with the inherited."""
        return {name: one for kind in self._line_of(type) for name, one in kind.fields.items()}

    def fits(self, type: str, wanted: str) -> bool:
        """Return whether a value of one type could stand where the other is wanted."""
        if not (type and wanted) or {type, wanted} <= {*NUMBERS}:
            return bool(type or wanted) and not (type == "double" and wanted == "int")
        kin = self.classes.get(_raw(wanted))
        return type == wanted or any(kind is kin for kind in self._line_of(type))

    def owner_at(self, found: Outline, node: Node) -> str:
        """Return the class whose code this is."""
        return next((found.name(outer) for outer in around(node) if outer.type in TYPES), "")

    def type_of(self, found: Outline, node: Node | None, scope: Mapping[str, Variable]) -> str:
        """Return the type of an expression, or "" if it is not plain to see."""
        if not node:
            return ""
        sort, text, part = node.type, found.text(node), node.child_by_field_name

        def of(inner: Node | None) -> str:
            return self.type_of(found, inner, scope)

        if sort == "identifier":
            return scope[text].type if text in scope else (text if text in self.classes else "")
        if sort == "this":
            return self.owner_at(found, node)
        if sort == "field_access":
            owner, name = of(part("object")), found.text(part("field"))
            if owner in self.classes and name in self.classes[owner].constants:
                return owner
            return self.fields_of(owner).get(name, Variable("int" if name == "length" else "")).type
        if sort == "method_invocation":
            owner = of(part("object")) if part("object") else self.owner_at(found, node)
            name = found.text(part("name"))
            own = (one.gives for one in self.methods_of(owner) if one.name == name)
            entry = entry_of(owner) if _GIVING_AN_ENTRY.fullmatch(name) else ""
            return next(own, entry or _RESULTS.get(name, ""))
        if sort == "binary_expression":
            sides = {of(part("left")), of(part("right"))}
            wider = next(
                (type for type in ("String", "double", "long", "int") if type in sides), ""
            )
            return "boolean" if found.text(part("operator")) in _COMPARING else wider
        if sort in ("object_creation_expression", "cast_expression"):
            return plain_type(found.text(part("type")))
        if sort == "array_access":
            return entry_of(of(part("array")))
        if sort in ("parenthesized_expression", "unary_expression", "ternary_expression"):
            return of(node.named_children[-1])
        return _LITERALS.get(sort, "")

    def _line_of(self, type: str) -> list[Class]:
        names = [_raw(type)]
        for name in names:
            names += [b for b in getattr(self.classes.get(name), "bases", ()) if b not in names]
        return [self.classes[name] for name in names if name in self.classes]

    def _learn(self, found: Outline, unused: Collection[str], hidden: str) -> None:
        for node in found.nodes(*TYPES):
            headings = (n for n in node.children if n.type.startswith(("super", "extends")))
            bases = [
                word for one in headings for word in re.findall(r"\b[A-Z]\w*", found.text(one))
            ]
            kind = self.classes.setdefault(found.name(node), Class(found.package, bases))
            for one in parameters_of(node):  # of a record
                kind.methods += [Method(n, (), v.type, False) for n, v in declared_by(found, one)]
            for member in (one for one in members(node) if not has_modifier(one, hidden)):
                if member.type == "enum_constant":
                    kind.constants += {found.name(member)} - {*kind.constants}
                elif member.type != "method_declaration":
                    kind.fields |= dict(declared_by(found, member))
                elif found.name(member) not in (*unused, "toString", "hashCode", "equals"):
                    takes = (
                        v.type for p in parameters_of(member) for _, v in declared_by(found, p)
                    )
                    gives = plain_type(found.text(member.child_by_field_name("type")))
                    is_static = has_modifier(member, "static")
                    kind.methods.append(Method(found.name(member), tuple(takes), gives, is_static))


def entry_of(type: str) -> str:
    """Return the type of what an array, a collection or a map holds."""
    if type.endswith("[]"):
        return plain_type(type[:-2])
    last = re.search(r"[<,]([\w\[\]]+(?:<.*>)?)>$", type)
    return plain_type(last[1]) if last else ""


def _raw(type: str) -> str:
    return type.partition("<")[0]
