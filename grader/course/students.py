"""What the roster, people's matches and the rest of the class add to a stored work."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from grader.model.decisions import Decision, standing
from grader.model.facts import Work
from grader.model.opinions import not_overruled
from grader.model.people import People, fold
from grader.model.results import Header, Identity

_MOST_NAMED = 5


def absent_in(header: Header) -> dict[str, Identity]:
    """Return those on the roster who have handed in nothing, each by their first id."""
    return {one["keys"][0]: one for one in header["absent"]}


def identities_of(works: Mapping[str, Work]) -> dict[str, Identity]:
    """Return each work's identity, by id."""
    return {id: work["identity"] for id, work in works.items()}


def standing_matches(decisions: Sequence[Decision]) -> list[Decision]:
    """Return the matches that have been neither removed nor replaced."""
    return not_overruled([one for one in standing(decisions) if one["kind"] == "match"])


def matches_in(
    decisions: Sequence[Decision], people: People, former: Mapping[str, str | None]
) -> dict[str, list[Decision]]:
    """Return the matches that stand, under the ids that the submissions have now."""
    matches: dict[str, list[Decision]] = {}
    for one in standing_matches(decisions):
        if len(ids := people.find(former.get(one["student"]) or one["student"])) == 1:
            matches.setdefault(ids[0], []).append(one)
    return matches


def owners_in(matches: Sequence[Decision]) -> list[str] | None:
    """Return the ids of a submission's owners, if there are matches of it and they agree."""
    agree = len({frozenset(map(fold, one["owners"])) for one in matches}) == 1
    return matches[-1]["owners"] if agree else None


def as_enrolled(stored: Work) -> Work:
    """Return a copy that has what the roster says of it."""
    work = stored.copy()
    enrolment = work.pop("enrolment", {"identity": {}, "flags": []})
    work["identity"] = work["identity"] | enrolment["identity"]
    work["flags"] = [*work["flags"], *enrolment["flags"]]
    work["remarks"] = [*work["remarks"], *(reason for _, reason in enrolment["flags"])]
    return work


def as_matched(enrolled: Work, matches: Sequence[Decision]) -> Work:
    """Return it with the ids of the owners that people have named, if they agree."""
    if (owners := owners_in(matches)) is None:
        return enrolled
    work = enrolled.copy()
    keys = [*work["identity"].get("keys", []), *map(fold, matches[-1].get("keys", owners))]
    work["identity"] = work["identity"] | {"keys": list(dict.fromkeys(keys))}
    answered = [reason for flag, reason in work["flags"] if flag == "unmatched"]
    work["flags"] = [(flag, reason) for flag, reason in work["flags"] if flag != "unmatched"]
    work["remarks"] = [remark for remark in work["remarks"] if remark not in answered]
    return work


def numbered(ids: Iterable[str], numbers: Mapping[str, int]) -> dict[str, int]:
    """Return the numbers, with the next ones for those of the ids that have none."""
    new = (id for id in ids if id not in numbers)
    return {**numbers, **{id: n for n, id in enumerate(new, max(numbers.values(), default=0) + 1)}}


def flag_copies(works: Mapping[str, Work]) -> None:
    """Flag each work that is the starter, or the same as another team's."""
    authors: dict[str | None, list[str]] = defaultdict(list)
    teams: dict[str | None, set[str]] = defaultdict(set)
    for id, work in works.items():
        authors[work.get("own_code", "")].append(id)
        teams[work.get("own_code", "")].add(work["identity"].get("group") or id)
    for id, work in works.items():
        if (code := work.get("own_code", "")) is None:
            work["flags"].append(("starter", ""))
        elif code and len(teams[code]) > 1:
            others = [other for other in authors[code][: _MOST_NAMED + 1] if other != id][
                :_MOST_NAMED
            ]
            rest = len(authors[code]) - 1 - len(others)
            more = f" and {rest} more" if rest else ""
            work["remarks"].append(f"The code is identical to that of {', '.join(others)}{more}.")
            work["flags"].append(("identical", work["remarks"][-1]))
