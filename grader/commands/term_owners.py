"""Says who on a term's roster owns each submission, whichever ids its download had."""

import secrets
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.commands.owners import agreed_owners, already_chosen, confirm, matches_beside
from grader.course.course import Course
from grader.course.folder import Folder
from grader.course.students import as_enrolled, identities_of, matches_in
from grader.lms.gradebooks.candidates import Candidates
from grader.lms.gradebooks.matching import Chosen, Matching, match
from grader.lms.gradebooks.owners import (
    accounts_of,
    as_decisions,
    by_any_key,
    by_name_alone,
    remembered,
)
from grader.lms.gradebooks.roster import Person, Roster, read_roster
from grader.model.decisions import TERM, Decision, made
from grader.model.errors import UsageError, suggest
from grader.model.facts import Work
from grader.model.node import Node
from grader.model.people import People
from grader.model.text import one_line
from grader.rubric.term import Term

_MOST_LISTED = 20


class Owners(NamedTuple):
    of: dict[str, list[Person]]  # by submission
    due: list[Decision]  # that record the course file's matches, and the names that were confirmed


def roster_of(term: Term) -> Roster:
    """Return the term's roster."""
    if not term.roster.path().is_file():
        raise term.roster.error(f"there is no file {term.roster.path()}. Check the path.")
    return read_roster(term.roster.path())


def person_called(name: str, node: Node | None, candidates: Candidates) -> Person:
    """Return the one on the roster whom a file names there, or else the command line does."""
    roster, people = candidates.roster, candidates.known_as(name)
    error = node.error if node else UsageError
    if people[1:]:
        raise error(
            f"several rows of {roster.table.path} have this id. Remove one, or use another."
        )
    if not people:
        keys = [key for person in roster.people for key in person.keys.values()]
        advice = suggest(name, keys) if len(keys) > 10 else "Check it, or add them to the roster."
        raise error(f"nobody in {roster.table.path} has the id '{one_line(name)}'. {advice}")
    return people[0]


def matches_due(
    term: Term,
    roster: Roster,
    works: Mapping[str, Work],
    decisions: Sequence[Decision],
    former: Mapping[str, str | None],
) -> list[Decision]:
    """Return the decisions that bring a folder into line with the course file's matches.

    A match that a person has made in the folder itself stands.
    """
    people = People({id: work["identity"] for id, work in works.items()})
    candidates, held = Candidates(roster, {}), matches_in(decisions, people, former)
    wanted: dict[str, list[str]] = {}
    for name, node in term.matches.items():
        keys = [one.text() for one in node.sequence() if person_called(one.text(), one, candidates)]
        if people.find(name)[1:]:
            raise node.error(people.problem(name))
        wanted |= dict.fromkeys(people.find(name), keys)
    for id, matches in held.items():
        if any(one["author"] != TERM for one in matches):
            wanted.pop(id, None)
    ours = {id: [one for one in held[id] if _is_copied(one)] for id in held}
    changed = {
        id: keys
        for id, keys in wanted.items()
        if [one["owners"] for one in held.get(id, [])] != [keys]
    }
    due = list(as_decisions(changed, TERM, works, held, candidates, {}))
    for id in (id for id in ours if ours[id] and id not in wanted):
        removal = {"kind": "remove", "replaces": [one["id"] for one in ours[id]]}
        due.append(made(secrets.token_hex(8), TERM, id, "", removal))
    return due


def _is_copied(match: Decision) -> bool:
    """One that has an account was confirmed by name, and is not in the course file."""
    return match["author"] == TERM and "account" not in match


def add_ids_from(
    roster: Roster, works: Mapping[str, Work], matches: Mapping[str, list[Decision]], folder: Folder
) -> None:
    """Let the term's ids name the owners of works that were enrolled by another roster."""
    candidates = Candidates(roster, identities_of(works))
    matching = _match(candidates, works, agreed_owners(matches, candidates), folder)
    for id, people in matching.owners.items():
        who = works[id]["enrolment"]["identity"]
        if keys := [key for person in people for key in person.keys.values()]:
            who["keys"] = list(dict.fromkeys([*who.get("keys", []), *keys]))


def _match(
    candidates: Candidates, enrolled: Mapping[str, Work], chosen: Chosen, folder: Folder
) -> Matching:
    """Match by what people have said, then by ids from the folder's own roster, then as usual."""
    accounts, known = accounts_of(candidates.submissions), {}
    for id, work in enrolled.items():
        said = work.get("enrolment")
        if said and id not in accounts and "unmatched" not in dict(said["flags"]):
            count = len(said["identity"].get("names", [])) or 1
            if keys := by_any_key(candidates, said["identity"].get("keys", []), count):
                known[id] = keys
    earlier = remembered(accounts, matches_beside(folder)) if accounts else {}
    return match(candidates, {**known, **earlier, **chosen})


def owners_in_term(term: Term, roster: Roster, course: Course, names_agreed: bool) -> Owners:
    """Return who owns what in one folder. Refuse if that is in any doubt. Nothing is written."""
    works = {work["id"]: work for work in course.facts["works"]}
    due = matches_due(term, roster, works, course.all, course.facts["former"])
    enrolled = identities_of({id: as_enrolled(work) for id, work in works.items()})
    matches = matches_in([*course.all, *due], People(enrolled), course.facts["former"])
    candidates = Candidates(roster, identities_of(course.works) | identities_of(works))
    accounts = accounts_of(candidates.submissions)
    chosen = already_chosen(course, matches, candidates, {})
    # Ids that came from a match must go when that is taken back.
    once_matched = {id for id in works for one in course.decisions.get(id, ()) if "owners" in one}
    never_matched = {id: work for id, work in works.items() if id not in once_matched}
    matching = _match(candidates, never_matched, chosen, course.folder)
    advice = (
        f"Under `matches:` in {term.path}, write `SUBMISSION: ID`, or `SUBMISSION: []` to leave "
        "one out. It is simplest to keep those who have left on the roster."
    )
    unclear = {
        id: "has a member who is not on it, so list the others"
        if matching.owners[id]
        else "is not on it"
        for id in sorted(matching.unmatched)
    }
    unclear |= matching.ambiguous
    if unclear:
        lines = [f"\n  {one_line(id)} {why}" for id, why in unclear.items()]
        rest = [f"\n  and {len(lines) - _MOST_LISTED} more"] if lines[_MOST_LISTED:] else []
        raise UsageError(
            f"{course.folder.path}: nothing was changed, because not all of its work matches one "
            f"student in {roster.table.path}:{''.join(lines[:_MOST_LISTED] + rest)}\n{advice}"
        )
    confirmed = confirm(by_name_alone(accounts, matching, candidates), roster, names_agreed, advice)
    lasting = {id: keys for id, keys in confirmed.items() if accounts[id]}
    return Owners(
        matching.owners, [*due, *as_decisions(lasting, TERM, works, {}, candidates, accounts)]
    )
