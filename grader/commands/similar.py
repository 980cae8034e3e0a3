"""Ranks pairs of submissions by the rare code that they share. It changes no score."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from grader.commands import console, options
from grader.course.folder import Store
from grader.lms.downloads.other_work import read_loosely
from grader.model.errors import UsageError
from grader.model.files import write_whole
from grader.model.results import to_json
from grader.model.submission import Submission
from grader.model.text import one_line, plural
from grader.sandbox import cores
from grader.views.page import page
from grader.views.review.ledger import Ledger
from grader.views.similarity.comparing import compare, pairs_file, side_by_side
from grader.views.similarity.ranking import SHORTEST, Pair
from grader.views.tables import table

FORMAT = 1


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    options.add_results(parser)
    add(
        "--against", action="append", default=[], type=Path, metavar="PATH",
        help="also compare with a solution, an earlier class or its results; may be repeated",
    )  # fmt: skip
    add(
        "--top", type=options.positive, default=50, metavar="N", help="how many pairs (default: 50)"
    )
    add("--format", choices=("text", "json"), default="text", help="what to print")
    add("--out", type=Path, metavar="DIR", help="for the pages (default: similar, in the results)")


def run(given: Namespace) -> int:
    ledger = Ledger(store := Store(options.results_folder(given)))
    others = [work for path in given.against for work in _other_work(path, ledger)]
    if store.writable:
        store.write_privately()
    for work in others:
        store.keep_source(work.hash, work.files)
    pairs, works = compare(ledger, {work.id: work.hash for work in others}, cores.count())
    pairs = pairs[: given.top]
    short = [work.id for work in works if 0 < len(work.prints) < SHORTEST and not work.outside]
    document = to_json({"format": FORMAT, "pairs": pairs, "too_short": short})
    console.say(document if given.format == "json" else _as_text(pairs, short))
    if store.writable:
        write_whole(pairs_file(store), document)
    if store.writable or given.out:
        folder = given.out or options.results_folder(given) / "similar"
        _write_pages(pairs, ledger, folder)
        console.warn(
            f"\nEach pair is shown side by side in {folder / 'index.html'}, and in `review`."
        )
    return 0


def _other_work(path: Path, ledger: Ledger) -> list[Submission]:
    """Return the submissions in an earlier results folder, a class, or one solution."""
    label = one_line(path.resolve().name, 60)
    if (path / "results.json").is_file() and (path / "sources").is_dir():
        earlier = Ledger(Store(path))
        sources = {id: earlier.store.source(one["hash"]) for id, one in earlier.students.items()}
        works = [Submission(f"{label}/{id}", files or {}) for id, files in sources.items()]
    else:
        works = read_loosely(path, ledger.header.get("language", "python"))
        for work in works:
            work.id = f"{label}/{work.id}"
    if not any(work.files for work in works):
        raise UsageError(f"{path}: there is no code in it to compare with. Check the path.")
    return works


def _as_text(pairs: list[Pair], short: list[str]) -> str:
    rows = [
        (
            str(rank),
            *p["students"],
            f"{p['score']:.2f}",
            f"{p['shared']:.0%}",
            "too short to tell" * p["too_short"],
        )
        for rank, p in enumerate(pairs, 1)
    ]
    lines = [
        table(rows, ["rank", "student", "and", "score", "shared", ""])
        if rows
        else "No two submissions share code of their own."
    ]
    if short:
        names = ", ".join(short[:20]) + ", ..." * bool(short[20:])
        lines.append(f"{plural(len(short), 'submission')} too short to tell from chance: {names}")
    lines.append("A high score means much shared code that is rare in this class. It is not proof.")
    return "\n\n".join(lines)


def _write_pages(pairs: list[Pair], ledger: Ledger, folder: Path) -> None:
    rows = [(pair, f"pair-{rank}.html") for rank, pair in enumerate(pairs, 1)]
    for old in folder.glob("pair-*.html"):
        old.unlink()
    for pair, name in rows:
        sides = side_by_side(pair, ledger.store)
        write_whole(folder / name, page("pair.html", pair=pair, sides=sides, back="index.html"))
    write_whole(folder / "index.html", page("pairs.html", title=ledger.header["title"], rows=rows))
