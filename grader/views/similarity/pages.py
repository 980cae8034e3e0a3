"""The list of pairs, and each pair side by side."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from grader.course.course import Course
from grader.course.sources import HANDED_OUT, Sources
from grader.model.files import digest, stamp_of, write_whole
from grader.model.plugins import code_hash
from grader.model.results import Pair, to_json
from grader.views.highlighting import highlighted
from grader.views.page import page
from grader.views.similarity.fingerprints import fingerprints
from grader.views.similarity.found import Found, current_ids, hash_of_class, is_outdated
from grader.views.starter_lines import starter_lines

_ENOUGH = 0.5  # of a line's fingerprints that must be shared, or rare, for it to be marked so


class Line(NamedTuple):
    code: str  # HTML
    style: str  # "shared rare", "shared" or ""
    partner: str  # the element on the other side where the same code is


class _Side(NamedTuple):
    files: list[tuple[str, list[tuple[str, list[int]]]]]  # each line's HTML and fingerprints
    places: dict[int, str]  # of each fingerprint: the numbers of its file and its first line


def as_json(found: Found) -> str:
    """Return what `similar --format json` prints."""
    return to_json(
        {"format": found["format"], "pairs": found["pairs"], "too_short": found["too_short"]}
    )


def pairs_page(found: Found, course: Course, link: str, name: Callable[[str], str] = str) -> str:
    """Return the list. In `link`, {} stands for a pair's rank."""
    rows = [
        (pair, map(name, current_ids(pair, course)), link.format(rank), is_outdated(pair, course))
        for rank, pair in enumerate(found["pairs"], 1)
    ]
    changed = found["compared"] != hash_of_class(course)
    return page("pairs.html", title=course.header["title"], rows=rows, changed=changed)


def pair_page(
    pair: Pair,
    found: Found,
    course: Course,
    back: str,
    name: Callable[[str], str] = str,
    mask: Callable[[str], str] = str,
) -> str:
    """Return the two side by side. `mask` hides names in their code."""
    sides = [_side(course.folder.sources, hash, mask) for hash in pair["hashes"]]
    return page(
        "pair.html",
        pair=pair,
        names=list(map(name, current_ids(pair, course))),
        sides=[
            list(_marked(sides[side], sides[1 - side], 1 - side, set(found["common"])))
            for side in (0, 1)
        ],
        outdated=is_outdated(pair, course),
        back=back,
    )


def pages_stamp(found: Found, course: Course) -> str:
    """Return a hash of all that the pages are made from."""
    now = [(current_ids(pair, course), is_outdated(pair, course)) for pair in found["pairs"]]
    changed = found["compared"] != hash_of_class(course)
    return digest(code_hash(), repr((stamp_of(course.folder.similar_file), now, changed)))


def write_pages(found: Found, course: Course, folder: Path) -> None:
    """Write every page, with the list last."""
    pairs = {f"pair-{rank}.html": pair for rank, pair in enumerate(found["pairs"], 1)}
    for old in folder.glob("pair-*.html"):
        if old.name not in pairs and b'<div class="sides">' in old.read_bytes():  # one of ours
            old.unlink()
    for name, pair in pairs.items():
        write_whole(folder / name, pair_page(pair, found, course, "index.html"))
    write_whole(folder / "pairs.json", as_json(found))
    write_whole(folder / "index.html", pairs_page(found, course, "pair-{}.html"))


@lru_cache(maxsize=32)  # one work is often in many pairs
def _side(kept: Sources, hash: str, mask: Callable[[str], str]) -> _Side:
    handed_out, code = kept.code(HANDED_OUT) or {}, kept.code(hash) or {}
    ignored = {mark for mark, _ in fingerprints(handed_out)}
    files = {name: text for name, text in code.items() if text not in handed_out.values()}
    numbers, side = {name: number for number, name in enumerate(files)}, _Side([], {})
    marks: dict[tuple[str, int], list[int]] = {}
    for mark, span in fingerprints(files):
        if mark not in ignored:
            side.places.setdefault(mark, f"{numbers[span.file]}-{span.lines[0]}")
            for line in set(span.lines):
                marks.setdefault((span.file, line - 1), []).append(mark)
    for name, text in files.items():
        given = starter_lines(name, text.split("\n"), handed_out)
        lines = enumerate(highlighted(name, text.rstrip(), mask))
        own: list[tuple[str, list[int]]] = [
            (html, [] if at in given else marks.get((name, at), [])) for at, html in lines
        ]
        side.files.append((mask(name), own))
    return side


def _marked(
    own: _Side, other: _Side, other_number: int, common: set[int]
) -> Iterator[tuple[str, list[Line]]]:
    """Yield each file, with the lines that the other has too marked."""

    def line(html: str, marks: list[int]) -> Line:
        shared = [mark for mark in marks if mark in other.places]
        if not shared or len(shared) < _ENOUGH * len(marks):
            return Line(html, "", "")
        rare = [mark for mark in shared if mark not in common]
        style = "shared rare" if len(rare) >= _ENOUGH * len(shared) else "shared"
        return Line(html, style, f"s{other_number}-{other.places[(rare or shared)[-1]]}")

    for name, lines in own.files:
        yield name, [line(*one) for one in lines]
