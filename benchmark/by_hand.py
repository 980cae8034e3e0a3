"""The parts of the benchmark for what people do: override, review and look for copies."""

import shutil
import subprocess
import sys
import time
from functools import partial
from itertools import cycle, islice, product
from pathlib import Path
from random import Random
from statistics import median

from classes import MIXED, ROOT
from copies import PLANTED, in_top_ten, made_up_program, plant, programs_in, store_class
from measure import measure, run
from playwright.sync_api import sync_playwright
from tabulate import tabulate

PARTS = ("gradebook", "override", "review", "similar", "copies", "disguises")
GRADER = Path(sys.executable).with_name("maze-grader")
_STYLE = "{points: 10, manual: true, deductions: {long: {points: 2, text: Split it.}}}"
_TRIALS = 5


def _graded(folder: Path, size: int) -> Path:
    """Return the results of a mixed class with a manual item. Its work repeats, to save time."""
    for number, sample in enumerate(islice(cycle(MIXED), size)):
        shutil.copytree(ROOT / "submissions/maze-pset" / sample, folder / f"class/s{number}")
    (folder / "own.yaml").write_text(f"extends: maze-pset\nitems: {{style: {_STYLE}}}")
    run(
        GRADER, "grade", "class", "--assignment", "own.yaml", "--out", "out", cwd=folder, check=True
    )
    return folder / "out"


def gradebook(folder: Path, _: list[Path]) -> None:
    """A plain sheet matched by name and a Canvas export matched by id, up to the size limit."""
    for number in range(200):
        (folder / "class").mkdir(parents=True, exist_ok=True)
        (folder / f"class/family{number}given{number}_{number + 1}_9{number}_a.py").write_text("")
    rubric = "id: own\npoints: 1\nitems: {work: {points: 1, checks: {it: CHECK}}}"
    (folder / "own.yaml").write_text(
        rubric.replace("CHECK", "{kind: rules, forbid_imports: [os], points: 1}")
    )
    run(
        GRADER, "grade", "class", "--assignment", "own.yaml", "--out", "out", cwd=folder, check=True
    )
    layouts = {
        "plain": ("name,email,own\n", "Given{0} Family{0},u{0}@example.edu,\n"),
        "Canvas": (
            "Student,ID,SIS User ID,SIS Login ID,Section,A (1),B (2),C (3),D (4),own (5)\n",
            '"Family{0}, Given{0}",{1},00{0},u{0},A,10.5,20,30,40,\n',
        ),
    }
    rows = []
    for (name, (headings, row)), size in product(layouts.items(), (30_000, 300_000, 399_000)):
        book = folder / "book.csv"
        book.write_text(headings + "".join(row.format(n, n + 1) for n in range(size)))
        words = GRADER, "export", folder / "out", "--gradebook", book
        cost = measure(partial(run, *words, check=True), memory=True)
        rows.append((name, size, book.stat().st_size / 1e6, cost.cpu, cost.megabytes))
    print(tabulate(rows, ["gradebook", "rows", "MB", "CPU s", "peak MB"], floatfmt=".1f"))


def override(folder: Path, _: list[Path]) -> None:
    out, why = _graded(folder, 3000), ("--score", 50, "--author", "TA", "--reason", "Agreed")
    commands = [
        partial(run, GRADER, "override", out, "--student", f"s{n}", *why, check=True)
        for n in range(_TRIALS)
    ]
    cpu = [measure(command).cpu for command in commands]
    rows = [("one override among 3,000", median(cpu), min(cpu), max(cpu))]
    print(tabulate(rows, ["CPU s", "median", "least", "most"], floatfmt=".2f"))


def review(folder: Path, programs: list[Path]) -> None:
    """From the key that ticks a deduction until the next student is drawn, in Chromium."""
    words = [GRADER, "review", _graded(folder, 1000), "--no-browser"]
    times = []
    with (
        subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as tools,
    ):
        assert server.stdout
        page = tools.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(server.stdout.readline().split()[-1])
        for _ in range(999):
            before, start = page.evaluate("view().student"), time.perf_counter()
            page.keyboard.type("1n")
            page.wait_for_function("(n) => !busy && view().student != n", arg=before)
            times.append(1000 * (time.perf_counter() - start))
        server.terminate()
    rows = [("save and move on, among 1,000", median(times), sorted(times)[950], max(times))]
    print(tabulate(rows, ["wall ms", "median", "95th in 100", "most"], floatfmt=".0f"))


def similar(folder: Path, _: list[Path]) -> None:
    rows = []
    for size in (1000, 10_000):
        random, own = Random(size), folder / str(size)
        common = (ROOT / "reference/maze-pset/solution/improved_solver.py").read_text("utf-8")
        planted = plant(own, [[common, made_up_program(random)] for _ in range(size)], random)
        start = time.perf_counter()
        found = in_top_ten(own, planted)
        rows.append((size, time.perf_counter() - start, found))
    print(tabulate(rows, ["similar: students", "wall s", "copies in the top ten"], floatfmt=".1f"))


def disguises(folder: Path, programs: list[Path]) -> None:
    """For the IR-Plag set. Each class is an original, its 15 independent answers and one copy."""
    found: dict[str, list[bool]] = {}
    for copy in sorted(path for one in programs for path in one.glob("*/plagiarized/*/*")):
        case, own = copy.parents[2], folder / "one"
        shutil.rmtree(own, ignore_errors=True)
        shutil.copytree(case / "non-plagiarized", own / "class")
        shutil.copytree(case / "original", own / "class/original")
        shutil.copytree(copy, own / "class/copy")
        store_class(own, "java")
        hit = in_top_ten(own, {frozenset(("original", "copy"))})
        found.setdefault(copy.parent.name, []).append(bool(hit))
    rows = [(level, f"{sum(hits)} of {len(hits)}") for level, hits in sorted(found.items())]
    print(
        tabulate(rows, ["level", "copies in the top ten"])
        if rows
        else "disguises: needs --programs"
    )


def copies(folder: Path, programs: list[Path]) -> None:
    """Each student is given one program from each folder, drawn at random."""
    exercises, rows = [one for path in programs if (one := programs_in(path))], []
    for size in (60, 180) if exercises else ():
        found = []
        for seed in range(_TRIALS):
            random, own = Random(seed), folder / f"{size}-{seed}"
            students = zip(*(random.sample(one, size) for one in exercises), strict=True)
            found.append(in_top_ten(own, plant(own, list(map(list, students)), random)))
        rows.append((size, f"{sum(found)} of {_TRIALS * PLANTED}", found))
    print(
        tabulate(rows, ["students", "copies in the top ten", "by class"])
        if rows
        else "copies: needs --programs"
    )
