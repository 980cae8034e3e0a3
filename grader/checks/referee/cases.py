"""A referee's cases: from its own function, or from the assignment's mazes."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from grader.api import Case, Dice, Mazes, Node, quote
from grader.checks.referee.script import BUGS, Script, text_of

_MOST_CASES = 1000


@dataclass(frozen=True)
class Packed:
    """The data of a case. Each run unpacks a copy of its own, which the referee may change."""

    pickled: bytes
    seed: str = field(compare=False)  # of the referee's `random`

    def unpacked(self) -> Any:
        return pickle.loads(self.pickled)


class MazeCases:
    function = None

    def __init__(self, node: Node, sections: Mapping[str, Any]) -> None:
        self._mazes = Mazes.of(node, sections)
        self._sets = self._mazes.select(node["mazes"])
        for key in {"cases", "data"} & node.mapping().keys():
            raise node[key].error("the cases come from `mazes`, so this has no use. Remove one.")

    def of(self, seed: str | None) -> list[Case]:
        return [_packed(case, seed) for case in self._mazes.cases(self._sets, seed)]

    def other(self, name_or_file: str) -> Case | None:
        found = self._mazes.find(name_or_file)
        return found and _packed(found, None)

    def describe(self, case: Case) -> str:
        return case.name


class OwnCases:
    def __init__(self, node: Node, script: Script) -> None:
        self._script, self.function = script, node.get("cases", "cases").text()
        self._data = {one.path().name: text_of(one) for one in node.get("data", []).sequence()}
        parameters = ["dice", "hidden", *(["data"] if self._data else [])]
        script.require(self.function, parameters, ", or give the check `mazes:`")

    def of(self, seed: str | None) -> list[Case]:
        public = self._made("public", hidden=False)
        if not seed:
            return public
        # One that another seed gives too may be written in the file, so it is never shown.
        fixed = {case.data for case in self._made(f"{seed}/other", hidden=True)}
        hidden = self._made(seed, hidden=True)
        return public + [replace(case, generated=case.data not in fixed) for case in hidden]

    def other(self, name_or_file: str) -> Case | None:
        return None

    def describe(self, case: Case) -> str:
        try:
            return f"{case.name} ({quote(repr(case.data.unpacked()), 100)})"
        except BUGS:
            return case.name

    def _made(self, seed: str, hidden: bool) -> list[Case]:
        arguments = Dice(f"{seed}/referee"), hidden, *([dict(self._data)] if self._data else [])
        try:
            with self._script.running(seed, quiet=True) as names:
                made = names[self.function](*arguments)
                if made is None or isinstance(made, str | set | frozenset):
                    raise TypeError(f"it must return a list, not {quote(repr(made), 60)}")
                prefix = "hidden-" if hidden else "" if isinstance(made, dict) else "case-"
                named = made.items() if isinstance(made, dict) else enumerate(made, 1)
                cases = [
                    _packed(Case(quote(f"{prefix}{key}", 80), data, hidden), seed)
                    for key, data in islice(named, _MOST_CASES + 1)
                ]
                if len(cases) > _MOST_CASES:
                    raise ValueError(f"there may be at most {_MOST_CASES:,} cases")
        except BUGS as error:
            raise self._script.refusal(error, f"fails in `{self.function}`") from None
        return cases


def _packed(case: Case, seed: str | None) -> Case:
    own_seed = f"{seed}/{case.name}" if case.hidden else case.name
    return replace(case, data=Packed(pickle.dumps(case.data), own_seed))
