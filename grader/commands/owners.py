"""Settles whose each submission is in a gradebook, asking where a person must say."""

from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import suppress

from grader.commands import console, options
from grader.course.course import Course
from grader.course.folder import Folder
from grader.course.logs import Logs
from grader.course.students import identities_of, owners_in, standing_matches
from grader.lms.gradebooks.candidates import Candidates
from grader.lms.gradebooks.fill import require_clear
from grader.lms.gradebooks.matching import Chosen, Matching, match
from grader.lms.gradebooks.owners import (
    accounts_of,
    as_decisions,
    as_known_to,
    by_name_alone,
    remembered,
    typed_matches,
)
from grader.lms.gradebooks.roster import Person, Roster
from grader.model.decisions import Decision
from grader.model.errors import UsageError
from grader.model.flags import NO_WORK

_HOW_TO_CORRECT = (
    'Correct one with --match "SUBMISSION=ID", or leave it out with --match "SUBMISSION=".'
)


def match_owners(course: Course, roster: Roster, given: Namespace) -> Matching:
    """Return who owns what. Each match that is made or confirmed here is kept as a decision."""
    identities = identities_of(course.works)
    candidates, accounts = Candidates(roster, identities), accounts_of(identities)

    def keep(chosen: Chosen) -> None:
        if chosen and course.folder.writable:
            author = options.author(given.author)
            course.decide(
                list(
                    as_decisions(chosen, author, course.works, course.matches, candidates, accounts)
                )
            )

    typed = typed_matches(given.match, course.people, candidates)
    keep(typed)
    chosen = already_chosen(course, course.matches, candidates, typed)
    open_ones = {id: account for id, account in accounts.items() if id not in chosen}
    earlier = remembered(open_ones, matches_beside(course.folder)) if open_ones else {}
    matching = match(candidates, {**chosen, **earlier})
    require_clear(matching, roster)
    by_name = by_name_alone(accounts, matching, candidates)
    confirmed = confirm(by_name, roster, given.confirm_names, _HOW_TO_CORRECT)
    still = {id: owners for id, owners in earlier.items() if id not in matching.unmatched}
    keep({**still, **confirmed})
    return matching


def already_chosen(
    course: Course, matches: Mapping[str, list[Decision]], candidates: Candidates, typed: Chosen
) -> dict[str, list[str]]:
    """Return the owners that people have named. What is typed now overrules their matches."""
    # Someone who handed in nothing is known only by a key.
    absent = (id for id, work in course.works.items() if work["hash"] == NO_WORK)
    chosen = {id: [id] for id in absent if course.works[id]["identity"].get("name") != id}
    for id in (id for id in matches if id not in typed):
        if (owners := owners_in(matches[id])) is None:
            each = " and ".join(f"{one['author']} says {one['owners']}" for one in matches[id])
            raise UsageError(f'Of whose {id} is, {each}. Settle that with --match "{id}=ID".')
        chosen[id] = as_known_to(candidates, matches[id][-1], owners)
    return {**chosen, **typed}


def agreed_owners(matches: Mapping[str, list[Decision]], candidates: Candidates) -> Chosen:
    """Return the owners of each submission whose matches agree."""
    held = ((id, own[-1], owners_in(own)) for id, own in matches.items())
    return {id: as_known_to(candidates, one, keys) for id, one, keys in held if keys is not None}


def matches_beside(folder: Folder) -> Iterator[Decision]:
    """Yield the matches that stand in the results folders next to this one."""
    with suppress(OSError):
        for path in sorted(folder.path.parent.iterdir()):
            with suppress(OSError, UsageError):  # it is someone else's, or a newer release's
                if path != folder.path and (other := Folder(path)).works_file.is_file():
                    yield from standing_matches(Logs(other.logs).read())


def confirm(by_name: dict[str, Person], roster: Roster, agreed: bool, advice: str) -> Chosen:
    """Return the matches by name alone, once a person has agreed to them."""
    if by_name and not agreed:
        _ask(by_name, roster, advice)
    return {id: [next(iter(one.keys.values()))] for id, one in by_name.items() if one.keys}


def _ask(by_name: dict[str, Person], roster: Roster, advice: str) -> None:
    lines = "".join(f"\n  {id} -> {person.label}" for id, person in by_name.items())
    text = (
        f"{roster.table.path}: these match by name alone, so the work of a student who has left "
        f"would go to their namesake:{lines}"
    )
    if console.interactive():
        console.warn(text)
        if console.answer("Are all of them right? [y/N] ") in ("y", "yes"):
            return
        text = ""
    raise UsageError(
        f"{text}\nNothing was written. If all are right, add --confirm-names. {advice} What you "
        "confirm is remembered for results folders beside this one."
    )
