"""The list of pairs, and each pair side by side."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from grader.course.course import Course
from grader.course.sources import HANDED_OUT, Sources
from grader.model.files import digest, stamp_of, write_whole
from grader.model.plugins import code_hash
from grader.model.results import Pair, to_json
from grader.views.highlighting import highlighted
from grader.views.page import page
from grader.views.similarity.fingerprints import Span, fingerprints
from grader.views.similarity.found import Found, current_ids, hash_of_class, is_outdated
from grader.views.starter_lines import starter_lines

_ENOUGH = 0.5  # of a line's fingerprints that must be shared, or rare, for it to be marked so


class Line(NamedTuple):
    code: str  # HTML
    style: str  # "shared rare", "shared" or ""
    partner: str  # the element on the other side where the same code is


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
    return page(
        "pair.html",
        pair=pair,
        names=list(map(name, current_ids(pair, course))),
        sides=_sides(pair, set(found["common"]), course.folder.sources, mask),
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
        if old.name not in pairs:
            old.unlink()
    for name, pair in pairs.items():
        write_whole(folder / name, pair_page(pair, found, course, "index.html"))
    write_whole(folder / "pairs.json", as_json(found))
    write_whole(folder / "index.html", pairs_page(found, course, "pair-{}.html"))


def _sides(
    pair: Pair, common: set[int], kept: Sources, mask: Callable[[str], str]
) -> Iterator[list[tuple[str, list[Line]]]]:
    """Yield, for each of the two, its files with the lines that the other has too marked."""
    handed_out = kept.code(HANDED_OUT) or {}
    ignored = {mark for mark, _ in fingerprints(handed_out)}
    sources = [
        {
            name: text
            for name, text in (kept.code(hash) or {}).items()
            if text not in handed_out.values()
        }
        for hash in pair["hashes"]
    ]
    spans = [[one for one in fingerprints(files) if one[0] not in ignored] for files in sources]
    for side, files in enumerate(sources):
        theirs = dict(reversed(spans[1 - side]))
        their_files = {name: number for number, name in enumerate(sources[1 - side])}
        marks: dict[tuple[str, int], list[int]] = {}
        for mark, span in spans[side]:
            for line in set(span.lines):
                marks.setdefault((span.file, line), []).append(mark)
        shown = []
        for file, text in files.items():
            lines, given = [], starter_lines(file, text.split("\n"), handed_out)
            for number, code in enumerate(highlighted(file, text.rstrip(), mask), 1):
                every = marks.get((file, number), []) if number - 1 not in given else []
                shared = [mark for mark in every if mark in theirs]
                if not (code.strip() and shared and len(shared) >= _ENOUGH * len(every)):
                    lines.append(Line(code, "", ""))
                    continue
                rare = [mark for mark in shared if mark not in common]
                there: Span = theirs[(rare or shared)[-1]]  # which starts on this line
                style = "shared rare" if len(rare) >= _ENOUGH * len(shared) else "shared"
                lines.append(
                    Line(code, style, f"s{1 - side}-{their_files[there.file]}-{there.lines[0]}")
                )
            shown.append((mask(file), lines))
        yield shown
