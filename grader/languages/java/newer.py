"""Recognises compile errors in code that is right for a newer JDK than the one that grades it."""

import re
from collections.abc import Iterator

from grader.languages.java.syntax import Outline, around, outline
from grader.model.code import CompileError

_SYNTAX = {  # by the type of node
    "record_pattern": (21, "a record pattern"),
    "type_pattern": (21, "a pattern in a switch"),
    "guard": (21, "`when` in a switch"),
    "underscore_pattern": (22, "`_` as a name"),
}
_PREVIEWS = (  # as javac names what it knows of, but does not allow yet
    (r"patterns in switch|null in switch|record patterns|deconstruction patterns", 21),
    (r"unnamed variables|'_' is a keyword", 22),
    (r"unnamed classes|implicitly declared classes|module imports|flexible constructors", 25),
)
_MEMBERS = {  # the version -> the classes of the JDK, by a pattern, and what they gained
    19: {"Map|Set": "newHashMap newLinkedHashMap newHashSet", "Locale": "of", "Thread": "threadId"},
    21: {
        "List|Vector|Stack|Set|Deque": "getFirst getLast addFirst addLast removeFirst removeLast "
        "reversed",
        "Map": "firstEntry lastEntry pollFirstEntry pollLastEntry putFirst putLast reversed "
        "sequencedKeySet sequencedValues sequencedEntrySet",
        "Math": "clamp ceilDiv ceilMod TAU",
        "StringB": "repeat",
        "String": "splitWithDelimiters",
        "Character": "isEmoji",
        "Thread": "ofVirtual ofPlatform startVirtualThread",
        "Executors": "newVirtualThreadPerTaskExecutor",
    },
    24: {"Stream": "gather"},
    25: {"Math": "powExact", "Reader": "readAllLines readAllAsString"},
}
_CLASSES = {21: "SequencedCollection SequencedSet SequencedMap", 24: "Gatherers", 25: "IO"}


def newer_than(jdk: int, source: str, errors: list[CompileError]) -> tuple[int, int, str] | None:
    """Return the line of the first such error in a file, the JDK that it needs, and what it has."""
    found = outline(source)
    needs = ((one.line, *need) for one in errors for need in _needs(found, one))
    return next((need for need in needs if need[1] > jdk), None)


def _needs(found: Outline, error: CompileError) -> Iterator[tuple[int, str]]:
    for node in found.nodes(*_SYNTAX):
        if found.line(node.start_byte) == error.line:
            yield _SYNTAX[node.type]
    for pattern, version in _PREVIEWS:
        if named := re.search(pattern, error.text):
            yield version, named[0]
    at = list(around(found.at(error.position)))
    if error.code.endswith("first.stmt.in.ctor") and any(n.type == "constructor_body" for n in at):
        yield 25, "a statement before `super` or `this`"
    if any(n.type == "import_declaration" and "module" in found.text(n).split() for n in at):
        yield 25, "`import module`"
    if error.code.startswith("compiler.err.expected") and found.unnamed_class("Main"):
        yield 25, "a `main` outside any class"
    if unknown := re.search(r"symbol: +\w+ (\w+)(?:.*\s+location: .*?(java\.[\w.]+))?", error.text):
        name, owner = unknown[1], unknown[2] or ""
        yield from ((v, f"`{name}`") for v, names in _CLASSES.items() if name in names.split())
        for version, gained in _MEMBERS.items():
            if any(re.search(k, owner) and name in names.split() for k, names in gained.items()):
                yield version, f"`{owner.rpartition('.')[2]}.{name}`"
