"""The one way of naming a person: by any id, login or email that is known, in any case."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping

from grader.model.errors import UsageError, suggest
from grader.model.results import Identity
from grader.model.text import one_line

_IDS_WITH_NAMES = ("canvas", "moodle", "brightspace")  # whose submissions are `<name>_<LMS id>`


def fold(key: str) -> str:
    """Return an id, login or email as it is compared."""
    return unicodedata.normalize("NFKC", key).strip().lstrip("#").casefold()


class People:
    """The submissions of a class, by everything that their owners are called."""

    def __init__(self, identities: Mapping[str, Identity]) -> None:
        self._ids = set(identities)
        self._by_key: dict[str, list[str]] = defaultdict(list)
        self._by_lms_id: dict[str, list[str]] = defaultdict(list)
        for id, who in identities.items():
            keys = [id, who.get("lms_id", ""), who.get("email", ""), *who.get("keys", [])]
            keys += [one[key] for one in who.get("members", []) for key in ("lms_id", "email")]
            for key in set(map(fold, keys)) - {""}:
                self._by_key[key].append(id)
            if who.get("source") in _IDS_WITH_NAMES and "lms_id" in who:
                self._by_lms_id[who["lms_id"]].append(id)

    def find(self, name: str) -> list[str]:
        """Return the ids of the submissions that this could mean."""
        if name in self._ids:
            return [name]
        before_a_rename = re.fullmatch(r".+_([\d-]+)", name)
        return self._by_key.get(fold(name)) or (
            self._by_lms_id.get(before_a_rename[1], []) if before_a_rename else []
        )

    def one(self, name: str) -> str:
        """Return the id of the submission that is meant, or say why none is."""
        if len(found := self.find(name)) != 1:
            raise UsageError(self.problem(name))
        return found[0]

    def problem(self, name: str) -> str:
        """Return why the name does not mean just one submission."""
        if found := self.find(name):
            return f"'{one_line(name)}' could be {' or '.join(found[:5])}. Use one of those ids."
        return f"There is no student '{one_line(name)}'. {self.advice(name)}"

    def advice(self, name: str) -> str:
        """Return a sentence that offers the nearest id."""
        return suggest(name, sorted(self._ids))
