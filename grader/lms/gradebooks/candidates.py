"""Finds the people on a roster who could own a submission: by an id if possible, else by name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from grader.lms.gradebooks.roster import Person, Roster
from grader.lms.system import systems
from grader.model.people import fold
from grader.model.results import Identity

_ACCENTS = re.compile("[\u0300-\u036f]")


def squash(text: str) -> str:
    """Return the letters and digits, in lower case. Accents go; the vowel signs of Hindi stay."""
    if text.isascii():
        return "".join(filter(str.isalnum, text.lower()))
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return "".join(c for c in plain if unicodedata.category(c)[0] in "LMN" and c != "\u02bc")


def _words(name: str) -> list[str]:
    """Return the parts of a name, squashed. "Family, Given" is turned round."""
    family, _, given = name.partition(",")
    return [word for word in map(squash, f"{given} {family}".split()) if word]


def _family_first(name: str) -> set[str]:
    """Return each way in which the name could run together with the family name first."""
    words = _words(name)
    return {"".join(words[at:] + words[:at]) for at in range(1, max(2, len(words)))}


class _Claim(NamedTuple):
    """What a download says of one person."""

    source: str
    name: str
    lms_id: str
    email: str

    @property
    def login(self) -> str:
        """What their login probably is."""
        return self.email.partition("@")[0]


def _claims(who: Identity) -> list[_Claim]:
    alone = {key: str(who.get(key, "")) for key in ("name", "lms_id", "email")}
    return [
        _Claim(who.get("source", ""), one["name"], fold(one["lms_id"]), fold(one["email"]))
        for one in who.get("members") or [alone]
    ]


class Candidates:
    def __init__(self, roster: Roster, submissions: Mapping[str, Identity]) -> None:
        self.roster, self.submissions = roster, submissions
        self._internal = {name for name, system in systems().items() if system.internal_ids}
        self._indexes: dict[str, dict[str, Person | list[Person]]] = {}
        # The columns that hold the download's ids and emails, as far as any row shows.
        self._shared: dict[tuple[str, str], set[int]] = defaultdict(set)
        claims = (claim for who in submissions.values() for claim in _claims(who))
        for claim in (claim for claim in claims if not self._has_own_id(claim)):
            for kind, key in (("id", claim.lms_id), ("email", claim.email), ("login", claim.login)):
                for person in self._with_key(key):
                    certain = claim.source not in self._internal and kind != "login"
                    if certain or person in self._named(claim, ""):
                        columns = (at for at, own in person.keys.items() if _same(own, key))
                        self._shared[claim.source, kind].update(columns)

    def _by(self, kind: str, wanted: str) -> list[Person]:
        """Return the people who have this. A roster may be huge, so little is built or kept."""
        if kind not in self._indexes:
            values: Callable[[Person], Iterable[str]] = {
                "own": lambda person: [self._own_id(person)],
                "group": lambda person: [squash(person.group)],
                "key": self._public_keys,
                "number": lambda p: [
                    key.lstrip("0") for key in self._public_keys(p) if key.isdecimal()
                ],
                "any": lambda person: [self._own_id(person), *person.keys.values()],
                "name": lambda person: ["".join(_words(person.name))],
                "turned": lambda person: _family_first(person.name),
            }[kind]
            index = self._indexes[kind] = {}
            for person in self.roster.people:
                for value in set(values(person)) - {""}:
                    if isinstance(first := index.setdefault(value, person), list):
                        first.append(person)
                    elif first is not person:
                        index[value] = [first, person]
        found = self._indexes[kind].get(wanted, [])
        return found if isinstance(found, list) else [found]

    def _has_own_id(self, claim: _Claim) -> bool:
        return claim.source == self.roster.system and self.roster.own_column is not None

    def _own_id(self, person: Person) -> str:
        """Of Moodle's "Participant 5531", it is the number."""
        moodle = self.roster.system == "moodle"
        return re.sub(r"^\D+(?=\d+$)", "", person.own_id) if moodle else person.own_id

    def _public_keys(self, person: Person) -> list[str]:
        private = self.roster.own_column if self.roster.system in self._internal else None
        return [key for column, key in person.keys.items() if column != private]

    def known_as(self, key: str) -> list[Person]:
        """Return the people who have this id, login or email."""
        return self._by("any", fold(key)) or self._with_key(fold(key))

    def shares_an_id(self, id: str, person: Person) -> bool:
        """Return whether the download itself gives one of the person's ids for a submission."""
        (claim, *_) = _claims(self.submissions[id])
        return any(person in self._with_key(key) for key in (fold(id), claim.lms_id, claim.email))

    def of(self, id: str, who: Identity) -> list[list[Person]]:
        """Return, for each of the submission's owners, the people who could be that one."""
        claims = _claims(who)
        if "members" in who:
            return [self._person(claim, "") for claim in claims]
        alone = self._person(claims[0], id)
        teams: dict[str, list[Person]] = defaultdict(list)
        for person in self._by("group", squash(claims[0].name or id)):
            teams[fold(person.group)].append(person)
        if claims[0].source == "canvas" and claims[0].lms_id and alone:  # a member's id is in it
            teams = {name: team for name, team in teams.items() if alone[0] in team}
        elif alone and teams and not any(team == alone for team in teams.values()):
            return [[*alone, *(team[0] for team in teams.values())]]
        if exact := teams.get(fold(claims[0].name or id)):
            teams = {"": exact}
        if len(teams) > 1:
            return [[team[0] for team in teams.values()]]
        return [[person] for team in teams.values() for person in team] or [alone]

    def _person(self, claim: _Claim, id: str) -> list[Person]:
        if self._has_own_id(claim):
            people = self._by("own", claim.lms_id)
            # Moodle puts a group's id where a participant's would be, so the names must agree.
            return [p for p in people if claim.source != "moodle" or _agree(claim.name, p)]
        named = self._named(claim, id)
        by_id = self._with_key(claim.lms_id)
        if claim.source in self._internal:
            shared = self._shared["canvas", "id"] if claim.source == "canvas" else set()
            by_id = [p for p in by_id if p in named or claim.lms_id in map(p.keys.get, shared)]
        own = self._by("own", fold(id)) if not claim.source else []
        keyed = own or [*self._with_key(fold(id)), *self._with_key(claim.email), *by_id]
        if not keyed:
            by_login = [person for person in self._with_key(claim.login) if person in named]
            return list(
                dict.fromkeys(p for p in by_login or named if not self._contradicts(claim, p))
            )
        # Students type their own ids into Gradescope, so one may be a classmate's by mistake.
        doubtful = claim.source == "gradescope" and not self._with_key(claim.email)
        agrees = set(keyed) & set(named)
        return list(dict.fromkeys(keyed + named if doubtful and not agrees else keyed))

    def _with_key(self, key: str) -> list[Person]:
        """A spreadsheet may have taken the zeros from the front of a number."""
        return (self._by("key", key) or self._by("number", key.lstrip("0"))) if key else []

    def _named(self, claim: _Claim, id: str) -> list[Person]:
        if claim.source == "canvas" and claim.name == claim.name.lower():  # as in its file names
            return self._by("turned", squash(claim.name))
        # A folder's name may be either way round; an LMS's display name is not.
        turned = [] if claim.name else self._by("turned", squash(id))
        return [*self._by("name", "".join(_words(claim.name or id))), *turned]

    def _contradicts(self, claim: _Claim, person: Person) -> bool:
        """Return whether a namesake has another id or address, where the two files share those."""
        keys = person.keys
        if any(_same(own, key) for own in keys.values() for key in (claim.lms_id, claim.email)):
            return False
        domain = claim.email.partition("@")[2]
        logins = [keys[at] for at in self._shared[claim.source, "login"] if at in keys]
        if claim.login and logins and claim.login not in logins:
            return True
        return bool(claim.lms_id and self._shared[claim.source, "id"] & keys.keys()) or any(
            domain
            and "@" in own
            and (at in self._shared[claim.source, "email"] or own.endswith(f"@{domain}"))
            for at, own in keys.items()
        )


def _same(one: str, other: str) -> bool:
    return one == other or (one.isdecimal() and one.lstrip("0") == other.lstrip("0") != "")


def _agree(name: str, person: Person) -> bool:
    """Older versions put the group before the name, with a hyphen."""
    anonymous = squash(name) == squash(person.own_id.rstrip("0123456789"))
    forms = {squash(person.name), "".join(_words(person.name)), *_family_first(person.name)}
    parts = name.split("-")
    endings: Iterable[str] = (squash("".join(parts[at:])) for at in range(len(parts)))
    return anonymous or any(ending in forms for ending in endings if ending)
