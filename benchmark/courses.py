"""Times JUnit and program checks on a class, against running each student's work by hand."""

import os
import shutil
import sys
import tempfile
import venv
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from measure import run
from tabulate import tabulate

JARS = Path("/usr/share/java")  # from Debian's junit4 and junit5
CONSOLE = "org.junit.platform.console.ConsoleLauncher"
NAMES = "Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo"
SAMPLE = 10  # each student costs a rival the same, so one in so many will do


def junit(benchmark) -> None:
    """The course that `new` writes, in either JUnit."""
    rows = []
    for version in (4, 5):
        course = _new(benchmark, f"junit{version}", "--language", "java")
        tests = sorted(course.glob("*Test.java"))
        for test in tests if version == 4 else ():
            text = test.read_text().replace("jupiter.api.Assertions", "Assert")
            test.write_text(text.replace("jupiter.api.", ""))
        rival = partial(_javac_and_junit, version, tests)
        rows.append((f"JUnit {version}", *_race(benchmark, course, rival)))
    print(
        tabulate(
            rows, ["CPU ms per student", "maze-grader", "javac and JUnit", "ratio"], floatfmt=".0f"
        )
    )


def programs(benchmark) -> None:
    """The program that `new` writes, on ten cases. The rival compiles Java beforehand."""
    rows = []
    for language in ("python", "java"):
        course = _new(benchmark, f"{language}-program", "--language", language, "--kind", "program")
        rubric = course / "assignment.yaml"
        cases = [f'          - {{input: "{name}\\n", output: "Hello, {name}"}}\n' for name in NAMES]
        rubric.write_text(rubric.read_text().partition("          - ")[0] + "".join(cases))
        venv.create(course / "bare", symlinks=True)
        command = [course / "bare/bin/python", "greet.py"]  # with no package that slows its start
        if language == "java":
            run("javac", "-d", course / "build", course / "solution/Greet.java", check=True)
            command = ["java", "-cp", course / "build", "Greet"]
        rows.append((language, *_race(benchmark, course, partial(_each_case, command))))
    print(
        tabulate(
            rows, ["CPU ms per student", "maze-grader", "a process a case", "ratio"], floatfmt=".0f"
        )
    )


def _new(benchmark, name: str, *options: str) -> Path:
    course = benchmark.scratch / name
    run(Path(sys.executable).with_name("maze-grader"), "new", course, *options, check=True)
    return course


def _race(benchmark, course: Path, rival: Callable[[Path], None]) -> tuple[float, float, str]:
    folder = course / "right"
    for number in range(benchmark.students):  # whose files all differ, so that no cache can help
        for file in shutil.copytree(course / "solution", folder / f"student-{number}").iterdir():
            mark = f"class Own{number} {{}}" if file.suffix == ".java" else f"STUDENT = {number}"
            file.write_text(f"{file.read_text()}{mark}\n")
    some = sorted(folder.iterdir())[::SAMPLE]

    def by_hand() -> None:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(rival, some))

    ours = partial(benchmark.grade, folder, str(course / "assignment.yaml"))
    costs = benchmark.race({"ours": ours, "rival": by_hand})
    ratio = benchmark.ratio("ours", "rival", len(some) / benchmark.students)
    return (
        1000 * costs["ours"].cpu / benchmark.students,
        1000 * costs["rival"].cpu / len(some),
        ratio,
    )


def _javac_and_junit(version: int, tests: list[Path], student: Path) -> None:
    """Both test files are compiled with the work in one go, and run in one JVM."""
    jar = JARS / ("junit4.jar" if version == 4 else "junit-platform-console-standalone.jar")
    names = [test.stem for test in tests]
    main = ["org.junit.runner.JUnitCore", *names]
    if version == 5:
        main = [CONSOLE, *(f"--select-class={name}" for name in names)]
    with tempfile.TemporaryDirectory() as build:
        run("javac", "-cp", jar, "-d", build, *tests, *student.iterdir(), check=True)
        run("java", "-cp", f"{jar}:{build}", *main, check=True)


def _each_case(command: list[object], student: Path) -> None:
    for name in NAMES:
        run(*command, cwd=student, input=f"{name}\n".encode(), check=True)
