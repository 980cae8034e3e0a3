"""Builds each role of a Java submission, loads it into the JVM and words its faults."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import ClassVar

from grader.languages.java.builds import Builder
from grader.languages.java.compiler import Build, Classes, Compiler
from grader.languages.java.jdk import installed_jdk
from grader.languages.java.newer import newer_than
from grader.languages.java.project import is_test
from grader.languages.java.survey import JavaCode
from grader.languages.java.syntax import NAMES, outline
from grader.languages.java.with_course import COURSE, build_with, files_of_work
from grader.model.assignment import Assignment
from grader.model.checks import CheckKind, Failure
from grader.model.code import Code, CompileError, Line
from grader.model.editing import Edit, Watch
from grader.model.faults import (
    COMPILE_ERROR,
    WORDING,
    CheckFault,
    Fault,
    Frame,
    GraderFault,
    Wording,
)
from grader.model.flags import Flag
from grader.model.language import MOST_STEPS, Child, Loader, Said
from grader.model.submission import SKIP_PAUSES, Discovery, Pardon
from grader.model.text import one_line, quote
from grader.model.wire import encode_request

# What a driver throws, with no line of the student's, when their class is not as it was asked for
_NOT_AS_ASKED = (
    *("NoSuchMethodException", "NoSuchFieldException", "InstantiationException"),
    *("NoSuchMethodError", "NoSuchFieldError", "AbstractMethodError", "IllegalAccessError"),
    *("IncompatibleClassChangeError", "NoClassDefFoundError", "VerifyError", "SecurityException"),
)
# Their order is drawn anew in each JVM. Fixing it slows the start, so it is done only if needed.
_UNORDERED = re.compile(r"\b(?:Set|Map)\s*(?:\.|::)\s*(?:of|copyOf|[<*])|toUnmodifiable")
# Classes with state are loaded afresh for a run, so only these leave something in the JVM.
_LASTING = re.compile(
    r"(set|clear)Property|[sg]etProperties|setDefault.*|addShutdownHook|Logger|interrupt|ThreadLocal"
    r"|setAccessible|Mockito"
)
# The grader's own classes, and those by which JUnit runs tests and reports on them
_INSIDES = re.compile(
    r"mazegrader\b|sun\.misc\.Unsafe|org\.junit\.(platform|jupiter\.engine|runner\.notification)"
)
_REFUSED = (
    "use of files, the network or processes",
    "threw {error}. Graded code cannot use files that are not its own, the network or other "
    "processes.",
)


class JavaLoader(Loader):
    cost_of_a_load, cost_of_a_test = 1200, 3000
    overflow, unwritten = "StackOverflowError", "UnsupportedOperationException"
    least_call_seconds = 0.5  # a new JVM loads classes for whatever is used first
    wording: ClassVar[Wording] = {
        **WORDING,
        "exception": ("an exception", "threw {error}."),
        "syntax": (COMPILE_ERROR, "does not compile: {error}."),
        "exit": ("an exit from the program", "calls System.exit. Return or throw instead."),
        "crash": ("a crash of the JVM", "crashed the JVM or ended its process."),
        unwritten: ("not written yet", "is not written yet."),
        overflow: (
            "runaway recursion",
            "threw StackOverflowError: calls were nested too deep. Use a loop instead.",
        ),
        "NullPointerException": ("a use of null", "threw {error}. What is `null` here, and why?"),
        "InstantiationException": ("an abstract class", "is abstract, so it cannot be made."),
        "HeadlessException": ("a window opened", "opens a window. Graded code has no screen."),
        **dict.fromkeys(
            ("AccessDeniedException", "FileNotFoundException", "SocketException"), _REFUSED
        ),
    }

    def __init__(self, found: Discovery, assignment: Assignment, compiler: Compiler) -> None:
        super().__init__(found, assignment)
        self.compiler, self._builder = compiler, Builder(found, assignment, compiler)
        self._built: dict[tuple[str, int], tuple[str, Build]] = {}  # by role and driver
        self._said = Said()
        self._inert = True  # as far as can be told from what the present child has loaded
        self._with_course: tuple[Build, list[str]] | None = None  # and the course's sources
        self.defined: list[Classes] = []  # in the present child

    def said_of(self, roles: Sequence[str]) -> Said:
        return Said(*(list(dict.fromkeys(some)) for some in vars(self._said).values()))

    def leaves_nothing(self, child: Child) -> bool:
        return self._inert and child.exchange(encode_request(".leaves_nothing")) == "Y"

    def pardons(self, failure: Failure, hidden: bool) -> list[Pardon]:
        sleeps = any("sleep" in outline(source).words for source in self.found.files.values())
        waited = failure.cause and failure.cause.kind == "wall"
        return [SKIP_PAUSES] if sleeps and waited and self.assignment.opens_data else []

    def home_of(self, role: str) -> str:
        places = self._builder.places
        place = places.get(role) or next(iter(places.values()), None)
        files = [place.file] if place else list(self.found.files)
        return self._builder.project.home_of(files[0]) if files else ""

    def code(self, role: str, driver: int) -> Code:
        builder = Builder(self.found.renamed(), self.assignment, self.compiler)
        project, roles = builder.project, self.assignment.roles
        graded = {roles[id]: place for id, place in builder.places.items() if role in ("", id)}
        files = files_of_work(builder, project, self.compiler.library_classes)
        roots = [place.file for place in graded.values()] or [
            path for path in files.values() if not is_test(path, project.files[path])
        ]
        roots = project.mentioned_by(roots, files)
        sources = {path: project.source(path) for path in (*roots, *files.values())}
        uses, errors = self.compiler.survey(roots, sources, files, driver)
        if errors and (not uses or any(outline(sources[path]).root.has_error for path in roots)):
            raise self._compile_failure(errors, "", driver)
        return JavaCode(uses, self.found, graded, only=bool(role))

    def reach_into_tests(self, test_file: str) -> Line | None:
        classes = self._with_course[0].classes if self._with_course else {}
        for file in dict.fromkeys(file for file, _ in classes.values()):
            found = outline(self.found.files.get(file, ""))
            for node in found.nodes("scoped_identifier", "field_access", "string_fragment", *NAMES):
                if node.end_byte - node.start_byte < 200 and _INSIDES.match(found.text(node)):
                    return file, found.line(node.start_byte)
        return None

    def compile_with(
        self, sources: Mapping[str, str], without: Collection[str], driver: int
    ) -> list[CompileError]:
        build = build_with(self._builder, self.compiler, sources, without, driver)
        self._with_course = build, list(sources.values())
        self._flag_missing_imports()
        return [
            error._replace(file=error.file.removeprefix(COURSE))
            if error.file.startswith(COURSE)
            else error._replace(failure=self._compile_failure([error], "", driver))
            for error in build.errors
        ]

    def counting(self, found: Discovery, steps: int = 0, watch: Watch | None = None) -> Loader:
        from grader.languages.java.trial_loader import TrialLoader  # which extends this class

        return TrialLoader(self, found, steps or MOST_STEPS, watch)

    def trying(
        self, found: Discovery, edits: Sequence[Edit], steps: int
    ) -> Iterator[Loader | None]:
        from grader.languages.java.trial_loader import in_batches

        return in_batches(self, found, edits, steps)

    def cost_of_a_start(self, kind: CheckKind) -> int:
        return 100_000

    @property
    def skips_pauses(self) -> bool:
        return SKIP_PAUSES in self.found.pardons

    def introduce(self, child: Child) -> None:
        self.defined.clear()
        self._inert = True
        sources = self.found.files.values()
        unordered = self.assignment.opens_data or any(map(_UNORDERED.search, sources))
        try:
            child.exchange(encode_request(".hello", unordered, self.skips_pauses))
        except Fault as fault:
            raise GraderFault(f"the JVM does not start ({fault.kind})") from None

    def load(self, child: Child, role: str, driver: int, seed: int, keep: int) -> None:
        if not role:
            assert self._with_course, "call compile_with() first"
            target, (build, course) = "", self._with_course
        else:
            if (role, driver) not in self._built:
                self._built[role, driver] = self._builder.build(role, driver)
                self._flag_missing_imports()
            (target, build), course = self._built[role, driver], []
        if build.errors:
            raise self._compile_failure(build.errors, role, driver)
        child.open()
        files = self.found.files
        loaded = [*course, *(files.get(file, "") for file, _ in build.classes.values())]
        self._inert = self._inert and all(map(_is_inert, loaded))
        # A class can use the protected members of its package only within one class loader.
        # Elsewhere a referee's are shared between runs, so that they need not be loaded again.
        ours, theirs, shared = self.compiler.ours(driver), build.classes, None
        packages = {name.rpartition(".")[0] for name in theirs}
        apart = self._builder.project.given_packages.isdisjoint(packages)
        is_module = not role or self.assignment.roles[role].module
        if apart and not (is_module and self.assignment.given):
            shared = self._define(child, ours)
        else:
            theirs = ours | theirs
        driver_class = self.compiler.driver_class(driver)
        own = self._define(child, theirs)
        child.exchange(encode_request(".load", shared, own, driver_class, target, seed, keep))

    def _define(self, child: Child, classes: Classes) -> int:
        """Return the number by which the child knows these classes."""
        if classes not in self.defined:
            child.exchange(encode_request(".define", len(self.defined), classes))
            self.defined.append(classes)
        return self.defined.index(classes)

    def describe(self, fault: Fault, role: str, driver: int) -> Failure:
        files = {file for file, _, _ in fault.frames}
        if fault.kind == "exception" and files <= {"<driver>"} and fault.type not in _NOT_AS_ASKED:
            where = "".join(
                f" in {quote(name)}, on line {line}" for _, line, name in fault.frames[-1:]
            )
            raise CheckFault(
                f"a check's driver failed{where}: {quote(f'{fault.type}: {fault.text}')}"
            )
        if fault.type == self.unwritten and fault.frames and not self._is_throw(fault.frames[-1]):
            # The JDK throws it too, as for adding to a List.of.
            fault.type = f"java.lang.{fault.type}"
        if fault.type == "FileNotFoundException" and "Permission denied" not in fault.text:
            fault.type = f"java.io.{fault.type}"  # it is only not there
        return super().describe(fault, role, driver)

    def outermost_loop(self, frames: list[Frame]) -> Frame | None:
        for sort in ("while", "for"):
            for file, line, function in frames:
                for keyword, first, last in outline(self.found.files[file]).loops():
                    if keyword == sort and first <= line <= last:
                        return file, first, function
        return None

    def _is_throw(self, frame: Frame) -> bool:
        file, line, _ = frame
        lines = self.found.files.get(file, "").split("\n")[line - 1 : line]
        return file == "<given>" or any(self.unwritten in text for text in lines)

    def _compile_failure(self, errors: list[CompileError], role: str, driver: int) -> Failure:
        file, line, _, code, text, _ = errors[0]
        fault = Fault("syntax", "", errors[0].summary, [(file, line, "")], False)
        failure = self.describe(fault, role, driver)
        self._flag_newer_java(file, [error for error in errors if error.file == file])
        if (file, line) in self._builder.missing_imports:
            advice = "Grading has only the JDK, the given package and your own files."
            return failure.advised(advice, "a missing library")
        owner = text.rpartition("location:")[2].rpartition(".")[2].strip()
        if code.startswith("compiler.err.cant.resolve") and owner in self._builder.project.copies:
            return failure.advised(
                "What you add to your copy of the given package is not used here."
            )
        return failure

    def _flag_newer_java(self, file: str, errors: list[CompileError]) -> None:
        ours = installed_jdk().major
        source = self._builder.project.source(file) if file in self.found.files else ""
        if newer := newer_than(ours, source, errors):
            line, version, what = newer
            self._said.notes.append(
                f"{self.found.where(file, line)} has {what}, which needs Java {version}, but it "
                f"was graded with {ours}. Write it the older way, or ask about a regrade."
            )
            self._said.flags.append(Flag("newer-java", self._said.notes[-1]))

    def _flag_missing_imports(self) -> None:
        for (file, line), package in self._builder.missing_imports.items():
            where, package = f"{one_line(file)}:{line}", one_line(package, 80)
            jar = "junit" if "junit" in package else package.rpartition(".")[2].lower()
            self._said.notes.append(
                f"{where} imports from {package}, which is not there for grading."
            )
            self._said.remarks.append(
                f"{where} imports from {package}. If the course allows that, put its jar beside "
                f"the assignment's YAML and add this line: libraries: [{jar}.jar]"
            )
            self._said.flags.append(Flag("missing-library", self._said.remarks[-1]))


@lru_cache(maxsize=128)
def _is_inert(source: str) -> bool:
    return not any(map(_LASTING.fullmatch, outline(source).words))
