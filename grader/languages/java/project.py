"""A student's Java files by the classes that they declare, whatever folders they are in."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property

from grader.languages.java.syntax import NAMES, Change, Type, outline, replacing
from grader.languages.matching import is_scratch
from grader.model.submission import Pardon, Role

_SOURCE_FOLDER = re.compile(r"(^|/)(src/main/java|src/java|src)$")


def full_name(package: str, name: str) -> str:
    """Return a class's name with its package."""
    return f"{package}.{name}" if package else name


def declared_in(sources: Iterable[str]) -> set[str]:
    """Return the full names of the classes in these files."""
    return {full_name(one.package, t.name) for one in map(outline, sources) for t in one.types}


def is_test(path: str, source: str) -> bool:
    """Return whether a file is in a folder of tests, or has some."""
    found = outline(source)
    annotations = map(found.name, found.nodes("annotation", "marker_annotation"))
    return (
        not {"test", "tests"}.isdisjoint(path.split("/")[:-1])
        or any(name.endswith(("Test", "TestFactory")) for name in annotations)
        or any("TestCase" in type.bases for type in found.types)
    )


class Project:
    def __init__(
        self, files: Mapping[str, str], given: Mapping[str, str], pardons: Iterable[Pardon] = ()
    ) -> None:
        self.files = files
        renames = [pardon for pardon in pardons if pardon.sort == "rename"]
        self.new_names = {one.near: one.name.rpartition(".")[2] for one in renames}  # of classes
        self.given = {type.name: type for text in given.values() for type in outline(text).types}
        homes = {t.name: outline(s).package for s in given.values() for t in outline(s).types}
        self.given_packages = set(homes.values())
        self.packages = {path: outline(source).package for path, source in files.items()}
        self._moved = self._moved_packages(homes)
        self._moved |= {self.packages[one.file]: one.name.rpartition(".")[0] for one in renames}
        self.packages = {path: self._moved.get(name, name) for path, name in self.packages.items()}
        # Some take every `package` line out, from the given files too. Those all go in one.
        bare = (
            homes[t.name] for path, t in self.types if t.name in homes and not self.packages[path]
        )
        default = next(bare, "")
        self.packages = {path: package or default for path, package in self.packages.items()}
        self.copies: dict[str, str] = {}  # a given class's name -> the student's file of it
        self.copy_files: set[str] = set()
        for path, type in self.types:
            if homes.get(type.name) == self.packages[path]:
                self.copy_files.add(path)
                if type.name not in self.copies or (
                    self._added(type)
                    and not self._added(self.type(self.copies[type.name], type.name))
                ):
                    self.copies[type.name] = path

    @cached_property
    def types(self) -> list[tuple[str, Type]]:
        """Each class with its file. Of two with one name, the likelier comes first."""
        paths = sorted(self.files, key=lambda p: (is_scratch(p), p.count("/"), len(p), p))
        return [(path, type) for path in paths for type in self._types_in(path)]

    def _types_in(self, path: str) -> list[Type]:
        found = outline(self.files[path])
        unnamed = found.unnamed_class(re.split(r"[^\w$]", posixpath.basename(path))[0])
        return [unnamed] if unnamed else found.types

    def type(self, path: str, name: str) -> Type:
        """Return a class of a file."""
        return next(type for type in self._types_in(path) if type.name == name)

    def class_name(self, path: str, name: str) -> str:
        """Return the full name under which a class of a file is compiled."""
        return full_name(self.packages[path], self.new_names.get(name, name))

    def home_of(self, path: str) -> str:
        """Return the folder of the project that a file is in: above its packages, and `src`."""
        packages = outline(self.files[path]).package.replace(".", "/")
        folder = f"/{posixpath.dirname(path)}".removesuffix(f"/{packages}").lstrip("/")
        return _SOURCE_FOLDER.sub("", folder)

    def mentioned_by(self, roots: Iterable[str], files: Mapping[str, str]) -> list[str]:
        """Return these files, and those of `files` (by class) whose classes they come to name."""
        used = list(dict.fromkeys(roots))
        for path in used:
            words = outline(self.source(path)).words
            named = (file for name, file in files.items() if name.rpartition(".")[2] in words)
            used += [file for file in dict.fromkeys(named) if file not in used]
        return used

    def written_in_base(self, role: Role) -> list[str]:
        """Return those of the role's methods that are written in their copy of its base class."""
        if not role.base or role.base not in self.copies:
            return []
        added = self._added(self.type(self.copies[role.base], role.base))
        return [name for name in role.methods if name in added]

    def file_of_class(
        self, roots: Iterable[str], copies: Iterable[str], taken: Collection[str]
    ) -> dict[str, str]:
        """Return where the compiler finds each class, with only these copies of given ones.

        `taken` are classes that come from elsewhere, so that the student's copies have no effect.
        """
        first = [*roots, *(self.copies[name] for name in copies)]
        chosen: dict[str, str] = {}
        # The same holds for a backup in another folder: a root's own neighbours come first.
        folders = {path.rpartition("/")[0] for path in first}
        for path, type in sorted(
            self.types,
            key=lambda pair: (pair[0] not in first, pair[0].rpartition("/")[0] not in folders),
        ):
            name = self.class_name(path, type.name)
            if path in first or not (path in self.copy_files or name in taken):
                chosen.setdefault(name, path)
        return chosen

    def source(self, path: str) -> str:
        """Return a file as it is compiled. Its lines keep their numbers."""
        source, own = self.files[path], outline(self.files[path])
        if self._moved or self.new_names:
            source = own.edited([*self._moves(path), *self._renamings(path)])
        bare = self.packages[path] and not own.package
        return f"package {self.packages[path]}; {source}" if bare else source

    def _moves(self, path: str) -> Iterator[Change]:
        own = outline(self.files[path])
        for name in own.package_names:
            if (home := self._moved.get(own.name(name))) is None or not name.parent:
                continue
            whole = name.parent if name.parent.type.endswith("declaration") else name.parent.parent
            if home:
                yield replacing(name, home)
            elif whole and whole.type in ("package_declaration", "import_declaration"):
                yield replacing(whole)
            else:
                yield name.start_byte, name.parent.children[-1].start_byte, ""

    def _renamings(self, path: str) -> Iterator[Change]:
        own = outline(self.files[path])
        imported = {
            name
            for package, _, name in (one.name.rpartition(".") for one in own.imports)
            if self._moved.get(package, package) not in self.packages.values()
        }
        for node in own.nodes(*NAMES):
            if (old := own.text(node)) not in self.new_names or old in imported or not node.parent:
                continue
            named, before = node.parent.child_by_field_name("name"), node.prev_sibling
            is_method = node.parent.type.startswith("method_") and node == named
            of_library = before and before.type == "." and own.text(node.parent).startswith("java")
            if not (is_method or of_library):
                yield replacing(node, self.new_names[old])

    def _moved_packages(self, homes: Mapping[str, str]) -> dict[str, str]:
        """Return each name that they have for a given package, such as `edu.uni.ps3.maze`."""
        outlines = map(outline, self.files.values() if homes else ())
        names = {own.name(name) for own in outlines for name in own.package_names}
        moved = {n: home for n in names for home in self.given_packages if n.endswith(f".{home}")}
        for package in set(self.packages.values()) - self.given_packages:
            held = {t.name for path, t in self.types if self.packages[path] == package}
            for home in self.given_packages:
                at_home = {name for name in homes if homes[name] == home}
                # Interfaces need not be handed in, so the work may only show where they were.
                interfaces = all(self.given[name].sort == "interface" for name in at_home)
                uses = interfaces and self._not_imported(package, at_home - held, home)
                if uses or (package and held >= at_home):  # or it has all the given classes
                    moved[package] = home
        return moved

    def _not_imported(self, package: str, classes: set[str], home: str) -> bool:
        """Return whether a package's files use one of these classes as if it were beside them."""
        return any(
            classes & own.words - {one.name.rpartition(".")[2] for one in own.imports}
            for own in map(outline, self.files.values())
            if own.package == package and home not in map(own.name, own.package_names)
        )

    def _added(self, copy: Type) -> set[str]:
        before = self.given[copy.name].methods
        written = (name for name, method in copy.methods.items() if method.written)
        return {name for name in written if not (name in before and before[name].written)}
