"""Compares the work in a results folder, and lays a pair out side by side."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from grader.course.folder import HANDED_OUT, Store
from grader.model.errors import UsageError
from grader.model.people import fold
from grader.model.results import Summary
from grader.running.pool import local_pool
from grader.views.highlighting import highlighted
from grader.views.review.ledger import Ledger
from grader.views.similarity.fingerprints import Span, fingerprints
from grader.views.similarity.ranking import Pair, Work, ranked_pairs
from grader.views.starter_lines import starter_lines

NO_SOURCE = "These results do not hold the students' code. Grading again adds it."
_BATCH = 50  # submissions in one task
_ENOUGH = 0.5  # of a line's fingerprints that must be shared for it to be marked


class Line(NamedTuple):
    code: str  # HTML
    shared: bool
    partner: str  # the element on the other side where the same code is


def pairs_file(store: Store) -> Path:
    return store.folder / "similar" / "pairs.json"


def compare(ledger: Ledger, outside: Mapping[str, str], jobs: int) -> tuple[list[Pair], list[Work]]:
    """Return the pairs and what they were made from. `outside` has a hash for each other name."""
    store = ledger.store
    if (handed_out := store.source(HANDED_OUT)) is None:
        raise UsageError(f"{store.folder}: {NO_SOURCE}")
    hashes = sorted({*(one["hash"] for one in ledger.students.values()), *outside.values()})
    task = partial(_prints_of, store, frozenset(mark for mark, _ in fingerprints(handed_out)))
    with local_pool(min(jobs, len(hashes) // _BATCH + 1)) as (pool, _):
        prints = dict(zip(hashes, pool.map(task, hashes, chunksize=_BATCH), strict=True))
    works = [Work(id, s["hash"], prints[s["hash"]], _team(s)) for id, s in ledger.students.items()]
    works += [Work(name, hash, prints[hash], outside=True) for name, hash in outside.items()]
    return ranked_pairs(works), works


def _prints_of(store: Store, handed_out: frozenset[int], hash: str) -> frozenset[int]:
    return frozenset(mark for mark, _ in fingerprints(store.source(hash) or {})) - handed_out


def _team(student: Summary) -> frozenset[str]:
    """Return a submission's group and owners. Older Moodles copy a group's work to each member."""
    who = student["identity"]
    emails = [who.get("email", ""), *(member["email"] for member in who.get("members", []))]
    group = f"group {who['group']}" if who.get("group") else ""
    own = f"{who.get('source')} {who['lms_id']}" if who.get("lms_id") else ""
    return frozenset(map(fold, filter(None, [group, own, *emails])))


def side_by_side(
    pair: Pair, store: Store, mask: Callable[[str], str] = str
) -> Iterator[list[tuple[str, list[Line]]]]:
    """Yield, for each of the two, its files with the lines that the other has too marked."""
    handed_out = store.source(HANDED_OUT) or {}
    ignored = {mark for mark, _ in fingerprints(handed_out)}
    sources = [
        {
            name: text
            for name, text in (store.source(hash) or {}).items()
            if text not in handed_out.values()
        }
        for hash in pair["hashes"]
    ]
    spans = [[one for one in fingerprints(files) if one[0] not in ignored] for files in sources]
    for side, files in enumerate(sources):
        theirs, their_files = dict(reversed(spans[1 - side])), list(sources[1 - side])
        found: dict[tuple[str, int], list[Span | None]] = {}
        for mark, span in spans[side]:
            for line in range(span.first, span.last + 1):
                found.setdefault((span.file, line), []).append(theirs.get(mark))
        shown = []
        for file in files:
            lines, given = [], starter_lines(file, files[file].split("\n"), handed_out)
            for number, code in enumerate(highlighted(file, files[file].rstrip(), mask), 1):
                every = [] if number - 1 in given else found.get((file, number), [])
                hits = [span for span in every if span]
                shared = bool(code.strip() and hits) and len(hits) >= _ENOUGH * len(every)
                partner = ""
                if shared:
                    there = hits[-1]  # which starts on this line
                    partner = f"s{1 - side}-{their_files.index(there.file)}-{there.first}"
                lines.append(Line(code, shared, partner))
            shown.append((mask(file), lines))
        yield shown
