"""The outline of a Java file, from its brackets alone, so that a broken file has one too."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

_NOT_CODE = re.compile(
    r'//[^\n]*|/\*.*?(?:\*/|\Z)|""".*?(?:(?<!\\)"""|\Z)|"(?:\\.|[^"\\\n])*"?|\'(?:\\.|[^\'\\\n])*\'?',
    re.DOTALL,
)
_BRACKET = re.compile(r"[{}()]")
_PACKAGE = re.compile(r"^\s*package\s+([\w.$]+)", re.MULTILINE)
_TYPE = re.compile(r"(?<![\w.$])(class|interface|enum|record)\s+([\w$]+)([^{;]{0,500})\{")
_METHOD = re.compile(
    r"(?<![\w$])([\w$]+)\s*\((?:[^(){};]|\([^()]{0,200}\)){0,500}\)[\w\s,.]{0,200}\{"
)
_LOOP = re.compile(r"\b(while|for)\s*\(|\b(do)\s*\{")
_STUB = re.compile(r"\s*(?:throw\b[^;]*;|return\s+null\s*;)?\s*")


class Method(NamedTuple):
    first: int  # line
    last: int
    written: bool  # it does more than throw or return null


@dataclass
class Type:
    """A top-level class, interface, enum or record."""

    sort: str
    name: str
    line: int
    bases: list[str]
    code: str
    methods: dict[str, Method] = field(default_factory=dict)


class Outline:
    def __init__(self, source: str) -> None:
        self.source = source
        # Comments and strings become spaces, so that every offset and line stays as it is.
        self.code = _NOT_CODE.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), source)
        self._line_ends = [found.start() for found in re.finditer("\n", source)]
        self._closing = _pair_brackets(self.code)
        package = _PACKAGE.search(self.code[:100_000])
        self.package = package[1] if package else ""
        self.types = list(self._types())

    def line(self, offset: int) -> int:
        """Return the number of the line that holds an offset."""
        return bisect_left(self._line_ends, offset) + 1

    def loops(self) -> Iterator[tuple[str, int, int]]:
        """Yield each loop's keyword, first line and last line, outermost first."""
        for found in _LOOP.finditer(self.code):
            end = self._end(found.end() - 1)
            if found[1] and (body := re.compile("[{;]").search(self.code, end)):
                end = self._end(body.start()) if body[0] == "{" else body.start()
            yield found[1] or found[2], self.line(found.start()), self.line(end)

    def _end(self, opening: int) -> int:
        return self._closing.get(opening, len(self.code))

    def _types(self) -> Iterator[Type]:
        at = 0
        while found := _TYPE.search(self.code, at):
            at = self._end(found.end() - 1)
            heading = re.sub(r"<[^{]*>|\([^{]*\)", " ", found[3])
            bases = set(re.findall(r"([\w$]+)(?![\w$.])", heading)) - {"extends", "implements"}
            code = self.source[found.start() : at]
            new = Type(found[1], found[2], self.line(found.start()), sorted(bases), code)
            inner = found.end()
            while method := _METHOD.search(self.code, inner, at):
                inner = self._end(method.end() - 1)
                written = not _STUB.fullmatch(self.code, method.end(), inner)
                if written or method[1] not in new.methods:
                    lines = self.line(method.start()), self.line(inner)
                    new.methods[method[1]] = Method(*lines, written)
            yield new


@lru_cache(maxsize=128)
def outline(source: str) -> Outline:
    """Return the outline of a file."""
    return Outline(source)


def _pair_brackets(code: str) -> dict[int, int]:
    closing = {}
    waiting: dict[str, list[int]] = {"{": [], "(": []}
    for found in _BRACKET.finditer(code):
        if found[0] in waiting:
            waiting[found[0]].append(found.start())
        elif opened := waiting["{" if found[0] == "}" else "("]:
            closing[opened.pop()] = found.start()
    return closing
