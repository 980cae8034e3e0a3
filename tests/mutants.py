"""Mutates the model solutions, and grades each mutant. Run it for the figures."""

import ast
import copy
import sys
import tempfile
from collections import Counter
from pathlib import Path

from support import ROOT, grade, rubric, shell, solution, write

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.And: [ast.Or],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
}
FAMILIES = [
    ["NORTH", "EAST", "SOUTH", "WEST"],
    ["left", "right", "inverse"],
    ["x", "y"],
    ["dx", "dy"],
    ["min", "max"],
    ["any", "all"],
    ["Room", "EnchantedRoom"],
    ["row", "column"],
    ["down", "across"],
    ["height", "width"],
]


def changes(node):
    """Yield (field, new value) for each way to mutate one node."""
    for new in OPERATORS.get(type(getattr(node, "op", None)), []):
        yield "op", new()
    for at, old in enumerate(getattr(node, "ops", [])):
        for new in OPERATORS.get(type(old), []):
            yield "ops", [*node.ops[:at], new(), *node.ops[at + 1 :]]
    if isinstance(node, ast.UnaryOp):
        yield "operand", ast.UnaryOp(node.op, node.operand)
    if isinstance(node, ast.Constant) and type(node.value) is bool:
        yield "value", not node.value
    elif isinstance(node, ast.Constant) and type(node.value) is int:
        yield from (("value", node.value + 1), ("value", node.value - 1))
    for field in ("attr", "id"):
        name = getattr(node, field, None)
        for family in FAMILIES:
            yield from ((field, other) for other in family if name in family and other != name)
    for field in ("body", "orelse"):
        body = getattr(node, field, None)
        for at, statement in enumerate(body if isinstance(body, list) else []):
            if not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)):
                yield field, [*body[:at], ast.Pass(), *body[at + 1 :]]


def running_code(tree):
    """Return the nodes in functions, less the annotations, which do nothing."""
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    notes = [
        getattr(node, key, None) for node in ast.walk(tree) for key in ("annotation", "returns")
    ]
    skipped = {id(inner) for note in notes if note for inner in ast.walk(note)}
    return [
        node for function in functions for node in ast.walk(function) if id(node) not in skipped
    ]


def mutants(assignment):
    files = solution(assignment)
    for name, source in files.items():
        tree = ast.parse(source)
        for index, node in enumerate(running_code(tree)):
            for number, (field, value) in enumerate(changes(node)):
                mutant = copy.deepcopy(tree)
                setattr(running_code(mutant)[index], field, value)
                label = f"{name[:-3]}-{getattr(node, 'lineno', 0)}-{index}-{number}"
                yield label, files | {name: ast.unparse(mutant)}


def trial(assignment):
    """Return for each mutant: "caught", "right" by the oracle, or "escaped"."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = write(Path(scratch, "class"), dict(mutants(assignment)))
        quick = rubric(scratch, "limits: {cpu_seconds: 0.2}", assignment)
        verdicts = {}
        results = grade(folder, Path(scratch, "out"), "--assignment", quick, "--jobs", 2)
        for name, result in results.items():
            verdicts[name] = "caught"
            if sum(item["before_gate"] for item in result["items"]) == 100:
                oracle = [sys.executable, ROOT / "tests/oracle.py", assignment, folder / name]
                verdicts[name] = "escaped" if shell(oracle, status=None).returncode else "right"
        return verdicts


if __name__ == "__main__":
    for assignment in ("maze-pset", "path-lab"):
        verdicts = trial(assignment)
        print(assignment, len(verdicts), "mutants:", dict(Counter(verdicts.values())))
        print(*(f"  {v}: {name}" for name, v in verdicts.items() if v != "caught"), sep="\n")
