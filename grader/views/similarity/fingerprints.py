"""Reduces code to short runs of tokens that no renaming, comment or layout can change."""

import zlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from grader.views.highlighting import tokens

RUN = 8  # tokens in one fingerprint
_MOST_READ = 60_000  # characters of one submission
_NOISE = {
    *("self", "this", "public", "private", "protected", "static", "final", "pass"),
    *(")", "]", "{", "}", ",", ";", ":", ".", "\\"),
}
_DEFINING = ("Token.Name.Function", "Token.Name.Class")
_JAVA_TYPES = {"int", "boolean", "char", "long", "double", "var", "void", ">", "]"}


class Token(NamedTuple):
    kind: str
    text: str
    line: int


class Span(NamedTuple):
    file: str
    first: int  # lines
    last: int


def fingerprints(files: Mapping[str, str]) -> Iterator[tuple[int, Span]]:
    """Yield each fingerprint with its place. None crosses into another method, so order is free."""
    room, read = _MOST_READ, {}
    for name in sorted(files, key=lambda name: len(files[name])):
        read[name] = list(_code(name, files[name][: max(0, room)]))
        room -= len(files[name])
    own = {word for name, code in read.items() for word in _own_names(code, name.endswith(".java"))}
    for name, code in read.items():
        for piece in _pieces(code, own):
            for start in range(max(1, len(piece) - RUN + 1) if len(piece) > RUN // 2 else 0):
                run = piece[start : start + RUN]
                yield _hash(run), Span(name, run[0].line, run[-1].line)


def _code(name: str, source: str) -> Iterator[Token]:
    """Yield the tokens, less comments, docstrings, imports and annotations."""
    line, skipping, before = 1, False, ""
    heading = depth = 0  # in a `def`: 1, or 2 within an annotation
    for kind, text in tokens(name, f"{source}\n"):
        word = text.strip()
        skipping |= kind == "Token.Keyword.Namespace" and before != "yield"
        depth += (word in ("(", "[")) - (word in (")", "]")) if heading else 0
        if heading and depth == 0 and word == ":":
            heading = 0
        elif heading and ((depth == 1 and word == ":") or (depth == 0 and word == ")")):
            heading = 2
        elif heading and depth == 1 and word in (",", "="):
            heading = 1
        elif word == "def" and kind == "Token.Keyword":
            heading, depth = 1, 0
        silent = "Comment" in kind or kind.endswith((".Doc", ".Decorator")) or heading == 2
        if word and not (skipping or silent):
            if "Literal.String" not in kind:
                yield Token(kind, before := word, line)
            elif before != '"':  # whatever its words and quotes
                yield Token(kind, before := '"', line)
        line += text.count("\n")
        skipping &= "\n" not in text


def _own_names(code: list[Token], java: bool) -> Iterator[str]:
    """Yield the names that the student chose, and so could have changed."""
    texts = ["", *(token.text for token in code), "", ""]
    for at, token in enumerate(code):
        before, after = texts[at], texts[at + 2]
        assigned = after == "=" and texts[at + 3] != "="
        declared = java and (before in _JAVA_TYPES or (at > 0 and "Name" in code[at - 1].kind))
        defined = token.kind in _DEFINING and (before in ("def", "class") or java)
        if "Name" in token.kind and (assigned or declared or defined):
            yield token.text
        elif "Name" in token.kind and before != "." and after != "(" and token.text[0].islower():
            yield f"plain {token.text}"


def _pieces(code: list[Token], own: set[str]) -> Iterator[list[Token]]:
    piece: list[Token] = []
    for at, token in enumerate(code):
        before = code[at - 1] if at else token
        if token.kind.startswith(_DEFINING) and token.text in own and before.text != ".":
            yield piece[:-1]  # less the word that brings it in
            piece = []
        plain = before.text != "." and f"plain {token.text}" in own
        grouping = token.text == "(" and "Name" not in before.kind
        if token.text not in _NOISE and not grouping:
            chosen = "Name" in token.kind and (token.text in own or plain)
            piece.append(token._replace(kind="own") if chosen else token)
    yield piece


def _hash(run: list[Token]) -> int:
    """A name of their own counts only by where else in the run it is used."""
    order: dict[str, str] = {}
    words = [order.setdefault(t.text, f"${len(order)}") if t.kind == "own" else t.text for t in run]
    data = " ".join(words).encode("utf-8", "replace")
    return zlib.crc32(data) << 16 | zlib.adler32(data) & 0xFFFF
