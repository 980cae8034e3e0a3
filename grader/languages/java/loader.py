"""Builds each role of a Java submission, loads it into the JVM and words its faults."""

import re
from collections.abc import Sequence
from typing import ClassVar

from grader.languages.java.builds import Builder
from grader.languages.java.compiler import Build, Classes, Compiler
from grader.languages.java.syntax import outline
from grader.model.assignment import Assignment
from grader.model.checks import Failure
from grader.model.faults import COMPILE_ERROR, WORDING, Fault, Frame, GraderFault, Wording
from grader.model.flags import Flag
from grader.model.language import Child, Loader, Said
from grader.model.submission import Discovery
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
# Each run has classes of its own, so only by these can it leave something in the JVM.
_LASTING = re.compile(
    r"\b(?:[sg]etPropert|setDefault|Thread(?!\.sleep|LocalRandom)|Executor|Timer|Logger|setAccessible)"
)
_REFUSED = (
    "use of files, the network or processes",
    "threw {error}. Graded code cannot use files, the network or other processes.",
)


class JavaLoader(Loader):
    overflow, unwritten = "StackOverflowError", "UnsupportedOperationException"
    least_call_seconds = 0.5  # a new JVM loads classes for whatever is used first
    wording: ClassVar[Wording] = {
        **WORDING,
        "exception": ("an exception", "threw {error}."),
        "syntax": (COMPILE_ERROR, "does not compile: {error}."),
        "exit": ("an exit from the program", "calls System.exit. Return a value instead."),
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
        self._compiler, self._builder = compiler, Builder(found, assignment, compiler)
        self._built: dict[tuple[str, int], tuple[str, Build]] = {}  # by role and driver
        self._said = Said()
        self._inert = not any(_LASTING.search(outline(text).code) for text in found.files.values())
        self._defined: list[Classes] = []  # in the present child

    def said_of(self, roles: Sequence[str]) -> Said:
        return Said(*(list(dict.fromkeys(some)) for some in vars(self._said).values()))

    def leaves_nothing(self, child: Child) -> bool:
        return self._inert

    def introduce(self, child: Child) -> None:
        self._defined.clear()
        sources = self.found.files.values()
        try:
            child.exchange(encode_request(".hello", any(map(_UNORDERED.search, sources))))
        except Fault as fault:
            raise GraderFault(f"the JVM does not start ({fault.kind})") from None

    def load(self, child: Child, role: str, driver: int, seed: int, keep: int) -> None:
        if (role, driver) not in self._built:
            self._built[role, driver] = self._builder.build(role, driver)
            self._flag_missing_imports()
        target, build = self._built[role, driver]
        if build.errors:
            raise self._compile_failure(build, role, driver)
        child.open()
        # A class can use the protected members of its package only within one class loader.
        # Elsewhere ours are shared between runs, so that they need not be loaded again.
        ours, theirs, shared = self._compiler.ours(driver), build.classes, None
        if self._builder.project.given_packages.isdisjoint(
            name.rpartition(".")[0] for name in theirs
        ):
            shared = self._define(child, ours)
        else:
            theirs = ours | theirs
        driver_class = self._compiler.driver_class(driver)
        own = self._define(child, theirs)
        child.exchange(encode_request(".load", shared, own, driver_class, target, seed, keep))

    def _define(self, child: Child, classes: Classes) -> int:
        """Return the number by which the child knows these classes."""
        if classes not in self._defined:
            child.exchange(encode_request(".define", len(self._defined), classes))
            self._defined.append(classes)
        return self._defined.index(classes)

    def describe(self, fault: Fault, role: str, driver: int) -> Failure:
        files = {file for file, _, _ in fault.frames}
        if fault.kind == "exception" and files <= {"<driver>"} and fault.type not in _NOT_AS_ASKED:
            where = "".join(
                f" in {quote(name)}, on line {line}" for _, line, name in fault.frames[-1:]
            )
            raise GraderFault(
                f"a check's driver failed{where}: {quote(f'{fault.type}: {fault.text}')}"
            )
        if fault.type == self.unwritten and fault.frames and not self._is_throw(fault.frames[-1]):
            # The JDK throws it too, as for adding to a List.of.
            fault.type = f"java.lang.{fault.type}"
        return super().describe(fault, role, driver)

    def outermost_loop(self, frames: list[Frame]) -> Frame | None:
        for keywords in (("while", "do"), ("for",)):
            for file, line, function in frames:
                for keyword, first, last in outline(self.found.files[file]).loops():
                    if keyword in keywords and first <= line <= last:
                        return file, first, function
        return None

    def _is_throw(self, frame: Frame) -> bool:
        file, line, _ = frame
        lines = self.found.files.get(file, "").split("\n")[line - 1 : line]
        return file == "<given>" or any(self.unwritten in text for text in lines)

    def _compile_failure(self, build: Build, role: str, driver: int) -> Failure:
        file, line, code, text = build.errors[0]
        # javac goes on with the symbol's name, and then with its place, which we give already.
        text = ", ".join(" ".join(part.split()) for part in text.split("\n")[:2])
        failure = self.describe(Fault("syntax", "", text, [(file, line, "")], False), role, driver)
        if (file, line) in self._builder.missing_imports:
            advice = "Grading has only the JDK, the given package and your own files."
            return failure.advised(advice, "a missing library")
        owner = build.errors[0].text.rpartition("location:")[2].rpartition(".")[2].strip()
        if code.startswith("compiler.err.cant.resolve") and owner in self._builder.project.copies:
            return failure.advised(
                "What you add to your copy of the given package is not used here."
            )
        return failure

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
