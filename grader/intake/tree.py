"""Folders and zips as one kind of tree. Nothing is unpacked to disk, and no link is followed."""

from __future__ import annotations

import io
import math
import os
import posixpath
import stat
import unicodedata
import zipfile
from pathlib import Path
from typing import IO

from grader.core.download import File, Unreadable
from grader.core.errors import UsageError

_DIRECTORY_RECORD = b"PK\x01\x02"
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1


def _too_big(limit: int) -> Unreadable:
    return Unreadable(f"it is over the limit of {limit // 1024:,} KB")


class DiskFile:
    def __init__(self, path: str | Path, is_folder: bool) -> None:
        self.path, self.is_folder = str(path), is_folder
        self.name = _normal(os.path.basename(path))

    def children(self) -> list[File]:
        try:
            with os.scandir(self.path) as entries:
                files = [DiskFile(e.path, e.is_dir(follow_symlinks=False)) for e in entries]
        except OSError as error:
            raise Unreadable(str(error.strerror).lower()) from None
        return sorted(files, key=lambda file: file.name)

    @property
    def is_link(self) -> bool:
        """Whether it is a symbolic link."""
        return os.path.islink(self.path)

    def read(self, limit: int) -> bytes:
        try:
            status = os.lstat(self.path)
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("it is a link or a special file, and those are not followed")
            if status.st_size > limit:
                raise _too_big(limit)
            with open(self.path, "rb") as file:
                return file.read(status.st_size)
        except OSError as error:
            raise Unreadable(str(error.strerror).lower()) from None


class ZipMember:
    def __init__(self, name: str, archive: zipfile.ZipFile, info: zipfile.ZipInfo | None) -> None:
        self.name, self.is_folder = name, info is None
        self.inside: dict[str, ZipMember] = {}
        self._archive, self._info = archive, info

    def children(self) -> list[File]:
        return sorted(self.inside.values(), key=lambda file: file.name)

    def read(self, limit: int) -> bytes:
        info = self._info
        assert info
        if stat.S_ISLNK(info.external_attr >> 16):
            raise Unreadable("it is a link, and those are not followed")
        if info.flag_bits & _ENCRYPTED:
            raise Unreadable("it is protected by a password")
        # zipfile bounds the memory that deflate can use, but not that of bzip2 or LZMA.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable("it has an unusual compression; zip it in the ordinary way")
        if info.file_size > limit:
            raise _too_big(limit)
        try:
            with self._archive.open(info) as file:
                return file.read(info.file_size + 1)
        except Exception as error:  # a damaged zip can raise almost anything
            raise Unreadable(f"the zip is damaged ({error})") from None


def open_download(path: Path) -> File:
    """Return the folder, zip or file that the user named."""
    if not path.exists():
        raise UsageError(f"{path}: there is no such file or folder. Check the path.")
    return DiskFile(path.resolve(), path.is_dir())


def open_zip(name: str, source: Path | IO[bytes], most_entries: float = math.inf) -> File:
    """Return a zip as a folder."""
    try:
        archive = zipfile.ZipFile(source)
    except Exception as error:  # a damaged zip can raise almost anything
        raise Unreadable(f"the zip is damaged ({error})") from None
    root = ZipMember(name, archive, None)
    folders = 0  # which a path implies; a few long paths can imply millions
    for info in archive.infolist():
        path = _true_name(info).replace("\\", "/")
        parts = [part for part in posixpath.normpath(f"/{path}").split("/") if part]
        folder = root
        for part in parts if path.endswith("/") else parts[:-1]:
            folders += f"{part}/" not in folder.inside
            if folders > most_entries:
                raise Unreadable(f"it holds over {most_entries:,} folders")
            folder = folder.inside.setdefault(f"{part}/", ZipMember(part, archive, None))
        if parts and not path.endswith("/"):
            # A zip may hold one name twice, and neither is to be lost.
            folder.inside[f"{parts[-1]}\0{len(folder.inside)}"] = ZipMember(
                parts[-1], archive, info
            )
    return root


def open_zip_bytes(name: str, data: bytes, most_entries: int) -> File:
    """Return a student's zip as a folder, unless listing it would take too much memory."""
    if data.count(_DIRECTORY_RECORD) > most_entries:
        raise Unreadable(f"it holds over {most_entries:,} files")
    return open_zip(name, io.BytesIO(data), most_entries)


def _true_name(info: zipfile.ZipInfo) -> str:
    """Many tools write UTF-8 names without saying so."""
    if not info.flag_bits & _UTF8_NAME:
        try:
            return _normal(info.filename.encode("cp437").decode())
        except UnicodeError:
            pass
    return _normal(info.filename)


def _normal(name: str) -> str:
    return unicodedata.normalize("NFC", name.encode("utf-8", "backslashreplace").decode())
