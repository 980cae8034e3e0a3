"""Works out a term's late days, folder by folder, and what each folder must be told of them."""

import secrets
from collections.abc import Mapping, Sequence

from grader.commands.dates import path_from, with_todays_dates
from grader.commands.term_owners import owners_in_term, person_called, roster_of
from grader.course.course import Course, read_course
from grader.lms.gradebooks.candidates import Candidates
from grader.lms.gradebooks.roster import Person, Roster
from grader.model.decisions import TERM, Change, Decision, made, standing
from grader.model.errors import UsageError
from grader.model.flags import NO_WORK
from grader.model.lateness import late_days_in
from grader.model.text import listed, typed
from grader.rubric.term import Term, read_term
from grader.views.index import Index
from grader.views.term import Standing

Standings = dict[Person, Standing]


def at_the_start(term: Term, roster: Roster) -> Standings:
    """Return each student with all of their late days."""
    candidates, extra = Candidates(roster, {}), dict[Person, int]()
    for name, days in term.extra.items():
        if (person := person_called(name, days, candidates)) in extra:
            raise days.error(f"{person.label} is named twice. Remove one.")
        extra[person] = days.integer(0, 1000)
    return {one: Standing(one, term.total + extra.get(one, 0)) for one in roster.people}


def by_deadline(courses: Sequence[Course]) -> list[Course]:
    """Return them in that order. One that has no deadline keeps its place in the list."""
    deadlines = [(one.late.deadline, at) for at, one in enumerate(courses) if one.late]
    dated = (courses[at] for _, at in sorted(deadlines))
    return [next(dated) if course.late else course for course in courses]


def spend(
    term: Term, course: Course, owners: Mapping[str, list[Person]], standings: Standings
) -> dict[str, Change]:
    """Take the days for one assignment from the standings. Return what to record of each work."""
    has_days = any(one.days for one in standings.values())
    if not (course.late and (has_days or course.late.has_free_days)):  # or it once had some
        return {}
    changes: dict[str, Change] = {}
    path = path_from(course.folder, term.path)
    for id, work in Index(course).summaries().items():
        if work["hash"] == NO_WORK:
            continue
        members = [standings[person] for person in owners.get(id, [])]
        days = min(work["days_late"], term.each, *([one.days_left for one in members] or [0]))
        for member in members:
            member.days_left -= days
        balances = [
            {"name": one.person.name or one.id, "left": one.days_left, "total": one.days}
            for one in members
        ]
        counts = {"late": work["days_late"], "days": days, "balances": balances}
        changes[id] = {"kind": "late-days", "course": path, **counts}
    return changes


def not_yet_recorded(course: Course, changes: Mapping[str, Change]) -> list[Decision]:
    """Return a decision for each of these that the folder does not say already."""
    due = []
    for id, change in changes.items():
        held = late_days_in(course.standing(id))
        if not (len(held) == 1 and change.items() <= held[0].items()):
            change = change | {"replaces": [one["id"] for one in held]}
            due.append(made(secrets.token_hex(8), TERM, id, course.works[id]["hash"], change))
    return due


def require_up_to_date(course: Course) -> None:
    """Refuse to send out scores that `term` would move, as after an extension in another folder."""
    recorded = late_days_in(standing(course.all))
    path = recorded and (course.folder.path.resolve() / recorded[-1]["course"]).resolve()
    if not (path and path.is_file()):
        return
    term = read_term(path)
    folders = [node.path().resolve() for node in term.folders]
    if (own := course.folder.path.resolve()) not in folders:
        return
    refusal = f"{course.folder.path}: nothing was written, because"
    fix = f"First run: maze-grader term {typed(str(path))}"
    if with_todays_dates(course, term) is not course:
        raise UsageError(f"{refusal} the assignment's dates have changed. {fix}")
    standings = at_the_start(term, roster := roster_of(term))
    graded = [course if one == own else read_course(one) for one in folders if one.is_dir()]
    for one in by_deadline([with_todays_dates(one, term) for one in graded]):
        changes = spend(term, one, owners_in_term(term, roster, one, True).of, standings)
        if one is course:
            break
    spent = {id: one["days"] for id in changes for one in late_days_in(course.standing(id))}
    if moved := [id for id, change in changes.items() if change["days"] != spent.get(id, 0)]:
        raise UsageError(f"{refusal} late days are out of date for {listed(moved, 5)}. {fix}")
