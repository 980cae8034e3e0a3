"""Takes the hidden tests out of a file, with all that only they use. No other line moves."""

import ast
from collections.abc import Collection

_DEFINITION = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def without_tests(source: bytes, functions: Collection[str]) -> bytes:
    """Return the file without these, named as in `TestStack::test_pop`."""
    tree = ast.parse(source)
    parts = dict(_parts(tree.body, ""))
    gone = {node for node, name in parts.items() if name in functions}
    while more := _only_needed_by(gone, parts):
        gone |= more
    lines = source.splitlines(keepends=True)
    kept = {n for node in parts if node not in gone for n in _own_lines(node)}
    for node in gone:
        first, last = _span(node)
        while first > 1 and lines[first - 2].lstrip().startswith(b"#"):
            first -= 1
        for number in set(range(first, last + 1)) - kept:
            lines[number - 1] = b"\n"
    return b"".join(lines)


def _parts(body: list[ast.stmt], prefix: str) -> list[tuple[ast.stmt, str]]:
    """Return the statements of the module and of its classes, each definition with its name."""
    parts = []
    for node in body:
        parts.append((node, prefix + node.name if isinstance(node, _DEFINITION) else ""))
        if isinstance(node, ast.ClassDef):
            parts += _parts(node.body, f"{prefix}{node.name}::")
    return parts


def _only_needed_by(gone: set[ast.stmt], parts: dict[ast.stmt, str]) -> set[ast.stmt]:
    wanted = {name for node in gone for name in _reads(node)}
    left = [node for node in parts if node not in gone]
    more: set[ast.stmt] = set()
    for node in left:
        if isinstance(node, ast.ClassDef) and _has_lost_all_tests(node, gone):
            names, inside = {node.name}, set(ast.walk(node))
        else:
            names = _sets(node) if _sets(node) & wanted else set()
            inside = set(ast.walk(node))
        others = (one for one in left if one not in inside and not _sets(one) & names)
        if names and not any(names & _reads(one) for one in others):
            more.update(one for one in left if one in inside)
    return more


def _has_lost_all_tests(node: ast.ClassDef, gone: set[ast.stmt]) -> bool:
    tests = [one for one in node.body if getattr(one, "name", "").lower().startswith("test")]
    return bool(tests) and gone.issuperset(tests)


def _sets(node: ast.stmt) -> set[str]:
    """Return the names that a statement makes or fills, as `CASES.append(...)` does."""
    if isinstance(node, _DEFINITION):
        return set() if node.name.lower().startswith("test") else {node.name}
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in node.names}
    targets = [*getattr(node, "targets", []), getattr(node, "target", None)]
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        fills = getattr(node.value.func, "attr", "") in ("append", "extend", "update", "add")
        targets = [node.value.func] * fills
    elif isinstance(node, ast.With):
        return {name for inner in node.body for name in _sets(inner)}
    names = (part for target in targets if target for part in ast.walk(target))
    return {part.id for part in names if isinstance(part, ast.Name)}


def _reads(node: ast.stmt) -> set[str]:
    """Return every name that it uses, a fixture's too. A class's own statements are apart."""
    tops = [*node.bases, *node.decorator_list] if isinstance(node, ast.ClassDef) else [node]
    fields = "id", "attr", "arg", "value"
    values = (
        getattr(part, name, None) for top in tops for part in ast.walk(top) for name in fields
    )
    return {value for value in values if isinstance(value, str)}


def _span(node: ast.stmt) -> tuple[int, int]:
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return first, node.end_lineno or first


def _own_lines(node: ast.stmt) -> range:
    first, last = _span(node)
    return range(first, (node.lineno if isinstance(node, ast.ClassDef) else last) + 1)
