"""Ranks pairs of submissions by the rare code that they share. It changes no score."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from grader.commands import console, options
from grader.course.course import Course, facts_in, open_course
from grader.course.folder import Folder
from grader.lms.downloads.other_work import read_loosely
from grader.model.errors import UsageError
from grader.model.files import write_whole
from grader.model.results import Pair
from grader.model.submission import Submission
from grader.model.text import one_line, plural
from grader.sandbox import cores
from grader.views.publishing import publish
from grader.views.similarity.comparing import compare
from grader.views.similarity.pages import as_json, write_pages
from grader.views.tables import table


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    options.add_results(parser)
    add(
        "--against", action="append", default=[], type=Path, metavar="PATH",
        help="also compare with a solution, an earlier class or its results; may be repeated",
    )  # fmt: skip
    add(
        "--top", type=options.positive, metavar="N",
        help="how many pairs (default: 50, and every close match with --against)",
    )  # fmt: skip
    add("--format", choices=("text", "json"), default="text", help="what to print")
    add("--out", type=Path, metavar="DIR", help="for the pages (default: similar, in the results)")


def run(given: Namespace) -> int:
    with open_course(results := options.results_folder(given)) as course:
        folder = course.folder
        others = {work.id: work for path in given.against for work in _other_work(path, course)}
        for work in others.values():
            if folder.writable:
                folder.sources.keep_code(work.hash, work.files)
            else:
                folder.sources.in_memory[work.hash] = work.files
        outside = {id: work.hash for id, work in others.items()}
        found = compare(course, outside, given.top, cores.count())
        if folder.writable:
            write_whole(folder.similar_file, json.dumps(found))
            publish(course)
        if given.out:
            write_pages(found, course, given.out)
    text = _as_text(found["pairs"], found["too_short"])
    console.say(as_json(found) if given.format == "json" else text)
    if folder.writable or given.out:
        index = (given.out or results / "similar") / "index.html"
        console.warn(f"\nEach pair is shown side by side in {index}, and in `review`.")
    return 0


def _other_work(path: Path, course: Course) -> list[Submission]:
    """Return the submissions in an earlier results folder, a class, or one solution."""
    label, earlier = one_line(path.resolve().name, 60), Folder(path, read_only=True)
    if earlier.sources.path.is_dir() and (facts := facts_in(earlier)):
        code = {work["id"]: earlier.sources.code(work["hash"]) for work in facts["works"]}
        works = [Submission(f"{label}/{id}", files or {}) for id, files in code.items()]
    else:
        works = read_loosely(path, course.header["language"])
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
            "too short to tell" if p["too_short"] else "",
        )
        for rank, p in enumerate(pairs, 1)
    ]
    lines = [
        table(rows, ["rank", "student", "and", "score", "shared", ""])
        if rows
        else "No two submissions share code of their own."
    ]
    if short:
        names = ", ".join(short[:20]) + (", ..." if short[20:] else "")
        lines.append(f"{plural(len(short), 'submission')} too short to tell from chance: {names}")
    lines.append("A high score means much shared code that is rare in this class. It is not proof.")
    return "\n\n".join(lines)
