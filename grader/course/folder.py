"""The output folder. What each run saw is kept as it finishes, under a hash of all that decides it.

So resuming, regrading and previewing are one mechanism: run whatever is not known yet.
"""

import json
import os
import re
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from grader.model.errors import UsageError
from grader.model.files import write_whole
from grader.model.results import Header
from grader.running.observed import Runs

HANDED_OUT = "handed-out"  # what the starter and the given packages are kept as, among the sources
# `export` makes these again, so they need never be merged between copies.
_FOR_GIT = {
    ".gitignore": ".store/\nfeedback*\nsimilar/\nclass.*\n",
    "marks/.gitattributes": "* merge=union\n",
}


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder = folder.absolute()
        self.results_file = folder / "results.json"
        self.overrides_file = folder / "overrides.yaml"
        self.matches_file = folder / "matches.yaml"
        self.marks_folder = folder / "marks"
        self.index_file = folder / ".store" / "index.json"
        self._seed_file = folder / ".store" / "seed"
        self._graded = folder / ".store" / "graded"
        self._in_memory: dict[str, dict[str, str]] = {}  # sources that a read-only folder lacks

    @property
    def writable(self) -> bool:
        return os.access(self.folder, os.W_OK)

    def keeps(self, path: Path) -> bool:
        """Return whether this is one of the files that could not be made again."""
        own = {one.resolve() for one in (self.results_file, self.overrides_file, self.matches_file)}
        return path.resolve() in own or path.resolve().parent == self.marks_folder.resolve()

    def write_privately(self) -> None:
        """Keep what is written from now on from everyone else, or from all but a sharing group."""
        shared = self.folder.is_dir() and self.folder.stat().st_mode & stat.S_ISGID
        os.umask(0o007 if shared else 0o077)
        self.folder.mkdir(parents=True, exist_ok=True)
        names = set(os.listdir(self.folder))
        # A folder that the user has other things in is left as it is; our files are private anyway.
        if not names or {".store", "results.json"} <= names:
            mode = stat.S_IMODE(self.folder.stat().st_mode)
            with suppress(OSError):  # it is someone else's
                self.folder.chmod(
                    mode if mode & stat.S_ISVTX else mode & ~(0o007 if shared else 0o077)
                )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The system frees the lock if this process dies."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.folder / ".store" / "lock")
        try:
            self.write_privately()
            self._graded.mkdir(parents=True, exist_ok=True)
            os.close(
                os.open(lock.lock_file, os.O_CREAT | os.O_RDWR, 0o666)
            )  # as the group may share it
            lock.acquire(timeout=0)
        except Timeout:
            raise UsageError(
                f"{self.folder}: another run is using this folder. Wait for it, or choose another."
            ) from None
        except OSError as error:
            raise UsageError(
                f"{self.folder}: cannot be written ({error.strerror}). Choose another folder."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def prepare_for_git(self) -> None:
        """Write the files with which copies of the folder merge cleanly, unless they are there."""
        for name, text in _FOR_GIT.items():
            if not (self.folder / name).exists():
                write_whole(self.folder / name, text)

    def seed(self, earlier: Header | None, given: str | None) -> str:
        """Return the seed given, else that of the last results, else this folder's secret one."""
        if seed := given or (earlier and earlier["seed"]):
            return seed
        if not self._seed_file.exists():
            write_whole(self._seed_file, secrets.token_hex(16), sync=True)
        return self._seed_file.read_text().strip()

    def get(self, key: str) -> Runs | None:
        """Return what has been seen of a submission."""
        observed: Runs | None = read_json(self._graded / f"{key}.json")
        return observed

    def put(self, key: str, observed: Runs) -> None:
        """Store what has been seen of a submission."""
        write_whole(self._graded / f"{key}.json", json.dumps(observed, separators=(",", ":")))

    def keep_only(self, keys: set[str]) -> None:
        """Drop the runs that the published results no longer use."""
        for path in self._graded.iterdir():
            if path.stem not in keys:
                path.unlink()

    def keep_source(self, hash: str, files: dict[str, str]) -> None:
        """Keep the files as they were graded. Earlier versions stay too."""
        if not self.writable:
            self._in_memory[hash] = files
        elif self.source(hash) != files:
            write_whole(
                self._source_file(hash), json.dumps({"format": 1, "files": files}, indent=1)
            )

    def source(self, hash: str) -> dict[str, str] | None:
        """Return the files of the work that has this hash, if they were kept."""
        kept = read_json(self._source_file(hash))
        return kept.get("files") if isinstance(kept, dict) else self._in_memory.get(hash)

    def _source_file(self, hash: str) -> Path:
        return self.folder / "sources" / f"{re.sub(r'[^a-z0-9-]', '', hash)[:20]}.json"


def read_json(path: Path) -> Any:
    """Return what one of our own files holds. One that a power cut has damaged counts as absent."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
