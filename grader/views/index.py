"""A cache of results, so that one decision in a large class costs one student's work.

Each is kept under a hash of all that it was made from. Without the cache, nothing differs but time.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from grader.course.course import Course
from grader.model.errors import UsageError
from grader.model.files import digest
from grader.model.flags import GRADER_FAULT
from grader.model.plugins import code_hash
from grader.model.results import Summary, json_lines, to_json
from grader.views.summary import summarise

_TABLES = """
CREATE TABLE IF NOT EXISTS summaries (id TEXT PRIMARY KEY, stamp TEXT, summary TEXT);
CREATE TABLE IF NOT EXISTS results (id TEXT PRIMARY KEY, result BLOB);
CREATE TABLE IF NOT EXISTS reports (name TEXT PRIMARY KEY, stamp TEXT);
"""
_OF_THE_CLASS = ("missing", "absent", "warnings")  # in the header, but in nobody's result


class Index:
    def __init__(self, course: Course, database: sqlite3.Connection | None = None) -> None:
        """What is worked out is stored in the database. Without one, the cache is only read."""
        self.course, self._database = course, database
        header = {key: value for key, value in course.header.items() if key not in _OF_THE_CLASS}
        self._common = digest(code_hash(), json.dumps([header, course.facts["rubric"]]))[:16]
        self._known: dict[str, tuple[str, Summary]] = {}
        if database:
            self._read(database)
        else:
            address = f"{(course.folder.cache / 'index.sqlite').as_uri()}?mode=ro"
            with (
                suppress(sqlite3.Error, ValueError),
                closing(sqlite3.connect(address, 0, uri=True)) as own,
            ):
                self._read(own)

    def _read(self, database: sqlite3.Connection) -> None:
        rows = database.execute("SELECT id, stamp, summary FROM summaries")
        self._known = {id: (stamp, json.loads(summary)) for id, stamp, summary in rows}

    def stamp(self, id: str) -> str:
        """Return a hash of all that a student's result is made from."""
        return self._common + self.course.stamp(id)

    def summaries(self) -> dict[str, Summary]:
        """Return everyone's summary as the decisions now stand, by id."""
        for id in self.course.works:
            if self._known.get(id, ("",))[0] != self.stamp(id):
                summary = summarise(result := self.course.result(id))
                # A file that could not be read may be back next time.
                stamp = "" if GRADER_FAULT in result["flags"] else self.stamp(id)
                self._known[id] = stamp, summary
                if self._database:
                    row = id, stamp, json.dumps(summary)
                    self._database.execute("REPLACE INTO summaries VALUES (?, ?, ?)", row)
                    self._database.execute(
                        "REPLACE INTO results VALUES (?, ?)", (id, to_json(result).encode())
                    )
        return {id: self._known[id][1] for id in self.course.works}

    def forget_those_gone(self) -> set[str]:
        """Drop the students who are no longer in the class, and return their ids."""
        assert self._database
        gone = self._known.keys() - self.course.works.keys()
        for table in ("summaries", "results"):
            self._database.executemany(f"DELETE FROM {table} WHERE id = ?", zip(gone))
        return gone

    def results_json(self) -> Iterator[str | bytes]:
        """Yield the pieces of `results.json`, from the results that `summaries` has stored."""
        assert self._database
        opening, closing = json_lines(self.course.header, [])
        yield opening
        for at, id in enumerate(self.course.works):
            query = self._database.execute("SELECT result FROM results WHERE id = ?", [id])
            yield from (b"," if at else b"", query.fetchone()[0], b"\n")
        yield closing


@contextmanager
def open_database(course: Course, afresh: bool) -> Iterator[sqlite3.Connection]:
    """Yield the cache, to be written. The caller holds the folder's lock."""
    path = course.folder.cache / "index.sqlite"
    try:
        if afresh or not _is_sound(path):
            path.unlink(missing_ok=True)
        path.open("a").close()  # SQLite would make it without the access that a sharing group needs
        with closing(sqlite3.connect(path, timeout=30)) as database:
            database.executescript(_TABLES)
            yield database
    except sqlite3.Error as error:
        path.unlink(missing_ok=True)
        raise UsageError(
            f"{path}: cannot be written ({error}). It is only a cache, and nothing is lost. Free "
            "some space if the disk is full, then try again."
        ) from None


def _is_sound(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", 30, uri=True)) as database:
            database.execute("SELECT count(*) FROM summaries").fetchone()
    except sqlite3.Error:
        return False
    return True
