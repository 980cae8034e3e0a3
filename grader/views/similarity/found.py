"""What `similar` has found. It is kept with the facts, since it is slow to work out."""

from typing import TypedDict

from grader.course.course import Course
from grader.course.folder import Folder
from grader.model.files import digest, read_json
from grader.model.results import Pair

FORMAT = 1


class Found(TypedDict):
    format: int
    pairs: list[Pair]
    too_short: list[str]  # ids
    common: list[int]  # the fingerprints that those pairs share with many in the class
    compared: str  # a hash of the work that was in the class


def read_found(folder: Folder) -> Found | None:
    """Return what the last comparison found, if there was one."""
    found: Found = read_json(folder.similar_file)
    return found if isinstance(found, dict) and Found.__required_keys__ <= found.keys() else None


def hash_of_class(course: Course) -> str:
    """Return a hash of all the work in the class."""
    return digest(*sorted(work["hash"] for work in course.facts["works"]))[:16]


def current_ids(pair: Pair, course: Course) -> list[str]:
    """Return the ids that the two have now."""
    return [course.facts["former"].get(id) or id for id in pair["students"]]


def is_outdated(pair: Pair, course: Course) -> bool:
    """Return whether one of the two has handed in other work since, or has left the class."""
    return any(
        course.works[id]["hash"] != hash if id in course.works else id in course.facts["former"]
        for id, hash in zip(current_ids(pair, course), pair["hashes"], strict=True)
    )
