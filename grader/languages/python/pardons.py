"""Chooses what to forgive in work that could not run, and makes the forgiven copy."""

import ast
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from grader.languages.python.modules import plain_name, renames, without_suffix
from grader.model.checks import Failure
from grader.model.faults import OVERRUNS, Frame
from grader.model.submission import SKIP_PAUSES, Discovery, Pardon
from grader.model.text import one_line

_DEFINING = ast.Import, ast.ImportFrom, ast.ClassDef, ast.FunctionDef
_MOST_OVERRUNS = 2  # in one file, after which all the stray code that follows goes at once
_NO_MODULE = re.compile(r"No module named '([\w.]+)'")
_MISSING_NAME = {
    "NameError": r"name '(\w+)'",
    "ImportError": r"cannot import name '(\w+)'",
    "AttributeError": r"module .* attribute '(\w+)'",
}
Statement = tuple[str, int]  # its text, and how many before it in the file have that text


def next_pardons(
    found: Discovery, failure: Failure, frames: list[Frame], hidden: bool
) -> list[Pardon]:
    """Return the least change that could get past the failure. `frames` are the student's."""
    if not (fault := failure.cause):
        return []
    if fault.type == "ModuleNotFoundError" and frames:
        named = _NO_MODULE.match(fault.text)
        if named and (renamed := _supplying(named[1], frames[-1][0], found)):
            return renamed
    sleeps = any("sleep" in source for source in found.files.values())
    if fault.kind == "wall" and sleeps and SKIP_PAUSES not in found.pardons:
        return [SKIP_PAUSES]
    running = [frame for frame in frames if frame[2] == "<module>"]
    return _leaving_out(*running[-1][:2], found, None if hidden else failure) if running else []


def cause_of_missing_name(found: Discovery, type: str, text: str) -> Failure | None:
    """Return why the statement was left out that would have made the name of this exception."""
    missing = re.match(_MISSING_NAME.get(type, "(?!)"), text[:600])
    return found.why_left_out(missing[1]) if missing else None


def runnable_files(found: Discovery) -> dict[str, str]:
    """Return the files as they are run: all in UTF-8, and with `()` for what is left out."""
    files = {file: _without_encoding(source) for file, source in found.files.items()}
    gone: dict[str, list[ast.stmt]] = {}
    for pardon, node in _left_out(found):
        gone.setdefault(pardon.file, []).append(node)
    for file, nodes in gone.items():
        lost = {name for pardon in found.pardons if pardon.file == file for name in pardon.binds}
        kept = (node for node in found.trees[file].body if node not in nodes)
        hints = [hint for node in kept for hint in _annotations(node) if _needs(hint, lost)]
        files[file] = _without_encoding(_blanked(found.files[file], [*nodes, *hints]))
    return files


def _supplying(module: str, importer: str, found: Discovery) -> list[Pardon]:
    """Return the renames that put a file or folder with nearly that name where it was sought."""
    *packages, name = module.split(".")
    places = {without_suffix(file) for file in found.files}
    places |= {file[: cut.start()] for file in found.files for cut in re.finditer("/", file)}
    home = posixpath.dirname(importer)
    for place in sorted(places, key=lambda place: (not place.startswith(home), len(place), place)):
        if plain_name(place) == name.lower() and place != without_suffix(importer):
            wanted = posixpath.join(posixpath.dirname(place) if packages else home, name)
            note = f"{one_line(place)} was imported as {one_line(name)}."
            return [one for one in renames(found, place, wanted, note) if one not in found.pardons]
    return []


def _leaving_out(file: str, line: int, found: Discovery, cause: Failure | None) -> list[Pardon]:
    earlier = [pardon for pardon in found.pardons if pardon.sort == "leave out"]
    overruns = sum(_is_overrun(pardon.cause) for pardon in earlier if pardon.file == file)
    all_stray = _is_overrun(cause) and overruns >= _MOST_OVERRUNS
    pardons = []
    for (text, number), node in _statements(found, file):
        culprit = _start(node)[0] <= line <= (node.end_lineno or 0)
        where, code = found.where(file, node.lineno), found.line(file, node.lineno)
        note = f"{where}: top-level `{code}` was left out."
        if culprit or (all_stray and node.lineno > line and _is_stray(node)):
            pardon = Pardon("leave out", file, text, number=number, note=note, cause=cause)
            pardons.append(replace(pardon, binds=tuple(_names_bound(node))))
    pardons = [pardon for pardon in pardons if pardon not in earlier]
    return pardons if all_stray else pardons[-1:]  # of several on one line, imports come first


def _statements(found: Discovery, file: str) -> Iterator[tuple[Statement, ast.stmt]]:
    """They are known by their text, so that a pardon still holds after an edit elsewhere."""
    lines, seen = found.files[file].split("\n"), Counter[str]()
    for node in found.trees[file].body if file in found.trees else ():
        text = "\n".join(lines[node.lineno - 1 : node.end_lineno])
        yield (text, seen[text]), node
        seen[text] += 1


def _left_out(found: Discovery) -> Iterator[tuple[Pardon, ast.stmt]]:
    pardons = {(p.file, (p.name, p.number)): p for p in found.pardons if p.sort == "leave out"}
    for file in dict.fromkeys(file for file, _ in pardons):
        for statement, node in _statements(found, file):
            if pardon := pardons.get((file, statement)):
                yield pardon, node


def _start(node: ast.stmt | ast.expr) -> tuple[int, int]:
    decorators = getattr(node, "decorator_list", ())
    return (decorators[0].lineno, 0) if decorators else (node.lineno, node.col_offset)


def _blanked(source: str, nodes: list[ast.stmt | ast.expr]) -> str:
    lines = source.encode("utf-8", "backslashreplace").split(b"\n")  # offsets count bytes
    for node in sorted(nodes, key=_start, reverse=True):
        (first, start), last = _start(node), node.end_lineno or 0
        before, after = lines[first - 1][:start], lines[last - 1][node.end_col_offset :]
        lines[first - 1 : last] = (before + b"(" + b"\n" * (last - first) + b")" + after).split(
            b"\n"
        )
    return b"\n".join(lines).decode()


def _without_encoding(source: str) -> str:
    if "coding" not in source:
        return source
    return re.sub(r"\A((?:.*\n)??[ \t]*#.*?coding[:=][ \t]*)[-\w.]+", r"\1utf-8", source)


def _annotations(node: ast.stmt) -> Iterator[ast.expr]:
    for inner in ast.walk(node):
        if hint := getattr(inner, "annotation", None) or getattr(inner, "returns", None):
            yield hint


def _needs(hint: ast.expr, lost: set[str]) -> bool:
    return any(isinstance(n, ast.Name) and {n.id, "*"} & lost for n in ast.walk(hint))


def _is_overrun(failure: Failure | None) -> bool:
    return bool(failure and failure.cause and failure.cause.kind in OVERRUNS)


def _is_stray(node: ast.stmt) -> bool:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return False
    holds_definition = any(isinstance(inner, _DEFINING) for inner in ast.walk(node))
    return not isinstance(node, ast.Assign | ast.AnnAssign) and not holds_definition


def _names_bound(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.ClassDef | ast.FunctionDef):
        return [node.name]
    names = []
    for inner in ast.walk(node):
        if isinstance(inner, ast.alias):
            names.append((inner.asname or inner.name).partition(".")[0])
        elif isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store):
            names.append(inner.id)
        elif isinstance(inner, ast.ClassDef | ast.FunctionDef):
            names.append(inner.name)
    return names
