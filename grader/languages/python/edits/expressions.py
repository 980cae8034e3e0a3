"""Other ways to write one expression: each undoes a slip that people make."""

import ast
import re
from collections.abc import Iterator
from functools import partial
from itertools import combinations, permutations, product

from grader.languages.python.definitions import parse
from grader.languages.python.edits.scope import NUMBERS, SEQUENCES, Change, Scope
from grader.model.editing import CERTAIN, COMMON, LAST_RESORT, RARE, one_off, respelt, spelt_like

_COMPARISONS: dict[type, tuple[str, ...]] = {
    ast.Eq: ("==", "!=", ">=", "<=", ">", "<", "is", "in"),
    ast.NotEq: ("!=", "==", "<", ">"),
    ast.Lt: ("<", "<=", ">", ">=", "==", "!="),
    ast.LtE: ("<=", "<", ">=", "==", ">"),
    ast.Gt: (">", ">=", "<", "<=", "==", "!="),
    ast.GtE: (">=", ">", "<=", "==", "<"),
    ast.Is: ("is", "is not", "=="),
    ast.IsNot: ("is not", "is", "!="),
    ast.In: ("in", "not in", "=="),
    ast.NotIn: ("not in", "in"),
}
OPERATORS: dict[type, tuple[str, ...]] = {
    ast.Add: ("+", "-", "*"),
    ast.Sub: ("-", "+"),
    ast.Mult: ("*", "+", "**", "/"),
    ast.Div: ("/", "//", "*", "%"),
    ast.FloorDiv: ("//", "/", "%"),
    ast.Mod: ("%", "//"),
    ast.Pow: ("**", "*"),
    ast.BitAnd: ("&", "and", "|"),
    ast.BitOr: ("|", "or", "&"),
    ast.BitXor: ("^", "**"),
}
_TAKES_A_VALUE = (
    ast.Assign,
    ast.AugAssign,
    ast.Call,
    ast.Return,
    ast.Compare,
    ast.Tuple,
    ast.List,
    ast.For,
)
_WRAPPERS = {  # by the types that they fit; the last are for any that is not known
    ("list",): ("{1}.copy()", "{1}[::-1]", "len({0})", "tuple({0})", "sorted({0})"),
    ("tuple", "set", "deque", "range"): ("list({0})", "len({0})", "sorted({0})"),
    ("dict",): ("{1}.copy()", "{1}.items()", "{1}.values()", "len({0})"),
    ("str",): ("{1}.lower()", "{1}.strip()", "int({0})", "float({0})", "len({0})", "{1}[::-1]"),
    ("int", "float"): ("abs({0})", "str({0})", "int({0})", "[{0}]", "({0},)", "range({0})"),
    (): ("{1}.copy()", "{1}[::-1]", "str({0})", "int({0})", "abs({0})", "len({0})", "[{0}]"),
}


def expression_changes(node: ast.expr, parent: ast.AST, scope: Scope) -> Iterator[Change]:
    """Yield the texts that could stand in place of the node."""
    for family in (_operators, _constants, _names, _calls, _orders, _in_context):
        yield from family(node, parent, scope)


def changes_within_f_string(whole: str, scope: Scope) -> Iterator[Change]:
    """Before Python 3.12 its parts have no true positions, so each is parsed by itself."""
    for hole in re.finditer(r"(?<=\{)[^{}:!=\n]+", whole):
        if not (hole[0].isascii() and (tree := parse(code := hole[0].rstrip()))):
            continue
        inner = scope._replace(text=partial(_part_of, code))
        for parent in ast.walk(tree):
            for node in (n for n in ast.iter_child_nodes(parent) if isinstance(n, ast.expr)):
                first, last = (
                    hole.start() + at for at in (node.col_offset, node.end_col_offset or 0)
                )
                holder = ast.Return(node) if isinstance(parent, ast.Expr) else parent
                for rarity, new in expression_changes(node, holder, inner):
                    yield rarity, whole[:first] + new + whole[last:]


def _part_of(code: str, node: ast.expr) -> str:
    return code[node.col_offset : node.end_col_offset]


def _operators(node: ast.expr, parent: ast.AST, scope: Scope) -> Iterator[Change]:
    text, operand = scope.text, scope.operand
    if isinstance(node, ast.Compare):
        parts = [
            text(p) if isinstance(p, ast.BinOp) else operand(p)
            for p in (node.left, *node.comparators)
        ]
        signs = [_COMPARISONS[type(op)][0] for op in node.ops]
        for at, op in enumerate(node.ops):
            for sign in _COMPARISONS[type(op)][1:]:
                yield COMMON, _chain(parts, [*signs[:at], sign, *signs[at + 1 :]])
        if len(signs) == 1 and parts[1].isdecimal():  # the bound and its sign are one thought
            for sign, step in product(("==", "<", ">", "!="), (1, -1)):
                yield RARE, f"{parts[0]} {sign} {int(parts[1]) + step}"
        if len(signs) > 1:
            yield from (
                (RARE, _chain(parts[1:], signs[1:])),
                (RARE, _chain(parts[:-1], signs[:-1])),
            )
        elif signs[0] in ("<", "<=", ">", ">="):  # a bound that was forgotten
            yield RARE, f"0 <= {text(node)}"
            yield RARE, f"{text(node)} and {parts[0]} >= 0"
    elif isinstance(node, ast.BoolOp):
        word, other = ("and", "or") if isinstance(node.op, ast.And) else ("or", "and")
        clauses = [text(v) if isinstance(v, ast.Compare) else operand(v) for v in node.values]
        yield COMMON, f" {other} ".join(clauses)
        for at in range(len(clauses)):
            yield COMMON, f" {word} ".join(clauses[:at] + clauses[at + 1 :])
        if len(clauses) > 2:
            for at in range(1, len(clauses)):
                yield (
                    RARE,
                    f" {other} ".join(f" {word} ".join(c) for c in (clauses[:at], clauses[at:])),
                )
        yield RARE, f" {word} ".join(reversed(clauses))
        if all(isinstance(v, ast.Compare) and len(v.ops) == 1 for v in node.values):
            yield RARE, f" {word} ".join(f"0 <= {clause}" for clause in clauses)
    elif isinstance(node, ast.BinOp) and type(node.op) in OPERATORS:
        left, right, (own, *others) = (
            operand(node.left),
            operand(node.right),
            OPERATORS[type(node.op)],
        )
        yield COMMON, left
        yield from ((COMMON, f"{left} {sign} {right}") for sign in others)
        for size in sorted(scope.words.moduli) if own in "+-" else ():
            yield RARE, f"({text(node)}) % {size}"
        yield from ((RARE, right), (RARE, f"{right} {own} {left}"))
        if isinstance(node.right, ast.BinOp):  # brackets that were forgotten
            inner, sign = node.right, OPERATORS.get(type(node.right.op), "?")[0]
            yield RARE, f"({left} {own} {operand(inner.left)}) {sign} {operand(inner.right)}"
            if isinstance(outer := node.left, ast.BinOp):
                head = f"{operand(outer.left)} {OPERATORS.get(type(outer.op), '?')[0]}"
                middle = f"({operand(outer.right)} {own} {operand(inner.left)})"
                yield RARE, f"{head} {middle} {sign} {operand(inner.right)}"
    elif isinstance(node, ast.UnaryOp):
        yield COMMON, text(node.operand)
    elif isinstance(node, ast.IfExp):
        yield RARE, f"{operand(node.orelse)} if {text(node.test)} else {operand(node.body)}"


def _chain(parts: list[str], signs: list[str]) -> str:
    return parts[0] + "".join(
        f" {sign} {part}" for sign, part in zip(signs, parts[1:], strict=True)
    )


def _constants(node: ast.expr, parent: ast.AST, scope: Scope) -> Iterator[Change]:
    if not isinstance(node, ast.Constant) or isinstance(parent, ast.Expr | ast.JoinedStr):
        return
    value = node.value
    if isinstance(value, str):
        yield from ((COMMON, other) for other in respelt(scope.text(node), scope.words.texts))
    if isinstance(value, bool):
        yield COMMON, str(not value)
    elif isinstance(value, int):
        yield from one_off(value)
        yield from ((RARE, str(n)) for n in dict.fromkeys((-value, 0, 1, -1)) if n != value)
        yield from ((RARE, name) for name in scope.having("int"))
        if isinstance(parent, ast.Assign) and not value:  # the best so far, before any is seen
            yield from ((COMMON, f"{name}[0]") for name in scope.having("list", "tuple"))
    elif isinstance(value, str) and len(value) <= 20:
        near = sorted({text for text in scope.words.texts if len(text) == len(value) == 1})
        yield from ((RARE, repr(other)) for other in (value.upper(), value.lower(), *near[:12]))
    elif value is None:
        yield from ((RARE, other) for other in ("0", "False", "[]"))


def _names(node: ast.expr, parent: ast.AST, scope: Scope) -> Iterator[Change]:
    words = scope.words
    if isinstance(node, ast.Name):
        name = node.id
        if name not in scope.defined:
            yield from ((CERTAIN, near) for near in spelt_like(name, scope.defined))
            yield from ((CERTAIN, repr(name)), (RARE, "None"))
            constants = (family for family in words.families if name in family)
            if any(constants):  # such as NORTH for Direction.NORTH
                yield from (
                    (RARE, f"{owner}.{name}") for owner in sorted(scope.defined - words.globals)
                )
        if name in words.members and name not in words.globals:
            yield COMMON if name in scope.defined else CERTAIN, f"self.{name}"
        yield from ((COMMON, other) for other in words.relatives(name) if other in scope.defined)
        if name in scope.variables or name not in scope.defined:
            is_read, types = isinstance(node.ctx, ast.Load), scope.types_of(node)
            for other in (other for other in scope.names if other != name):
                rarity = scope.rarity_of(other, types, RARE if "." in other else COMMON)
                yield rarity if is_read else max(rarity, RARE), other
        else:  # a global, such as an example, where what was passed in is meant
            yield from ((COMMON, other) for other in scope.unused_parameters)
    elif isinstance(node, ast.Attribute):
        owner, name = scope.operand(node.value), node.attr
        if name not in words.members or (owner == "self" and name in words.fields):
            rarity = COMMON if name in words.members else CERTAIN
            yield from ((rarity, f"{owner}.{near}") for near in spelt_like(name, words.members))
        yield from ((COMMON, f"{owner}.{other}") for other in words.relatives(name))
        if not (isinstance(parent, ast.Call) and parent.func is node):
            if words.methods.get(name) == 0 or name in ("pop", "copy", "keys", "values", "items"):
                yield CERTAIN, f"{owner}.{name}()"
            yield RARE, owner
        if owner == "self":
            for other in (other for other in scope.names if other != f"self.{name}"):
                yield scope.rarity_of(other, scope.types_of(node), RARE), other
        elif owner[:1].isupper():  # the class's own, where each instance should have one
            yield RARE, f"self.{name}"


def _calls(node: ast.expr, parent: ast.AST, scope: Scope) -> Iterator[Change]:
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
        yield RARE, f"{scope.text(node.value)}.get({scope.text(node.slice)}, 0)"
        yield RARE, scope.text(node.value)
    if not isinstance(node, ast.Call):
        return
    function = scope.text(node.func)
    arguments = [scope.text(argument) for argument in (*node.args, *node.keywords)]
    name = function.rpartition(".")[2]

    def call(*texts: str) -> str:
        return f"{function}({', '.join(texts)})"

    for at, argument in enumerate(arguments):
        yield RARE, call(*arguments[:at], *arguments[at + 1 :])
        if not (isinstance(parent, ast.Expr) and argument.startswith(("'", '"'))):
            yield RARE, argument  # the call itself is the slip
    if isinstance(node.func, ast.Attribute) and not arguments:
        yield from ((COMMON, scope.text(node.func.value)), (COMMON, function))
    if function in scope.words.classes and "self" in scope.variables:  # not through the factory
        spread = any(isinstance(argument, ast.Starred) for argument in node.args)
        for method, count in scope.words.methods.items():
            if count == len(arguments) or (spread and count > 1):
                yield COMMON, f"self.{method}({', '.join(arguments)})"
    if name in ("sort", "reverse") and isinstance(node.func, ast.Attribute):  # which give None
        owner = scope.text(node.func.value)
        ordered = f"sorted({', '.join([owner, *arguments])})"
        yield COMMON, ordered if name == "sort" else f"{owner}[::-1]"
    if name == "pop" and not arguments:  # a stack for a queue
        yield COMMON, call("0")
    short = scope.words.methods.get(name, 0) > len(arguments)
    if (
        short
        or name in ("get", "pop", "range", "index")
        or name in scope.defined - scope.words.globals
    ):
        for extra in ("0", "-1", *scope.variables):
            yield COMMON if short else RARE, call(*arguments, extra)
            if arguments:
                yield COMMON if short else LAST_RESORT, call(extra, *arguments)
    if len(node.args) > 1:
        yield RARE, call(f"({', '.join(arguments)})")
    elif node.args and isinstance(node.args[0], ast.Tuple):
        yield RARE, call(*map(scope.text, node.args[0].elts))


def _orders(node: ast.expr, parent: ast.AST, scope: Scope) -> Iterator[Change]:
    """Two entries swapped, or one left in that should not be."""
    text = scope.text
    if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Subscript):
        yield COMMON, f"{text(node.value.value)}[{text(node.slice)}][{text(node.value.slice)}]"
    entries = getattr(node, "elts", None) or getattr(node, "args", None)
    entries = node.values if isinstance(node, ast.Dict) else entries
    if isinstance(node, ast.Call) and len(node.keywords) == 2:
        first, second = (f"{k.arg}={text(o.value)}" for k, o in permutations(node.keywords))
        yield COMMON, f"{text(node.func)}({', '.join([*map(text, node.args), first, second])})"
    if not isinstance(entries, list) or not 1 < len(entries) <= 8:
        return
    whole, spans, at = text(node), [], len(text(node.func)) if isinstance(node, ast.Call) else 0
    for number, entry in enumerate(entries):
        if isinstance(node, ast.Dict) and (key := node.keys[number]):
            at = whole.find(text(key), at) + len(text(key))
        at = whole.find(text(entry), at)
        spans.append((at, at := at + len(text(entry))))
    for (a, b), (c, d) in combinations(spans, 2):
        yield COMMON, whole[:a] + whole[c:d] + whole[b:c] + whole[a:b] + whole[d:]
    if isinstance(node, ast.List | ast.Tuple):
        yield RARE, f"[{', '.join(map(text, reversed(entries)))}]"
        yield RARE, f"frozenset([{', '.join(map(text, entries))}])"  # where order should not count
        for extra in _missing_entries(entries, scope):
            yield RARE, f"{whole[: spans[-1][1]]}, {extra}{whole[spans[-1][1] :]}"


def _missing_entries(entries: list[ast.expr], scope: Scope) -> Iterator[str]:
    """Yield entries modelled on the last: with a related name, or as a mirror image."""
    last = entries[-1].func if isinstance(entries[-1], ast.Call) else entries[-1]
    if isinstance(last, ast.Attribute):
        for other in scope.words.relatives(last.attr):
            yield scope.text(entries[-1]).replace(f".{last.attr}", f".{other}")
    for entry in entries:
        if isinstance(entry, ast.Tuple) and len(entry.elts) == 2:
            first, second = map(scope.text, entry.elts)
            for pair in (f"({second}, {first})", f"({first}, {second})"):
                yield (
                    pair.translate({43: 45, 45: 43})
                    if {"+", "-"} & set(pair)
                    else pair.replace("1", "-1")
                )
                yield pair.replace("-1", "1")


def _in_context(node: ast.expr, parent: ast.AST, scope: Scope) -> Iterator[Change]:
    """Something left off the expression, of the sort that its place suggests."""
    if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del) or isinstance(parent, ast.Expr):
        return
    own, words = scope.operand(node), scope.words
    is_test = getattr(parent, "test", None) is node or node in getattr(parent, "ifs", ())
    is_truth = is_test or isinstance(parent, ast.BoolOp | ast.Return)
    if is_truth and not isinstance(node, ast.Compare | ast.UnaryOp | ast.Constant):
        yield COMMON if not isinstance(parent, ast.Return) else RARE, f"not {own}"
        yield RARE, f"{own} is not None"
    if is_test:
        yield from ((LAST_RESORT, text) for text in _with_a_clause(node, scope))
    types = scope.types_of(node)
    if isinstance(parent, ast.Return) and (isinstance(node, ast.BinOp) or types <= {"int"}):
        yield from ((RARE, f"len({name})") for name in scope.having(*SEQUENCES))
    if not isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.Subscript):
        return
    if getattr(parent, "func", None) is node or (
        getattr(parent, "value", None) is node and isinstance(parent, ast.Attribute)
    ):
        return
    in_range = isinstance(parent, ast.Call) and scope.text(parent.func) == "range"
    counts = in_range or isinstance(parent, ast.Compare | ast.Subscript | ast.Slice)
    for amount in ("+ 1", "- 1") if not types or types.intersection(NUMBERS) else ():
        yield COMMON if in_range else RARE if counts or types else LAST_RESORT, f"{own} {amount}"
    if isinstance(parent, _TAKES_A_VALUE) or getattr(parent, "slice", None) is node:
        yield from _wrapped(scope.text(node), own, types, scope)
    if isinstance(parent, ast.Compare | ast.Assign | ast.Return):
        members = [name for type in types for name in words.classes.get(type, ())]
        fields = [name for name in words.fields if name in members or not types]
        yield from ((RARE if types else LAST_RESORT, f"{own}.{name}") for name in fields[:10])


def _wrapped(text: str, own: str, types: set[str], scope: Scope) -> Iterator[Change]:
    """Yield the expression within a call that was left off. `own` is its text as an operand."""
    words = scope.words
    members = {name for type in types for name in words.classes.get(type, ())}
    plain = [
        name
        for name, count in words.methods.items()
        if count == 0 and (name in members if types else len(words.relatives(name)) < 4)
    ]
    yield from ((COMMON if types else RARE, f"{own}.{name}()") for name in plain[:8])
    helpers = [name for name, count in words.functions.items() if count == 1]
    yield from ((LAST_RESORT, f"{name}({text})") for name in helpers[:3])
    for type, forms in _WRAPPERS.items():
        if types.intersection(type) or (not types and not type):
            yield from ((RARE if types else LAST_RESORT, f.format(text, own)) for f in forms)


def _with_a_clause(test: ast.expr, scope: Scope) -> Iterator[str]:
    """Yield the test with one more clause, modelled on a part of it or on a variable."""
    own = (
        scope.text(test)
        if not isinstance(test, ast.BoolOp) or isinstance(test.op, ast.And)
        else scope.operand(test)
    )
    clauses = [form.format(name) for name in scope.names for form in ("{}", "not {}")]
    pairs = product(scope.names, scope.having("list", "set", "dict"))
    clauses += [f"{name} not in {among}" for name, among in pairs if name != among]
    for part in ast.walk(test):
        if isinstance(part, ast.Attribute):
            owner = scope.text(part.value)
            plain = [f"{name}()" for name, count in scope.words.methods.items() if count == 0]
            clauses += [
                f"not {owner}.{other}" for other in (*scope.words.relatives(part.attr), *plain[:8])
            ]
            clauses.append(f"{scope.text(part)} is not None")
    for clause in dict.fromkeys(clauses):
        yield f"{clause} and {own}"
