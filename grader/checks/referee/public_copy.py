"""Makes the referee that students get: the judge and the public cases, and nothing else."""

import ast
import symtable
from collections.abc import Mapping

_DEFINITION = ast.FunctionDef | ast.ClassDef | ast.Assign | ast.AnnAssign | ast.AugAssign
_BY_A_COMPUTED_NAME = {"globals", "eval", "exec"}
_CASES = """

def cases(dice, hidden):
    \"\"\"The public cases, ready made. The first stands in for any hidden ones.\"\"\"
    import pickle

    public = {{name: pickle.loads(data) for name, data in {public!r}.items()}}
    return list(public.values())[:{stand_ins}] if hidden else public
"""


def public_copy(
    source: str, judge: str, public: Mapping[str, bytes] | None, has_hidden: bool
) -> str | None:
    """Return the copy, or None if the judge needs the whole file. No line that is kept moves.

    `public` has each case, pickled, unless they come from mazes.
    """
    statements = [node for node in ast.parse(source).body if not _is_trial_code(node)]
    defined = {name for node in statements for name in _defined_by(node)} - _imported(statements)
    classes = (node.name for node in statements if isinstance(node, ast.ClassDef))
    in_cases = b"".join((public or {}).values())
    needed = {judge, *(name for name in classes if name.encode() in in_cases)}
    kept: list[ast.stmt] = []
    while more := [n for n in statements if n not in kept and _is_needed(n, needed, defined)]:
        kept += more
        needed.update(*map(_names_in, more))
    if (needed - defined) & _BY_A_COMPUTED_NAME or "cases" in needed & defined:
        return None
    lines = {number for node in kept for number in _lines_of(node)}
    text = "\n".join(line if n in lines else "" for n, line in enumerate(source.split("\n"), 1))
    ending = _CASES.format(public=public, stand_ins=int(has_hidden)) if public else ""
    return f"{text.rstrip()}\n{ending}"


def _is_needed(node: ast.stmt, needed: set[str], defined: set[str]) -> bool:
    """A statement that defines nothing, or a decorator, may change any name that it mentions."""
    if own := _defined_by(node):
        decorators = getattr(node, "decorator_list", ())
        is_registered = any(_names_in(one) & defined for one in decorators)
        return is_registered or bool(own & needed) or not own <= defined
    mentioned = _names_in(node) & defined
    return not mentioned or bool(mentioned & needed)


def _defined_by(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    targets = getattr(node, "targets", None) or [getattr(node, "target", node)]
    return set().union(*map(_names_in, targets)) if isinstance(node, _DEFINITION) else set()


def _names_in(node: ast.AST) -> set[str]:
    """Return the file's names that it mentions. A function's own variables are not among them."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return _globals_of(symtable.symtable(ast.unparse(node), "", "exec"))
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _globals_of(table: symtable.SymbolTable) -> set[str]:
    own = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
    return own.union(*map(_globals_of, table.get_children()))


def _imported(statements: list[ast.stmt]) -> set[str]:
    aliases = (
        part for node in statements for part in ast.walk(node) if isinstance(part, ast.alias)
    )
    return {alias.asname or alias.name.partition(".")[0] for alias in aliases}


def _is_trial_code(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and "__name__" in _names_in(node.test)


def _lines_of(node: ast.stmt) -> range:
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return range(first, (node.end_lineno or first) + 1)
