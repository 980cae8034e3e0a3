"""Reading the user's files, and writing ours so that a crash leaves the old one whole."""

import errno
import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.model.errors import UsageError

PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries `configs/` and `reference/` inside the package; a checkout has them beside it.
DATA = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parent


def read_bytes(path: Path, limit: int) -> bytes:
    """Return the content of a file that the user named, which must be within the limit."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise UsageError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    if len(data) > limit:
        raise UsageError(
            f"{path}: is over the limit of {limit // 1024:,} KB. Check that it is the right file."
        )
    return data


def read_folder(folder: Path) -> dict[str, bytes]:
    """Return the files of one of the instructor's folders, by relative path."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts and ".git" not in path.parts
    }


def write_whole(
    path: Path, content: str | bytes | Iterable[str | bytes], *, sync: bool = False
) -> None:
    """Replace a file in one step. With `sync`, the content is on disk before it does."""
    if os.path.isdir(path):
        raise UsageError(f"{path}: this is a folder. Name a file to write.")
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        if not os.path.isdir(path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "wb") as file:
            for chunk in [content] if isinstance(content, str | bytes) else content:
                file.write(chunk.encode() if isinstance(chunk, str) else chunk)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
    except BaseException as error:
        with suppress(OSError):
            draft.unlink()
        if isinstance(error, OSError):
            raise cannot_write(path, error) from None
        raise


def write_if_changed(path: Path, content: bytes) -> None:
    """Write a report, unless it is the same: it may be open in Excel."""
    if not (path.is_file() and path.read_bytes() == content):
        write_whole(path, content)


def remove_dead_drafts(folder: Path) -> None:
    """Remove what a process was writing when it was killed."""
    for draft in folder.glob(".*.draft"):
        import psutil  # slow to import

        pid = draft.name.split(".")[-2]
        if pid.isdecimal() and not psutil.pid_exists(int(pid)):
            draft.unlink(missing_ok=True)


def stamp_of(path: str | Path) -> tuple[int, ...]:
    """Return what changes whenever a file does, or () if there is none."""
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns


def cannot_write(path: Path, error: OSError) -> UsageError:
    """Return the error for a file that could not be written, with the fix that fits."""
    fix = "Free some space or choose another place"
    if isinstance(error, PermissionError) or error.errno == errno.EROFS:
        fix = "Close it if it is open in another program, such as Excel, or check its permissions"
    return UsageError(
        f"{path}: cannot be written ({error.strerror}). The earlier version is intact. "
        f"{fix}, then try again."
    )


def digest(*parts: str | bytes) -> str:
    """Return a SHA-256 hash of a sequence of parts, in hexadecimal."""
    hasher = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "backslashreplace") if isinstance(part, str) else part
        hasher.update(b"%d:" % len(data) + data)
    return hasher.hexdigest()


def file_stem(id: str) -> str:
    """Return a name for a student's files that is safe, and theirs alone, on any system."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", id))
    safe = re.sub(r"[^\w@+.() -]", "_", plain, flags=re.ASCII)[:80].strip(" .-")
    reserved = re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", safe.lower())
    return safe if safe == id and not reserved else f"{safe.replace('.', '_')}~{digest(id)[:8]}"


def read_json(path: Path) -> Any:
    """Return what one of our own files holds. One that a power cut has damaged counts as absent."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
