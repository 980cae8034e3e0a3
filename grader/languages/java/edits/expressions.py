"""Other ways to write one expression: each undoes a slip that people make."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from tree_sitter import Node

from grader.languages.java.edits.knowledge import NUMBERS, Knowledge
from grader.languages.java.scope import Variable
from grader.languages.java.syntax import Outline, parts_of
from grader.model.editing import CERTAIN, COMMON, LAST_RESORT, RARE, one_off, respelt

Change = tuple[int, str]  # how rare the slip is, and the new text
OPERATORS = {
    "==": "!= >= <= > <", "!=": "== < >", "<": "<= > >= == !=", "<=": "< >= == >",
    ">": ">= < <= == !=", ">=": "> <= == <", "&&": "||", "||": "&&", "+": "- *", "-": "+",
    "*": "+ /", "/": "* %", "%": "/", "&": "| ^", "|": "& ^", "^": "& |", "<<": ">>", ">>": "<<",
}  # fmt: skip
_FAMILIES = [
    family.split()
    for family in (
        "min max", "floor ceil round", "toUpperCase toLowerCase", "startsWith endsWith contains",
        "indexOf lastIndexOf", "equals equalsIgnoreCase", "print println", "next nextLine",
        "nextInt nextDouble", "containsKey containsValue", "keySet values", "put putIfAbsent",
        "add push addFirst addLast", "pop peek poll removeFirst removeLast", "get remove",
        "peekFirst peekLast", "pollFirst pollLast", "getFirst getLast", "add set",
        "isLetter isDigit isLetterOrDigit", "anyMatch allMatch", "MAX_VALUE MIN_VALUE",
    )
]  # fmt: skip
_PRIMITIVE = (*NUMBERS, "char", "boolean")
_PLAIN = "identifier", "field_access", "method_invocation", "array_access"
_SIDES = "left", "operator", "right"
_LISTS = "argument_list", "array_initializer"
_TESTING = "if_statement", "while_statement", "do_statement"


class Scope(NamedTuple):
    """What a statement can name."""

    found: Outline
    variables: dict[str, Variable]
    owner: str  # its class
    known: Knowledge

    def text(self, node: Node | None) -> str:
        return self.found.text(node)

    def type_of(self, node: Node | None) -> str:
        return self.known.type_of(self.found, node, self.variables)

    def operand(self, node: Node | None) -> str:
        """Return the node's text, in brackets if an operator could split it."""
        splits = node and node.type in (
            "binary_expression",
            "ternary_expression",
            "cast_expression",
        )
        return f"({self.text(node)})" if splits else self.text(node)

    def having(self, type: str) -> list[str]:
        """Return the variables whose values could stand where that type is wanted."""
        return [name for name, one in self.variables.items() if self.known.fits(one.type, type)][:8]

    def turns_of(self, type: str) -> list[str]:
        """Return the methods that make one value of a type from another, as `inverse` does."""
        own = (one for one in self.known.methods_of(type) if not (one.takes or one.is_static))
        return [one.name for one in own if one.gives == type]


def expression_changes(node: Node, scope: Scope) -> Iterator[Change]:
    """Yield the texts that could stand in place of the node."""
    for family in (_operators, _constants, _names, _calls, _orders, _in_context):
        yield from family(node, scope)


def _operators(node: Node, scope: Scope) -> Iterator[Change]:
    text, part = scope.text, node.child_by_field_name
    if node.type == "binary_expression":
        left, sign, right = (text(part(name)) for name in _SIDES)
        types = {scope.type_of(part("left")), scope.type_of(part("right"))} - {""}
        objects = "null" in (left, right) or bool(types - {*NUMBERS, "char"})
        if sign in ("==", "!=") and objects:
            yield COMMON, f"{left} {OPERATORS[sign][:2]} {right}"
        elif not (objects and sign == "+"):
            yield from ((COMMON, f"{left} {s} {right}") for s in OPERATORS.get(sign, "").split())
        if sign in ("==", "!=") and "null" not in (left, right) and not types & {*_PRIMITIVE}:
            yield (
                COMMON,
                f"{'!' if sign == '!=' else ''}{scope.operand(part('left'))}.equals({right})",
            )
        if sign in ("&&", "||") or scope.type_of(node) != "boolean":
            yield from ((COMMON, left), (COMMON if sign in ("&&", "||") else RARE, right))
            yield RARE, f"{scope.operand(part('right'))} {sign} {scope.operand(part('left'))}"
        elif not objects:
            yield from _bounds(left, sign, right)
        if sign == "/" and "double" not in types:
            yield COMMON, f"(double) {scope.operand(part('left'))} / {right}"
        if sign in ("+", "-") and not objects:
            remainders = (n for n in scope.found.nodes(node.type) if text(n.children[1]) == "%")
            sizes = list(dict.fromkeys(text(n.children[-1]) for n in remainders))[:3]
            yield from ((RARE, f"({text(node)}) % {size}") for size in sizes)
        if sign == "%":
            yield RARE, f"Math.floorMod({left}, {right})"
        if sign == "+" and "String" in types:  # keys that run together
            yield RARE, f'{left} + "," + {right}'
        yield from _regrouped(node, scope)
    elif node.type == "unary_expression":
        yield COMMON, text(part("operand"))
    elif node.type == "ternary_expression":
        test, first, second = (text(part(n)) for n in ("condition", "consequence", "alternative"))
        yield RARE, f"{test} ? {second} : {first}"
    elif node.type == "update_expression":
        yield COMMON, text(node).translate({43: 45, 45: 43})
        name, sign = text(node.named_children[0]), "++" if "++" in text(node) else "--"
        yield RARE, sign + name if text(node).endswith(sign) else name + sign
    elif node.type == "assignment_expression":
        left, sign, right = (text(part(name)) for name in _SIDES)
        others = OPERATORS.get(
            sign[:-1], "+ -" if scope.type_of(part("left")) in NUMBERS else ""
        ).split()
        if sign == "=" and scope.type_of(part("left")) == "String":
            others.append("+")
        for other in [*others, *([""] if sign != "=" else [])]:
            yield COMMON if sign != "=" or other == "+" else RARE, f"{left} {other}= {right}"
        if re.match(rf"{re.escape(left)} *=[-+]", text(node)):
            yield CERTAIN, re.sub("=([-+])", r"\1=", text(node), count=1)
        if node.parent and node.parent.type != "expression_statement":
            yield COMMON, f"{left} == {right}"
        if left == right:
            yield CERTAIN, f"this.{left} = {right}"
        if right in scope.variables and sign == "=":
            yield RARE, f"{right} = {left}"
    elif node.type == "cast_expression":
        yield RARE, text(part("value"))
        yield RARE, f"({text(part('type'))}) Math.round({text(part('value'))})"


def _bounds(left: str, sign: str, right: str) -> Iterator[Change]:
    if right.isdecimal():  # the bound and its sign are one thought
        for step in (1, -1):
            yield from ((RARE, f"{left} {s} {int(right) + step}") for s in ("==", "<", ">", "!="))
    if sign in ("<", "<="):  # a bound that was forgotten
        yield RARE, f"{left} >= 0 && {left} {sign} {right}"
    elif sign in (">", ">="):
        yield RARE, f"{left} < 0 || {left} {sign} {right}"


def _regrouped(node: Node, scope: Scope) -> Iterator[Change]:
    """Brackets that were forgotten, as in `a + b / 2`."""
    inner = node.child_by_field_name("right")
    if inner and inner.type == "binary_expression" and scope.type_of(node) != "boolean":
        left, sign = (scope.text(node.child_by_field_name(name)) for name in _SIDES[:2])
        middle, other, right = (scope.text(inner.child_by_field_name(name)) for name in _SIDES)
        yield RARE, f"({left} {sign} {middle}) {other} {right}"
        if (outer := node.child_by_field_name("left")) and outer.type == node.type:
            first, joiner, second = (scope.text(outer.child_by_field_name(n)) for n in _SIDES)
            yield RARE, f"{first} {joiner} ({second} {sign} {middle}) {other} {right}"


def _constants(node: Node, scope: Scope) -> Iterator[Change]:
    text = scope.text(node)
    if node.type == "string_literal":
        all_texts = map(scope.text, scope.found.nodes(node.type))
        yield from ((COMMON, other) for other in respelt(text, all_texts))
    if node.type in ("true", "false"):
        yield COMMON, "false" if text == "true" else "true"
    elif node.type == "decimal_integer_literal" and text.isdecimal():
        value = int(text)
        yield from one_off(value)
        yield from ((RARE, str(n)) for n in dict.fromkeys((-value, 0, 1, -1)) if n != value)
        yield from ((RARE, name) for name in scope.having("int"))
        if not value and node.parent and node.parent.type == "variable_declarator":
            for name, one in scope.variables.items():  # the best so far, before any is seen
                if one.type.endswith("[]"):
                    yield COMMON, f"{name}[0]"
                if "List<" in one.type:
                    yield COMMON, f"{name}.get(0)"
        if 10 <= value < 10_000 and node.parent and "*" in scope.text(node.parent):
            yield COMMON, f"{text}0000"  # too small to keep keys apart
        yield from ((LAST_RESORT, f"Integer.{end}_VALUE") for end in ("MAX", "MIN"))
    elif node.type in ("character_literal", "string_literal") and len(text) <= 22:
        yield from ((RARE, other) for other in (text.upper(), text.lower()) if "\\" not in text)
        if node.type == "character_literal":
            others = dict.fromkeys(map(scope.text, scope.found.nodes(node.type)))
            yield from ((RARE, other) for other in list(others)[:12])
    elif node.type == "null_literal" and node.parent and node.parent.type == "return_statement":
        yield from (
            (RARE, name) for name, one in scope.variables.items() if one.type not in _PRIMITIVE
        )


def _names(node: Node, scope: Scope) -> Iterator[Change]:
    text, classes = "".join(scope.text(node).split()), scope.known.classes
    name, parent = text.removeprefix("this."), node.parent
    if node.type in ("identifier", "field_access") and name in scope.variables and parent:
        is_set = parent.type == "assignment_expression" and parent.children[0] == node
        for other in scope.having(scope.type_of(node)):
            if other not in (text, name) and not (is_set and scope.variables[other].is_final):
                yield RARE if is_set or scope.variables[other].is_field else COMMON, other
        if scope.type_of(node) == "int" and parent.type == "argument_list":
            wider = (other for other, one in scope.variables.items() if one.type == "double")
            yield from ((RARE, other) for other in wider)
        if f"this.{name}" in scope.variables and name != text:
            yield COMMON, name
    elif node.type == "field_access":
        owner, _, name = text.rpartition(".")
        type = scope.type_of(node.child_by_field_name("object"))
        fields = scope.known.fields_of(type)
        kin = [n for n, one in fields.items() if name in fields and one.type == fields[name].type]
        if type in classes and name in classes[type].constants:
            kin += classes[type].constants
        yield from ((COMMON, f"{owner}.{other}") for other in (*kin[:8], *_relatives(name)))
        if scope.type_of(node) == type and type not in (owner, ""):  # as in `node.next`
            yield RARE, owner
        alike = scope.having(scope.type_of(node)) if scope.type_of(node) else []
        yield from ((RARE, other) for other in alike)
    elif node.type == "identifier":
        families = (kind.constants for kind in classes.values() if name in kind.constants)
        yield from ((COMMON, other) for family in families for other in family[:8])


def _relatives(name: str) -> list[str]:
    return [other for family in _FAMILIES if name in family for other in family if other != name]


def _calls(node: Node, scope: Scope) -> Iterator[Change]:
    if node.type not in ("method_invocation", "object_creation_expression"):
        return
    part, classes = node.child_by_field_name, scope.known.classes
    listed, target = scope.text(part("arguments")), part("object")
    arguments = parts_of(part("arguments"))
    if node.type == "object_creation_expression":
        name = scope.text(part("type"))
        kin = [other for other, kind in classes.items() if name in kind.bases]
        yield from ((COMMON, f"new {other}{listed}") for other in kin[:4] if not part("class_body"))
        for own in scope.known.methods_of(scope.owner):  # not through the factory
            makes_one = own.gives in classes and scope.known.fits(name, own.gives)
            if makes_one and len(own.takes) == len(arguments):
                yield COMMON, f"{own.name}{listed}"
        return
    name, lead = scope.text(part("name")), f"{scope.text(target)}." if target else ""
    methods = scope.known.methods_of(scope.type_of(target) if target else scope.owner)
    same = next((m for m in methods if m.name == name and len(m.takes) == len(arguments)), None)
    alike = [m.name for m in methods if same and m != same and m[1:] == same[1:]]
    yield from ((COMMON, f"{lead}{other}{listed}") for other in alike[:6] or _relatives(name))
    type, is_used = scope.type_of(node), node.parent and node.parent.type != "expression_statement"
    for inner in filter(None, [target, *arguments]) if is_used else ():  # the call is the slip
        if scope.known.fits(scope.type_of(inner), type):
            yield COMMON if inner == target and type else RARE, scope.operand(inner)
    if name == "get" and len(arguments) == 1 and type in NUMBERS:
        yield RARE, f"{lead}getOrDefault({scope.text(arguments[0])}, 0)"
    if type and is_used and not arguments:
        yield from ((RARE, other) for other in scope.having(type)[:4])


def _orders(node: Node, scope: Scope) -> Iterator[Change]:
    """Two entries swapped, or one left out."""
    text, part = scope.text, node.child_by_field_name
    if node.type == "array_access" and (row := part("array")) and row.type == node.type:
        table, first = (text(row.child_by_field_name(name)) for name in ("array", "index"))
        yield COMMON, f"{table}[{text(part('index'))}][{first}]"
    entries = parts_of(node) if node.type in _LISTS else []
    for one, other in combinations(entries, 2) if len(entries) <= 8 else ():
        types = scope.type_of(one), scope.type_of(other)
        if types[0] == types[1] or "" in types:
            between = (node.start_byte, one.start_byte), (one.end_byte, other.start_byte)
            head, middle = (scope.found.data[start:end].decode() for start, end in between)
            tail = scope.found.data[other.end_byte : node.end_byte].decode()
            yield COMMON, head + text(other) + middle + text(one) + tail
    if len(entries) > 2 and entries[-1].type in ("method_invocation", "field_access"):
        for rarity, extra in (*_calls(entries[-1], scope), *_names(entries[-1], scope)):
            yield rarity + 1, f"{text(node)[:-1].rstrip()}, {extra}{text(node)[-1]}"


def _in_context(node: Node, scope: Scope) -> Iterator[Change]:
    """Something left off the expression, of the sort that its type and place suggest."""
    parent, own, type = node.parent, scope.operand(node), scope.type_of(node)
    if not parent or parent.type == "expression_statement" or parent.type == "update_expression":
        return
    is_test = parent.parent and parent.parent.type in _TESTING
    if is_test and parent.type == "parenthesized_expression":
        whole = own if "||" in own else scope.text(node)
        yield from ((LAST_RESORT, f"{clause} && {whole}") for clause in _clauses(node, scope))
        yield from ((LAST_RESORT, f"{name} == null || {whole}") for name in _objects(node, scope))
    if node.type not in _PLAIN or (
        parent.type == "assignment_expression" and parent.children[0] == node
    ):
        return
    if scope.text(node) in scope.known.classes:
        return
    if (type == "boolean" or (is_test and not type)) and parent.type != "unary_expression":
        yield COMMON if parent.type != "return_statement" else RARE, f"!{own}"
    elif type in NUMBERS:
        counts = parent.type in ("array_access", "binary_expression", "argument_list")
        yield from ((RARE if counts else LAST_RESORT, f"{own} {sign} 1") for sign in "+-")
        yield from ((LAST_RESORT, text) for text in (f"Math.abs({own})", f"-{own}"))
    elif type == "String":
        yield from ((LAST_RESORT, f"{own}.{name}()") for name in ("toLowerCase", "trim"))
    elif type.endswith("[]") and parent.type != "array_access":
        yield LAST_RESORT, f"{own}.clone()"
    elif "List<" in type and parent.child_by_field_name("object") != node:
        yield RARE, f"new java.util.ArrayList<>({own})"
    is_receiver = parent.child_by_field_name("object") == node
    yield from (
        (RARE if is_receiver else COMMON, f"{own}.{name}()") for name in scope.turns_of(type)[:4]
    )


def _objects(test: Node, scope: Scope) -> list[str]:
    """Return the variables in a test that could be null."""
    words = dict.fromkeys(re.findall(r"[\w$]+", scope.text(test)))
    return [w for w in words if w in scope.variables and scope.variables[w].type not in _PRIMITIVE]


def _clauses(test: Node, scope: Scope) -> Iterator[str]:
    """Yield one more clause for a test."""
    for name in _objects(test, scope):
        yield f"{name} != null"
        if "<" in scope.variables[name].type:
            yield f"!{name}.isEmpty()"
    for name, variable in list(scope.variables.items())[:10]:
        if variable.type == "boolean":
            yield from (name, f"!{name}")
        elif "Set<" in variable.type or "List<" in variable.type:
            entries = scope.having(variable.type.partition("<")[2][:-1])
            yield from (f"!{name}.contains({entry})" for entry in entries[:3])
