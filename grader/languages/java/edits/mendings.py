"""Edits that may end a compile error. None moves a line, so every message keeps its numbers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from tree_sitter import Node

from grader.languages.java.edits.in_file import FileEdits
from grader.languages.java.edits.statements import first_values
from grader.languages.java.scope import plain_type
from grader.languages.java.syntax import (
    BLOCKS,
    METHODS,
    NAMES,
    around,
    first_error,
    is_statement,
    parse,
    parts_of,
    walk,
)
from grader.model.editing import CERTAIN, Edit, indent_of, spelt_like

_MOST_PARSED = 800
_TOKEN = re.compile(r"""//.*|/\*.*?(?:\*/|$)|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|[\w$]+|=[<>]|\S""")
_REPLACEMENTS = {
    ",": [";", ""], ";": [",", "", ":"], ":": [";", ""], ".": [",", ""],
    "(": ["", "{", "["], ")": ["", "]", "}"], "{": ["", "("], "}": ["", ")"],
    "[": ["("], "]": [")"], "=<": ["<="], "=>": [">="], "in": [":"],
    "elif": ["else if"], "elseif": ["else if"], "and": ["&&"], "or": ["||"], "not": ["!"],
}  # fmt: skip
_KEYWORDS = "return while for if else new public private static void class int boolean double this "
_KEYWORDS += "null true false break switch case import package extends implements throw"
_IMPORTS = {
    "java.util": """ArrayDeque ArrayList Arrays Collection Collections Comparator Deque EnumMap
        EnumSet HashMap HashSet Iterator LinkedHashMap LinkedHashSet LinkedList List Map Objects
        NoSuchElementException Optional PriorityQueue Queue Random Scanner Set Stack
        TreeMap TreeSet""",
    "java.util.function": "BiFunction Consumer Function Predicate Supplier",
    "java.util.stream": "Collectors IntStream Stream",
    "java.io": """BufferedReader File FileNotFoundException FileReader FileWriter IOException
        InputStreamReader PrintWriter""",
    "java.nio.file": "Files Path Paths",
    "java.awt": "Point",
}
_LIBRARY = """String System Math Integer Double Character StringBuilder Override length size add get
    put contains containsKey getOrDefault isEmpty equals charAt substring indexOf toString println
    print printf values ordinal keySet entrySet remove push pop peek poll nextInt nextLine parseInt
    out"""
_SYMBOL = re.compile(r"symbol: \w+ ([\w$]+)|package ([\w$.]+) does not|^([\w$]+)\S* has \w+ access")
_PARSING = re.compile(
    r"expected|illegal (start|char)|end of file|unclosed|not a statement|without|orphaned"
)


def mendings(edits: FileEdits, line: int, error: str, elsewhere: set[str]) -> Iterator[Edit]:
    """Yield edits for the error on a line, likeliest first. `elsewhere` has other files' words."""
    found = edits.found
    if found.root.has_error or _PARSING.search(error):
        yield from _of_syntax(edits.file, found.data.decode(), line)
    if found.root.has_error:
        return
    here = [node for node in walk(found.root) if found.line(node.start_byte) == line]
    made = (
        *_of_names(edits, here, error, elsewhere),
        *_of_declarations(edits, here, error),
        *_of_returns(edits, here, error),
        *_of_quotes(edits, here),
        *(e for node in here if is_statement(node) for e in _likely(edits.of_statement(node))),
    )
    for edit in dict.fromkeys(map(_on_the_same_lines, made)):
        if edit and edit.after != edit.before:
            yield edit
    for node in (node for top in here[:1] for node in around(top)):
        if is_statement(node) and node.parent and node.parent.type in BLOCKS:
            last = parts_of(node.parent)[-1]  # nothing after it could be reached
            edit = edits.replacing(node.start_byte, last.end_byte, "throw new Error();", CERTAIN)
            if same := _on_the_same_lines(edit):
                yield replace(same, is_makeshift=True)
            break


def _likely(edits: Iterator[Edit]) -> list[Edit]:
    return sorted(edits, key=lambda edit: edit.rarity)


def _on_the_same_lines(edit: Edit) -> Edit | None:
    lost = edit.before.count("\n") - edit.after.count("\n")
    return replace(edit, after=edit.after + "\n" * lost) if lost >= 0 else None


# Errors of syntax


def _of_syntax(file: str, source: str, line: int) -> list[Edit]:
    """Return those after which the file parses, or else parses further."""
    lines = source.split("\n")
    written = [at for at in range(min(line, len(lines))) if _code(lines[at])]
    changes = (
        *((at, new) for at in written[:-3:-1] for new in _endings(lines[at])),
        *_braces(lines),
        *((at, new) for at in written[:-3:-1] for new in _within(lines[at])),
    )
    whole, further, was = [], [], first_error(parse(source.encode("utf-8", "replace"))) or 0
    for at, new in islice(dict.fromkeys(changes), _MOST_PARSED):
        edit = Edit(file, at + 1, lines[at], new, CERTAIN)
        left = first_error(parse(edit.applied({file: source})[file].encode("utf-8", "replace")))
        if left is None:
            whole.append(edit)
        elif left > max(was, line):
            further.append(edit)
    return whole or further


def _code(line: str) -> list[re.Match[str]]:
    if line.lstrip().startswith("*"):
        return []
    return [token for token in _TOKEN.finditer(line[:500]) if token[0][:2] not in ("//", "/*")]


def _after_code(line: str, text: str) -> str:
    end = _code(line)[-1].end()
    return line[:end] + text + line[end:]


def _endings(line: str) -> Iterator[str]:
    return (_after_code(line, ending) for ending in (";", ");", ")", '";', '");', ",", ":"))


def _braces(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Where the indentation and the braces disagree, and then at the ends of other lines."""
    written = [at for at, line in enumerate(lines) if _code(line)]
    depths = [len(indent_of(lines[at]).expandtabs(4)) for at in written]
    step = min((depth for depth in depths if depth), default=4)
    for place, at in enumerate(written):
        line, last = lines[at], _code(lines[at])[-1][0]
        following = lines[written[place + 1]].lstrip() if written[place + 1 :] else ""
        drop = depths[place] - (depths[place + 1] if following else 0)
        if drop < 0 and last not in "{:":
            yield at, _after_code(line, " {")
        if drop + (step if last == "{" else 0) > (step if following.startswith("}") else 0):
            is_blank = not "".join(lines[at + 1 : at + 2]).strip() and at + 1 < len(lines)
            closing = " " * max(0, depths[place] - step) + "}"
            yield (at + 1, closing) if is_blank else (at, _after_code(line, " }"))
        if line.strip() == "}" and depths[place] >= depths[place - 1]:
            yield at, ""
    for at in reversed(written):
        if _code(lines[at])[-1][0] in ";}":
            yield at, "" if lines[at].strip() == "}" else _after_code(lines[at], " }")
            yield at, _after_code(lines[at], " }")


def _within(line: str) -> Iterator[str]:
    tokens = _code(line)
    for token in tokens:
        near = spelt_like(token[0], _KEYWORDS.split())[:1] if token[0].isalpha() else []
        for new in _REPLACEMENTS.get(token[0], near):
            yield line[: token.start()] + new + line[token.end() :]
    for mark in (")", ";", "(", ",", "]", "()", " +", '"', " =", "."):
        yield from (line[: token.end()] + mark + line[token.end() :] for token in reversed(tokens))
    yield line.replace("==", "=", 1)
    yield line.replace("'", '"')
    yield re.sub(r"^(\s*)", r"\1return ", line)


# Errors of meaning


def _of_names(
    edits: FileEdits, here: list[Node], error: str, elsewhere: set[str]
) -> Iterator[Edit]:
    found, classes = edits.found, edits.known.classes
    if not (symbol := _SYMBOL.search(error)):
        return
    name = symbol[1] or symbol[3] or symbol[2]
    packages = [package for package, names in _IMPORTS.items() if name in names.split()]
    for package in filter(None, [classes[name].package] if name in classes else packages):
        yield _importing(edits, f"import {package}.{name};")
    uses = [node for node in found.nodes(*NAMES) if found.text(node) in name.split(".")[-1:]]
    if not (node := next((one for one in uses if one in here), None)):
        return
    scope, is_call = edits.scope_at(node), found.data[node.end_byte :].lstrip().startswith(b"(")
    members = {one.name for kind in classes.values() for one in kind.methods}
    library = {*_LIBRARY.split(), *" ".join(_IMPORTS.values()).split(), *_KEYWORDS.split(), "util"}
    word = found.text(node)
    getters = [f"{start}{word[:1].upper()}{word[1:]}" for start in ("get", "is")]
    news = [f"{one}{'()' if not is_call else ''}" for one in getters if one in members]
    if not is_call and word in members | library:
        news.append(f"{word}()")
    news += [f"{kind}.{word}" for kind, one in classes.items() if word in one.constants]
    if is_call and word[:1].isupper():
        news.append(f"new {word}")
    known = members | library if is_call else {*scope.variables, *classes, *library}
    news += spelt_like(word, known) + spelt_like(word, (found.words | elsewhere) - known)
    news += {"length": ["size", "size()"], "size": ["length"]}.get(word, [])
    for new in dict.fromkeys(news):
        yield edits.replacing(node.start_byte, node.end_byte, new, CERTAIN)
        if uses[1:]:  # one name that is wrong in several places is one slip
            text = found.data[uses[0].start_byte : uses[-1].end_byte].decode()
            text = re.sub(rf"(?<![\w$]){re.escape(word)}(?![\w$])", new, text)
            yield edits.replacing(uses[0].start_byte, uses[-1].end_byte, text, CERTAIN)
    for other in found.nodes(*NAMES):  # or it is the declaration that is misspelt
        declares = other.parent and re.search("declarat|parameter", other.parent.type)
        if (
            declares
            and spelt_like(found.text(other), [word])
            and found.data.count(other.text or b"") == 1
        ):
            yield edits.replacing(other.start_byte, other.end_byte, word, CERTAIN)
    if is_call and word in ("length", "size"):
        yield edits.replacing(
            node.start_byte, found.data.find(b")", node.end_byte) + 1, "length", CERTAIN
        )
    parent = node.parent
    if parent and parent.type == "assignment_expression" and parent.children[0] == node:
        type = scope.type_of(parent.child_by_field_name("right")) or "var"
        yield edits.replacing(node.start_byte, node.start_byte, f"{type} ", CERTAIN)
    if not is_call:
        yield from (
            edits.replacing(node.start_byte, node.end_byte, v, CERTAIN)
            for v in list(scope.variables)[:8]
        )


def _importing(edits: FileEdits, statement: str) -> Edit:
    """Return the edit that puts an import on a blank line, or else beside the last heading."""
    found = edits.found
    headings = found.nodes("package_declaration", "import_declaration")
    if not headings:
        return edits.replacing(0, 0, f"{statement} ", CERTAIN)
    end = headings[-1].end_byte
    if found.data[end : end + 2] == b"\n\n":
        return edits.replacing(end + 1, end + 1, statement, CERTAIN)
    return edits.replacing(end, end, f" {statement}", CERTAIN)


def _of_declarations(edits: FileEdits, here: list[Node], error: str) -> Iterator[Edit]:
    found = edits.found

    def before(node: Node | None, text: str) -> Iterator[Edit]:
        if node:
            yield edits.replacing(node.start_byte, node.start_byte, text, CERTAIN)

    method = next((one for top in here[-1:] for one in around(top) if one.type in METHODS), None)
    named = re.search(r"(?:variable|method) ([\w$]+)", error)
    declarations = [
        node
        for node in found.nodes("variable_declarator", "method_declaration")
        if named and found.name(node) == named[1]
    ]
    if "been initialized" in error:
        for node in (one for one in declarations if one.parent and "=" not in found.text(one)):
            type = found.text(node.parent and node.parent.child_by_field_name("type"))
            for value in [*first_values(type, edits.scope_at(node))[:2], "null"]:
                yield edits.replacing(node.end_byte, node.end_byte, f" = {value}", CERTAIN)
    elif "already defined" in error:
        for node in (one for one in declarations if one in here and one.parent):
            yield edits.replacing((node.parent or node).start_byte, node.start_byte, "", CERTAIN)
    elif "static context" in error:
        for node in declarations:
            whole = node if node.type in METHODS else node.parent
            yield from before(whole and whole.child_by_field_name("type"), "static ")
    elif "final variable" in error:
        for word in (
            n for one in declarations for n in walk(one.parent or one) if n.type == "final"
        ):
            yield edits.replacing(word.start_byte, word.end_byte + 1, "", CERTAIN)
    elif (thrown := re.search(r"unreported exception ([\w$.]+)", error)) and method:
        yield from before(method.child_by_field_name("body"), f"throws {thrown[1]} ")
    elif "override" in error or "implement" in error:
        inherited = {one.name for kind in edits.known.classes.values() for one in kind.methods}
        for node in found.nodes("method_declaration"):
            name, own = node.child_by_field_name("name"), found.name(node)
            for near in (
                spelt_like(own, {*inherited, "toString", "equals", "hashCode"})[:1] if name else ()
            ):
                if name and f"{near}(" not in found.data.decode():
                    yield edits.replacing(name.start_byte, name.end_byte, near, CERTAIN)
        for node in (
            one for one in here if one.type in ("private", "protected", "marker_annotation")
        ):
            new = "public" if node.type != "marker_annotation" else ""
            yield edits.replacing(node.start_byte, node.end_byte, new, CERTAIN)
        yield from before(method and method.child_by_field_name("type"), "public ")
    elif wanted := re.search(
        r"(?:lossy conversion from \w+|Object cannot be converted) to (?:\w+\.)*(\w+)", error
    ):
        for node in (one for one in here if one.parent and one == one.parent.named_children[-1]):
            if node.parent and re.match("variable_decl|assignment|return", node.parent.type):
                text = f"({wanted[1]}) {edits.scope_at(node).operand(node)}"
                yield edits.replacing(node.start_byte, node.end_byte, text, CERTAIN)


def _of_quotes(edits: FileEdits, here: list[Node]) -> Iterator[Edit]:
    """One letter as a string where a character is wanted, or the reverse."""
    for node in here:
        if node.type in ("string_literal", "character_literal"):
            text = edits.found.text(node)
            other = "'" if text[0] == '"' else '"'
            if len(text.replace("\\", "")) == 3:
                new = f"{other}{text[1:-1]}{other}"
                yield edits.replacing(node.start_byte, node.end_byte, new, CERTAIN)


def _of_returns(edits: FileEdits, here: list[Node], error: str) -> Iterator[Edit]:
    """The compiler reports a missing `return` at the method's last brace."""
    found = edits.found
    for brace in (node for node in here if node.type == "}" and "missing return" in error):
        body = brace.parent
        if not (body and body.parent and body.parent.type in METHODS):
            continue
        type, scope = found.text(body.parent.child_by_field_name("type")), edits.scope_at(brace)
        for last in parts_of(body)[-1:]:
            if last.type == "expression_statement":
                yield edits.replacing(last.start_byte, last.start_byte, "return ", CERTAIN)
        for value in (*scope.having(plain_type(type)), *first_values(type, scope), "null"):
            yield edits.replacing(brace.start_byte, brace.start_byte, f"return {value}; ", CERTAIN)
        for node in (one for one in walk(body) if one.type == "expression_statement"):
            yield edits.replacing(node.start_byte, node.start_byte, "return ", CERTAIN)
