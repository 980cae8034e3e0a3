"""Turns the files that students save into Python source: any encoding, and notebooks."""

import ast
import io
import json
import re
import tokenize

from grader.languages.python.definitions import parse
from grader.model.download import Unreadable
from grader.model.submission import CELL
from grader.model.text import decode, one_line

_MAGIC = re.compile(r"(?m)^([ \t]*)((?:[\w, ]+= *)?(?:%+[a-zA-Z]|!(?!=)).*|\?.*|[\w.]+\?+ *)$")
_TIMED = re.compile(r"(?m)^([ \t]*(?:[\w, ]+= *)?)%time +(?=\S)")  # which runs the rest of the line
_RUNS_PYTHON = ("writefile", "file", "time", "timeit", "capture", "prun", "python", "python3")
_MOST_PARSED = 50_000  # characters of one cell
_MOST_CODE = 256 * 1024


def read_python(name: str, data: bytes) -> str:
    """Return the code in a file."""
    return (
        _notebook(name, data) if name.lower().endswith(".ipynb") else decode(data, _declared(data))
    )


def _declared(data: bytes) -> str | None:
    """Return the encoding that a `# coding:` line names, if the file really is in it."""
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        data.decode(encoding)
    except (SyntaxError, ValueError, LookupError):
        return None
    return None if encoding == "utf-8" else encoding


def _notebook(name: str, data: bytes) -> str:
    try:
        cells = enumerate(json.loads(data)["cells"], 1)
        code = {at: "".join(cell["source"]) for at, cell in cells if cell["cell_type"] == "code"}
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Unreadable("it is not a notebook that Jupyter could open; save it again") from None
    if sum(map(len, code.values())) > _MOST_CODE:
        raise Unreadable(f"its code is over the limit of {_MOST_CODE // 1024} KB")
    notebook = one_line(name[: -len(".ipynb")], 100) + ".ipynb"
    plain = {at: _cell(re.sub("\r\n?", "\n", text)) for at, text in code.items()}
    return "".join(f"{CELL.format(notebook=notebook, number=at)}\n{plain[at]}\n" for at in plain)


def _cell(code: str) -> str:
    """Return a cell as plain Python, with every line where it was."""
    if indent := re.match(r"(?:[ \t]*\n)*([ \t]+)\S", code):  # which IPython takes away
        code = re.sub(f"(?m)^{indent[1]}", "", code)
    if len(code) <= _MOST_PARSED and parse(code):
        return _without_top_level_await(code)
    kind = re.match(r"\s*%%(\w+)", code)
    plain = _MAGIC.sub(r"\1pass  # \2", _TIMED.sub(r"\1", code))
    # In Jupyter a broken cell stops no other, so one that defines nothing is passed over.
    matters = re.search(r"(?m)^\s*(def|class) ", plain) or len(code) > _MOST_PARSED or parse(plain)
    if matters and (not kind or kind[1] in _RUNS_PYTHON):
        return _without_top_level_await(plain)
    return "\n".join(f"#  {line}" for line in code.split("\n"))


def _without_top_level_await(code: str) -> str:
    """Return the cell with each such `await` handed to `awaited`, which a notebook is given."""
    tree = parse(code) if "await" in code and len(code) <= _MOST_PARSED else None
    waiting: list[ast.AST] = [tree] if tree else []
    found = []
    for node in waiting:
        if isinstance(node, ast.Await):
            found.append(node)
        elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            waiting += ast.iter_child_nodes(node)
    if not found:
        return code
    lines = code.encode().split(b"\n")  # offsets count bytes
    for node in sorted(found, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        ends = (
            (node.end_lineno or 0, node.end_col_offset, b" for _ in [0])"),
            (node.lineno, node.col_offset, b"awaited("),
        )
        for line, at, text in ends:
            lines[line - 1] = lines[line - 1][:at] + text + lines[line - 1][at:]
    return b"\n".join(lines).decode()


def cells_passed_over(source: str) -> list[str]:
    """Return the name of each cell of a notebook that was not valid Python."""
    return re.findall(
        r"(?m)^# %% (.+\.ipynb, cell \d+)\n(?!#  \s*%%)(?:#  .*\n)+(?=# %% |\Z)", source
    )
