"""Runs a suite with `javac` and plain JUnit, on real files and with no sandbox."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from grader.api import Discovery, decode
from grader.checks.suites.suite import Suite
from grader.languages.java.jars import classes_in
from grader.languages.java.jdk import class_path, installed_jdk
from grader.languages.java.project import Project, declared_in
from grader.languages.java.syntax import has_modifier, outline

_QUIET: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)


def under_plain_junit(
    suite: Suite,
    driver: Path,
    given: Mapping[str, str],
    found: Discovery,
    libraries: Mapping[str, bytes],
    seconds: float,
) -> dict[str, bool]:
    """Return whether each test passes. One that hangs or ends the JVM fails, and the rest go on."""
    files, jdk = suite.public_files | suite.files, installed_jdk()
    course = [*given.values(), *(decode(files[path]) for path in files if path.endswith(".java"))]
    project = Project(found.files, given)
    roots = [place.file for place in found.places.values()]
    theirs = project.file_of_class(
        roots, (), {*declared_in(course), *classes_in(libraries.values())}
    )
    words = {word for one in map(outline, course) for word in (*one.words, *one.strings)}
    named = (path for name, path in theirs.items() if {name, name.rpartition(".")[2]} & words)
    sources = [*course, *(found.files[path] for path in project.mentioned_by(named, theirs))]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as top:
        work, classes = Path(top, "work"), Path(top, "classes")
        home = project.home_of(roots[0]) if roots else ""
        data = {path.removeprefix(f"{home}/"): content for path, content in found.data.items()}
        for path, content in (data | files).items():
            _write(work / path, content)
        paths = [
            _write(Path(top, str(at), _file_name(one)), one.encode())
            for at, one in enumerate(sources)
        ]
        jars = os.pathsep.join(class_path(libraries))
        options = "-proc:none", "-encoding", "UTF-8", "-cp", jars, "-d", classes
        if subprocess.run([jdk.tool("javac"), *options, driver, *paths], **_QUIET).returncode:
            return {test.name: False for test in suite.tests}
        resources = [folder for folder, _, _ in os.walk(work)]
        everything = os.pathsep.join([jars, str(classes), *resources])
        java = [jdk.tool("java"), "-ea", "-Xmx512m", "-Dfile.encoding=UTF-8", "-cp", everything]
        test_file = outline(decode(files[suite.file]))
        names = sorted(
            ".".join(path.relative_to(classes).with_suffix("").parts)
            for type in test_file.types
            for path in classes.joinpath(*test_file.package.split(".")).glob(f"{type.name}*.class")
            if path.stem.partition("$")[0] == type.name
        )
        command = [*java, f"mazegrader.drivers.{driver.stem}"]
        passed = _run(command, work, suite, names, seconds)
    return {test.name: suite.specs[test.name] in passed for test in suite.tests}


def _run(
    command: list[str], work: Path, suite: Suite, names: list[str], seconds: float
) -> set[str]:
    """Return the addresses of those that pass."""
    log, orders = work.with_name("log"), work.with_name("orders")
    patience = seconds + max((one.timeout or 0) + one.least_seconds for one in suite.tests)
    wanted, left, endings = list(suite.specs.values()), list[str](), dict[str, str]()
    while True:
        parts = [str(log), int(1000 * patience), names, wanted, left]
        orders.write_text(json.dumps(parts, separators=(",", ":")))
        subprocess.run([*command, str(orders)], cwd=work, **_QUIET)
        started = []
        for sort, address, *rest in map(json.loads, log.read_text().splitlines()):
            if sort == "starts":
                started.append(address)
            else:
                endings.setdefault(address, rest[0])
                started = started[: started.index(address)] if address in started else started
        if len(started) < 2 or started[-1] in left:
            return {address for address, how in endings.items() if how == "passed"}
        left.append(started[-1])


def _file_name(source: str) -> str:
    public = (type.name for type in outline(source).types if has_modifier(type.node, "public"))
    return f"{next(public, 'Classes')}.java"


def _write(path: Path, content: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path
