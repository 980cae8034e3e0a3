"""Blots students' names out of what a reviewer is shown. Nothing that is stored is changed."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import permutations

from anyascii import anyascii

from grader.model.results import Identity

BLOT = "\u2592" * 3
_MARKS = "\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e"  # accents and vowel signs, which \w leaves out
_WORD = re.compile(rf"(?:[^\W_]|[{_MARKS}])+")
_HUMPS = re.compile(
    r"(?<=[^\W\d_A-Z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\d)(?=\D)|(?<=\D)(?=\d)"
)
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
_SHORTEST_NUMBER = 3  # digits of an id; blotting fewer would spoil the code and hide nothing
_AT_AN_END, _ANYWHERE = 4, 5  # letters with which a name is found inside a longer word


def is_named(who: Identity) -> bool:
    """Return whether the name is known word by word. "quillnora" and "Participant" are not."""
    name = who.get("name", "")
    unspaced = any(unicodedata.east_asian_width(letter) == "W" for letter in name)
    return bool(who.get("names")) or unspaced or len(name.split()) > 1


def _names(who: Identity) -> list[str]:
    members = (member["name"] for member in who.get("members", []))
    return [who.get("name", ""), *who.get("names", []), *members]


@cache
def _plain(text: str) -> str:
    """Return the text as a plain keyboard would spell it, in any script."""
    return re.sub("[^a-z0-9]", "", anyascii(text).lower())


def _name_words(who: Identity) -> Iterator[list[str]]:
    """Yield the words of each owner's name, in each way that they are spelt."""
    for name in _names(who):
        composed = unicodedata.normalize("NFC", name).lower()
        for spelling in {composed, composed.translate(_SPELT_OUT)}:
            joined = re.sub("['\u2019\u02bc-]", "", spelling)
            for text in {spelling, joined}:
                yield [word for word in map(_plain, _WORD.findall(text)) if word][:6]


def _ids(id: str, who: Identity) -> list[str]:
    """Return each id and login, and the first part of each email."""
    members = (member[key] for member in who.get("members", []) for key in ("lms_id", "email"))
    known = [id, who.get("lms_id", ""), who.get("email", ""), *who.get("keys", []), *members]
    return [part.partition("@")[0] for text in known for part in text.split("+")]


def _id_words(id: str, who: Identity) -> set[str]:
    words = {_plain(word) for text in _ids(id, who) for word in (text, *_WORD.findall(text))}
    return {word for word in words if len(word) >= (_SHORTEST_NUMBER if word.isdecimal() else 2)}


class Names:
    def __init__(self, everyone: Iterable[tuple[str, Identity]], handed_out: str) -> None:
        """`handed_out` is text that all students have. Its words are no sign of anyone."""
        self._ordinary = {
            _plain(part) for word in _WORD.findall(handed_out) for part in _parts(word)
        }
        self._names: set[str] = set()
        self._ids: set[str] = set()
        for id, who in everyone:
            self._names.update(word for words in _name_words(who) for word in words if word[1:])
            self._ids.update(key for key in map(_plain, _ids(id, who)) if len(key) >= _ANYWHERE)
        self._ids -= self._names | self._ordinary
        self._names -= self._ordinary

    def mask(self, owners: Iterable[tuple[str, Identity]]) -> Callable[[str], str]:
        """Return a function that hides these students in any form, and others by name."""
        words: set[str] = set()
        joined: set[str] = set()
        unspaced: set[str] = set()
        for id, who in owners:
            words |= _id_words(id, who)
            for name in _name_words(who):
                words.update(word for word in name if word[1:])
                for one, other in permutations(name, 2):
                    joined |= {one + other, one[0] + other, one + other[0]}
            if not is_named(who):  # then its words may end anywhere
                whole = _plain(who.get("name") or id)
                words.update(
                    part for at in range(3, len(whole) - 2) for part in (whole[:at], whole[at:])
                )
            written = "".join(_names(who))
            unspaced.update(c for c in written if unicodedata.east_asian_width(c) == "W")
        joined = {form for form in joined if len(form) > 2}
        long = [form for form in words | joined if len(form) >= _AT_AN_END and not form.isdecimal()]

        def is_theirs(part: str) -> bool:
            plain = _plain(part)
            if plain in words or not unspaced.isdisjoint(part):
                return True
            if plain in self._ordinary:
                return False
            return plain in joined or any(
                form in plain
                if len(form) >= _ANYWHERE
                else plain.startswith(form) or plain.endswith(form)
                for form in long
            )

        def is_anyones(part: str) -> bool:
            return _plain(part) in self._ids or (
                not part[0].islower() and _plain(part) in self._names
            )

        @cache
        def blotted(word: str) -> str:
            parts = (BLOT if is_theirs(part) or is_anyones(part) else part for part in _parts(word))
            shown = re.sub(f"({BLOT})+", BLOT, "".join(parts))
            # A name may run across the parts of a word, as in McTest or s1234.
            pieces = [piece for piece in shown.split(BLOT) if piece]
            if _plain(word) in words or any(is_theirs(one) or is_anyones(one) for one in pieces):
                return BLOT
            return shown

        return lambda text: _WORD.sub(lambda word: blotted(word[0]), text)


def _parts(word: str) -> list[str]:
    return _HUMPS.split(word)
