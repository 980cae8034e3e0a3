"""Reduces code to short runs of tokens that no renaming, comment or layout can change."""

import zlib
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from grader.views.highlighting import tokens

_RUN, _JAVA_RUN = 8, 6  # tokens in one fingerprint
_MOST_WORDS = 8  # of one string that count
_NOISE = {
    *("self", "this", "public", "private", "protected", "static", "final", "pass"),
    *(")", "]", "{", "}", ",", ";", ":", ".", "\\"),
}
_DEFINING = ("Token.Name.Function", "Token.Name.Class")
_JAVA_TYPES = {"int", "boolean", "char", "long", "double", "var", "void", ">", "]"}
_JAVA_TYPES |= {"float", "short", "byte"}
_NO_VALUE = {",", "=", "0", "0.0", '"', "null"}  # what a declaration may have, and still do nothing


class Token(NamedTuple):
    kind: str
    text: str
    line: int
    wording: str = ""  # of a string


class Span(NamedTuple):
    file: str
    lines: list[int]  # of its tokens


def fingerprints(files: Mapping[str, str]) -> Iterator[tuple[int, Span]]:
    """Yield each fingerprint with its place. None crosses into another method, so order is free.

    Those of the code's shape are positive, and those of its strings' wording negative.
    """
    read = {name: _code(name, source) for name, source in files.items()}
    own = {word for name, code in read.items() for word in _own_names(code, name.endswith(".java"))}
    for name, code in read.items():
        java = name.endswith(".java")
        length = _JAVA_RUN if java else _RUN
        for method in _java_methods(code, own) if java else _methods(code, own):
            piece = list(_without_names(method, own))
            for start in range(max(1, len(piece) - length + 1) if len(piece) > length // 2 else 0):
                run = piece[start : start + length]
                yield _hash(_shape(run)), Span(name, [token.line for token in run])
        # Strangers word a message each in their own way, so the very same words count as well.
        for token in code:
            if len(words := token.wording.split()) > 2:
                for number in range(min(len(words) + 2, _MOST_WORDS)):
                    yield -_hash(f"{number} {token.wording}"), Span(name, [token.line])


def _code(name: str, source: str) -> list[Token]:
    """Return the tokens, less comments, docstrings, imports and annotations."""
    code: list[Token] = []
    ending = "\n/**/" if name.endswith(".java") else "\n"  # comments left open are slow to read
    line, skipping, before = 1, False, ""
    heading = depth = 0  # in a `def`: 1, or 2 within an annotation
    for kind, text in tokens(name, source + ending):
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
        if text and "Literal.String" in kind and not (skipping or silent):
            if before != '"':  # one token, whatever its quotes
                code.append(Token(kind, before := '"', line))
            if len(code[-1].wording) < 1000:
                code[-1] = code[-1]._replace(wording=code[-1].wording + text.strip("'\""))
        elif word and not (skipping or silent):
            code.append(Token(kind, before := word, line))
        line += text.count("\n")
        skipping &= "\n" not in text
    return code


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


def _defines(token: Token, before: str, own: set[str]) -> bool:
    called = before in (".", "=", "new", "return", "else")
    return token.kind.startswith(_DEFINING) and token.text in own and not called


def _methods(code: list[Token], own: set[str]) -> Iterator[list[Token]]:
    start = 0
    for at, token in enumerate(code):
        if at and _defines(token, code[at - 1].text, own):
            yield code[start : at - 1]  # less the word that brings it in
            start = at
    yield code[start:]


def _java_methods(code: list[Token], own: set[str]) -> Iterator[list[Token]]:
    """Yield what each does, less its heading and its types: a variable can be declared anywhere."""
    method: list[Token] = []
    for statement in _java_statements(code):
        befores = ["", *(token.text for token in statement)]
        if any(map(partial(_defines, own=own), statement, befores)):
            yield method
            method = []
        else:
            method += _undeclared(statement, own)
    yield method


def _java_statements(code: list[Token]) -> Iterator[list[Token]]:
    start = depth = 0
    for at, token in enumerate(code):
        depth += (token.text == "(") - (token.text == ")")
        if token.text in ("{", "}") or (token.text == ";" and depth <= 0):
            yield code[start:at]
            start, depth = at + 1, 0
    yield code[start:]


def _undeclared(statement: list[Token], own: set[str]) -> list[Token]:
    for at, (before, token) in enumerate(pairwise(statement), 1):
        if before.text in ("(", "="):
            break
        if "Name" in token.kind and (before.text in _JAVA_TYPES or "Name" in before.kind):
            rest = statement[at:]
            return [] if all(one.text in own or one.text in _NO_VALUE for one in rest) else rest
    return statement


def _without_names(code: list[Token], own: set[str]) -> Iterator[Token]:
    """Yield the tokens that carry meaning. A name that the student chose gets the kind "own"."""
    for before, token in pairwise([Token("", "", 0), *code]):
        plain = before.text != "." and f"plain {token.text}" in own
        grouping = token.text == "(" and "Name" not in before.kind
        if token.text not in _NOISE and not grouping:
            chosen = "Name" in token.kind and (token.text in own or plain)
            yield token._replace(kind="own") if chosen else token


def _shape(run: list[Token]) -> str:
    """A name of their own counts only by where else in the run it is used."""
    order: dict[str, str] = {}
    words = [order.setdefault(t.text, f"${len(order)}") if t.kind == "own" else t.text for t in run]
    return " ".join(words)


def _hash(text: str) -> int:
    data = text.encode("utf-8", "replace")
    return zlib.crc32(data) << 16 | zlib.adler32(data) & 0xFFFF
