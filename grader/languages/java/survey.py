"""Answers questions about Java code from its syntax tree, with names as the compiler reads them."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from grader.languages.java.syntax import is_placeholder, outline, statements
from grader.model.checks import Failure
from grader.model.code import Line
from grader.model.submission import Discovery, Place, Role
from grader.model.text import quote


class Use(NamedTuple):
    """A name in the code. Classes and methods are known by an id, such as `Stack#push(int)`.

    For the sort "class" or "method" it is the declaration of `user`. The targets of a class are its
    methods that a library may call, and that of a method is its class.
    """

    sort: str  # or "import", "type" or "call"
    file: str
    line: int
    user: str  # the method or class that it is in
    names: list[str]  # in full; for a call, by each class that the receiver is
    targets: list[str]  # the student's own that it can stand for


class JavaCode:
    """Implements `grader.model.code.Code`. A `main` that nothing asks for is only a trial."""

    def __init__(
        self, uses: Iterable[Any], found: Discovery, graded: Mapping[Role, Place], only: bool
    ) -> None:
        """`graded` are the roles with their places. With `only`, other code is left out."""
        self._found, self._graded = found, graded
        self._uses = sorted((Use(*use) for use in uses), key=lambda use: (use.file, use.line))
        self._of: dict[str, list[Use]] = {}
        for use in self._uses:
            self._of.setdefault(use.user, []).append(use)
        self._asked = {name for role in graded for name in (*role.methods, *role.words)}
        self._asked |= {"main" for role in graded if role.script}
        self._asked |= {place.name for place in graded.values() if place.owner}
        self._live = self._reached(self._entries()) if graded else set(self._of)
        trials = {use.user for use in self._methods() if use.names == ["main"]} - self._live
        self._uses = [
            use
            for use in self._uses
            if (use.user in self._live if only else use.user not in trials)
        ]

    def require_work(self) -> None:
        methods = [
            (file, found, node)
            for file in dict.fromkeys(use.file for use in self._uses)
            for found in [outline(self._found.files[file])]
            for node in found.nodes("method_declaration")
            if node.child_by_field_name("body")
        ]
        judged = {(use.file, use.names[0]) for use in self._methods()}
        methods = [one for one in methods if (one[0], one[1].name(one[2])) in judged]
        idle = [one for one in methods if is_placeholder(one[2])]
        for file, found, node in idle:
            name, line = found.name(node), found.line(node.start_byte)
            throws = any(one.type == "throw_statement" for one in statements(node))
            if len(idle) == len(methods) or (throws and name in self._asked):
                message = f"{self._found.where(file, line)}: {quote(name, 60)} is not written yet."
                raise Failure(message, "not written yet", file=file, line=line, fault=True)
        if not methods:
            raise Failure("There is no code to hold to the rules.", "missing work", fault=True)

    def import_of(self, module: str) -> Line | None:
        module = module.removesuffix(".*")
        for use in self._uses:
            named = use.names[:1] if use.sort in ("import", "type", "call") else []
            if not use.targets and any(_is_within(name, module) for name in named):
                return use.file, use.line
        return None

    def use_of(self, function: str) -> Line | None:
        uses = (use for use in self._uses if not use.targets and _is_call(use, function))
        return next(((use.file, use.line) for use in uses), None)

    def calls(self, function: str) -> bool:
        return any(use.user in self._live and _is_call(use, function) for use in self._uses)

    def recursive_call(self) -> Line | None:
        for use in self._uses:
            in_use = use.sort == "call" and use.user in self._live
            if in_use and use.user in self._reached(use.targets, by_calls_alone=True):
                return use.file, use.line
        return None

    def _methods(self) -> list[Use]:
        return [use for use in self._uses if use.sort == "method"]

    def _entries(self) -> list[str]:
        """Return the graded classes, with those of their methods that are asked for, or all."""
        entries = []
        for place in self._graded.values():
            own = [use for use in self._methods() if use.file == place.file]
            asked = [use for use in own if use.names[0] in self._asked]
            if place.owner:
                asked = [use for use in own if use.names[0] == place.name]
            made = [use for use in own if use.names == ["<init>"] and not place.owner]
            chosen = asked + made if asked else [use for use in own if use.names != ["main"]]
            entries += [id for use in chosen for id in (use.user, *use.targets)]
        return entries

    def _reached(self, entries: list[str], by_calls_alone: bool = False) -> set[str]:
        reached, waiting = set(entries), list(entries)
        while waiting:
            for use in self._of.get(waiting.pop(), ()):
                if use.sort == "call" or not by_calls_alone:
                    waiting += set(use.targets) - reached
                    reached.update(use.targets)
        return reached


def _is_within(name: str, module: str) -> bool:
    """`java.util`, `java.util.ArrayList` and just `ArrayList` all take in that class."""
    return f"{name}.".startswith(f"{module}.") or (
        module[:1].isupper() and f".{module}." in f"{name}."
    )


def _is_call(use: Use, function: str) -> bool:
    """`sort`, `Arrays.sort` and `java.util.Arrays.sort` all name that; `ArrayList` makes one."""
    function = function.removeprefix("new ").replace("::", ".").replace("#", ".")
    return use.sort == "call" and any(f".{name}".endswith(f".{function}") for name in use.names)
