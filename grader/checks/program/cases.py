"""Reads a program's cases: written out, or in files."""

import re
from dataclasses import dataclass, field
from glob import escape, glob
from pathlib import Path
from typing import Any

from grader.api import Node, decode
from grader.checks.program.matching import Comparison
from grader.checks.suites.reading import MOST_BYTES, Reading
from grader.checks.suites.suite import Suite, Test

SETTINGS = (
    "args",
    "exact",
    "ignore_case",
    "only_numbers",
    "tolerance",
    "status",
    "writes",
    "timeout",
)
_OWN = "name", "input", "output", "pattern", "files", "hidden", "weight"
_ANSWERS = ".out", ".ans"
_MOST_CASES, _MOST_TEXT = 1000, 1024 * 1024


@dataclass
class Spec:
    """One case. What is None is not judged, unless the solution's is recorded in its place."""

    input: str = ""
    args: list[str] = field(default_factory=list)
    outputs: list[str] | None = None  # any one of which will do; the first is shown
    pattern: str | None = None
    comparison: list[Any] = field(default_factory=list)  # the fields of a `Comparison`
    status: int | None = None
    writes: dict[str, str | None] = field(default_factory=dict)
    may_show_input: bool = True  # the expected output may have been copied from a terminal


class CaseReading(Reading):
    def __init__(self, check: Node, course: Any, visibility: str) -> None:
        super().__init__(check["cases"], course, check["cases"].file.absolute().parent)
        self.tests: list[Test] = []
        self.specs: dict[str, Spec] = {}
        self.secrets: dict[str, bytes] = {}  # the files of hidden cases
        self._check, self._visibility, self._size = check, visibility, 0
        for entry in check["cases"].sequence():
            self._read(entry if isinstance(entry.value, dict) else _with_files(entry))
        if not self.tests:
            raise self.node.error(
                "there is no case. Add one, such as {input: Ada, output: Hi Ada}."
            )
        for spec in self.specs.values():
            for text in dict.fromkeys([*spec.args, *spec.input.split("\n")[:50]]):
                if not re.search(r"[*?\[]", text):
                    self.add_what_is_named(text.strip())
        self.add_declared(check.get("data", []).sequence())

    def suite(self) -> tuple[Suite, dict[str, Path]]:
        origins, suffix = self.origins(), self.course.language.suffix
        main = self._check["main"].text().strip().replace("\\", "/").removeprefix("./")
        stem = main.removesuffix(suffix)
        if (
            not re.fullmatch(r"[\w$][^:*?]*", stem)
            or ".." in stem
            or stem.endswith((".py", ".java"))
        ):
            raise self._check["main"].error(
                f"this is no program in {self.course.language.title}. Write greet.py, or with "
                "`language: java` a class such as Greet."
            )
        files = {name: self.files[path] for name, path in origins.items()}
        return Suite("", files, {stem + suffix: ([], [])}), origins

    def is_in_the_course(self, main: str) -> bool:
        """Return whether the starter or the solution has a program of this name."""
        stem = Path(main).stem
        return any(f".{name}".endswith(f".{stem}") for name in self.course.modules)

    def _read(self, entry: Node) -> None:
        if "expected" in entry:
            raise entry["expected"].error("what must be printed is called `output`. Rename it.")
        entry.only(*_OWN, *SETTINGS)
        shared = {key: node for key, node in self._check.mapping().items() if key in SETTINGS}
        case = Node(shared | entry.mapping(), entry.file, entry.line, entry.key)
        for one, other in (("output", "pattern"), ("files", "input"), ("files", "output")):
            if one in case and other in case:
                raise case[other].error(f"a case cannot have both `{one}` and this. Remove one.")
        if "files" not in case:
            output = _lines(case["output"]) if "output" in case else None
            name = case.get("name", f"case {len(self.tests) + 1}").text()
            self._add(name, case, _lines(case.get("input", "")), output)
            return
        paths = _inputs(case["files"])
        self._keep_apart(case, {path.resolve() for path in paths})
        for path in paths:
            answer = next(filter(Path.is_file, map(path.with_suffix, _ANSWERS)), None)
            self.never |= {path, *map(path.with_suffix, _ANSWERS)}
            taken = path.name in self.specs
            name = f"{path.parent.name}/{path.name}" if taken else path.name
            output = self._text(answer, case) if answer else None
            self._add(name, case, self._text(path, case), output)

    def _is_hidden(self, case: Node) -> bool:
        return any(node.get("hidden", "false").flag() for node in (case, self._check))

    def _keep_apart(self, case: Node, paths: set[Path]) -> None:
        """A hidden pattern may take in all of a public one's files, but not the reverse."""
        is_hidden = self._is_hidden(case)
        self.course.case_files[is_hidden].append(paths)
        for others in self.course.case_files[not is_hidden]:
            hidden, public = (paths, others) if is_hidden else (others, paths)
            if hidden & public and public - hidden:
                raise case["files"].error(
                    f"{min(hidden & public)} is matched by a hidden pattern and by a public one, "
                    "which would hand it out. Narrow one of them."
                )

    def _text(self, path: Path, case: Node) -> str:
        self._size += (size := path.stat().st_size)
        if size > _MOST_TEXT or self._size > MOST_BYTES:
            raise case["files"].error(
                f"with {path}, the cases are past the limit of {_MOST_TEXT >> 20} MB for a file "
                f"and {MOST_BYTES >> 20} MB in all. Use less."
            )
        if self._is_hidden(case):
            self.secrets[f"{path.parent.name}/{path.name}"] = path.read_bytes()
        return decode(path.read_bytes())

    def _add(self, name: str, case: Node, typed: str, output: str | None) -> None:
        if name in self.specs:
            raise case.error(f"two cases are called '{name}'. Rename one.")
        if len(self.tests) >= _MOST_CASES:
            raise case.error(f"there are over {_MOST_CASES:,} cases. Use fewer.")
        flags = (case.get(key, "false").flag() for key in Comparison._fields[:3])
        self.specs[name] = Spec(
            input=typed,
            args=[entry.text() for entry in case.get("args", []).sequence()],
            outputs=None if output is None or "pattern" in case else [output],
            pattern=_pattern(case["pattern"]) if "pattern" in case else None,
            comparison=[*flags, _tolerance(case["tolerance"]) if "tolerance" in case else ""],
            status=case["status"].integer(0, 255) if "status" in case else None,
            writes=_writes(case["writes"]) if "writes" in case else {},
        )
        self.tests.append(
            Test(
                name,
                name,
                0,
                weight=case.get("weight", "1").number(),
                timeout=case["timeout"].number(0.1, 3600) if "timeout" in case else None,
                visibility=self._visibility if case.get("hidden", "false").flag() else "",
            )
        )


def _with_files(entry: Node) -> Node:
    return Node({"files": entry}, entry.file, entry.line, entry.key)


def _lines(node: Node) -> str:
    """Text is as it is written, and a list has a line for each entry."""
    if isinstance(node.value, list):
        return "".join(f"{entry.text()}\n" for entry in node.sequence())
    return node.text()


def _inputs(node: Node) -> list[Path]:
    """Return the files that a pattern matches, or a folder's `.in` files, with 2 before 10."""
    written, folder = node.text().replace("\\", "/"), node.file.absolute().parent
    pattern = f"{escape(written)}/*.in" if (folder / written).is_dir() else written
    paths = map(Path, glob(str(Path(escape(str(folder)), pattern)), recursive=True))
    inputs = [path for path in paths if path.is_file() and path.suffix not in _ANSWERS]
    if not inputs:
        raise node.error(
            f"no file matches {folder / written}. Check the pattern, or write the case out, as "
            "in {input: Ada, output: Hi Ada}."
        )
    return sorted(inputs, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), str(path)))


def _pattern(node: Node) -> str:
    try:
        re.compile(node.text())
    except re.error as error:
        raise node.error(f"this is no regular expression ({error}). Mend it.") from None
    return node.text()


def _tolerance(node: Node) -> str:
    text = node.text().replace(" ", "")
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?%?", text, re.ASCII):
        raise node.error("write how far off a number may be, such as 0.001 or 1%.")
    return text


def _writes(node: Node) -> dict[str, str | None]:
    """It gives each file's text, or only names files that are to be as the solution's."""
    writes: dict[str, str | None]
    if isinstance(node.value, dict):
        writes = {name: _lines(text) for name, text in node.mapping().items()}
    else:
        writes = dict.fromkeys(entry.text() for entry in node.sequence())
    if any(Path(name).is_absolute() or ".." in name for name in writes):
        raise node.error("a program can write only within its own folder. Give a path from there.")
    return writes
