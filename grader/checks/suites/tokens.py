"""Finds the numbers and words of a text that may be varied."""

import re
from collections.abc import Sequence
from typing import Any

from grader.checks.suites.domain import numbers_in

_TOKEN = re.compile(r"((?:(?<!\w)-)?[0-9]+(?:\.[0-9]+)?|[^\W\d_]+)")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?")
_MOST_TOKENS = 60


def rows_of(texts: Sequence[str]) -> dict[str, list[Any]]:
    """Return the tokens of each, with None for those that give it its structure.

    Numbers that follow their count are one value: a dict by place, since its size must stay.
    """
    tokens = {text: list(_TOKEN.finditer(text)) for text in texts}
    tokens = {text: found for text, found in tokens.items() if len(found) <= _MOST_TOKENS}
    ends = {found[-1][0] for found in tokens.values() if found}
    sizes = {len(found) for found in tokens.values()}
    rows = {}
    for text, found in tokens.items():
        row = rows[text] = [_value(token[0]) for token in found]
        for at, value in enumerate(list(row)):
            if isinstance(value, str):  # one that comes again may be a name for something
                is_fixed = sum(token[0] == value for token in found) > 1
            else:  # a count is the same in texts of one size
                is_free = len(sizes) == 1 and len({one[at][0] for one in tokens.values()}) > 1
                is_fixed = not is_free and _counts(value, text[found[at].end() :])
            is_sentinel = len(ends) == 1 < len(sizes) and at == len(row) - 1
            row[at] = None if is_fixed or is_sentinel else value
        for at, token in enumerate(found[:-1]):
            rest = row[at + 1 :]
            if row[at] is None and token[0] == str(len(rest)) and rest == numbers_in(rest):
                row[at + 1 :] = [dict(enumerate(rest))]
                break
    return rows


def with_tokens(text: str, row: Sequence[Any]) -> str:
    """Return the text with these in place of its own."""
    parts = _TOKEN.split(text)
    row = [part for one in row for part in (one.values() if isinstance(one, dict) else [one])]
    parts[1::2] = (
        own if new in (None, _value(own)) else str(new)
        for own, new in zip(parts[1::2], row, strict=True)
    )
    return "".join(parts)


def _value(token: str) -> Any:
    if _NUMBER.fullmatch(token):
        return float(token) if "." in token else int(token)
    return token if token.isalpha() else None


def _counts(number: float | None, rest: str) -> bool:
    """Return whether it is the number of words or lines that follow, or of words on a line."""
    lines = rest.splitlines()
    sizes = len(rest.split()), len(lines) - 1, *(len(line.split()) for line in lines[:2])
    return bool(number) and number in sizes
