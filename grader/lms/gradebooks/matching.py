"""Says which people on a roster each submission belongs to. It never guesses."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from grader.lms.gradebooks.candidates import Candidates, squash
from grader.lms.gradebooks.roster import Person
from grader.model.facts import Enrolment
from grader.model.results import Identity

Chosen = Mapping[str, list[str]]  # submission -> the keys of its owners, as a person has said
_SECOND_TRY = re.compile(r"(.+?)(?:-\d\d?| ?\(\d+\)|[-_ ]+(?:copy|new|final|v?\d))", re.IGNORECASE)


@dataclass
class Matching:
    chosen: Chosen
    owners: dict[str, list[Person]] = field(default_factory=dict)  # by submission
    ambiguous: dict[str, str] = field(default_factory=dict)  # submission -> why
    unmatched: set[str] = field(default_factory=set)
    missing: list[Person] = field(default_factory=list)


def match(candidates: Candidates, chosen: Chosen) -> Matching:
    """Return who owns what."""
    matching = Matching(chosen)
    claims: dict[Person, list[str]] = defaultdict(list)
    involved: set[Person] = set()
    for id, who in candidates.submissions.items():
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
            matching.unmatched.add(id)
        matching.owners[id] = list(dict.fromkeys(people[0] for people in options if people))
        for person in matching.owners[id]:
            claims[person].append(id)
    for person, ids in claims.items():
        for id in ids if len(ids) > 1 else ():
            matching.ambiguous[id] = f"is one of {len(ids)} submissions that match {person.label}"
            matching.owners.pop(id, None)
    matching.missing = [
        p for p in candidates.roster.people if p not in involved and p not in claims
    ]
    return matching


def _owners_of_first_try(id: str, who: Identity, candidates: Candidates) -> list[Person]:
    """GitHub names a repository `user-1` if `user` is taken, and a file manager does likewise."""
    first = _SECOND_TRY.fullmatch(id)
    if not first or who.get("source", "git") != "git":
        return []
    as_first = who | {"lms_id": first[1]} if "lms_id" in who else who
    return [person for people in candidates.of(first[1], as_first) for person in people]


def enrolment(id: str, who: Identity, matching: Matching) -> Enrolment:
    """Return what the roster adds to a submission: who it is, or else a flag."""
    owners, known, flags = matching.owners.get(id, []), Identity(), []
    if id in matching.ambiguous or id in matching.unmatched:
        flags.append(("unmatched", f"It {matching.ambiguous.get(id, 'is not on the roster')}."))
    if any(person.draft for person in owners):
        flags.append(("draft", "No gradebook gets its score until this is settled."))
    if owners:
        known = _details(owners[0]) | who
        known["keys"] = [key for person in owners for key in person.keys.values()]
        known["names"] = [person.name for person in owners if person.name]
    as_group = any(squash(person.group) == squash(who.get("name", "-")) != "" for person in owners)
    if len(owners) == 1 and "members" not in who and not as_group:
        known["name"] = owners[0].name or who.get("name", "")
    return {"identity": known, "flags": flags}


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
