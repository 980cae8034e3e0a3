"""Registers Java. The rest of this folder is imported only for a Java assignment."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from grader.model.assignment import Assignment
from grader.model.checks import CheckKind
from grader.model.editing import Editor
from grader.model.errors import UsageError
from grader.model.hooks import hookimpl
from grader.model.language import Language, Loader, Probes
from grader.model.node import Node
from grader.model.policy import Policy
from grader.model.submission import Discovery, Submission
from grader.model.text import decode
from grader.model.wire import encode_request

_ENTROPY = "/dev/random", "/dev/urandom"  # from which temporary files get their names


class Java(Language):
    title, suffix = "Java", ".java"
    driver = Path(__file__).with_name("CallsDriver.java")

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
        from grader.languages.java.jars import listed_jars

        return listed_jars(node)

    @classmethod
    def libraries_for(
        cls, needed: Sequence[str], listed: Mapping[str, bytes], check: Node
    ) -> dict[str, bytes]:
        from grader.languages.java.jars import jars_for

        return jars_for(needed, listed, check)

    @classmethod
    def modules_in(cls, files: Mapping[str, bytes], given: Mapping[str, str]) -> set[str]:
        from grader.languages.java.project import declared_in

        return declared_in(map(decode, files.values())) - declared_in(given.values())

    @classmethod
    def interfaces_in(cls, files: Mapping[str, str], roles: Collection[str]) -> dict[str, str]:
        from grader.languages.java.syntax import outline

        found = {path: outline(source) for path, source in files.items()}
        own = {t.name for one in found.values() for t in one.types if t.sort != "interface"}
        return {
            path: files[path]
            for path, one in found.items()
            if one.types and all(type.sort == "interface" for type in one.types)
            if {*roles, *own}.isdisjoint(one.words)  # or it would not compile by itself
        }

    @classmethod
    def is_for_testing(cls, path: str, content: bytes) -> bool:
        from grader.languages.java.project import is_test

        return is_test(path, decode(content) if path.endswith(cls.suffix) else "")

    @classmethod
    def problem_with_function(cls, name: str, modules: Collection[str]) -> str:
        owner = name.rpartition(".")[0]
        if owner.islower() and "." not in owner:
            return (
                f"'{owner}' is no class, so this would never match. Write the class, as in "
                "List.sort, or just the method."
            )
        return ""

    @classmethod
    def installing(cls) -> Mapping[str, str]:
        from grader.languages.java.jdk import OLDEST, installed_jdk

        try:
            jdk = installed_jdk().major
        except UsageError:  # a starter with no tests can be made without one
            jdk = OLDEST
        finding = f"bash .maze-grader/install-jdk.sh {jdk}"
        return {
            "README.md": f" It compiles your work with your own JDK, {OLDEST} or newer, and "
            f"grading uses {jdk}.",
            "github.yml": "      - uses: actions/setup-java@v5\n        with:\n"
            f'          distribution: temurin\n          java-version: "{jdk}"\n',
            "gitlab-ci.yml": f"    - JAVA_HOME=$({finding} /opt/jdk) && export JAVA_HOME\n",
            "setup.sh": f"{finding} ../jdk >../java-home\n",
            "run_autograder": "JAVA_HOME=$(cat java-home)\nexport JAVA_HOME\n",
            "classroom50.py.in": f"""\
    finding = ["bash", HERE / ".maze-grader/install-jdk.sh", "{jdk}", Path(folder, "jdk")]
    os.environ["JAVA_HOME"] = subprocess.check_output(finding, text=True).strip()
""",
            "install-jdk.sh": Path(__file__).with_name("install-jdk.sh").read_text("utf-8"),
        }

    @classmethod
    def probes(cls) -> Probes:
        source = Path(__file__).with_name("Probe.java").read_text("utf-8")
        refusals = "IOException", "AccessDeniedException", "SocketException", "BindException"
        return Probes({"Probe.java": source}, refusals)

    def policy(self) -> Policy:
        return self._policy(real_files=False)

    def policy_for(self, kind: CheckKind) -> Policy:
        return self._policy(kind.real_files)

    def _policy(self, real_files: bool) -> Policy:
        from grader.languages.java.archive import with_archive
        from grader.languages.java.jdk import jvm_policy

        limits = self.assignment.limits
        kinds = [one.kind for one in self.assignment.checks if one.kind.real_files == real_files]
        scratch = real_files or any(kind.needs_scratch for kind in kinds)
        sleep = limits.item_wall_seconds if real_files else limits.wall_seconds
        policy = jvm_policy(
            "mazegrader.Runner",
            self.assignment.libraries,
            int(limits.memory_mb),
            f"-Dmazegrader.sleep={int(sleep * 1000)}",
            f"-Dmazegrader.real={real_files}",
            *(["-Djava.io.tmpdir={scratch}", "-Duser.home={scratch}"] if scratch else []),
            "-Xmn12m" if real_files else "-Xmn4m",  # garbage reuses the same few pages
            f"-Dsun.reflect.inflationThreshold={2**31 - 1}",  # making accessors never pays here
            "-ea",  # as in Python, and under JUnit
            # Compiled early, these would keep the order that Surroundings.fixOrders replaces.
            "-XX:CompileCommand=quiet",
            *(
                f"-XX:CompileCommand=exclude,java.util.ImmutableCollections${name}::*"
                for name in ("Set12", "Set12$1", "SetN$SetNIterator", "MapN$MapNIterator")
            ),
        )
        if scratch:
            policy = replace(policy, scratch=True, readable=(*policy.readable, *_ENTROPY))
        warm = {
            driver: source
            for driver, source in enumerate(self.drivers)
            if source and ("warmUp" in source) == real_files  # a kind that only reads has none
        }
        if not warm or (scratch and not real_files):
            return policy
        requests = partial(self._warming_up, warm, real_files)
        return with_archive(policy, "".join(warm.values()), requests)

    def _warming_up(self, drivers: Collection[int], calls_warm_up: bool) -> Iterator[bytes]:
        yield encode_request(".hello", True, False)
        for driver in drivers:
            yield encode_request(".define", driver, self._compiler.ours(driver))
            name = self._compiler.driver_class(driver)
            yield encode_request(".load", None, driver, name, "", 0, 0)
            if calls_warm_up:
                yield encode_request("warm_up")

    def editor(self, files: Mapping[str, str], asked: Collection[str]) -> Editor:
        from grader.languages.java.edits.editor import JavaEditor

        return JavaEditor(files, asked, self.assignment.given)

    def loader(self, found: Discovery) -> Loader:
        from grader.languages.java.loader import JavaLoader

        return JavaLoader(found, self.assignment, self._compiler)

    def close(self) -> None:
        self._compiler.close()


@hookimpl
def maze_grader_languages() -> Mapping[str, type[Language]]:
    return {"java": Java}
