"""A student's Java files by the classes that they declare, whatever folders they are in."""

import re
from collections.abc import Iterable, Iterator, Mapping

from grader.languages.java.syntax import Type, outline
from grader.languages.matching import is_scratch
from grader.model.submission import Role

# As in a `package` line, an import, or the full name of a class
_PACKAGE_NAME = re.compile(
    r"(?<=\bpackage )[\w.$]+|(?<![\w.$])[a-z_][\w$]*(?:\.[a-z_][\w$]*)*(?=\.[A-Z*])"
)


def full_name(package: str, name: str) -> str:
    """Return a class's name with its package."""
    return f"{package}.{name}" if package else name


class Project:
    def __init__(self, files: Mapping[str, str], given: Mapping[str, str]) -> None:
        self.files = files
        self.given = {type.name: type for text in given.values() for type in outline(text).types}
        homes = {t.name: outline(s).package for s in given.values() for t in outline(s).types}
        self.given_packages = set(homes.values())
        self.packages = {path: outline(source).package for path, source in files.items()}
        self._moved = self._moved_packages(homes)
        self.packages = {path: self._moved.get(name, name) for path, name in self.packages.items()}
        # Some take every `package` line out, from the given files too. Those all go in one.
        bare = (
            homes[t.name] for path, t in self.types() if t.name in homes and not self.packages[path]
        )
        default = next(bare, "")
        self.packages = {path: package or default for path, package in self.packages.items()}
        self.copies: dict[str, str] = {}  # a given class's name -> the student's file of it
        self.copy_files: set[str] = set()
        for path, type in self.types():
            if homes.get(type.name) == self.packages[path]:
                self.copy_files.add(path)
                if type.name not in self.copies or (
                    self._added(type)
                    and not self._added(self.type(self.copies[type.name], type.name))
                ):
                    self.copies[type.name] = path

    def types(self) -> Iterator[tuple[str, Type]]:
        """Yield each class with its file. Of two with one name, the likelier comes first."""
        for path in sorted(self.files, key=lambda p: (is_scratch(p), p.count("/"), len(p), p)):
            yield from ((path, type) for type in outline(self.files[path]).types)

    def type(self, path: str, name: str) -> Type:
        """Return a class of a file."""
        return next(type for type in outline(self.files[path]).types if type.name == name)

    def written_in_base(self, role: Role) -> list[str]:
        """Return those of the role's methods that are written in their copy of its base class."""
        if not role.base or role.base not in self.copies:
            return []
        added = self._added(self.type(self.copies[role.base], role.base))
        return [name for name in role.methods if name in added]

    def file_of_class(self, roots: Iterable[str], copies: Iterable[str]) -> dict[str, str]:
        """Return where the compiler finds each class, with only these copies of given ones."""
        first = [*roots, *(self.copies[name] for name in copies)]
        chosen: dict[str, str] = {}
        # The same holds for a backup in another folder: a root's own neighbours come first.
        folders = {path.rpartition("/")[0] for path in first}
        for path, type in sorted(
            self.types(),
            key=lambda pair: (pair[0] not in first, pair[0].rpartition("/")[0] not in folders),
        ):
            if path in first or path not in self.copy_files:
                chosen.setdefault(full_name(self.packages[path], type.name), path)
        return chosen

    def source(self, path: str) -> str:
        """Return a file as it is compiled. Its lines keep their numbers."""
        source, own = self.files[path], outline(self.files[path])
        for named in reversed(list(_PACKAGE_NAME.finditer(own.code))):
            if named[0] in self._moved:
                source = source[: named.start()] + self._moved[named[0]] + source[named.end() :]
        bare = self.packages[path] and not own.package
        return f"package {self.packages[path]}; {source}" if bare else source

    def _moved_packages(self, homes: Mapping[str, str]) -> dict[str, str]:
        """Return each name that they have for a given package, such as `edu.uni.ps3.maze`."""
        names = {
            n for text in self.files.values() for n in _PACKAGE_NAME.findall(outline(text).code)
        }
        moved = {n: home for n in names for home in self.given_packages if n.endswith(f".{home}")}
        for package in set(self.packages.values()) - {"", *self.given_packages}:
            held = {t.name for path, t in self.types() if self.packages[path] == package}
            for home in self.given_packages:  # or a package of any name has all the given classes
                if held >= {name for name in homes if homes[name] == home}:
                    moved[package] = home
        return moved

    def _added(self, copy: Type) -> set[str]:
        before = self.given[copy.name].methods
        written = (name for name, method in copy.methods.items() if method.written)
        return {name for name in written if not (name in before and before[name].written)}
