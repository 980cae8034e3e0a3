"""Edits of whole statements: one dropped, moved, reworded or missing."""

import ast
import re
from collections.abc import Iterator
from itertools import product

from grader.explain.edit import CERTAIN, COMMON, LAST_RESORT, RARE
from grader.explain.expression_edits import OPERATORS, Change, Scope
from grader.explain.vocabulary import spelt_like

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
        yield from ((RARE, f"{target} += {result}"), (RARE, result))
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
        yield from ((RARE, f"return len({name})") for name in variables)
    plain = [name for name, count in scope.words.methods.items() if count == 0]
    for field, variable in product(scope.fields, variables):
        yield RARE, f"self.{field} = {variable}"
        yield from ((LAST_RESORT, f"self.{field} = {variable}.{name}()") for name in plain[:3])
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
            if old != new and (old in scope.variables or old not in scope.defined):
                copy = re.sub(rf"(?<![\w.]){old}\b", new, text)
                yield COMMON if isinstance(model, ast.Expr) else RARE, copy
                if isinstance(model, ast.Expr) and copy.endswith(")") and not copy.endswith("()"):
                    yield from ((RARE, f"{copy[:-1]}.{name}())") for name in plain[:3])
    # A call of something that is there to be called, on an object that the function already uses.
    for owner in scope.variables[:_MOST_VARIABLES]:
        for name, count in scope.words.methods.items():
            if count < 2 and scope.words.may_have(owner, name):
                for argument in variables if count else [""]:
                    yield (
                        RARE if name not in scope.words.used else LAST_RESORT,
                        f"{owner}.{name}({argument})",
                    )
    for field in scope.fields:
        yield from ((LAST_RESORT, f"self.{field} = {empty}") for empty in ("None", "[]", "{}", "0"))
    yield from ((LAST_RESORT, text) for text in ("break", "super().__init__()"))
    yield from ((LAST_RESORT, f"{name} += 1") for name in variables)
