"""One check's tests with all that they need, as plain data. That is how it is handed out, too."""

import json
import posixpath
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from grader.api import Node

LISTING = "listing.json"
_FORMAT = 1
Key = tuple[str, int]


class Test(NamedTuple):
    name: str  # as its framework has it, after the file
    function: str
    number: int  # among the tests of that function, since a name may hold the student's values
    docstring: str = ""
    weight: float = 1
    sets_score: bool = False  # with gradescope-utils' `set_score`
    timeout: float | None = None
    visibility: str = ""  # "" if it is public
    hide_errors: str = ""  # what is said in place of why it failed
    allows_wildcards: bool = False  # the solution itself gives it a value that equals anything
    least_seconds: float = 0  # that it is allowed, since the solution is slow on it

    @property
    def key(self) -> Key:
        return self.function, self.number


@dataclass
class Suite:
    """Paths are those in the working folder, where the student's files are too."""

    file: str  # that has the tests, if any does
    files: dict[str, bytes]  # for hidden tests, and until it is known what the public ones need
    modules: dict[str, tuple[list[str], list[str]]]  # as in `CheckKind`
    home: str = ""  # the folder in which the solution has those
    starts_processes: bool = False
    runs_scripts: bool = False  # a test itself has top-level code run, so that is the work
    takes_names: bool = True  # from the student's modules; if not, only top-level code is tested
    has_set_times: bool = False  # so a slow solution does not raise the limits
    tests: list[Test] = field(default_factory=list)  # those that count
    public_files: dict[str, bytes] = field(default_factory=dict)
    libraries: list[str] = field(default_factory=list)  # as in `CheckKind`
    specs: dict[str, Any] = field(default_factory=dict)  # by test: what else its kind must know
    signatures: dict[str, list[str]] = field(default_factory=dict)  # of the methods that are called
    # Other inputs with the solution's answers, in its kind's own form. They confirm a repair.
    variations: dict[str, Any] = field(default_factory=dict)

    def from_the_tests_folder(self) -> "Suite | None":
        """Return it with the test file's own folder as the working one, if that holds it all."""
        folder = posixpath.dirname(self.file) + "/"
        if not all(path.startswith(folder) for path in self.files):
            return None
        files = {path.removeprefix(folder): content for path, content in self.files.items()}
        return replace(self, file=self.file.removeprefix(folder), files=files)

    def written(self, hidden: bool) -> dict[str, bytes]:
        """Return the files to hand out, with a listing, since the solution will not be there."""
        tests = [test for test in self.tests if hidden or not test.visibility]
        sets = {"files": self.public_files}
        if any(test.visibility for test in tests):
            sets["hidden-files"] = self.files
        text = b"".join(content for some in sets.values() for content in some.values())
        listing = vars(self) | {
            "format": _FORMAT,
            "tests": [test._asdict() for test in tests],
            "specs": {test.name: self.specs[test.name] for test in tests if self.specs},
            "signatures": {
                name: own for name, own in self.signatures.items() if name.encode() in text
            },
            "files": list(sets.get("hidden-files", ())),
            "public_files": list(self.public_files),
        }
        if not (hidden and self.variations):
            del listing["variations"]
        files = {f"{top}/{path}": some[path] for top, some in sets.items() for path in some}
        return files | {LISTING: json.dumps(listing, indent=1).encode()}


def read_listing(node: Node) -> Suite:
    """Return the suite that was handed out with this listing."""
    folder = node.path().parent
    try:
        listing = json.loads(node.path().read_bytes())
        if listing.pop("format") > _FORMAT:
            raise node.error("a later release wrote this. Upgrade maze-grader.")
        for key, top in (("files", "hidden-files"), ("public_files", "files")):
            listing[key] = {path: (folder / top / path).read_bytes() for path in listing[key]}
        listing["tests"] = [Test(**test) for test in listing["tests"]]
        listing["modules"] = {name: tuple(uses) for name, uses in listing["modules"].items()}
        return Suite(**listing)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise node.error(
            f"the tests in {folder} are damaged ({error}). Get that folder again."
        ) from None
