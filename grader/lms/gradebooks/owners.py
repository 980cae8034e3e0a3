"""Whose each submission is in a gradebook, where a person has to say so."""

import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from grader.lms.gradebooks.candidates import Candidates
from grader.lms.gradebooks.matching import Chosen, Matching
from grader.lms.gradebooks.roster import Person
from grader.lms.system import systems
from grader.model.decisions import Change, Decision, made
from grader.model.errors import UsageError
from grader.model.facts import Work
from grader.model.people import People
from grader.model.results import Identity


def typed_matches(
    pairs: Iterable[tuple[str, str]], people: People, candidates: Candidates
) -> Chosen:
    """Return what `--match` says, after making sure that each side names just one."""
    chosen: dict[str, list[str]] = {}
    path = candidates.roster.table.path
    for name, key in pairs:
        if len(people.find(name)) != 1:
            raise UsageError(f"--match: {people.problem(name)}")
        if key and not candidates.known_as(key):
            raise UsageError(f"--match: nobody in {path} has the id '{key}'. Check it.")
        if key and candidates.known_as(key)[1:]:
            raise UsageError(f"--match: several rows have the id '{key}'. Use a login or an email.")
        chosen.setdefault(people.one(name), []).extend([key] if key else [])
    return chosen


def by_any_key(candidates: Candidates, keys: Sequence[str], count: int) -> list[str] | None:
    """Return a key that this roster has for each of so many people, whom another has named."""
    known = {key: people[0] for key in keys if len(people := candidates.known_as(key)) == 1}
    one_each = list({person: key for key, person in known.items()}.values())
    return one_each if len(one_each) == count else None


def as_known_to(candidates: Candidates, match: Decision, owners: list[str]) -> list[str]:
    """Return a match's owners. It may have been made on a roster with other sorts of id."""
    if all(map(candidates.known_as, owners)):
        return owners
    return by_any_key(candidates, match.get("keys", []), len(owners)) or owners


def accounts_of(identities: Mapping[str, Identity]) -> dict[str, str]:
    """Return the LMS's lasting id of each student whose work it ties to no id in its gradebook."""
    readers = {name: system.account for name, system in systems().items() if system.account}
    accounts = {
        id: f"{who['source']} {readers[who['source']](who)}"
        for id, who in identities.items()
        if who.get("source") in readers
    }
    holders = Counter(accounts.values())
    return {id: account if holders[account] == 1 else "" for id, account in accounts.items()}


def remembered(accounts: Mapping[str, str], elsewhere: Iterable[Decision]) -> Chosen:
    """Return the owners that people have given the same accounts in other assignments."""
    latest = sorted(elsewhere, key=lambda one: one["time"])
    owners = {one["account"]: one["owners"] for one in latest if one.get("account")}
    return {id: owners[account] for id, account in accounts.items() if account in owners}


def by_name_alone(
    accounts: Mapping[str, str], matching: Matching, candidates: Candidates
) -> dict[str, Person]:
    """Return the matches that must be confirmed: a namesake's row would look just the same."""
    return {
        id: owners[0]
        for id, owners in matching.owners.items()
        if id in accounts and id not in matching.chosen and len(owners) == 1
        if not candidates.shares_an_id(id, owners[0])
    }


def as_decisions(
    chosen: Chosen,
    author: str,
    works: Mapping[str, Work],
    earlier: Mapping[str, Sequence[Decision]],
    candidates: Candidates,
    accounts: Mapping[str, str],
) -> Iterator[Decision]:
    """Yield a decision for each match, in place of any earlier ones of that submission."""
    for id, owners in chosen.items():
        people = [person for key in owners for person in candidates.known_as(key)]
        change: Change = {
            "kind": "match",
            "owners": owners,
            "keys": [key for person in people for key in person.keys.values()] or owners,
            "replaces": [one["id"] for one in earlier.get(id, [])],
        }
        if accounts.get(id) and len(owners) == 1:
            change["account"] = accounts[id]
        yield made(secrets.token_hex(8), author, id, works[id]["hash"], change)
