"""Where the facts are kept. All else in a results folder is a report, or a cache.

A run is staged as it finishes, and becomes a fact when `works.json` names it. So resuming,
regrading and previewing are one mechanism: run whatever is not known yet.
"""

import json
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypedDict

from grader.course.by_hand import Applied
from grader.course.sources import Sources
from grader.model.errors import UsageError
from grader.model.facts import ItemPoints, Runs, Work
from grader.model.files import digest, read_json, remove_dead_drafts, write_whole
from grader.model.results import Board, Header

FORMAT = 1
# `export` makes these again, so they need never be merged between copies.
_FOR_GIT = {
    ".gitignore": ".store/\nfeedback*\nsimilar/\nclass.*\nresults.json\n",
    "sources/.gitattributes": "other/* -text\n",
    "marks/.gitattributes": "* merge=union\n",
}


class _AddedToRubric(TypedDict, total=False):
    file: str  # of the assignment, from the folder, if that is in a term
    has_free_days: bool  # a course file gave late days, when it was graded
    last_extension: str  # the end of the latest that a roster has shown; it has no zone
    reveal_hidden: str  # after when, in ISO 8601


class StoredRubric(_AddedToRubric):
    hash: str
    items: list[ItemPoints]
    slip_costs: float | None
    late: dict[str, Any] | None  # as in the YAML
    boards: dict[str, Board]  # by case name, where they are not the header's


class Facts(TypedDict):
    format: int
    header: Header
    rubric: StoredRubric
    earlier_rubrics: dict[str, StoredRubric]  # less their manual items; by the name in a work
    works: list[Work]
    numbers: dict[str, int]  # by id; none is ever given twice
    former: dict[str, str | None]  # ids that are gone, each with the id that its work has now
    applied: Applied


class Folder:
    def __init__(self, path: Path, read_only: bool = False) -> None:
        self._read_only = read_only
        self.path = path = path.absolute()
        self.works_file = path / "facts" / "works.json"
        self.similar_file = path / "facts" / "similar.json"
        self.overrides_file = path / "overrides.yaml"
        self.matches_file = path / "matches.yaml"
        self.logs = path / "marks"
        self.sources = Sources(path / "sources")
        self.cache = path / ".store"
        self._runs = path / "facts" / "runs"

    @property
    def writable(self) -> bool:
        return not self._read_only and os.access(self.path, os.W_OK)

    def keeps(self, path: Path) -> bool:
        """Return whether this is, or is among, the files that could not be made again."""
        by_hand = self.overrides_file, self.matches_file
        own = self.works_file.parent, self.logs, self.sources.path, *by_hand
        return any(path.resolve().is_relative_to(one.resolve()) for one in own)

    def write_privately(self) -> None:
        """Keep what is written from now on from everyone else, or from all but a sharing group."""
        shared = self.path.is_dir() and self.path.stat().st_mode & stat.S_ISGID
        os.umask(0o007 if shared else 0o077)
        self.path.mkdir(parents=True, exist_ok=True)
        names = set(os.listdir(self.path))
        # A folder that the user has other things in is left as it is; our files are private anyway.
        if not names or self.cache.name in names:
            mode = stat.S_IMODE(self.path.stat().st_mode)
            with suppress(OSError):  # it is someone else's
                self.path.chmod(
                    mode if mode & stat.S_ISVTX else mode & ~(0o007 if shared else 0o077)
                )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The system frees the lock if this process dies."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.cache / "lock")
        try:
            self.write_privately()
            self.cache.mkdir(exist_ok=True)
            open(lock.lock_file, "a").close()  # with the access that a sharing group needs
            lock.acquire(timeout=0)
        except Timeout:
            raise UsageError(
                f"{self.path}: another run is using this folder. Wait for it, or choose another."
            ) from None
        except OSError as error:
            raise UsageError(
                f"{self.path}: cannot be written ({error.strerror}). Choose another folder."
            ) from None
        try:
            yield
        finally:
            for inner in (self.path, *self.path.glob("*/"), self.sources.other_files, self._staged):
                with suppress(OSError):
                    remove_dead_drafts(inner)
            lock.release()

    def seed(self, earlier: Facts | None, given: str | None) -> str:
        """Return the seed given, else that of the last grading, else this folder's secret one."""
        if seed := given or (earlier and earlier["header"]["seed"]):
            return seed
        if not (file := self.cache / "seed").exists():
            write_whole(file, secrets.token_hex(16), sync=True)
        return file.read_text().strip()

    def facts(self) -> Facts | None:
        """Return the facts, if the class has been graded."""
        if not self.works_file.exists():
            return None
        facts: Facts = read_json(self.works_file)
        if isinstance(facts, dict) and facts.get("format") in range(FORMAT + 1, 1000):
            raise UsageError(f"{self.works_file}: a newer release wrote this. Upgrade maze-grader.")
        if not isinstance(facts, dict) or Facts.__required_keys__ - facts.keys():
            raise UsageError(
                f"{self.works_file}: is damaged or cannot be read. Restore it, or else move it "
                "away and run `grade` again. People's decisions are not in it."
            )
        return facts

    def commit(self, facts: Facts) -> None:
        """Make these the folder's facts, in one step. The caller holds the lock."""
        names = {f"{work['runs']}.json" for work in facts["works"]}
        self._runs.mkdir(parents=True, exist_ok=True)
        for name in names.intersection(self._names_in(self._staged)):
            os.replace(self._staged / name, self._runs / name)
        for name, text in _FOR_GIT.items():
            if not (self.path / name).exists():
                write_whole(self.path / name, text)
        write_whole(self.works_file, json.dumps(facts, indent=0), sync=True)
        for inner in (self._staged, self._runs):
            for name in set(self._names_in(inner)) - names:
                (inner / name).unlink()

    def stage(self, key: str, runs: Runs) -> str:
        """Keep what has been seen of some work, and return its name. No name ever changes hands."""
        text = json.dumps(runs, separators=(",", ":"))
        name = f"{key}-{digest(text)[:12]}"
        write_whole(self._staged / f"{name}.json", text, sync=True)
        return name

    def runs(self, name: str) -> Runs | None:
        """Return the runs of that name, unless they are missing or damaged."""
        for inner in (self._staged, self._runs):
            with suppress(OSError):
                data = (inner / f"{os.path.basename(name)}.json").read_bytes()
                if name.endswith(digest(data)[:12]):
                    runs: Runs = json.loads(data)
                    return runs
        return None

    def names_of_runs(self) -> dict[str, list[str]]:
        """Return the names of all the runs that are kept, by key. The facts come first."""
        names: dict[str, list[str]] = {}
        for name in (*self._names_in(self._runs), *self._names_in(self._staged)):
            names.setdefault(name.partition("-")[0], []).append(name.removesuffix(".json"))
        return names

    @staticmethod
    def _names_in(inner: Path) -> list[str]:
        return sorted(path.name for path in inner.glob("[!.]*.json"))

    @cached_property
    def _staged(self) -> Path:
        if self.writable or not self.path.exists():
            return self.cache / "graded"
        self._scratch = TemporaryDirectory()
        return Path(self._scratch.name)
