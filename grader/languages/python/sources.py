"""Turns the files that students save into Python source: any encoding, and notebooks."""

import io
import json
import re
import tokenize

from grader.core.download import Unreadable
from grader.core.submission import CELL
from grader.core.text import decode, one_line
from grader.languages.python.definitions import parse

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
    if len(code) <= _MOST_PARSED and parse(code):
        return code
    kind = re.match(r"\s*%%(\w+)", code)
    plain = _MAGIC.sub(r"\1pass  # \2", _TIMED.sub(r"\1", code))
    # In Jupyter a broken cell stops no other, so one that defines nothing is passed over.
    matters = re.search(r"(?m)^\s*(def|class) ", plain) or len(code) > _MOST_PARSED or parse(plain)
    if matters and (not kind or kind[1] in _RUNS_PYTHON):
        return plain
    return "\n".join(f"#  {line}" for line in code.split("\n"))
