"""Edits of whole statements: one dropped, moved, reworded or missing."""

import ast
import re
from collections.abc import Iterator
from itertools import permutations, product

from grader.languages.python.edits.expressions import OPERATORS
from grader.languages.python.edits.scope import COLLECTIONS, Change, Scope
from grader.model.editing import CERTAIN, COMMON, LAST_RESORT, RARE, spelt_like

SIMPLE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Return)
_MOST_VARIABLES = 8  # that are tried in each place of a missing statement


def statement_changes(node: ast.stmt, scope: Scope) -> Iterator[Change]:
    """Yield the texts that could stand in place of a statement."""
    text = scope.text(node)
    for factor in dict.fromkeys(re.findall(r"(?<=\* )\d{2,4}\b|\b\d{2,4}(?= \*)", text)):
        yield (
            CERTAIN,
            re.sub(rf"\b{factor}\b", f"{factor}0000", text),
        )  # too small to keep keys apart
    if isinstance(node, ast.Expr) and not isinstance(node.value, ast.Constant):
        value = node.value
        yield COMMON, f"return {text}"
        if isinstance(value, ast.Compare) and isinstance(value.ops[0], ast.Eq | ast.Is):
            yield CERTAIN, f"{scope.text(value.left)} = {scope.text(value.comparators[0])}"
        elif isinstance(value, ast.Attribute | ast.Name):
            yield CERTAIN, f"{text}()"
        elif isinstance(value, ast.Call) and scope.text(value.func) == "print" and value.args:
            yield COMMON, f"return {scope.text(value.args[-1])}"
        targets = [*scope.variables, *(f"self.{field}" for field in scope.fields)]
        for target in targets:  # a result that was thrown away
            yield COMMON if text.startswith(target) else RARE, f"{target} = {text}"
    elif isinstance(node, ast.Assign) and len(node.targets) == 1:
        target, result = scope.text(node.targets[0]), scope.text(node.value)
        counts = scope.types_of(node.targets[0]) & {"int", "float", "str"}
        yield from ((COMMON if counts else RARE, f"{target} += {result}"), (RARE, result))
        yield RARE, f"{target} -= {result}"
        if target in scope.fields:  # a variable, where the field was meant
            yield CERTAIN, f"self.{text}"
        if re.match(rf"{re.escape(target)} *=[-+]", text):
            yield CERTAIN, re.sub("=([-+])", r"\1=", text, count=1)
        if isinstance(node.value, ast.Name | ast.Attribute | ast.Subscript):
            yield RARE, f"{result} = {target}"
        if isinstance(node.targets[0], ast.Subscript):
            owner, key = scope.text(node.targets[0].value), scope.text(node.targets[0].slice)
            yield RARE, f"{target} = {owner}.get({key}, 0) + {result}"
    elif isinstance(node, ast.AugAssign):
        target, amount = scope.text(node.target), scope.text(node.value)
        for sign in (*OPERATORS.get(type(node.op), ())[1:], ""):
            yield COMMON, f"{target} {sign}= {amount}"
        if isinstance(node.target, ast.Subscript):
            owner, key = scope.text(node.target.value), scope.text(node.target.slice)
            yield RARE, f"{target} = {owner}.get({key}, 0) + {amount}"
        yield RARE, f"{target} += ({amount},)"
    elif isinstance(node, ast.Return) and node.value:
        if re.match(r"\w*(Error|Exception)\b", scope.text(node.value)):
            yield CERTAIN, f"raise {scope.text(node.value)}"
        yield RARE, scope.text(node.value)
        yield RARE, f"print({scope.text(node.value)})"
        yield from ((RARE, f"return {name}") for name in (*scope.variables, "None"))
    elif isinstance(node, ast.Return):
        yield from ((COMMON, f"return {name}") for name in scope.variables)
    if isinstance(node, ast.Break | ast.Continue | ast.Return | ast.Pass):
        yield from ((RARE, word) for word in ("break", "continue") if word != text)


def heading_changes(node: ast.stmt, line: str, scope: Scope) -> Iterator[Change]:
    """Yield other first lines for a compound statement."""
    if isinstance(node, ast.If | ast.While):
        others = {"if": ("elif", "while"), "elif": ("if",), "while": ("if",)}
        word = line.split()[0].partition("(")[0]
        yield from ((COMMON, line.replace(word, other, 1)) for other in others.get(word, ()))
    elif isinstance(node, ast.FunctionDef):
        wanted = scope.words.asked | scope.words.used | {"__init__", "__str__"}
        for near in spelt_like(node.name, wanted) if node.name not in wanted else ():
            yield CERTAIN, line.replace(node.name, near, 1)
        if [argument.arg for argument in node.args.args[:1]] != ["self"] and line[:1].isspace():
            yield CERTAIN, line.replace("(", "(self, " if node.args.args else "(self", 1)
    elif isinstance(node, ast.ClassDef) and not node.bases:
        for base in scope.words.bases:
            yield CERTAIN, re.sub(r"(\(\))?:", f"({base}):", line, count=1)


def missing_statements(models: list[ast.stmt], scope: Scope, returns: bool) -> Iterator[Change]:
    """Yield statements that a function may lack, most of them modelled on ones nearby."""
    variables = [name for name in scope.variables if name != "self"][:_MOST_VARIABLES]
    if returns:
        for result in (*variables, *(f"self.{field}" for field in scope.fields)):
            yield COMMON, f"return {result}"
        yield from ((RARE, f"return {result}") for result in ("None", "True", "False", "0"))
        sized = scope.having(*COLLECTIONS)
        yield from ((COMMON, f"return len({name})") for name in sized)
        yield from ((RARE, f"return {name} + 1") for name in scope.having("int"))
    plain = [name for name, count in scope.words.methods.items() if count == 0]
    written = set(map(scope.text, models))  # then it is more likely in the wrong place
    for field, variable in product(scope.fields, variables):
        types = scope.types.get(f"self.{field}", set())  # none if it has never been given a value
        rarity = scope.rarity_of(variable, types, RARE if types else COMMON)
        setting = f"self.{field} = {variable}"
        yield max(rarity, RARE) if setting in written else rarity, setting
        members = _members(variable, scope)
        turned = [name for name in plain if members is None or name in members][:3]
        for name in turned if rarity < LAST_RESORT else ():
            yield rarity + 1, f"self.{field} = {variable}.{name}()"
    for model in models:
        text = scope.text(model)
        if (
            "\n" in text
            or isinstance(model, ast.Return)
            or (
                isinstance(getattr(model, "value", None), ast.Constant)
                and isinstance(model, ast.Expr)
            )
        ):
            continue
        yield RARE, text
        if isinstance(model, ast.Assign) and isinstance(model.targets[0], ast.Name):
            yield RARE, f"self.{text}"  # as for a class attribute that each instance needs
        names = dict.fromkeys(part.id for part in ast.walk(model) if isinstance(part, ast.Name))
        for old, new in product([name for name in names if name != "self"], variables):
            fits = scope.rarity_of(new, scope.types.get(old, set()), RARE) < LAST_RESORT
            if old != new and fits and (old in scope.variables or old not in scope.defined):
                copy = re.sub(rf"(?<![\w.]){old}\b", new, text)
                yield COMMON if isinstance(model, ast.Expr) else RARE, copy
                if isinstance(model, ast.Expr) and copy.endswith(")") and not copy.endswith("()"):
                    yield from ((RARE, f"{copy[:-1]}.{name}())") for name in plain[:3])
    # A call of something that is there to be called, on an object that the function already uses.
    for owner in scope.variables[:_MOST_VARIABLES]:
        members = _members(owner, scope)
        for name, count in scope.words.methods.items():
            if count < 2 and (name in members if members else scope.words.may_have(owner, name)):
                for argument in variables if count else [""]:
                    yield (
                        RARE if name not in scope.words.used else LAST_RESORT,
                        f"{owner}.{name}({argument})",
                    )
    for field in scope.fields:
        yield from ((LAST_RESORT, f"self.{field} = {empty}") for empty in ("None", "[]", "{}", "0"))
    yield LAST_RESORT, "break"
    if "self" in scope.variables:
        yield LAST_RESORT, "super().__init__()"
    yield from ((RARE, f"{name} {sign}= 1") for name in scope.having("int") for sign in "+-")
    for type, adding in (("list", "append"), ("deque", "append"), ("set", "add")):
        for among in scope.having(type):
            yield from ((RARE, f"{among}.{adding}({name})") for name in variables if name != among)
            if type == "list":
                yield RARE, f"{among}.pop()"
    yield from ((RARE, f"{name}.reverse()") for name in scope.having("list"))


def notes_of(test: ast.expr, scope: Scope) -> Iterator[Change]:
    """Yield what an `if` may have failed to note: the new best, or that something was found."""
    for part in (part for part in ast.walk(test) if isinstance(part, ast.Compare)):
        for one, other in permutations(map(scope.text, (part.left, part.comparators[0]))):
            if one in scope.names and isinstance(part.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE):
                yield COMMON, f"{one} = {other}"
    for name in scope.having("bool"):
        yield from ((COMMON, f"{name} = True"), (RARE, f"{name} = False"))


def _members(variable: str, scope: Scope) -> set[str] | None:
    """Return those of the classes that a variable was seen to have, if it was seen."""
    types = scope.types.get(variable)
    return {name for type in types for name in scope.words.classes.get(type, ())} if types else None
