"""Grades every entry that has no stored result yet."""

import platform
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass

from grader.core import plugins
from grader.core.download import Entry
from grader.core.files import digest, read_folder
from grader.core.results import Result
from grader.core.submission import Submission
from grader.core.text import decode
from grader.grading.plan import Plan
from grader.grading.store import Store
from grader.grading.task import GRADER_FAULT, PackedPlan, grade_task
from grader.intake.collect import collect
from grader.languages.runner import language_of
from grader.sandbox.launch import sandbox_mode


@dataclass
class StoredWork:
    """What is kept in memory of each student: who they are, and where their result is."""

    entry: Entry
    key: str  # of the stored result
    own_hash: str | None  # of the files that are their own; None if all are the starter's


def grade_class(
    entries: list[Entry],
    plan: Plan,
    store: Store,
    jobs: int,
    cluster: str | None,
    on_progress: Callable[[], object],
) -> tuple[list[StoredWork], int]:
    """Return the stored work of each entry, and how many submissions had to be run."""
    packed, header = PackedPlan.of(plan), plan.header()
    language = language_of(plan.assignment)
    setting = digest(
        *(packed.code, header["assignment_hash"], header["seed"] or ""),
        *(platform.python_version(), language.version(), sandbox_mode()),
    )
    handed_out = _handed_out(plan)
    stored: list[StoredWork] = []
    started: set[str] = set()
    running: dict[Future[Result], str] = {}

    def finish_until(at_most: int) -> None:
        while len(running) > at_most:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                store.put(running.pop(future), future.result())
                on_progress()

    with ExitStack() as stack:
        executor = None
        for entry in entries:
            submission = collect(entry, plan.assignment.language)
            key = digest(setting, submission.hash, repr((submission.others, submission.problems)))
            stored.append(StoredWork(entry, key, _own_work(submission, handed_out)))
            if key in started or ((old := store.get(key)) and GRADER_FAULT not in old["flags"]):
                on_progress()
                continue
            if executor is None:
                hook = plugins.manager().hook.maze_grader_executor
                executor, width = stack.enter_context(hook(cluster=cluster, jobs=jobs))
            started.add(key)
            running[executor.submit(grade_task, packed, submission)] = key
            finish_until(3 * (width - 1))  # a short queue, so that memory stays flat
        finish_until(0)
    return stored, len(started)


def results_of(stored: list[StoredWork], store: Store) -> Iterator[Result]:
    """Yield each student's stored result, with what the class as a whole says of it."""
    authors: dict[str | None, list[str]] = {}
    for work in stored:
        authors.setdefault(work.own_hash, []).append(work.entry.id)
    for work in stored:
        entry, result = work.entry, store.get(work.key)
        assert result, "a stored result has vanished"
        result["id"], result["identity"] = entry.id, entry.identity
        result["flags"] += entry.flags
        result["remarks"] += entry.remarks
        if work.own_hash is None:
            result["flags"].append("starter")
        elif work.own_hash and (same := authors[work.own_hash])[1:]:
            others = [id for id in same[:6] if id != entry.id][:5]
            more = f" and {len(same) - 6} more" if same[6:] else ""
            result["flags"].append("identical")
            result["remarks"].append(f"The code is identical to that of {', '.join(others)}{more}.")
        yield result


def _handed_out(plan: Plan) -> set[str]:
    starter = plan.assignment.folders.get("starter")
    files = read_folder(starter) if starter else {}
    return {*plan.assignment.given.values(), *map(decode, files.values()), ""}


def _own_work(submission: Submission, handed_out: set[str]) -> str | None:
    if not submission.files:
        return ""
    own = sorted(set(submission.files.values()) - handed_out)
    return digest(*own) if own else None
