"""Zip and tar archives as folders. No member is written to disk, and no link is followed."""

from __future__ import annotations

import io
import math
import posixpath
import re
import stat
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import IO, Any

from grader.lms.downloads.tree import normal_name, too_big
from grader.model.download import File, Unreadable

_SUFFIX = re.compile(
    r"\.(zipx?|rar|7z|t[gbx]z2?|tzst|tar|(tar\.)?(gz|bz2|xz|zst|lz4?|lzma|z)|cab|sitx?|dmg|iso)$",
    re.IGNORECASE,
)
_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ": "lzma"}
_DIRECTORY_RECORD = b"PK\x01\x02"
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
_LINK = "it is a link, and those are not followed"
Reader = Callable[[int], bytes]  # of a member's content, within a limit


class Member:
    def __init__(self, name: str, reader: Reader | None = None) -> None:
        self.name, self.is_folder, self._reader = name, reader is None, reader
        self.inside: dict[str, Member] = {}
        self.held = 0  # of a whole archive: the bytes that were unpacked in order to list it

    def children(self) -> list[File]:
        return sorted(self.inside.values(), key=lambda file: file.name)

    def read(self, limit: int) -> bytes:
        assert self._reader
        with _reading():
            return self._reader(limit)


def archive_suffix(name: str) -> str:
    """Return the end of the name if that marks an archive, even of a kind that we cannot open."""
    found = _SUFFIX.search(name)
    return found[0] if found else ""


def open_archive(
    name: str, source: IO[bytes], most_bytes: int, most_entries: float = math.inf
) -> Member:
    """Return an archive as a folder. A compressed tar may unpack to so many bytes."""
    with _reading():
        start = source.read(512)
        source.seek(0)
        compression = next((c for mark, c in _COMPRESSIONS.items() if start.startswith(mark)), None)
        if compression or start[257:262] == b"ustar" or name.lower().endswith(".tar"):
            plain = _unpacked(source, compression, most_bytes) if compression else source
            held = plain.tell()
            root = _tree(name, _tar_members(plain, most_entries), most_entries)
            root.held = held
            return root
        if not (start.startswith(b"PK") or name.lower().endswith(".zip")):
            raise Unreadable("only zip and tar archives are opened")
        if (
            isinstance(source, io.BytesIO)
            and source.getvalue().count(_DIRECTORY_RECORD) > most_entries
        ):
            raise Unreadable(f"it holds over {most_entries:,} files")  # too many even to list
        return _tree(name, _zip_members(zipfile.ZipFile(source)), most_entries)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except Unreadable:
        raise
    except Exception as error:  # a damaged archive can raise almost anything
        raise Unreadable(f"the archive is damaged ({error})") from None


def _tree(name: str, members: Iterable[tuple[str, Reader | None]], most_entries: float) -> Member:
    root = Member(name)
    folders = 0  # which a path implies; a few long paths can imply millions
    for path, reader in members:
        parts = [part for part in posixpath.normpath(f"/{path}").split("/") if part]
        folder = root
        for part in parts[:-1] if reader else parts:
            folders += f"{part}/" not in folder.inside
            if folders > most_entries:
                raise Unreadable(f"it holds over {most_entries:,} folders")
            folder = folder.inside.setdefault(f"{part}/", Member(part))
        if parts and reader:  # an archive may hold one name twice, and neither is to be lost
            folder.inside[f"{parts[-1]}\0{len(folder.inside)}"] = Member(parts[-1], reader)
    return root


def _zip_members(archive: zipfile.ZipFile) -> Iterator[tuple[str, Reader | None]]:
    for info in archive.infolist():
        path = _true_name(info).replace("\\", "/")
        yield path, None if path.endswith("/") else partial(_read_zipped, archive, info)


def _true_name(info: zipfile.ZipInfo) -> str:
    """Many tools write UTF-8 names without saying so."""
    if not info.flag_bits & _UTF8_NAME:
        try:
            return normal_name(info.filename.encode("cp437").decode())
        except UnicodeError:
            pass
    return normal_name(info.filename)


def _read_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo, limit: int) -> bytes:
    if stat.S_ISLNK(info.external_attr >> 16):
        raise Unreadable(_LINK)
    if info.flag_bits & _ENCRYPTED:
        raise Unreadable("it is protected by a password")
    # zipfile bounds the memory that deflate can use, but not that of bzip2 or LZMA.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("it has an unusual compression; zip it in the ordinary way")
    if info.file_size > limit:
        raise too_big(limit)
    with archive.open(info) as file:
        return file.read(info.file_size + 1)


def _unpacked(source: IO[bytes], compression: str, limit: int) -> IO[bytes]:
    """A tar has no index, so all of it is unpacked: into memory, or if large a nameless file."""
    import tempfile  # slow to import

    plain = tempfile.SpooledTemporaryFile(1 << 24)  # noqa: SIM115
    with import_module(compression).open(source) as stream:
        while chunk := stream.read(1 << 20):
            plain.write(chunk)
            if plain.tell() > limit:
                raise Unreadable(f"it unpacks to over the limit of {limit >> 20:,} MB")
    return plain


def _tar_members(source: IO[bytes], most_entries: float) -> Iterator[tuple[str, Reader | None]]:
    import tarfile  # slow to import

    source.seek(0)
    archive = tarfile.TarFile(fileobj=source, encoding="utf-8")
    for count, info in enumerate(archive, 1):
        if count > most_entries:
            raise Unreadable(f"it holds over {most_entries:,} files")
        yield normal_name(info.name), None if info.isdir() else partial(_read_tarred, archive, info)
    source.seek(archive.offset)
    if source.read(512) != bytes(512):  # tarfile stops at a damaged member without a word
        raise Unreadable("the archive is damaged (it is cut short)")


def _read_tarred(archive: Any, info: Any, limit: int) -> bytes:
    if not (info.isreg() or info.islnk()):
        raise Unreadable(_LINK)
    if len(data := archive.extractfile(info).read(limit + 1)) > limit:
        raise too_big(limit)
    return bytes(data)
