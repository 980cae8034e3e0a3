"""A repair must also answer variations of the tests' inputs as the solution does."""

import json
import zipfile

import pytest
from support import ONE_FILE, course, grade, run, write

SLIPS = "slip_costs: 25%"
TESTS = """from work import larger
def test_first(): assert larger(9, 1) == 9
def test_second(): assert larger(0, 8) == 8
def test_same(): assert larger(4, 4) == 4
"""
RIGHT = "def larger(a, b):\n    if a > b:\n        return a\n    return b\n"
SLIP = RIGHT.replace("a > b", "a < b")
LUCKY = RIGHT.replace("a > b", "a < 5")  # `a > 5` passes all three
PROGRAM = "it: {kind: program, main: work.py, points: 10, cases: [%s]}"
MAIN = "print(larger(*map(int, input().split())))\n"
JAVA = "public class Work { static int larger(int a, int b) { return Math.max(a, b); } }"
JUNIT = """import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.Test;
class WorkTest {
    @Test void first() { assertEquals(9, Work.larger(9, 1)); }
    @Test void second() { assertEquals(8, Work.larger(0, 8)); }
}
"""


def assignment(folder, solution=RIGHT, checks=ONE_FILE, tests=TESTS):
    files = {"solution/work.py": solution, "starter/work.py": "", "test_it.py": tests}
    return course(folder / "course", checks, files, SLIPS, repair=True)


def repaired(folder, options, **works):
    write(folder / "class", {f"{name}/work.py": work for name, work in works.items()})
    results = grade(folder / "class", folder / "out", *options)
    return {name for name, result in results.items() if result["items"][0]["repair"]}


def packaged(folder, options, wheel):
    """Return the variations in the autograder, which is unpacked in `source`."""
    run("package", "gradescope", *options, "--wheel", wheel, cwd=folder)
    zipfile.ZipFile(folder / "autograder.zip").extractall(folder / "source")
    return json.loads(next(folder.glob("source/**/listing.json")).read_text()).get("variations")


def test_an_edit_that_passes_by_luck_is_no_repair(tmp_path):
    assert repaired(tmp_path, assignment(tmp_path), slip=SLIP, lucky=LUCKY) == {"slip"}


@pytest.mark.slow
def test_nor_is_it_in_a_program(tmp_path):
    checks = PROGRAM % "{input: 9 1}, {input: 0 8}, {input: 4 4}"
    options = assignment(tmp_path, RIGHT + MAIN, checks)
    assert repaired(tmp_path, options, slip=SLIP + MAIN, lucky=LUCKY + MAIN) == {"slip"}


def test_an_answer_that_the_tests_leave_free_is_not_compared(tmp_path):
    tests = TESTS.replace("larger(", "abs(larger(").replace(") ==", ")) ==")
    negative = SLIP.replace("return ", "return -")
    assert repaired(tmp_path, assignment(tmp_path, tests=tests), slip=negative) == {"slip"}


@pytest.mark.slow
def test_inputs_on_which_the_solution_loops_or_raises_are_dropped(tmp_path):
    frail = RIGHT.replace(":\n", ":\n    while a == 5: pass\n    assert a != 3\n", 1)
    assert repaired(tmp_path, assignment(tmp_path, frail), slip=SLIP, lucky=LUCKY) == {"slip"}


@pytest.mark.slow
def test_the_autograder_has_them_and_a_starter_does_not(tmp_path, wheel):
    options = assignment(tmp_path)
    assert packaged(tmp_path, options, wheel)
    own = "--assignment", tmp_path / "source/maze-grader.yaml"
    assert repaired(tmp_path, own, slip=SLIP, lucky=LUCKY) == {"slip"}
    run("init", tmp_path / "repo", *options, "--wheel", wheel)
    assert "variations" not in next(tmp_path.glob("repo/**/listing.json")).read_text()


@pytest.mark.usefixtures("jdk")
@pytest.mark.slow
def test_junit_tests_are_varied(tmp_path, wheel):
    files = {"solution/Work.java": JAVA, "starter/Work.java": "", "WorkTest.java": JUNIT}
    checks = "it: {kind: junit, file: WorkTest.java, points: 10}"
    options = course(tmp_path / "course", checks, files, f"{SLIPS}\nlanguage: java", repair=True)
    copies = packaged(tmp_path, options, wheel)["copies"]
    assert len({copy["digest"] for copy in copies if copy["varied"]}) > 5


@pytest.mark.usefixtures("jdk")
@pytest.mark.slow
def test_an_edit_that_passes_junit_by_luck_is_no_repair(tmp_path):
    right = JAVA.replace("return Math.max(a, b);", "if (a > b) { return a; } return b;")
    files = {"solution/Work.java": right, "starter/Work.java": "", "WorkTest.java": JUNIT}
    checks = "it: {kind: junit, file: WorkTest.java, points: 10}"
    options = course(tmp_path / "course", checks, files, f"{SLIPS}\nlanguage: java", repair=True)
    works = {"slip": "a < b", "lucky": "a * a < 5"}  # `a * a > 5` passes both tests
    write(
        tmp_path / "class", {f"{n}/Work.java": right.replace("a > b", t) for n, t in works.items()}
    )
    results = grade(tmp_path / "class", tmp_path / "out", *options)
    assert {name for name, result in results.items() if result["items"][0]["repair"]} == {"slip"}
