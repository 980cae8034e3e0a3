"""Finds what a JUnit file may need: helper classes, data, libraries and the student's classes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grader.api import Node, decode
from grader.checks.suites.reading import Reading
from grader.checks.suites.suite import Suite
from grader.languages.java.syntax import METHODS, Outline, around, has_modifier, outline

JUNIT_4, JUNIT_5 = "org.junit", "org.junit.jupiter"
_OF_5 = f"{JUNIT_5}.", "org.junit.platform."
_OTHERS = "org.hamcrest", "org.assertj"


class JUnitReading(Reading):
    def __init__(self, file: Node, data: list[Node], course: Any) -> None:
        test = file.path()
        if not test.is_file() or test.suffix != ".java":
            raise file.error(f"there is no Java file {test}. Check the path.")
        super().__init__(file, course, test.parent)
        self._sources: dict[Path, str] = {}
        self._theirs = {name.rpartition(".")[2]: name for name in course.modules}
        self._add_code(test)
        beside = ("resources", "test/resources", "src/test/resources")
        resources = [folder / name for folder in self.folders for name in beside]
        resources += [one / self._outlines[test].package.replace(".", "/") for one in resources]
        for text in sorted({text for found in self._outlines.values() for text in found.strings}):
            self.add_what_is_named(text, filter(Path.is_dir, dict.fromkeys(resources)))
        self.add_declared(data)

    @property
    def _outlines(self) -> dict[Path, Outline]:
        return {path: outline(source) for path, source in self._sources.items()}

    def suite(self) -> tuple[Suite, dict[str, Path]]:
        outlines, origins = self._outlines.values(), self.origins()
        named = {word for found in outlines for word in found.words}
        named |= {text.rpartition(".")[2] for found in outlines for text in found.strings}
        ours = {type.name for found in outlines for type in found.types}
        # Tests that name no class of the student's still earn nothing without the work.
        classes = [name for name in self._theirs if name in named - ours] or list(self._theirs)
        signatures = self._signatures(named)
        suite = Suite(
            file=next(name for name, path in origins.items() if path == self.node.path()),
            files={name: self.files[path] for name, path in origins.items()},
            modules={self._theirs[name]: ([name], sorted(signatures)) for name in classes},
            libraries=self._libraries(),
            signatures=signatures,
        )
        return suite, origins

    def _add_code(self, path: Path) -> None:
        """Add a file, and each beside it or in a package that it imports whose class it names."""
        self.add(path)
        self._sources[path] = decode(self.files[path])
        found = outline(self._sources[path])
        folders = [path.parent]
        if path.parent.as_posix().endswith(f"/{found.package.replace('.', '/')}".rstrip("/")):
            root = path.parents[len(found.package.split(".")) if found.package else 0]
            folders += [root.joinpath(*found.name(name).split(".")) for name in found.package_names]
        for other in (
            one for folder in dict.fromkeys(folders) for one in sorted(folder.glob("*.java"))
        ):
            if other not in self.files and other.is_file() and not self.course.holds(other):
                declared = {type.name for type in outline(decode(other.read_bytes())).types}
                known = {type.name for one in self._outlines.values() for type in one.types}
                if declared & found.words - known and declared.isdisjoint(self._theirs):
                    self._add_code(other)

    def _libraries(self) -> list[str]:
        """The JUnit whose `Test` the file has is the one that runs it, and comes first."""
        names = [
            [*(one.name for one in found.imports), *map(found.name, found.package_names)]
            for found in self._outlines.values()
        ]
        own, every = names[0], [f"{name}." for some in names for name in some]
        has_5 = any(name.startswith(f"{JUNIT_5}.") for name in every)
        has_4 = any(
            n.startswith(("org.junit.", "junit.")) and not n.startswith(_OF_5) for n in every
        )
        if not (has_4 or has_5):
            raise self.node.error(
                "it imports neither JUnit 4 nor JUnit 5. Check that it has tests."
            )
        junits = ([JUNIT_5] if has_5 else []) + ([JUNIT_4] if has_4 else [])
        others = {name for name in _OTHERS if any(one.startswith(f"{name}.") for one in every)}
        others |= {"org.hamcrest"} if has_4 else set()
        return [*(junits[::-1] if "org.junit.Test" in own else junits), *sorted(others)]

    def _signatures(self, named: set[str]) -> dict[str, list[str]]:
        """Return how the starter or solution declares each method or constructor that is named."""
        signatures: dict[str, list[str]] = {}
        for content in self.course.files().values():
            for name, signature in signatures_in(outline(decode(content))):
                if name in named and signature not in signatures.setdefault(name, []):
                    signatures[name].append(signature)
        return signatures


def signatures_in(found: Outline) -> Iterator[tuple[str, str]]:
    """Yield each method and constructor that is not private: its name, and how it is declared."""
    for node in found.nodes(*METHODS):
        owner = next((n for n in around(node.parent) if n.child_by_field_name("name")), None)
        if owner and owner.type.endswith("declaration") and not has_modifier(node, "private"):
            parts = [n for n in node.children if n != node.child_by_field_name("body")]
            parts = [p for n in parts for p in (n.children if n.type == "modifiers" else [n])]
            words = (
                found.text(n) for n in parts if not n.type.endswith(("annotation", "comment", ";"))
            )
            heading = " ".join(" ".join(words).split()).replace(" (", "(")
            yield found.name(node), f"`{heading}` in {found.name(owner)}"
