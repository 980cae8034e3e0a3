"""The benchmark. Each part prints a table; rivals take turns within each round."""

import argparse
import compileall
import json
import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import by_hand
import courses
from classes import MIXED, RIGHT, ROOT, SEED, make_class, write_cases
from measure import Cost, measure, run
from tabulate import tabulate

import grader

GRADER = Path(sys.executable).with_name("maze-grader")
RIVALS = ROOT / "benchmark/rivals"
_RIVALS, _SMALL_CLASS = ("gradescope-utils", "pytest"), 60
JUNIT = "/usr/share/java/junit4.jar"  # from Debian's junit4
CORES = os.cpu_count() or 1
Contenders = dict[str, Callable[[], object]]


class Benchmark:
    def __init__(self, scratch: Path, students: int, rounds: int) -> None:
        self.scratch, self.students, self.rounds = scratch, students, rounds
        self.right = make_class(scratch / "right", RIGHT, students)
        self.out = scratch / "out"
        # The rivals keep their own bytecode, as they would; each student's code is new to them.
        self.env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        self.env["PYTHONPATH"] = f".:{RIVALS}:{ROOT / 'reference/maze-pset/given'}"

    def race(
        self, contenders: Contenders, rounds: int = 0, memory: bool = False
    ) -> dict[str, Cost]:
        """Return the median cost of each."""
        costs: dict[str, list[Cost]] = {name: [] for name in contenders}
        for _ in range(rounds or self.rounds):
            for name, action in contenders.items():
                for folder in (self.out, *self.scratch.glob("*/*/__pycache__")):
                    shutil.rmtree(folder, ignore_errors=True)
                costs[name].append(measure(action, memory))
        self.each_round = costs
        return {
            name: Cost(
                *(median(part) for part in zip(*(vars(c).values() for c in own), strict=True))
            )
            for name, own in costs.items()
        }

    def ratio(self, own: str, rival: str, scale: float = 1) -> str:
        """Return the ratio of their CPU in the last race: the median, least and most."""
        rounds = zip(self.each_round[own], self.each_round[rival], strict=True)
        ratios = [scale * ours.cpu / theirs.cpu for ours, theirs in rounds]
        return f"{median(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f})"

    def grade(self, folder: Path, rubric: str, jobs: int = CORES) -> None:
        options = "--assignment", rubric, "--seed", SEED, "--jobs", jobs, "--out", self.out
        assert run(GRADER, "grade", folder, *options) == 0
        if folder.name in ("right", "few-right", "java", "stacks"):
            with (self.out / "class.csv").open() as table:
                assert len({row.split(",")[-2] for row in table}) == 2, "all should have full marks"

    def rival(self, name: str, student: Path, cases: Path) -> int:
        command: list[object] = [
            RIVALS / "with_gradescope.py",
            self.scratch / f"{student.name}.json",
        ]
        if name == "pytest":
            command = ["-m", "pytest", "-q", "-p", "no:cacheprovider", "-c", os.devnull]
            command += ["--rootdir", RIVALS, "--confcutdir", RIVALS, RIVALS / "with_pytest.py"]
        # Neither has a time-out, so a loop is ended after 3 s of CPU, and the student gets nothing.
        limit = ["prlimit", "--cpu=3"] if student.parent.name == "mixed" else []
        return run(
            *limit, sys.executable, *command, cwd=student, env=self.env | {"CASES": str(cases)}
        )

    def rival_class(self, name: str, folder: Path, cases: Path) -> None:
        with ThreadPoolExecutor(CORES) as pool:
            statuses = list(pool.map(lambda one: self.rival(name, one, cases), folder.iterdir()))
        assert folder.name == "mixed" or not any(statuses), f"{name} failed a right submission"

    def size_of_rubric(self) -> str:
        """Return the checks of maze-pset, and the steps that the model solution takes in it."""
        shutil.rmtree(self.out, ignore_errors=True)
        self.grade(make_class(self.scratch / "one", RIGHT, 1), "maze-pset")
        items = json.loads((self.out / "results.json").read_text())["submissions"][0]["items"]
        checks = [(item["id"], check) for item in items for check in item["checks"]]
        walks = {(id, r["case"]): len(r.get("walk", "")) for id, c in checks for r in c["runs"]}
        return f"{len(checks)} checks, {sum(walks.values())} steps"

    def classes(self) -> None:
        """Each class is graded by every tool in turn."""
        mixed = make_class(self.scratch / "mixed", MIXED, self.students)
        few = make_class(self.scratch / "few-right", RIGHT, _SMALL_CLASS)
        no_repair = self.scratch / "no-repair.yaml"
        no_repair.write_text("extends: maze-pset\nrepair: false")
        cases = write_cases(self.scratch / "cases.json", hidden=True)
        rows = []
        for folder in (mixed, self.right, few):
            ours: Contenders = {"maze-grader": partial(self.grade, folder, "maze-pset")}
            if folder == mixed:
                ours["repair: false"] = partial(self.grade, folder, str(no_repair))
            rivals = {name: partial(self.rival_class, name, folder, cases) for name in _RIVALS}
            size = len(list(folder.iterdir()))
            cpu = {name: 1000 * cost.cpu / size for name, cost in self.race(ours | rivals).items()}
            for name in ours:
                row = {"class": f"{size} {folder.name}, {name}", "CPU ms each": cpu[name]}
                row |= {rival: cpu[rival] for rival in rivals}
                rows.append(row | {f"of {rival}": self.ratio(name, rival) for rival in rivals})
        print(f"maze-pset: {self.size_of_rubric()}")
        print(tabulate(rows, "keys", floatfmt=".0f"))

    def own_tests(self) -> None:
        """The assignment that `new` writes, against plain pytest on the same two files."""
        course, folder = self.scratch / "stack", self.scratch / "stacks"
        run(GRADER, "new", course, check=True)
        for number in range(self.students):
            own = shutil.copytree(course / "solution", folder / f"student-{number}")
            (own / "stack.py").write_text(f"{(own / 'stack.py').read_text()}STUDENT = {number}\n")
        words = "-m", "pytest", "-q", "-p", "no:cacheprovider", *course.glob("test_*.py")

        def plain(student: Path) -> int:
            return run(sys.executable, *words, cwd=student, env=self.env, check=True)

        def rival() -> None:
            with ThreadPoolExecutor(CORES) as pool:
                list(pool.map(plain, folder.iterdir()))

        ours = partial(self.grade, folder, str(course / "assignment.yaml"))
        costs = self.race({"ours": ours, "pytest": rival})
        row = [
            *(1000 * cost.cpu / self.students for cost in costs.values()),
            self.ratio("ours", "pytest"),
        ]
        print(
            tabulate(
                [row],
                ["CPU ms per student: pytest checks", "plain pytest", "ratio"],
                floatfmt=".0f",
            )
        )

    def check(self) -> None:
        student = next(self.right.iterdir())
        cases = write_cases(self.scratch / "cases.json", hidden=False)
        contenders: Contenders = {
            "maze-grader check": partial(run, GRADER, "check", student, check=True),
            "pytest": partial(self.rival, "pytest", student, cases),
        }
        costs = self.race(contenders, rounds=7 * self.rounds)
        rows = [(name, 1000 * cost.wall, 1000 * cost.cpu) for name, cost in costs.items()]
        print(tabulate(rows, ["one submission", "wall ms", "CPU ms"], floatfmt=".0f"))

    def workers(self) -> None:
        costs = self.race({f"{n}": partial(self.grade, self.right, "maze-pset", n) for n in (1, 2)})
        rows = [(jobs, cost.wall, costs["1"].wall / cost.wall) for jobs, cost in costs.items()]
        print(tabulate(rows, ["workers", "wall s", "speed-up"], floatfmt=".2f"))

    def loops(self) -> None:
        contenders: Contenders = {}
        for name, file in (
            ("nothing", ""),
            ("dig", "enchanted_maze"),
            ("tremaux", "improved_solver"),
        ):
            folder = make_class(self.scratch / f"loop-{name}", ["textbook"], 1)
            for path in folder.glob(f"*/{file}.py"):
                head, call, rest = path.read_text("utf-8").rpartition('"""\n')
                path.write_text(f"{head}{call}        while True: pass\n{rest}", "utf-8")
            contenders[name] = partial(self.grade, folder, "maze-pset")
        costs = self.race(contenders)
        rows = [(name, cost.cpu - costs["nothing"].cpu) for name, cost in costs.items()][1:]
        print(tabulate(rows, ["item that loops", "extra CPU s"], floatfmt=".2f"))

    def maze_size(self) -> None:
        few = make_class(self.scratch / "few", RIGHT, 20)
        contenders: Contenders = {}
        for size in ("2x1", "34x30", "102x100"):
            rubric = self.scratch / f"{size}.yaml"
            rubric.write_text(f"extends: maze-pset\nmazes: {{long-corridor: {{size: {size}}}}}")
            contenders[size] = partial(self.grade, few, str(rubric))
        costs = self.race(contenders)
        rows = [(size, 50 * (cost.cpu - costs["2x1"].cpu)) for size, cost in costs.items()][1:]
        print(tabulate(rows, ["corridor", "extra CPU ms per student"], floatfmt=".0f"))

    def class_size(self) -> None:
        rows = []
        for size in (5 * self.students, 50 * self.students):
            folder = make_class(self.scratch / "large" / "class", RIGHT, size)
            cost = self.race({"": partial(self.grade, folder, "maze-pset")}, 1, memory=True)[""]
            rows.append((size, 1000 * cost.wall / size, 1000 * cost.cpu / size, cost.megabytes))
            shutil.rmtree(folder)
        print(
            tabulate(rows, ["students", "wall ms each", "CPU ms each", "peak MB"], floatfmt=".1f")
        )

    def java(self) -> None:
        folder = make_class(self.scratch / "java", ["textbook"], self.students, "maze-pset-java")
        ours = [*ROOT.glob("reference/maze-pset-java/given/maze/*"), RIVALS / "MazeTest.java"]

        def with_junit(student: Path) -> None:
            with tempfile.TemporaryDirectory() as build:
                run("javac", "-cp", JUNIT, "-d", build, *ours, *student.iterdir(), check=True)
                main = "org.junit.runner.JUnitCore", "maze.MazeTest"
                run("java", "-cp", f"{JUNIT}:{build}", *main, check=True)

        some = list(folder.iterdir())[::10]  # each costs the rival the same, so a tenth will do

        def rival() -> None:
            with ThreadPoolExecutor(CORES) as pool:
                list(pool.map(with_junit, some))

        costs = self.race({"ours": partial(self.grade, folder, "maze-pset-java"), "rival": rival})
        own = 1000 * costs["ours"].cpu / self.students
        theirs = 1000 * costs["rival"].cpu / len(some)
        ratio = self.ratio("ours", "rival", len(some) / self.students)
        headings = ["CPU ms per student: maze-grader", "javac and JUnit", "ratio"]
        print(tabulate([(own, theirs, ratio)], headings, floatfmt=".0f"))

    def junit(self) -> None:
        courses.junit(self)

    def programs(self) -> None:
        courses.programs(self)

    def repair(self) -> None:
        """Time each sample in `submissions/` that fails an item, against the textbook one."""
        rows, every = [], []
        for assignment in ("maze-pset", "path-lab"):
            samples = sorted(path.name for path in (ROOT / "submissions" / assignment).iterdir())
            extra = {}
            for sample in ("textbook", *samples):
                folder = self.scratch / "alone" / sample
                shutil.rmtree(folder, ignore_errors=True)
                make_class(folder, [sample], 1, assignment)
                cpu = self.race({"": partial(self.grade, folder, assignment, 1)}, 1)[""].cpu
                items = json.loads((self.out / "results.json").read_text())["submissions"][0][
                    "items"
                ]
                failed = sum(item["before_gate"] < item["max_score"] for item in items)
                if sample == "textbook":
                    right = cpu
                elif failed:
                    extra[sample] = (cpu - right) / failed
            rows.append((assignment, len(extra), median(extra.values()), max(extra.values())))
            every += extra.values()
        rows.append(("both", len(every), median(every), max(every)))
        print(
            tabulate(
                rows, ["extra CPU s of a failed item", "samples", "median", "most"], floatfmt=".2f"
            )
        )


PARTS = ("classes", "own_tests", "java", "repair", "check", "workers", "loops", "maze_size")
PARTS += ("junit", "programs", "class_size", *by_hand.PARTS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS, help="(default: all)")
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--programs", type=Path, action="append", default=[], metavar="FOLDER",
        help="for `copies`: answers to one exercise, a file each; for `disguises`: IR-Plag",
    )  # fmt: skip
    options = parser.parse_args()
    # As after an installation, every tool has its bytecode.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for folder in (Path(grader.__file__).parent, RIVALS, ROOT / "reference/maze-pset/given"):
        compileall.compile_dir(folder, quiet=1)
    print(f"{platform.machine()}, {CORES} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(Path(scratch), options.students, options.rounds)
        for part in options.part or PARTS:
            print(flush=True)
            if part in by_hand.PARTS:
                getattr(by_hand, part)(Path(scratch, part), options.programs)
            else:
                getattr(benchmark, part)()


if __name__ == "__main__":
    main()
