"""Takes the hidden tests out of a file, with all that only they use. No other line moves."""

import ast
from collections.abc import Collection

_DEFINITION = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def without_tests(source: bytes, functions: Collection[str]) -> tuple[bytes, list[str]]:
    """Return the file without these, named as in `TestStack::test_pop`.

    With it come the keys that only they use, of dicts that have had to stay.
    """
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
    for node in parts.keys() - gone:
        if _is_set_up(node) and gone.issuperset(body := getattr(node, "body", [])):
            lines[body[0].lineno - 1] = (
                source.splitlines()[body[0].lineno - 1][: body[0].col_offset] + b"pass\n"
            )
    rest = b"".join(lines)
    return rest, _entries_for(gone, parts.keys() - gone)


def _entries_for(gone: set[ast.stmt], kept: set[ast.stmt]) -> list[str]:
    def looked_up(nodes: set[ast.stmt]) -> set[object]:
        parts = (part for node in nodes if not _opens_up(node) for part in ast.walk(node))
        return {getattr(p.slice, "value", None) for p in parts if isinstance(p, ast.Subscript)}

    tables = (part for node in kept if isinstance(node, ast.Assign) for part in ast.walk(node))
    keys = {getattr(key, "value", None) for one in tables for key in getattr(one, "keys", ())}
    return sorted(key for key in keys & looked_up(gone) - looked_up(kept) if isinstance(key, str))


def _is_set_up(node: ast.stmt) -> bool:
    name = getattr(node, "name", "").lower()
    return isinstance(node, ast.FunctionDef) and name.replace("_", "").startswith("setup")


def _opens_up(node: ast.stmt) -> bool:
    """Return whether its own statements are kept or taken out one by one."""
    return isinstance(node, ast.ClassDef) or _is_set_up(node)


def _parts(body: list[ast.stmt], prefix: str) -> list[tuple[ast.stmt, str]]:
    """Return the statements of the module, its classes and their set-up, each with its name."""
    parts = []
    for node in body:
        parts.append((node, prefix + node.name if isinstance(node, _DEFINITION) else ""))
        if _opens_up(node):
            assert isinstance(node, _DEFINITION)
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
        return set() if node.name.lower().startswith(("test", "setup")) else {node.name}
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in node.names}
    targets = [*getattr(node, "targets", []), getattr(node, "target", None)]
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        fills = getattr(node.value.func, "attr", "") in ("append", "extend", "update", "add")
        targets = [node.value.func] if fills else []
    elif isinstance(node, ast.With):
        return {name for inner in node.body for name in _sets(inner)}
    parts = [part for target in targets if target for part in ast.walk(target)]
    own = (p for p in parts if getattr(getattr(p, "value", None), "id", "") in ("self", "cls"))
    names = {getattr(part, "attr", "") for part in own} | {getattr(p, "id", "") for p in parts}
    return names - {"", "self", "cls"}


def _reads(node: ast.stmt) -> set[str]:
    """Return every name that it uses, a fixture's too. Statements that open up are apart."""
    tops = (
        [n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.stmt)]
        if _opens_up(node)
        else [node]
    )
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
    return range(first, (node.lineno if _opens_up(node) else last) + 1)
