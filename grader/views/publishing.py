"""Brings every report in a results folder up to date with the facts."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from grader.course.course import Course, read_course
from grader.model.files import digest, stamp_of, write_whole
from grader.model.results import Results, Summary, to_json
from grader.views.index import Index, open_database
from grader.views.similarity.found import Found, read_found
from grader.views.writing import feedback_files, write_class, write_feedback

_CLASS_FORMATS = ("html", "csv")
_STUDENT_FORMATS = ("full", "html")
_WORTH_A_WORKER = 50  # students; each worker must load the templates for itself


def results_of(
    course: Course, summaries: dict[str, Summary], found: Found | None = None
) -> Results:
    """Return the class's results, as a report takes them."""
    found = found or read_found(course.folder)
    return Results(
        course.header,
        lambda: map(course.result, course.works),
        list(summaries.values()),
        found["pairs"] if found else None,
    )


def publish(course: Course, afresh: bool = False, jobs: int = 1) -> dict[str, Summary]:
    """Commit facts that are new, write each report that is out of date, and return summaries.

    The caller holds the folder's lock. A report is recorded only once it is written, so whatever
    an interruption leaves undone is done the next time.
    """
    folder = course.folder
    with open_database(course, afresh) as database:
        index = Index(course, database)
        summaries = index.summaries()
        database.commit()
        if not course.read_at:
            folder.commit(course.facts)
            course.read_at = stamp_of(folder.works_file)
        written = dict(database.execute("SELECT name, stamp FROM reports"))
        stamps = {id: index.stamp(id) + summary["withheld"] for id, summary in summaries.items()}
        whole = digest(to_json(course.header), *stamps.values())

        def state(made_from: str, paths: Iterable[str | Path]) -> str:
            return f"{made_from} {[stamp_of(path) for path in paths]}"

        def record(name: str, stamp: str) -> None:
            database.execute("REPLACE INTO reports VALUES (?, ?)", (name, stamp))

        path = folder.path / "results.json"
        if written.get("results") != state(whole, [path]):
            write_whole(path, index.results_json())
            record("results", state(whole, [path]))

        files = feedback_files(folder.path / "feedback", _STUDENT_FORMATS)
        gone = {*index.forget_those_gone(), *course.facts["former"], *course.facts["numbers"]}
        for name in (name for id in gone - course.works.keys() for name in files(id)):
            Path(name).unlink(missing_ok=True)
        due = [id for id in stamps if written.get(f"for {id}") != state(stamps[id], files(id))]
        _write_in_batches(course, due, min(jobs, 1 + len(due) // _WORTH_A_WORKER))
        for id in due:
            record(f"for {id}", state(stamps[id], files(id)))

        if found := read_found(folder):
            from grader.views.similarity.pages import pages_stamp, write_pages  # seldom needed

            pages = [folder.path / "similar" / "index.html"]
            if written.get("similar") != state(pages_stamp(found, course), pages):
                write_pages(found, course, pages[0].parent)
                record("similar", state(pages_stamp(found, course), pages))
        database.commit()
    for name in _CLASS_FORMATS:
        write_class(results_of(course, summaries, found), folder.path, name)
    return summaries


def rewrite_feedback(course: Course, ids: Iterable[str]) -> None:
    """Write these students' feedback."""
    folder = course.folder.path / "feedback"
    write_feedback(course.header, map(course.result, ids), folder, _STUDENT_FORMATS)


def _write_in_batches(course: Course, ids: list[str], jobs: int) -> None:
    if jobs == 1:
        rewrite_feedback(course, ids)
        return
    from grader.running.pool import local_pool  # slow to import

    with local_pool(jobs) as (pool, _):
        batches = (ids[part::jobs] for part in range(jobs))
        list(pool.map(partial(_write_batch, course.folder.path), batches))


def _write_batch(path: Path, ids: list[str]) -> None:
    rewrite_feedback(read_course(path), ids)
