"""Varies the inputs of tests. Right work must pass, so they stay within what the tests show."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from grader.api import Dice
from grader.checks.suites.domain import lacked_by_list, lacked_by_row, numbers_in, sort_of
from grader.checks.suites.tokens import rows_of, with_tokens

# For the solution: seconds on one variation and on all, and how often it may go past the first.
SECONDS, SECONDS_IN_ALL, MOST_OVERRUNS = 0.6, 2.5, 2
_TRIES = 8
_LONGEST_RECORD = 6  # short lists that are all of one length may mean something else in each place


class Call(NamedTuple):
    name: str  # calls with the same one share their pools
    arguments: list[Any]  # None stands for whatever is not plain data


def vary(
    scripts: Sequence[Sequence[Call]], solution: Iterable[str], most: int
) -> list[tuple[int, list[list[Any]]]]:
    """Return variations of these: each is a script's number, and new arguments for its calls."""
    quoted = re.findall(r"""["'](\w+)["']""", "\n".join(solution).lower())
    dice, calls = Dice("variations"), [call for script in scripts for call in script]
    pools = {
        name: _Pool([call.arguments for call in calls if call.name == name], dice, set(quoted))
        for name in {call.name for call in calls}
    }
    known = {repr(list(script)) for script in scripts}
    made: list[tuple[int, list[list[Any]]]] = []
    for number in dice.shuffled(range(len(scripts))) * (3 * most // (len(scripts) or 1) + 1):
        script, varied = scripts[number], []
        for name, arguments in script:
            # What one call stores under a key, another may look for.
            shared = [value for call in script if call.name != name for value in call.arguments]
            fixed = [at for at, value in enumerate(arguments) if value in shared]
            varied.append(Call(name, pools[name].row(arguments, [], fixed)))
        if repr(varied) not in known:
            known.add(repr(varied))
            made.append((number, [call.arguments for call in varied]))
        if len(made) == most:
            break
    return made


class _Pool:
    """The values that the tests have in one place. `near` is the numbers in the same call."""

    def __init__(
        self, values: Iterable[Any], dice: Dice, keywords: set[str], alone: bool | None = None
    ) -> None:
        self._values = list({repr(value): value for value in values}.values())
        self._dice, self._keywords = dice, keywords  # words that mean something to the solution
        self._alone = len(self._values) == 1 if alone is None else alone  # one call is all there is
        self._parts: dict[object, _Pool] = {}
        self._lacked: dict[object, set[object]] = {}

    def row(
        self, row: Sequence[Any], near: list[float], fixed: Sequence[int] = (), words: bool = False
    ) -> list[Any]:
        """Return other values for a call, a record or with `words` the tokens of a text."""
        for attempt in range(_TRIES):
            new = list(row)
            for at in self._dice.shuffled(range(len(row)))[: max(1, len(row) >> attempt // 2)]:
                if at not in fixed and self._dice.below(4):
                    pool = self._column(at, sort_of(row[at]))
                    others = near + numbers_in(new[:at] + new[at + 1 :])
                    is_word = words and isinstance(row[at], str)
                    new[at] = pool._word(row[at]) if is_word else pool._value(row[at], others)
            if self._allows(new, lacked_by_row):
                return new
        return list(row)

    def _value(self, value: Any, near: list[float]) -> Any:
        sort = sort_of(value)
        if sort in ("bool", "text", "list") and not self._dice.below(4):
            return type(value)(self._dice.choice(self._values))
        if sort == "number":
            return self._number(value, near)
        if sort == "text" and (row := self._tokens.get(value)):
            pool = self._part("tokens", self._tokens.values())
            return with_tokens(value, pool.row(row, near, words=True))
        if sort == "dict":
            pool = self._part("values", (list(one.values()) for one in self._values))
            values = pool._list(list(value.values()), near, resizes=False)
            return dict(zip(value, values, strict=True))
        if sort == "list":
            is_record = len(self._values) > 1 or len(set(map(sort_of, value))) > 1
            is_record &= min(self._lengths) == max(self._lengths) <= _LONGEST_RECORD
            return type(value)(self.row(value, near) if is_record else self._list(value, near))
        return value

    def _number(self, value: float, near: list[float]) -> float:
        dice, low, high = self._dice, min(self._values), max(self._values)
        if self._alone and low == high and abs(value) > 1:
            low, high = sorted([value, value / 2])
        close = dice.choice(near or [value])
        options = [low, high, dice.choice(self._values), value + dice.choice([-1, 1])]
        options += [close, close, close + dice.choice([-1, 1])]
        options += [low + (high - low) * dice.below(1001) / 1000 for _ in range(3)]
        places = None if type(value) is int else self._decimals
        rounded = (type(value)(round(n, places)) for n in options)
        allowed = [n for n in rounded if low <= n <= high and (n or 0 in self._values)]
        return dice.choice(allowed or [value])

    def _word(self, word: str) -> str:
        dice, meaningful = self._dice, [one.lower() in self._keywords for one in self._values]
        is_constant = len(self._values) == 1 and not self._alone
        if is_constant or word.lower() in self._keywords or 2 * sum(meaningful) >= len(meaningful):
            return word
        for _ in range(1 + dice.below(3)):
            at = dice.below(len(word))
            letter = dice.choice(
                [c for c in "".join(self._values) if c.isupper() == word[at].isupper()]
            )
            new = word[:at] + dice.choice([letter, word[at] + letter, ""]) + word[at + 1 :]
            word = new if min(self._lengths) <= len(new) <= max(self._lengths) else word
        return word

    def _list(self, items: Sequence[Any], near: list[float], resizes: bool = True) -> list[Any]:
        dice, new = self._dice, list(items)
        for _ in range(1 + dice.below(_TRIES) if items else 0):
            edited = list(new)
            item = edited.pop(at := dice.below(len(edited)))
            sort = sort_of(item)
            alike = (part for one in self._values for part in one if sort_of(part) == sort)
            other = self._part(sort, alike)._value(item, near + numbers_in(edited))
            additions = [[other], [other], [item], [item, other], [item, item], []]
            for addition in dice.choice(additions) if resizes else [other]:
                edited.insert(dice.choice([at, dice.below(len(edited) + 1)]), addition)
            orders = [edited]
            if sort in ("number", "text") and set(map(sort_of, edited)) == {sort}:
                orders += [sorted(edited), sorted(edited, reverse=True)]
            if max(1, min(self._lengths)) <= len(edited) <= max(self._lengths):
                new = next((one for one in orders if self._allows(one, lacked_by_list)), new)
        return new

    def _allows(self, value: Sequence[Any], lacked_by: Callable[[Any], set[object]]) -> bool:
        """Return whether it has every property that all of the pool has."""
        if lacked_by not in self._lacked:
            self._lacked[lacked_by] = set().union(*map(lacked_by, self._values))
        return lacked_by(value) <= self._lacked[lacked_by]

    def _column(self, at: int, sort: str) -> "_Pool":
        there = (row[at] for row in self._values if at < len(row) and sort_of(row[at]) == sort)
        return self._part((at, sort), there)

    def _part(self, key: object, values: Iterable[Any]) -> "_Pool":
        if key not in self._parts:
            self._parts[key] = _Pool(values, self._dice, self._keywords, self._alone)
        return self._parts[key]

    @cached_property
    def _decimals(self) -> int:
        return max(len(repr(one).partition(".")[2]) for one in self._values)

    @cached_property
    def _lengths(self) -> set[int]:
        return set(map(len, self._values))

    @cached_property
    def _tokens(self) -> dict[str, list[Any]]:
        return rows_of(self._values)
