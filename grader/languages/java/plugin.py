"""Registers Java. The rest of this folder is imported only for a Java assignment."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from grader.model.assignment import Assignment
from grader.model.files import read_bytes
from grader.model.hooks import hookimpl
from grader.model.language import Language, Loader, Probes
from grader.model.node import Node
from grader.model.policy import Policy
from grader.model.submission import Discovery, Submission

_MOST_LIBRARY_BYTES = 20 * 1024 * 1024
_PROBE_DRIVER = """\
public final class ProbeDriver {
    public static void attempt(mazegrader.Program program, String name, Object targets)
            throws Exception {
        var attempt = program.target().getMethod("attempt", String.class, java.util.Map.class);
        attempt.setAccessible(true);
        attempt.invoke(mazegrader.Program.make(program.target()), name, targets);
    }
}
"""
_APT = "apt-get update && apt-get install -y openjdk-17-jdk-headless"


class Java(Language):
    title, suffix = "Java", ".java"
    install: ClassVar[Mapping[str, str]] = {
        "README.md": " It compiles your work with your own JDK, which must be 17 or newer.",
        "github.yml": "      - uses: actions/setup-java@v5\n        with:\n"
        '          distribution: temurin\n          java-version: "17"\n',
        "gitlab-ci.yml": "    - command -v javac || "
        "(apt-get update && apt-get install -y default-jdk-headless)\n",
        "setup.sh": f"command -v javac >/dev/null || ({_APT})\n",
    }

    def __init__(self, assignment: Assignment, drivers: Sequence[str]) -> None:
        from grader.languages.java.compiler import Compiler

        super().__init__(assignment, drivers)
        self._compiler = Compiler(assignment, drivers)

    @classmethod
    def version(cls) -> str:
        from grader.languages.java.jdk import installed_jdk

        return installed_jdk().version

    @classmethod
    def discover(cls, submission: Submission, assignment: Assignment) -> Discovery:
        from grader.languages.java.discovery import discover

        return discover(submission, assignment)

    @classmethod
    def read_libraries(cls, node: Node) -> dict[str, bytes]:
        jars: dict[str, bytes] = {}
        for entry in node.sequence():
            if not entry.path().is_file():
                raise entry.error(f"there is no file {entry.path()}. Give the path of a jar.")
            name, content = entry.path().name, read_bytes(entry.path(), _MOST_LIBRARY_BYTES)
            if not zipfile.is_zipfile(io.BytesIO(content)):
                raise entry.error(f"{entry.path()} is not a jar. Download it again.")
            if jars.setdefault(name, content) != content:
                raise entry.error(f"two libraries are called {name}. Rename one.")
        return jars

    @classmethod
    def probes(cls) -> Probes:
        source = Path(__file__).with_name("Probe.java").read_text("utf-8")
        refusals = "IOException", "AccessDeniedException", "SocketException", "BindException"
        return Probes({"Probe.java": source}, _PROBE_DRIVER, refusals)

    def policy(self) -> Policy:
        from grader.languages.java.jdk import jvm_policy

        limits = self.assignment.limits
        return jvm_policy(
            "mazegrader.Runner",
            self.assignment.libraries,
            int(limits.memory_mb),
            f"-Dmazegrader.sleep={int(limits.wall_seconds * 1000)}",
            "-Xmn4m",  # garbage reuses the same few pages
            "-ea",  # as in Python, and under JUnit
            # Compiled early, these would keep the order that Surroundings.fixOrders replaces.
            "-XX:CompileCommand=quiet",
            *(
                f"-XX:CompileCommand=exclude,java.util.ImmutableCollections${name}::*"
                for name in ("Set12", "Set12$1", "SetN$SetNIterator", "MapN$MapNIterator")
            ),
        )

    def loader(self, found: Discovery) -> Loader:
        from grader.languages.java.loader import JavaLoader

        return JavaLoader(found, self.assignment, self._compiler)

    def close(self) -> None:
        self._compiler.close()


@hookimpl
def maze_grader_languages() -> Mapping[str, type[Language]]:
    return {"java": Java}
