"""Looks through what students would be given for the solution and for hidden tests."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping

from grader.languages.runner import language_of
from grader.model.assignment import Assignment, Check
from grader.model.files import read_folder
from grader.model.text import decode
from grader.running.plan import prepare_checks

_ENOUGH = 0.7  # of a secret's lines, found in one file
_SHORTEST = 20  # characters; less could be chance
_MOST_UNZIPPED = 1 << 20


def leaks(assignment: Assignment, files: Mapping[str, bytes]) -> Iterator[str]:
    """Yield a sentence for each of these files that gives something away."""
    secrets = {
        name: lines for name, lines in _secrets(assignment) if sum(map(len, lines)) >= _SHORTEST
    }
    cases = {  # whose lines the handout may well have too, so only a whole copy counts
        _squeezed(decode(data)): name
        for check in assignment.checks
        for name, data in check.kind.secrets.items()
    }
    for name, data in _with_zips_opened(files):
        text = _squeezed(decode(data))
        if text in cases and (len(text) >= _SHORTEST or name.endswith(cases[text])):
            yield f"{name} holds the hidden {cases[text]}"
        for secret, lines in secrets.items():
            if sum(len(line) for line in lines if line in text) >= _ENOUGH * sum(map(len, lines)):
                yield f"{name} holds {secret}"
    for check in (check for check in assignment.checks if not check.kind.hidden):
        own = [name for name, data in files.items() if data in _handed_out(check).values()]
        if own and (definition := check.kind.solution_within()):
            file = next((name for name in own if definition.encode() in files[name]), own[0])
            yield f"{file} holds a solution, since its `{definition}` passes every case"


def _secrets(assignment: Assignment) -> Iterator[tuple[str, set[str]]]:
    """Yield each solution file and hidden test with the lines that are its own."""
    starter, solution = (
        read_folder(assignment.folders[key]) if key in assignment.folders else {}
        for key in ("starter", "solution")
    )
    prepare_checks(assignment)
    suffix = language_of(assignment).suffix
    for path, data in solution.items():
        if path.endswith(suffix):
            yield f"the solution's {path}", _lines(data) - _lines(starter.get(path, b""))
    if solution and all(
        _lines(data) == _lines(starter.get(path, b"")) for path, data in solution.items()
    ):
        yield "the solution", _lines(max(solution.values(), key=len))
    public = [_handed_out(check) for check in assignment.checks if not check.kind.hidden]
    for check in assignment.checks:
        if not (check.kind.hidden or any(case.hidden for case in check.kind.cases("any"))):
            continue
        if check.kind.is_refereed and not check.kind.hidden:
            continue  # its copy has only what the judge uses, and its data may be the handout's too
        named = {path for paths in check.paths.values() for path in paths}
        for name, data in check.files.items():
            shared = any(data == other for files in public for other in files.values())
            if not shared or (check.kind.hidden and name in named and name.endswith(suffix)):
                others = (text for files in public for text in files.values() if text != data)
                yield f"the hidden {name}", _lines(data).difference(*map(_lines, others))


def _handed_out(check: Check) -> dict[str, bytes]:
    handout = check.kind.handed_out(hidden=False)
    return handout.files if handout else check.files


def _lines(data: bytes) -> set[str]:
    """Return the lines of code, without layout, comments, docstrings or imports."""
    text = re.sub(r'(?s)""".*?"""|/\*.*?\*/', "", decode(data))
    lines = (
        _squeezed(re.sub(r"(^|\s)(#|//).*", "", line))
        for line in text.split("\n")
        if not re.match(r"\s*(import|from) ", line)
    )
    return {line for line in lines if len(line) > 3}


def _squeezed(text: str) -> str:
    return re.sub(r"\\n|[\s\\]", "", text)  # a notebook writes its line ends and quotes escaped


def _with_zips_opened(files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    for name, data in files.items():
        if not zipfile.is_zipfile(io.BytesIO(data)):
            yield name, data
        elif not name.endswith((".jar", ".whl")):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                for member in archive.infolist():
                    if member.file_size <= _MOST_UNZIPPED and not member.flag_bits & 1:
                        yield f"{name}/{member.filename}", archive.read(member)
