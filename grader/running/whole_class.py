"""Runs whatever is not yet known of each entry, and then scores the class."""

import platform
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass

from grader.course.folder import Store
from grader.languages.runner import language_of
from grader.lms.downloads.collect import collect
from grader.model import plugins
from grader.model.download import Entry
from grader.model.files import digest, read_folder
from grader.model.flags import GRADER_FAULT, Flag, add_flags
from grader.model.results import Result
from grader.model.submission import Submission
from grader.model.text import decode
from grader.running.observed import Runs
from grader.running.plan import Plan
from grader.running.task import PackedPlan, grader_failed, observe_task
from grader.sandbox.launch import sandbox_mode
from grader.scoring import score

Task = tuple[str, Submission, Runs | None]  # its key in the store, and what is known of it


@dataclass
class StoredWork:
    """What is kept in memory of each student: who they are, and where their runs are."""

    entry: Entry
    key: str  # in the store
    own_hash: str | None  # of the files that are their own; None if all are the starter's


class _Workers(ExitStack):
    """An executor that is started when it is first needed, and again if a worker dies."""

    def __init__(
        self, plan: Plan, jobs: int, cluster: str | None, done: Callable[[str, Runs], None]
    ) -> None:
        super().__init__()
        self.packed, self._done = PackedPlan.of(plan), done
        self._options = {"cluster": cluster, "jobs": jobs}
        self._executor: Executor | None = None
        self._running: dict[Future[Runs], Task] = {}
        self._width = 1

    def add(self, task: Task) -> None:
        self._running[self._submit(task)] = task
        self.finish_until(3 * (self._width - 1))  # a short queue, so that memory stays flat

    def finish_until(self, at_most: int) -> None:
        while len(self._running) > at_most:
            future = wait(self._running, return_when=FIRST_COMPLETED).done.pop()
            if isinstance(future.exception(), BrokenExecutor):
                self._one_by_one()
            else:
                self._done(self._running.pop(future)[0], future.result())

    def _submit(self, task: Task) -> Future[Runs]:
        if self._executor is None:
            started = plugins.manager().hook.maze_grader_executor(**self._options)
            self._executor, self._width = self.enter_context(started)
        try:
            return self._executor.submit(observe_task, self.packed, *task[1:])
        except BrokenExecutor as error:
            failed: Future[Runs] = Future()
            failed.set_exception(error)
            return failed

    def _one_by_one(self) -> None:
        """A worker has died. Run each task alone, to see whether one of them is the cause."""
        tasks, self._running = self._running.values(), {}
        self._stop()
        for task in tasks:
            try:
                self._done(task[0], self._submit(task).result())
            except BrokenExecutor:
                self._stop()
                self._done(task[0], grader_failed(task[1], "its worker died on this work."))

    def _stop(self) -> None:
        self.close()
        self._executor = None


def run_class(
    entries: list[Entry],
    plan: Plan,
    store: Store,
    jobs: int,
    cluster: str | None,
    on_progress: Callable[[], object],
) -> tuple[list[StoredWork], int]:
    """Return the stored work of each entry, and how many submissions had to be run."""

    def done(key: str, observed: Runs) -> None:
        store.put(key, observed)
        on_progress()

    handed_out = handed_out_code(plan)
    unchanged = {*handed_out.values(), ""}
    stored: list[StoredWork] = []
    started: set[str] = set()
    with _Workers(plan, jobs, cluster, done) as workers:
        setting = digest(workers.packed.code, *_setting(plan))
        for entry in entries:
            work = collect(entry, plan.assignment.language, plan.assignment.opens_data)
            about = work.others, work.problems, work.notes, work.ages, list(work.data)
            key = digest(setting, work.hash, repr(about), *work.data.values())
            stored.append(StoredWork(entry, key, _own_work(work, unchanged)))
            store.keep_source(work.hash, work.files)
            known = store.get(key)
            if known and any(flag == GRADER_FAULT for flag, _ in known["flags"]):
                known = None
            if key in started or (known and known["plan"] == plan.hash):
                on_progress()
            else:
                started.add(key)
                workers.add((key, work, known))
        workers.finish_until(0)
    return stored, len(started)


def _setting(plan: Plan) -> Iterator[str | bytes]:
    """Yield all that can change any run, beyond its own check."""
    assignment = plan.assignment
    roles = [role for role in assignment.roles.values() if not role.module]
    yield repr((assignment.id, assignment.language, assignment.limits, roles, assignment.given))
    yield repr((plan.seed, assignment.slip_costs is None, assignment.repair, assignment.forgive))
    yield sandbox_mode()
    yield from (platform.python_version(), language_of(assignment).version())
    yield from assignment.libraries.values()


def results_of(stored: list[StoredWork], store: Store, plan: Plan) -> Iterator[Result]:
    """Yield each student's result, with what the class as a whole says of it."""
    authors: dict[str | None, list[str]] = {}
    teams: dict[str | None, set[str]] = {}
    for work in stored:
        authors.setdefault(work.own_hash, []).append(work.entry.id)
        teams.setdefault(work.own_hash, set()).add(
            work.entry.identity.get("group") or work.entry.id
        )
    for work in stored:
        entry, observed = work.entry, store.get(work.key)
        assert observed, "a stored run has vanished"
        result = score(entry.id, observed, plan)
        result["identity"] = entry.identity
        result["remarks"] += entry.remarks
        add_flags(result, entry.flags)
        if work.own_hash is None:
            add_flags(result, ["starter"])
        elif work.own_hash and len(teams[work.own_hash]) > 1:
            same = authors[work.own_hash]
            others = [id for id in same[:6] if id != entry.id][:5]
            more = f" and {len(same) - 6} more" if same[6:] else ""
            result["remarks"].append(f"The code is identical to that of {', '.join(others)}{more}.")
            add_flags(result, [Flag("identical", result["remarks"][-1])])
        yield result


def handed_out_code(plan: Plan) -> dict[str, str]:
    """Return the source files of the starter and of the given packages."""
    starter, suffix = plan.assignment.folders.get("starter"), language_of(plan.assignment).suffix
    files = read_folder(starter) if starter else {}
    own = {path: decode(data) for path, data in files.items() if path.endswith(suffix)}
    return own | plan.assignment.given


def _own_work(submission: Submission, handed_out: set[str]) -> str | None:
    if not submission.files:
        return ""
    own = sorted(set(submission.files.values()) - handed_out)
    return digest(*own) if own else None
