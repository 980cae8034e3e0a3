"""Whether what was printed is what was expected, and if not, where they first differ."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import zip_longest
from typing import NamedTuple
from unicodedata import normalize

_NUMBER = (
    r"(?:(?<![\w.])[-+])?(?:\d{1,400}(?:\.\d{1,400})?|(?<![\w.])\.\d{1,400})"
    r"(?:[eE][-+]?\d{1,3}(?!\d))?"
)
_NUMBERS = re.compile(_NUMBER, re.ASCII)
_NUMBERS_AND_CHARACTERS = re.compile(f"{_NUMBER}|.[\u0300-\u036f]*", re.ASCII | re.DOTALL)
_UNSEEN = re.compile(r"(?<![^\S\n])[^\S\n]+(?=\n)")  # at the end of a line


class Token(NamedTuple):
    at: int  # in the text
    text: str


class Difference(NamedTuple):
    """Where the two texts part. One that has ended has an empty token at its end."""

    printed: Token
    expected: Token


class Comparison(NamedTuple):
    """By default, white space at the ends and the way that accents are coded do not count."""

    exact: bool = False
    ignore_case: bool = False
    only_numbers: bool = False
    tolerance: str = ""  # a number, or a percentage of the expected one

    def difference(self, printed: str, expected: str) -> Difference | None:
        """Return the first, if there is any."""
        if self._plain(printed) == self._plain(expected):
            return None
        # Where no number is expected, any text without one would do, so then the text counts.
        numbers = self.only_numbers and bool(_NUMBERS.search(expected))
        ends = [
            Token(len(text if self.exact else text.rstrip()), "") for text in (printed, expected)
        ]
        tokens = (
            self._tokens(text[: end.at], numbers)
            for text, end in zip((printed, expected), ends, strict=True)
        )
        for own, wanted in zip_longest(*tokens):
            if not (own and wanted and self._same(own.text, wanted.text, numbers)):
                return Difference(own or ends[0], wanted or ends[1])
        return None

    def fits(self, printed: str, pattern: str) -> bool:
        """Return whether all of the text matches a regular expression."""
        text = self._plain(printed)
        forms = {pattern, pattern if self.exact else pattern.rstrip("\n")}
        flags = re.IGNORECASE if self.ignore_case else 0
        return any(re.fullmatch(one, own, flags) for one in forms for own in (text, printed))

    def _plain(self, text: str) -> str:
        return text if self.exact else normalize("NFC", _UNSEEN.sub("", text).rstrip())

    def _tokens(self, text: str, only_numbers: bool) -> Iterator[Token]:
        spans = () if self.exact else (found.span() for found in _UNSEEN.finditer(text))
        unseen = {at for span in spans for at in range(*span)}
        pattern = _NUMBERS if only_numbers else _NUMBERS_AND_CHARACTERS
        return (
            Token(one.start(), one[0])
            for one in pattern.finditer(text)
            if one.start() not in unseen
        )

    def _same(self, own: str, wanted: str, only_numbers: bool) -> bool:
        if (
            (only_numbers or self.tolerance)
            and _NUMBERS.fullmatch(own)
            and _NUMBERS.fullmatch(wanted)
        ):
            allowed = Decimal(self.tolerance.removesuffix("%") or 0)
            if self.tolerance.endswith("%"):
                allowed *= abs(Decimal(wanted)) / 100
            return abs(Decimal(own) - Decimal(wanted)) <= allowed
        if not self.exact:
            own, wanted = normalize("NFC", own), normalize("NFC", wanted)
        return own.casefold() == wanted.casefold() if self.ignore_case else own == wanted
