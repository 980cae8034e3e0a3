"""The output folder. Each result is kept as it is finished, under a hash of all that decides it.

So resuming, regrading and previewing are one mechanism: grade whatever has no result yet.
"""

import json
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from grader.core.errors import UsageError
from grader.core.files import write_whole
from grader.core.results import FORMAT, Header, Result, Results, json_lines

_LIST_OPENS = '"submissions": [\n'


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder = folder.absolute()
        self.results_file = folder / "results.json"
        self.overrides_file = folder / "overrides.yaml"
        self._seed_file = folder / ".store" / "seed"
        self._graded = folder / ".store" / "graded"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The system frees the lock if this process dies."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.folder / ".store" / "lock")
        try:
            self._graded.mkdir(parents=True, exist_ok=True)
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

    def seed(self, earlier: Results | None, given: str | None) -> str:
        """Return the seed given, else that of the last results, else this folder's secret one."""
        if seed := given or (earlier and earlier.header["seed"]):
            return seed
        if not self._seed_file.exists():
            write_whole(self._seed_file, secrets.token_hex(16), sync=True)
        return self._seed_file.read_text().strip()

    def get(self, key: str) -> Result | None:
        """Return a stored result. One that a power cut has damaged counts as absent."""
        try:
            result: Result = json.loads((self._graded / f"{key}.json").read_bytes())
        except (OSError, ValueError):
            return None
        return result

    def put(self, key: str, result: Result) -> None:
        """Store a result."""
        write_whole(self._graded / f"{key}.json", json.dumps(result, separators=(",", ":")))

    def keep_only(self, keys: set[str]) -> None:
        """Drop the results that the published ones no longer use."""
        for path in self._graded.iterdir():
            if path.stem not in keys:
                path.unlink()

    def publish(self, header: Header, results: Iterable[Result]) -> Results:
        """Replace results.json in one step."""
        write_whole(self.results_file, json_lines(header, results), sync=True)
        return self.published()

    def published(self, part: int = 0, parts: int = 1) -> Results:
        """Return the results in results.json, or one of so many shares of them."""
        path = self.results_file
        if not path.is_file():
            raise UsageError(f"{path}: there is no such file. Name the folder that `grade` wrote.")
        with self._reading(), path.open(encoding="utf-8-sig") as file:
            first = file.readline()
            streamed = first.startswith("{") and first.endswith(_LIST_OPENS)
            whole: Any = json.loads(f"{first}]}}" if streamed else first + file.read())
            if whole["format"] > FORMAT:
                raise UsageError(f"{path}: a newer release wrote this. Upgrade maze-grader.")
            listed = whole.pop("submissions")
            if missing := Header.__required_keys__ - whole.keys():
                raise KeyError(min(missing))
        if streamed:
            return Results(whole, partial(self._stream, part, parts))
        return Results(whole, partial(list, listed[part::parts]))  # some tool has laid it out anew

    def _stream(self, part: int, parts: int) -> Iterator[Result]:
        with self._reading(), self.results_file.open(encoding="utf-8-sig") as file:
            file.readline()
            for number, line in enumerate(iter(lambda: file.readline().strip(), "]}")):
                if number % parts == part:
                    yield json.loads(line.strip(","))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise UsageError(
                f"{self.results_file}: is damaged, or is not ours ({error!r}). Move it away and "
                "run `grade` again."
            ) from None
