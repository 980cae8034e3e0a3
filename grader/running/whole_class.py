"""Runs whatever is not yet known of each piece of work in a class."""

import platform
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import ExitStack

from grader.course.folder import Folder
from grader.languages.runner import language_of
from grader.model import plugins
from grader.model.facts import Runs, Work
from grader.model.files import digest, read_folder
from grader.model.flags import GRADER_FAULT
from grader.model.submission import Submission
from grader.model.text import decode
from grader.running.plan import Plan
from grader.running.task import PackedPlan, grader_failed, observe_task
from grader.sandbox.launch import sandbox_mode

Task = tuple[str, Submission, Runs | None]  # its key among the runs, and what is known of it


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
                self._done(task[0], grader_failed("its worker died on this work."))

    def _stop(self) -> None:
        self.close()
        self._executor = None


def run_class(
    submissions: Iterable[tuple[Work, Submission]],
    plan: Plan,
    folder: Folder,
    jobs: int,
    cluster: str | None,
    on_progress: Callable[[], object],
) -> tuple[list[Work], int]:
    """Return each work with the names of its files and runs, and how many had to be run."""
    names: dict[str, str] = {}  # of the runs by this plan, by key

    def done(key: str, runs: Runs) -> None:
        names[key] = folder.stage(key, runs)
        on_progress()

    unchanged, earlier = {*handed_out_code(plan).values(), ""}, folder.names_of_runs()
    works: list[tuple[str, Work]] = []
    started: set[str] = set()
    with _Workers(plan, jobs, cluster, done) as workers:
        setting = digest(workers.packed.code, *_setting(plan))
        for work, submission in submissions:
            work = work | {"hash": submission.hash, "own_code": _own_code(submission, unchanged)}
            work["rest"] = folder.sources.keep(submission, plan.assignment)
            work.pop("rubric", None)
            key = digest(setting, work["hash"], work["rest"])[:20]
            works.append((key, work))
            name, known = _best_known(folder, earlier.get(key, []), plan)
            if known and known["plan"] == plan.hash:
                names[key] = name
            if key in names or key in started:
                on_progress()
            else:
                started.add(key)
                workers.add((key, submission, known))
        workers.finish_until(0)
    return [work | {"runs": names[key]} for key, work in works], len(started)


def _best_known(folder: Folder, names: list[str], plan: Plan) -> tuple[str, Runs | None]:
    """Return the runs by this plan, or else by another. A fault of ours is tried again."""
    kept = [(name, runs) for name in names if (runs := folder.runs(name))]
    sound = [(name, runs) for name, runs in kept if GRADER_FAULT not in dict(runs["flags"])]
    return max(sound, key=lambda pair: pair[1]["plan"] == plan.hash, default=("", None))


def _setting(plan: Plan) -> Iterator[str | bytes]:
    """Yield all that can change any run, beyond its own check."""
    assignment = plan.assignment
    roles = [role for role in assignment.roles.values() if not role.module]
    yield repr((assignment.id, assignment.language, assignment.limits, roles, assignment.given))
    yield repr((plan.seed, assignment.slip_costs is None, assignment.repair, assignment.forgive))
    yield sandbox_mode()
    yield from (platform.python_version(), language_of(assignment).version())
    yield from assignment.libraries.values()


def handed_out_code(plan: Plan) -> dict[str, str]:
    """Return the source files of the starter and of the given packages."""
    starter, suffix = plan.assignment.folders.get("starter"), language_of(plan.assignment).suffix
    files = read_folder(starter) if starter else {}
    own = {path: decode(data) for path, data in files.items() if path.endswith(suffix)}
    return own | plan.assignment.given


def _own_code(submission: Submission, handed_out: set[str]) -> str | None:
    if not submission.files:
        return ""
    own = sorted(set(submission.files.values()) - handed_out)
    return digest(*own) if own else None
