"""Where each file goes when the course's files are laid over a student's."""

import posixpath
import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.api import CheckKind, Discovery
from grader.checks.suites.suite import Suite


class Layout(NamedTuple):
    """Paths are from the working folder, and at most two folders above it."""

    sources: dict[str, str]  # the student's code: path -> its file in the work
    data: dict[str, bytes]  # their other files
    course: dict[str, bytes]
    imports_from: list[str]


def lay_out(suite: Suite, course: Mapping[str, bytes], found: Discovery) -> Layout:
    """Return the layout. The working folder is the one that matches the solution's own."""
    homes = [home for name in suite.modules if (home := _home(name, found)) is not None]
    homes = homes or [posixpath.dirname(place.file) for place in found.places.values()] or [""]
    root = homes[0]
    if suite.home and f"/{root}".endswith(f"/{suite.home}"):
        root = root[: -len(suite.home)].rstrip("/")

    def from_root(path: str) -> str:
        return posixpath.relpath(f"/{path}", f"/{root}")

    tests = PurePosixPath(suite.file).parent
    ours = {parent.as_posix() for path in course for parent in PurePosixPath(path).parents}
    ours |= {(folder / "__init__.py").as_posix() for folder in (tests, *tests.parents)}
    ours |= {(tests / posixpath.basename(path)).as_posix() for path in course} | set(course)
    prefixes = ("../../../", *(f"{path.removesuffix('.py')}/" for path in course))

    def kept(path: str) -> bool:
        """No file of theirs can take the place of one of the course's, or change pytest."""
        return not (
            path in ours or path.startswith(prefixes) or f"/{path}".endswith("/conftest.py")
        )

    sources = {file: file for file in found.files} | found.aliases
    return Layout(
        {from_root(path): file for path, file in sources.items() if kept(from_root(path))},
        {from_root(path): data for path, data in found.data.items() if kept(from_root(path))},
        dict(course),
        list(dict.fromkeys([".", *map(from_root, homes), tests.as_posix()])),
    )


def _home(module: str, found: Discovery) -> str | None:
    """Return the folder of the work from which a module is imported."""
    role = CheckKind.module_role(module)
    if role not in found.places:
        return None
    renamed = (pardon.name for pardon in found.pardons if pardon.role == role)
    path = next(renamed, found.places[role].file)
    match = re.fullmatch(rf"(?:(.*)/)?{re.escape(module.replace('.', '/'))}(\.py|/.*)", path)
    return (match[1] or "") if match else posixpath.dirname(path)
