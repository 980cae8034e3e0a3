"""Says which people on a roster each submission belongs to. It never guesses."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from grader.core.download import Entry
from grader.core.errors import UsageError, suggest
from grader.core.results import Identity
from grader.gradebooks.roster import Person, Roster

_INTERNAL_IDS = ("canvas", "moodle")  # which mean nothing in another system's table


@dataclass
class Matching:
    owners: dict[str, list[Person]] = field(default_factory=dict)  # by submission
    ambiguous: dict[str, str] = field(default_factory=dict)  # submission -> why
    unmatched: list[str] = field(default_factory=list)
    missing: list[Person] = field(default_factory=list)


def squash(text: str) -> str:
    """Return only the letters and digits, in lower case and without accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if c.isalnum())


def _words(name: str) -> list[str]:
    """Return the parts of a name, squashed. "Family, Given" is turned round."""
    family, _, given = name.partition(",")
    return [word for word in map(squash, f"{given} {family}".split()) if word]


def _family_first(name: str) -> set[str]:
    """Return each way in which the name could run together with the family name first."""
    words = _words(name)
    return {"".join(words[at:] + words[:at]) for at in range(1, max(2, len(words)))}


class _Index:
    def __init__(self, roster: Roster) -> None:
        self.roster = roster
        self.by: dict[tuple[str, str], list[Person]] = defaultdict(list)
        for person in roster.people:
            number = re.sub(r"^\D+(?=\d+$)", "", person.own_id)  # of "Participant 5531"
            own = number if roster.system == "moodle" else person.own_id
            keys = list(person.keys)
            if roster.system in _INTERNAL_IDS and person.own_id in keys:
                keys.remove(person.own_id)  # a student number could equal it by chance
            for key in (
                ("own", own),
                ("group", squash(person.group)),
                *(("key", key) for key in set(keys)),
                *(("any", key) for key in set(person.keys)),
                ("name", "".join(_words(person.name))),
                *(("turned", name) for name in _family_first(person.name)),
            ):
                if key[1]:
                    self.by[key].append(person)

    def find(self, id: str, who: Identity) -> list[list[Person]]:
        """Return, for each of the submission's owners, the people who could be that one."""
        source, name, lms_id = who.get("source"), who.get("name", ""), who.get("lms_id", "")
        if members := who.get("members"):
            return [self._by_details([m["lms_id"], m["email"]], m["name"]) for m in members]
        if team := self.by.get(("group", squash(name or id))):
            return [[person] for person in team]
        if source == self.roster.system and self.roster.book and self.roster.book.own_id:
            people = self.by.get(("own", lms_id.lower()), [])
            # Moodle puts a group's id where a participant's would be, so the names must agree.
            return [[p for p in people if source != "moodle" or _agree(name, p)]]
        keys = [id, who.get("email", ""), "" if source in _INTERNAL_IDS else lms_id]
        own = self.by.get(("own", id.lower()), []) if source is None else []
        if source == "canvas" and name == name.lower():  # as in its file names
            return [self.by.get(("turned", squash(name)), [])]
        # A folder's name may be either way round; an LMS's display name is not.
        turned = [] if name else self.by.get(("turned", squash(id)), [])
        return [own or self._by_details(keys, name or id, turned)]

    def _by_details(self, keys: list[str], name: str, also: Iterable[Person] = ()) -> list[Person]:
        people = [p for key in keys for p in self.by.get(("key", key.lower()), [])]
        named = [*self.by.get(("name", "".join(_words(name))), []), *also]
        return list(dict.fromkeys(people or named))


def _agree(name: str, person: Person) -> bool:
    anonymous = squash(person.own_id).startswith(squash(name))
    forms = squash(person.name), "".join(_words(person.name)), *_family_first(person.name)
    return anonymous or squash(name).endswith(forms)


def match(
    submissions: Mapping[str, Identity], roster: Roster, chosen: Iterable[tuple[str, str]] = ()
) -> Matching:
    """Return who owns what. `chosen` pairs a submission with an id in the roster, or with ""."""
    index, matching = _Index(roster), Matching()
    by_hand: dict[str, list[list[Person]]] = {}
    for id, key in chosen:
        if id not in submissions:
            raise UsageError(f"--match: there is no submission '{id}'. {suggest(id, submissions)}")
        people = index.by.get(("any", key.lstrip("#").lower()), [])
        if key and not people:
            raise UsageError(
                f"--match: nobody in {roster.table.path} has the id '{key}'. Check it."
            )
        if people[1:]:
            raise UsageError(
                f"--match: several rows have the id '{key}'. Use another, such as a login."
            )
        by_hand.setdefault(id, []).extend([people] if key else [])
    claims: dict[Person, list[str]] = defaultdict(list)
    involved: set[Person] = set()
    for id, who in submissions.items():
        options = by_hand[id] if id in by_hand else index.find(id, who)
        involved.update(person for people in options for person in people)
        if several := next((people for people in options if len(people) > 1), None):
            matching.ambiguous[id] = f"could be {' or '.join(p.label for p in several[:5])}"
            continue
        if not all(options):
            matching.unmatched.append(id)
        matching.owners[id] = list(dict.fromkeys(people[0] for people in options if people))
        for person in matching.owners[id]:
            claims[person].append(id)
    for person, ids in claims.items():
        for id in ids if len(ids) > 1 else ():
            matching.ambiguous[id] = f"is one of {len(ids)} submissions that match {person.label}"
            matching.owners.pop(id, None)
    matching.missing = [person for person in roster.people if person not in involved]
    return matching


def enrol(entries: list[Entry], roster: Roster) -> list[str]:
    """Add what the roster knows to each entry, or else a flag. Return who is missing."""
    matching = match({entry.id: entry.identity for entry in entries}, roster)
    for entry in entries:
        who, owners = entry.identity, matching.owners.get(entry.id, [])
        if entry.id in matching.ambiguous or entry.id in matching.unmatched:
            entry.flags.append("unmatched")
            entry.remarks.append(f"It {matching.ambiguous.get(entry.id, 'is not on the roster')}.")
        as_group = any(
            squash(person.group) == squash(who.get("name", "-")) != "" for person in owners
        )
        if len(owners) == 1 and "members" not in who and not as_group:
            who["name"] = owners[0].name or who.get("name", "")
        for person in owners[:1]:
            if person.group:
                who.setdefault("group", person.group)
            if person.time:
                who.setdefault("time", person.time)
    return [person.label for person in matching.missing]
