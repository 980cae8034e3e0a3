"""Gives each role to a definition, and tells the student of any doubt about the choice."""

import posixpath
from collections import Counter
from collections.abc import Iterable

from grader.languages.matching import BY_CONTENT, BY_NAME, Candidate, Definition, Matcher, is_near
from grader.model.flags import Flag
from grader.model.submission import Discovery, Role, Submission
from grader.model.text import one_line


def cast_roles(roles: Iterable[Role], matcher: Matcher, found: Discovery) -> dict[str, Candidate]:
    """Record a place for each role that has a candidate, and return those that were chosen."""
    chosen, repeated = {}, []
    for role in roles:
        candidates = matcher.candidates(role)
        repeated.append(len(candidates) > 1 and candidates[0].rank.ties_with(candidates[1].rank))
        if candidates:
            _cast(role, candidates, matcher, found)
            chosen[role.id] = candidates[0]
    if repeated and all(repeated):
        found.flags.append(Flag("several-works", " ".join(found.notes)))
    found.notes = list(dict.fromkeys(found.notes))
    return chosen


def why_no_source(submission: Submission, language: str, suffix: str) -> str | None:
    """Return why there is no code to look through, if that is so."""
    if submission.problems:
        return f"Not all that was handed in could be read: {submission.problems[0]}"
    if submission.files:
        return None
    if not submission.others:
        return "Nothing was handed in: there are no files."
    kinds = Counter(posixpath.splitext(name)[1].lower() or name for name in submission.others)
    listed = one_line(", ".join(kind for kind, _ in kinds.most_common(4)), 80)
    return f"There are no {language} files, only {listed}. Hand in your work as a {suffix} file."


def _label(definition: Definition, found: Discovery) -> str:
    place = definition.place
    return one_line(f"{place.name} ({found.where(place.file, place.line)})")


def _cast(role: Role, candidates: list[Candidate], matcher: Matcher, found: Discovery) -> None:
    best, *others = candidates
    chosen = best.definition
    found.places[role.id], label = chosen.place, _label(chosen, found)
    if best.rank.is_stub:
        found.stubs.append(role.id)
    if best.rank.how != BY_NAME:
        kinship = f"it is a {role.base}" if role.base else "it has the right methods"
        why = kinship if best.rank.how == BY_CONTENT else "its name is close"
        found.notes.append(f"{label} was graded as `{role.id}`, because {why}.")
    for other in others[:1]:
        rival = other.definition
        equal_claim = other.rank.how <= best.rank.how and rival.code != chosen.code
        if equal_claim and rival not in matcher.lineage(chosen):
            why = best.rank.reason_over(other.rank)
            found.notes.append(f"{label} was graded, not {_label(rival, found)}: {why}.")
            if not other.rank.is_stub:  # a stub left beside the real thing needs no second look
                found.flags.append(Flag("two-candidates", found.notes[-1]))
    methods = matcher.methods(chosen)
    for wanted in role.methods:
        near = [name for name in methods if name != wanted and is_near(name, wanted)]
        near = [name for name in near if len(name) < len(wanted) + 4]
        if near and not methods.get(wanted):
            found.missing_methods[role.id] = (
                f"{label} has a method `{one_line(near[0])}`, but it must be called "
                f"`{wanted}`. Rename it."
            )
    if role.methods and not set(role.methods) & set(methods) and chosen.parses:
        lack = f"{label} has no method `{role.methods[0]}`. Write one."
        known_bases = all(base == role.base or base in matcher.by_name for base in chosen.bases)
        if known_bases and f".{role.methods[0]} =" not in found.files[chosen.place.file]:
            found.missing_methods.setdefault(role.id, lack)
