"""The lists of students that a reviewer can go through."""

from collections import Counter
from collections.abc import Iterable

from grader.model.flags import AWAITING
from grader.model.results import Summary

EVERYONE, UNMARKED, FLAGGED = "all", "unmarked", "look"
MISTAKE, SECTION = "mistake:", "section:"  # each is followed by its name
_TITLES = {EVERYONE: "Everyone", UNMARKED: "Not yet marked", FLAGGED: "Needs a look"}


def queues_of(student: Summary) -> list[str]:
    """Return the queues that a student is in."""
    section = student["identity"].get("section")
    return [
        EVERYONE,
        *([UNMARKED] if AWAITING in student["flags"] else []),
        *([FLAGGED] if student["open_flags"] else []),
        *([f"{SECTION}{section}"] if section else []),
        *(f"{MISTAKE}{mistake}" for mistake in student["mistakes"]),
    ]


def menu(students: Iterable[Summary], current: str) -> list[tuple[str, str, int]]:
    """Return each queue with its title and length: sections, then mistakes by how common."""
    counts = Counter(queue for student in students for queue in queues_of(student))
    others = sorted(
        {*counts, current} - _TITLES.keys(),
        key=lambda name: (-counts[name], name) if name.startswith(MISTAKE) else (-1e9, name),
    )
    return [
        (name, _TITLES.get(name) or name[0].upper() + name[1:].replace(":", ": ", 1), counts[name])
        for name in (*_TITLES, *others)
    ]
