"""Compares the work in a results folder, with itself and with other work."""

from collections.abc import Mapping
from functools import partial

from grader.course.course import Course
from grader.course.sources import HANDED_OUT, Sources
from grader.model.errors import UsageError
from grader.model.people import fold
from grader.model.results import Identity
from grader.running.pool import local_pool
from grader.views.similarity.fingerprints import fingerprints
from grader.views.similarity.found import FORMAT, Found, hash_of_class
from grader.views.similarity.ranking import SHORTEST, Printed, Ranking

USUAL_TOP = 50
_BATCH = 10  # submissions in one task


def compare(course: Course, outside: Mapping[str, str], top: int | None, jobs: int) -> Found:
    """Return the likeliest pairs. `outside` has a hash for the name of each other work."""
    sources = course.folder.sources
    own = {work["id"]: course.works[work["id"]] for work in course.facts["works"]}
    if all(sources.code(work["hash"]) is None for work in own.values()):
        raise UsageError(f"{sources.path}: the students' code is not here. Grading again adds it.")
    hashes = sorted({*(work["hash"] for work in own.values()), *outside.values()})
    handed_out = frozenset(mark for mark, _ in fingerprints(sources.code(HANDED_OUT) or {}))
    task = partial(_prints_of, sources, handed_out)
    with local_pool(min(jobs, len(hashes) // (2 * _BATCH) + 1)) as (pool, _):
        prints = dict(zip(hashes, pool.map(task, hashes, chunksize=_BATCH), strict=True))
    works = [
        Printed(id, w["hash"], prints[w["hash"]], _team(w["identity"])) for id, w in own.items()
    ]
    works += [Printed(name, hash, prints[hash], outside=True) for name, hash in outside.items()]
    ranking = Ranking(works)
    pairs = ranking.best_pairs(top or USUAL_TOP, all_copies=not top)
    shared = {
        mark for pair in pairs for mark in prints[pair["hashes"][0]] & prints[pair["hashes"][1]]
    }
    return {
        "format": FORMAT,
        "pairs": pairs,
        "too_short": [id for id in own if 0 < len(prints[own[id]["hash"]]) < SHORTEST],
        "common": sorted(filter(ranking.is_common, shared)),
        "compared": hash_of_class(course),
    }


def _prints_of(sources: Sources, handed_out: frozenset[int], hash: str) -> frozenset[int]:
    return frozenset(mark for mark, _ in fingerprints(sources.code(hash) or {})) - handed_out


def _team(who: Identity) -> frozenset[str]:
    """Return a submission's group and owners. Older Moodles copy a group's work to each member."""
    emails = [who.get("email", ""), *(member["email"] for member in who.get("members", []))]
    group = f"group {who['group']}" if who.get("group") else ""
    own = f"{who.get('source')} {who['lms_id']}" if who.get("lms_id") else ""
    return frozenset(map(fold, filter(None, [group, own, *emails])))
