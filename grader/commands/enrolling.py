"""Adds to a class that is being graded what its roster, and its term's, say of each student."""

from collections.abc import Iterable, Mapping

from grader.commands.owners import agreed_owners, matches_beside
from grader.commands.term_owners import add_ids_from, matches_due, roster_of
from grader.course.by_hand import read_matches
from grader.course.folder import Facts, Folder
from grader.course.logs import Logs
from grader.course.students import identities_of, matches_in
from grader.lms.gradebooks.candidates import Candidates
from grader.lms.gradebooks.matching import enrolment, identity_of, match
from grader.lms.gradebooks.owners import accounts_of, remembered
from grader.lms.gradebooks.roster import Roster
from grader.model.decisions import Decision
from grader.model.facts import Work
from grader.model.people import People
from grader.rubric.term import Term


def enrol(
    works: Mapping[str, Work], own: Roster | None, term: Term | None, folder: Folder, facts: Facts
) -> list[Decision]:
    """Enrol each work, and list who is missing. Return the term's matches, to be recorded."""
    of_term = term and roster_of(term)
    if not (roster := own or of_term):
        return []
    decisions = [*Logs(folder.logs).read(), *read_matches(folder.matches_file)]
    due = matches_due(term, of_term, works, decisions, facts["former"]) if term and of_term else []
    identities = identities_of(works)
    matches = matches_in([*decisions, *due], People(identities), facts["former"])
    accounts, candidates = accounts_of(identities), Candidates(roster, identities)
    earlier = remembered(accounts, matches_beside(folder)) if accounts else {}
    matching = match(candidates, {**earlier, **agreed_owners(matches, candidates)})
    for id, work in works.items():
        work["enrolment"] = enrolment(id, work["identity"], matching)
    if own and of_term:
        add_ids_from(of_term, works, matches, folder)
    header = facts["header"]
    header["missing"] = [person.label for person in matching.missing]
    header["absent"] = [identity_of(person) for person in matching.missing]
    header["warnings"] += [roster.encoding_warning] if roster.encoding_warning else []
    if granted := [person.extension for person in roster.people if person.extension]:
        facts["rubric"]["last_extension"] = max(granted)
    return due


def keep_times(works: Iterable[Work], earlier: Facts, facts: Facts) -> None:
    """Keep what only a worksheet that was given before has said: times, drafts and extensions."""
    if last := earlier["rubric"].get("last_extension"):
        facts["rubric"]["last_extension"] = last
    before = {facts["former"].get(work["id"]) or work["id"]: work for work in earlier["works"]}
    for work in works:
        old = before.get(work["id"])
        if not (old and (then := old.get("enrolment"))) or "time" in work["identity"]:
            continue
        kept = then["identity"].copy()
        if work["hash"] != old["hash"]:  # it has been handed in again since
            kept.pop("time", None)
        if "time" in kept or "extension" in kept:
            now = work["enrolment"]["identity"] if "enrolment" in work else work["identity"]
            who = kept | now
            who["keys"] = list(dict.fromkeys([*kept.get("keys", []), *now.get("keys", [])]))
            work["enrolment"] = {"identity": who, "flags": then["flags"]}
