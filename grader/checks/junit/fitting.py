"""Compiles the tests with the work. What does not fit it fails only the tests that come to it."""

import posixpath
import re
from collections.abc import Mapping
from difflib import get_close_matches

from tree_sitter import Node

from grader.api import CompileError, Failure, Student, UsageError, decode, quote
from grader.checks.junit.reading import signatures_in
from grader.checks.suites.suite import Suite
from grader.languages.java.syntax import (
    BLOCKS,
    METHODS,
    TYPES,
    Change,
    Outline,
    around,
    outline,
    replacing,
)

_MOST_ROUNDS = 30
_THROW = "throw mazegrader.Tests.lacking({});"
_BODIES = "class_body", "interface_body", "enum_body_declarations", "annotation_type_body"
_SYMBOL = re.compile(r"symbol: +\w+ ([\w$]+)|package ([\w$.]+) does not")
_LIBRARIES = re.compile(r"java|junit|org\.(junit|hamcrest|assertj|mockito)")
_MISFIT = "a method missing or misplaced"


class Fitting:
    def __init__(self, suite: Suite, files: Mapping[str, bytes], student: Student) -> None:
        self.sources = {path: decode(files[path]) for path in files if path.endswith(".java")}
        self.originals = dict(self.sources)
        self.causes: list[Failure] = []  # by the number that a test throws
        self.errors: list[CompileError] = []  # that come of no earlier one
        self.gone: dict[str, int] = {}  # the names that are no longer declared, with their causes
        self._suite, self._student = suite, student
        self._without: set[str] = set()  # the student's files that do not compile

    def compile(self, lenient: bool) -> Failure | None:
        """Return why the tests cannot be run at all, if so. Only if `lenient` is any left out."""
        for _ in range(_MOST_ROUNDS):
            if not (errors := self._student.compile_with(self.sources, self._without)):
                return None
            theirs = [error for error in errors if error.failure]
            numbered = [(error, self._cause_of(error)) for error in theirs or errors]
            before = dict(self.sources), len(self._without)
            for error, cause in numbered if theirs else ():
                self._leave_out_file(error.file, cause)
            for path in () if theirs else dict.fromkeys(error.file for error in errors):
                self._leave_out_parts(path, [pair for pair in numbered if pair[0].file == path])
            if not lenient or before == (self.sources, len(self._without)):
                break
        return self.causes[0]

    def drop_timeouts(self) -> None:
        """Take out each `@Test(timeout = ...)`. Ours count no time that the machine was busy."""
        for path, source in self.sources.items():
            found = outline(source)
            pairs = (
                pair.children
                for pair in found.nodes("element_value_pair")
                if pair.parent and (annotation := pair.parent.parent)
                if found.name(annotation) in ("Test", "org.junit.Test")
            )
            timeouts = (pair[-1] for pair in pairs if found.text(pair[0]) == "timeout")
            self.sources[path] = found.edited(replacing(value, "0") for value in timeouts)

    def why_gone(self, function: str) -> Failure | None:
        """Return why a test, or a class that it is in, has been taken out."""
        names = *function.split(".")[::-1], posixpath.basename(self._suite.file).partition(".")[0]
        return next((self.causes[self.gone[name]] for name in names if name in self.gone), None)

    def _cause_of(self, error: CompileError) -> int:
        """An error that comes of something left out earlier has the cause of that."""
        symbol = _SYMBOL.search(error.text)
        if symbol and (name := symbol[1] or symbol[2]) in self.gone:
            return self.gone[name]
        if self.causes and error.code.endswith(("unreachable.stmt", "never.thrown.in.try")):
            return len(self.causes) - 1
        self.errors.append(error)
        self.causes.append(error.failure or self._misfit(error, symbol[1] if symbol else None))
        return len(self.causes) - 1

    def _leave_out_file(self, file: str, cause: int) -> None:
        if file in self._student.found.files:
            self._without.add(file)
            for type in outline(self._student.found.files[file]).types:
                self.gone.setdefault(type.name, cause)

    def _leave_out_parts(self, path: str, errors: list[tuple[CompileError, int]]) -> None:
        found = outline(self.sources[path])
        changes = [self._change(found, found.at(one.position), cause) for one, cause in errors]
        self.sources[path] = found.edited(filter(None, changes))

    def _change(self, found: Outline, at: Node, cause: int) -> Change | None:
        """Make the statement throw, or else take out the member or the import that it is in."""
        for node in around(at):
            if not (parent := node.parent):
                break
            is_statement = parent.type in BLOCKS and node.is_named and node.type != "switch_label"
            if is_statement and not found.text(node).startswith(_THROW[:30]):
                last = parent.named_children[-1]  # nothing after it could be reached
                return node.start_byte, last.end_byte, _THROW.format(cause)
            if parent.type in (*_BODIES, "program") and node.is_named:
                for name in _declared(found, node):
                    self.gone.setdefault(name, cause)
                return replacing(node)
        return None

    def _misfit(self, error: CompileError, symbol: str | None) -> Failure:
        """Return what the tests need that the work does not have."""
        found, signatures = self._student.found, self._suite.signatures
        for role, why in found.missing.items():
            if symbol and re.split("[ .]", role)[-1] == symbol:
                return Failure(why, "missing work", fault=True)
        line = self.originals.get(error.file, "").split("\n")[max(0, error.line - 1)]
        called = re.findall(r"([\w$]+)(?:<[^(]*>)?\s*\(", line)
        in_text = re.match(
            r"(?:method |constructor |no suitable \w+ found for )?([\w$]+)", error.text
        )
        named = symbol or "", in_text[1] if in_text else ""
        names = [name for name in named if name in signatures][:1]
        names = names or [name for name in dict.fromkeys(called) if name in signatures]
        theirs = {
            _types_in(signature)
            for place in found.places.values()
            for _, signature in signatures_in(outline(found.files[place.file]))
        }
        needed = [one for name in names for one in signatures[name] if _types_in(one) not in theirs]
        where = f"{posixpath.basename(error.file)}:{error.line}"
        if symbol and not needed and self._is_the_courses_own(error):
            raise UsageError(f"{where} does not compile: {quote(error.summary)}. Mend the tests.")
        message = f"{where} does not compile with your code: {quote(error.summary)}."
        message += f" The tests need {' and '.join(needed[:4])}." if needed else ""
        failure = Failure(message, _MISFIT, fault=True)
        failure.root = " ".join(needed) or error.summary
        if needed or symbol:
            self._point_to_nearest(failure, symbol or names[0])
        return failure

    def _is_the_courses_own(self, error: CompileError) -> bool:
        """Return whether the unknown method is one that no work could supply."""
        found = outline(self.originals[error.file])
        place = re.search(r"symbol: +method .*\s+location: class (?:[\w$]+\.)*([\w$]+)", error.text)
        is_plain = place and any(one.name == place[1] and not one.bases for one in found.types)
        return bool(is_plain) and all(
            not one.static or _LIBRARIES.match(one.name) for one in found.imports
        )

    def _point_to_nearest(self, failure: Failure, name: str) -> None:
        found = self._student.found
        methods = {
            own: (file, method.first)
            for file in dict.fromkeys(place.file for place in found.places.values())
            for type in outline(found.files[file]).types
            for own, method in type.methods.items()
        }
        in_lower = {own.lower(): own for own in methods if own not in self._suite.signatures}
        near = get_close_matches(name.lower(), in_lower, 1, 0.75)
        if own := name if name in methods else near and in_lower[near[0]]:
            file, line = failure.file, failure.line = methods[own]
            failure.message += (
                f" Yours, at {found.where(file, line)}, is `{found.line(file, line)}`."
            )


def _declared(found: Outline, node: Node) -> list[str]:
    if node.type == "import_declaration":
        return [found.text(node).rstrip("; ").rpartition(".")[2]]
    parts = node.children_by_field_name("declarator") or [node]
    return [found.name(part) for part in parts if part != node or part.type in (*TYPES, *METHODS)]


def _types_in(signature: str) -> str:
    """Return it without the names of its parameters."""
    return re.sub(r"final | [\w$]+(?=[,)])| ", "", signature)
