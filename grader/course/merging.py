"""Joins a download to the class that is in the folder already."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from grader.course.folder import Facts
from grader.course.students import numbered
from grader.model.facts import Work
from grader.model.files import digest
from grader.model.people import fold


class Merged(NamedTuple):
    kept: list[Work]  # earlier work of those who are not in the download
    numbers: dict[str, int]
    former: dict[str, str | None]


def merge(
    new: Sequence[Work], earlier: Facts | None, numbers: Mapping[str, int], prune: bool
) -> Merged:
    """Return who is kept. A student keeps their number, also under a new name."""
    by_sign: dict[object, list[str]] = {}
    for work in new:
        for sign in {*_signs(work), *_emails(work)}:
            by_sign.setdefault(sign, []).append(work["id"])
    ids, numbers = {work["id"] for work in new}, dict(numbers)
    kept, former = [], dict(earlier["former"] if earlier else {})
    for work in earlier["works"] if earlier else ():
        if (id := work["id"]) in ids:
            continue
        same = next((by_sign[sign] for sign in _signs(work) if len(by_sign.get(sign, ())) == 1), [])
        if not same and _emails(work) and all(email in by_sign for email in _emails(work)):
            same = sorted({other for email in _emails(work) for other in by_sign[email]})
        if len(same) == 1:
            former = {old: same[0] if now == id else now for old, now in former.items()}
            former[id] = same[0]
            if same[0] not in numbers:
                numbers[same[0]] = numbers.pop(id)
        elif same or prune:  # a team that has split up has handed in anew, as others
            former[id] = None
        else:
            kept.append(work.copy())  # which may be enrolled anew
    former = {old: now for old, now in former.items() if old not in ids}
    return Merged(kept, numbered(sorted(ids, key=digest), numbers), former)


def _signs(work: Work) -> Iterator[object]:
    """Yield what shows two works to be one student's. Students type their ids into Gradescope."""
    who = work["identity"]
    yield "id", fold(work["id"])
    if who.get("lms_id") and who.get("source") != "gradescope":
        yield who.get("source"), who["lms_id"]


def _emails(work: Work) -> list[str]:
    who = work["identity"]
    emails = [member["email"] for member in who.get("members", [])] or [who.get("email", "")]
    return list(map(fold, emails)) if all(emails) else []
