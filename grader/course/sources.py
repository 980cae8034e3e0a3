"""Students' files as they were handed in, under their hashes. Earlier versions stay too."""

import json
import re
from pathlib import Path

from grader.model.assignment import Assignment
from grader.model.facts import Work
from grader.model.files import digest, read_json, write_whole
from grader.model.submission import Submission

HANDED_OUT = "handed-out"  # what the starter and the given packages are kept as
_BESIDES_CODE = ("others", "problems", "sealed", "notes", "ages")


class Sources:
    def __init__(self, path: Path) -> None:
        self.path, self.other_files = path, path / "other"
        self.in_memory: dict[str, dict[str, str]] = {}  # code that a read-only folder lacks

    def code(self, hash: str) -> dict[str, str] | None:
        """Return the source files of the work that has this hash, if they were kept."""
        kept = read_json(self._file(hash))
        return kept.get("files") if isinstance(kept, dict) else self.in_memory.get(hash)

    def keep_code(self, hash: str, files: dict[str, str]) -> None:
        """Keep source files."""
        if self.code(hash) != files:
            text = json.dumps({"format": 1, "files": files}, indent=1)
            write_whole(self._file(hash), text, sync=True)

    def keep(self, submission: Submission, assignment: Assignment) -> str:
        """Keep all that is needed to run it again, and return the hash of what is not code."""
        self.keep_code(submission.hash, submission.files)
        rest = {name: getattr(submission, name) for name in (*_BESIDES_CODE, "too_large")}
        rest |= {"language": assignment.language, "with_data": assignment.opens_data}
        rest["data"] = {path: self._keep_other(data) for path, data in submission.data.items()}
        return self._keep_other(json.dumps(rest).encode())

    def submission(self, work: Work, assignment: Assignment) -> Submission | None:
        """Return the work as it was handed in, if all that this assignment reads was kept."""
        files, listing = self.code(work["hash"]), self._other(work.get("rest", ""))
        if files is None or listing is None:
            return None
        rest = json.loads(listing)
        if rest["language"] != assignment.language:
            return None
        submission = Submission(work["id"], files, **{name: rest[name] for name in _BESIDES_CODE})
        if assignment.opens_data:
            data = {path: self._other(hash) for path, hash in rest["data"].items()}
            submission.data = {path: kept for path, kept in data.items() if kept is not None}
            submission.too_large = rest["too_large"]
            if not rest["with_data"] or submission.data != data:
                return None
        return submission

    def _file(self, hash: str) -> Path:
        return self.path / f"{_safe(hash)}.json"

    def _keep_other(self, data: bytes) -> str:
        if self._other(hash := _safe(digest(data))) is None:
            write_whole(self.other_files / hash, data, sync=True)
        return hash

    def _other(self, hash: str) -> bytes | None:
        try:
            data = (self.other_files / _safe(hash)).read_bytes()
        except OSError:
            return None
        return data if digest(data).startswith(hash) else None


def _safe(hash: str) -> str:
    return re.sub("[^a-z0-9-]", "", hash)[:20]
