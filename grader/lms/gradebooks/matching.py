"""Says which people on a roster each submission belongs to. It never guesses."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from grader.lms.gradebooks.candidates import Candidates, squash
from grader.lms.gradebooks.roster import Person, Roster
from grader.model.download import Entry
from grader.model.results import Identity

Chosen = Mapping[str, list[str]]  # submission -> the keys of its owners, as a person has said
_SECOND_TRY = re.compile(r"(.+?)(?:-\d\d?| ?\(\d+\)|[-_ ]+(?:copy|new|final|v?\d))", re.IGNORECASE)


@dataclass
class Matching:
    owners: dict[str, list[Person]] = field(default_factory=dict)  # by submission
    ambiguous: dict[str, str] = field(default_factory=dict)  # submission -> why
    unmatched: list[str] = field(default_factory=list)
    missing: list[Person] = field(default_factory=list)


def match(submissions: Mapping[str, Identity], roster: Roster, chosen: Chosen) -> Matching:
    """Return who owns what."""
    candidates, matching = Candidates(roster, submissions), Matching()
    claims: dict[Person, list[str]] = defaultdict(list)
    involved: set[Person] = set()
    for id, who in submissions.items():
        if id in chosen:
            options = [candidates.known_as(key) for key in chosen[id]]
        elif not any(options := candidates.of(id, who)):
            for person in _owners_of_first_try(id, who, candidates):
                matching.ambiguous[id] = f"may be a second try by {person.label}"
                claims[person].append(id)
        involved.update(person for people in options for person in people)
        if several := next((people for people in options if len(people) > 1), None):
            matching.ambiguous[id] = f"could be {' or '.join(p.label for p in several[:5])}"
        if id in matching.ambiguous:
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
    matching.missing = [p for p in roster.people if p not in involved and p not in claims]
    return matching


def _owners_of_first_try(id: str, who: Identity, candidates: Candidates) -> list[Person]:
    """GitHub names a repository `user-1` if `user` is taken, and a file manager does likewise."""
    first = _SECOND_TRY.fullmatch(id)
    if not first or who.get("source", "git") != "git":
        return []
    as_first = who | {"lms_id": first[1]} if "lms_id" in who else who
    return [person for people in candidates.of(first[1], as_first) for person in people]


def enrol(entries: list[Entry], roster: Roster, chosen: Chosen) -> list[Person]:
    """Add what the roster knows to each entry, or else a flag. Return who is missing."""
    matching = match({entry.id: entry.identity for entry in entries}, roster, chosen)
    for entry in entries:
        who, owners = entry.identity, matching.owners.get(entry.id, [])
        if entry.id in matching.ambiguous or entry.id in matching.unmatched:
            entry.flag(
                "unmatched", f"It {matching.ambiguous.get(entry.id, 'is not on the roster')}."
            )
        if any(person.draft for person in owners):
            entry.flag("draft", "No gradebook gets its score until this is settled.")
        as_group = any(
            squash(person.group) == squash(who.get("name", "-")) != "" for person in owners
        )
        if len(owners) == 1 and "members" not in who and not as_group:
            who["name"] = owners[0].name or who.get("name", "")
        if owners:
            who["keys"] = [key for person in owners for key in person.keys.values()]
            entry.identity = _details(owners[0]) | who
    return matching.missing


def identity_of(person: Person) -> Identity:
    """Return what the roster knows of someone who has handed in nothing."""
    keys = sorted(person.keys.values(), key=lambda key: "@" not in key) or [person.name]
    return _details(person) | {"name": person.name, "keys": keys}


def _details(person: Person) -> Identity:
    known: Identity = {}
    if person.group:
        known["group"] = person.group
    if person.section:
        known["section"] = person.section
    if person.extension:
        known["extension"] = person.extension
    if person.time:
        known["time"] = person.time
    return known
