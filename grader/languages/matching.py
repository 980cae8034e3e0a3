"""Chooses the definition that plays a role, and says why when the choice was not plain."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.model.submission import Place, Role

BY_NAME, BY_NEAR_NAME, BY_CONTENT = range(3)
_MOST_DEFINITIONS = 2000
_SCRATCH = re.compile(
    r"(?<![a-z])(tests?|old|backup|bak|scratch|copy|draft|tmp|temp|archive|starter|demo)(?![a-z])"
)


class Rank(NamedTuple):
    """Of a class, function or file that could play a role. The least is the best."""

    is_stub: bool
    how: int  # it was found: by name, by a near name, or by what it has
    is_scratch: bool
    has_syntax_error: bool
    minus_fit: int
    age: int
    is_misnamed: bool  # for a module, whose case and folder count too
    is_not_imported: bool
    depth: int
    length: int
    file: str
    minus_line: int

    @classmethod
    def of(cls, place: Place, how: int, written: bool, ages: Mapping[str, int]) -> "Rank":
        """Return the rank, as far as it is the same for every sort of code."""
        file = place.file
        order = file.count("/"), len(file), file, -place.line
        age = ages.get(file, 0)
        return cls(not written, how, is_scratch(file), False, 0, age, False, False, *order)

    def ties_with(self, other: "Rank") -> bool:
        """Return whether both are real work under the right name, of one age, and not scratch."""
        is_plain = (not (one.is_stub or one.how or one.is_scratch) for one in (self, other))
        return all(is_plain) and self.age == other.age

    def reason_over(self, other: "Rank") -> str:
        """Return why this beats the other."""
        pairs = zip(_REASONS, self, other, strict=True)
        return next((reason for reason, a, b in pairs if a != b), "it comes first")


_REASONS = (  # one for each field of a rank
    "the other is not written yet",
    "its name is the closer",
    "the other looks like a test, a backup or scratch work",
    "the other's file has a syntax error",
    "its name and code fit the task better",
    "it was handed in later",
    "its name is exact",
    "your other files import it",
    "it is nearer the top of the folder",
    "its file name is shorter",
    "its file comes first in the alphabet",
    "it comes later in the file",
)


@dataclass(eq=False)
class Definition:
    """A class or function that the student wrote, in any language."""

    place: Place
    function: bool
    bases: list[str] = field(default_factory=list)
    methods: dict[str, bool] = field(default_factory=dict)  # name -> whether it is written
    written: bool = True  # false for a function that is still a stub
    parses: bool = True
    code: str = ""


class Candidate(NamedTuple):
    definition: Definition
    rank: Rank


class Matcher:
    def __init__(
        self, found: list[Definition], roles: list[Role], imported: set[str], ages: dict[str, int]
    ) -> None:
        self.ages = ages
        self.found, self.roles, self.imported = found[:_MOST_DEFINITIONS], roles, imported
        found = self.found
        self.by_name: dict[str, list[Definition]] = {}
        for definition in found:
            self.by_name.setdefault(definition.place.name, []).append(definition)
        self.parents = {base for definition in found for base in definition.bases}

    def lineage(self, definition: Definition) -> list[Definition]:
        """Return the definition, then those of its ancestors that the student wrote."""
        line = [definition]
        for member in line:
            for base in member.bases:
                options = self.by_name.get(base, [])
                same_file = [other for other in options if other.place.file == member.place.file]
                line += [other for other in (same_file or options)[:1] if other not in line]
            if len(line) > 20:
                break
        return line

    def methods(self, definition: Definition) -> dict[str, bool]:
        """Return the methods that the student gave it, each with whether it is written."""
        line = reversed(self.lineage(definition))
        return {name: done for member in line for name, done in member.methods.items()}

    def candidates(self, role: Role) -> list[Candidate]:
        """Return all that could play the role, best first."""
        rivals = [other for other in self.roles if other.name != role.name]
        candidates = []
        for definition in self.found:
            how = _name_match(definition.place.name, role)
            if definition.function != role.function:
                continue
            if how != BY_NAME and any(_claims(rival, definition, role) for rival in rivals):
                continue
            methods = self.methods(definition)
            written = definition.written and (
                not role.methods or any(methods.get(name) for name in role.methods)
            )
            if how is None:
                descends = any(role.base in member.bases for member in self.lineage(definition))
                if not role.base:  # then only having all its methods can show what it is
                    descends = bool(role.methods) and set(role.methods) <= set(methods)
                if not (descends and written) or self._is_scaffolding(definition, role):
                    continue
                how = BY_CONTENT
            rank = Rank.of(definition.place, how, written, self.ages)._replace(
                has_syntax_error=not definition.parses,
                minus_fit=-_fit(definition, role) if how == BY_CONTENT else 0,
                is_not_imported=PurePosixPath(definition.place.file).stem not in self.imported,
            )
            candidates.append(Candidate(definition, rank))
        return sorted(candidates, key=lambda candidate: candidate.rank)

    def _is_scaffolding(self, definition: Definition, role: Role) -> bool:
        """A base class that only serves others, which replace its methods or play other roles."""
        name = definition.place.name
        return name in self.parents and any(
            name in heir.bases
            and (
                any(heir.methods.get(method) for method in role.methods)
                or any(
                    heir.place.name == other.name != role.name and other.base == role.base
                    for other in self.roles
                )
            )
            for heir in self.found
        )


def is_scratch(path: str) -> bool:
    """Return whether a file's name or folder suggests a test, a backup or scratch work."""
    return bool(_SCRATCH.search(path.lower()))


@lru_cache(maxsize=4096)
def is_near(name: str, wanted: str) -> bool:
    """Return whether a name is probably another spelling of the one that is wanted."""
    name, wanted = _plain(name), _plain(wanted)
    if wanted in name and len(wanted) > 5:
        return True
    return abs(len(name) - len(wanted)) < 4 and SequenceMatcher(None, name, wanted).ratio() >= 0.85


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", name).lower())


def _name_match(name: str, role: Role) -> int | None:
    if name == role.name:
        return BY_NAME
    if _plain(name).startswith("test") or _plain(name).endswith(("test", "tests")):
        return None
    suggested = role.function and any(word in _plain(name) for word in role.words)
    return BY_NEAR_NAME if suggested or is_near(name, role.name) else None


def _claims(rival: Role, definition: Definition, role: Role) -> bool:
    """Return whether the definition is evidently meant for another role."""
    name = definition.place.name
    if rival.function != definition.function:
        return False
    if _name_match(name, rival) is not None:
        return name == rival.name or _name_match(name, role) is None
    return any(word in _plain(name) for word in rival.words) and not any(
        word in _plain(name) for word in role.words
    )


def _fit(definition: Definition, role: Role) -> int:
    name, code = _plain(definition.place.name), definition.code.lower()
    in_name, in_code = (sum(word in text for word in role.words) for text in (name, code))
    return 100 * in_name + in_code
