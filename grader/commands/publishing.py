"""Writes the standard reports into an output folder, from its results.json alone."""

from collections.abc import Iterable

from grader.grading.pool import local_pool
from grader.grading.store import Store
from grader.reports.writing import remove_feedback, write_class, write_feedback

_CLASS_FORMATS = ("html", "csv")
_STUDENT_FORMATS = ("full", "html")


def write_reports(store: Store, jobs: int = 1, gone: Iterable[str] = ()) -> None:
    """Write the class's reports and the feedback, and remove that of students who are gone."""
    feedback = store.folder / "feedback"
    for id in gone:
        remove_feedback(feedback, id, _STUDENT_FORMATS)
    with local_pool(jobs) as (pool, _):
        tasks = [
            pool.submit(write_class, store.published(), store.folder, name)
            for name in _CLASS_FORMATS
        ]
        tasks += [
            pool.submit(write_feedback, store.published(part, jobs), feedback, _STUDENT_FORMATS)
            for part in range(jobs)
        ]
        for task in tasks:
            task.result()
