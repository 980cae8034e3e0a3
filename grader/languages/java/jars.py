"""The jars of an assignment: those that it lists, and those of Debian's that its tests need."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from glob import escape, glob
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from grader.model.files import read_bytes
from grader.model.node import Node

_MOST_BYTES = 20 * 1024 * 1024
_MANIFEST = "META-INF/MANIFEST.MF"
_CLASS_PATH = re.compile(rb"(?m)^Class-Path:(.*(?:\n .*)*)\n?")


class _Library(NamedTuple):
    title: str
    debian: str  # the package
    jars: dict[str, str]  # its names for them, each with a class that is in it
    optional: tuple[str, ...] = ()  # further jars, which only some tests need


_HAMCREST = {"hamcrest": "org.hamcrest.SelfDescribing"}
_LIBRARIES = {  # by the package that tests import
    "org.junit": _Library("JUnit 4", "junit4", {"junit4": "org.junit.runner.JUnitCore"}),
    "org.junit.jupiter": _Library(
        "JUnit 5",
        "junit5",
        {
            "junit-jupiter-api": "org.junit.jupiter.api.Test",
            "junit-jupiter-engine": "org.junit.jupiter.engine.JupiterTestEngine",
            "junit-platform-commons": "org.junit.platform.commons.util.Preconditions",
            "junit-platform-engine": "org.junit.platform.engine.TestEngine",
            "junit-platform-launcher": "org.junit.platform.launcher.core.LauncherConfig",
            "opentest4j": "org.opentest4j.AssertionFailedError",
        },
        ("junit-jupiter-params", "univocity-parsers", "apiguardian-api"),
    ),
    "org.hamcrest": _Library("Hamcrest", "libhamcrest-java", _HAMCREST),
    "org.assertj": _Library(
        "AssertJ",
        "libassertj-core-java",
        {"assertj-core": "org.assertj.core.api.Assertions"},
        ("byte-buddy",),
    ),
}


def listed_jars(node: Node) -> dict[str, bytes]:
    """Return the jars that `libraries` names: each entry is a file, a folder or a pattern."""
    jars: dict[str, bytes] = {}
    for entry in node.sequence():
        for path, content in _with_those_named(_matching(entry), entry).items():
            if content not in jars.values() and jars.setdefault(path.name, content) != content:
                raise entry.error(f"two libraries are called {path.name}. Rename one.")
    return jars


def jars_for(needed: Sequence[str], listed: Mapping[str, bytes], check: Node) -> dict[str, bytes]:
    """Return Debian's jars of each library that is needed, and that the course does not have."""
    jars: dict[str, bytes] = {}
    for library in (_LIBRARIES[name] for name in needed if name in _LIBRARIES):
        classes = classes_in([*listed.values(), *jars.values()])
        lacking = [jar for jar, one in library.jars.items() if one not in classes]
        if lacking and next(iter(library.jars)) not in lacking:  # two versions would not mix
            raise check.error(
                f"`libraries` has only part of {library.title}. Add the jars of "
                f"{', '.join(lacking)}, or use junit-platform-console-standalone, which has all."
            )
        if lacking and not is_installed(library.debian):
            raise check.error(
                f"its tests need {library.title}, which is not here. Run `apt install "
                f"{library.debian}` on Debian or Ubuntu, or put its jars beside this file and add "
                "`libraries: [lib/*.jar]`."
            )
        paths = map(_installed, (*library.jars, *library.optional) if lacking else ())
        for path, content in _with_those_named(filter(Path.is_file, paths), check).items():
            if content not in (*listed.values(), *jars.values()):
                jars[f"debian-{path.name}"] = content
    return jars


def is_installed(debian: str) -> bool:
    """Return whether the jars of that package are on this machine."""
    library = next(one for one in _LIBRARIES.values() if one.debian == debian)
    return all(_installed(jar).is_file() for jar in library.jars)


def classes_in(jars: Iterable[bytes]) -> frozenset[str]:
    """Return the full name of every class in these jars."""
    return frozenset().union(*map(_classes_in, jars))


@lru_cache(maxsize=64)
def _classes_in(jar: bytes) -> list[str]:
    with zipfile.ZipFile(io.BytesIO(jar)) as archive:
        names = (name for name in archive.namelist() if name.endswith(".class"))
        return [name.removesuffix(".class").replace("/", ".") for name in names]


def _with_those_named(paths: Iterable[Path], node: Node) -> dict[Path, bytes]:
    """Return the jars, and those that their manifests name, as `java` would find them.

    The names are taken out of the manifests, since nothing is at those paths in the sandbox.
    """
    jars, waiting = dict[Path, bytes](), list(paths)
    for path in waiting:
        jars[path] = read_bytes(path, _MOST_BYTES)
        try:
            jars[path], named = _without_class_path(jars[path])
        except (zipfile.BadZipFile, zlib.error):
            raise node.error(f"{path} is not a jar. Download it again.") from None
        others = (path.parent / unquote(name.removeprefix("file:")) for name in named)
        waiting += [one for one in dict.fromkeys(others) if one.is_file() and one not in waiting]
    return jars


def _without_class_path(jar: bytes) -> tuple[bytes, list[str]]:
    with zipfile.ZipFile(io.BytesIO(jar)) as old:
        manifest = old.read(_MANIFEST) if _MANIFEST in old.namelist() else b""
        if not (line := _CLASS_PATH.search(manifest)):
            return jar, []
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as new:
            for entry in old.infolist():
                if entry.filename == _MANIFEST:
                    new.writestr(entry, manifest.replace(line[0], b""))
                elif not entry.filename.endswith(".SF"):  # a signature of the old manifest
                    new.writestr(entry, old.read(entry), compresslevel=1)
    return copy.getvalue(), re.sub(rb"\r?\n ", b"", line[1]).decode("utf-8", "replace").split()


def _installed(jar: str) -> Path:
    return Path(os.environ.get("MAZE_GRADER_JARS", "/usr/share/java"), f"{jar}.jar")


def _matching(entry: Node) -> list[Path]:
    path = entry.path()
    if path.is_file():
        return [path]
    written = os.path.join(escape(str(entry.file.parent)), entry.text().replace("\\", "/"))
    found = path.rglob("*") if path.is_dir() else map(Path, glob(written, recursive=True))
    if jars := sorted(one for one in found if one.suffix.lower() == ".jar" and one.is_file()):
        return jars
    raise entry.error(f"there is no jar at {path}. Give a jar, a folder or a pattern.")
