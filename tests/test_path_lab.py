"""Ways of writing the lab that are right, or wrong in a way that is easy to miss."""

import pytest
from support import (
    ROOT,
    files_of,
    grade,
    jdk_tool,
    rubric,
    run,
    said,
    scores,
    shell,
    solution,
    write,
)

FULL = {"maze": 30, "path": 25, "search": 45}
STARTER = files_of(ROOT / "reference/path-lab/starter")
LOOP = "not path.is_empty() and"


def changed(*edits):
    files = solution("path-lab")
    for old, new in edits:
        assert any(old in code for code in files.values())
        files = {name: code.replace(old, new) for name, code in files.items()}
    return files


CASES = {
    "only-the-search": (
        STARTER | {"solver.py": solution("path-lab")["solver.py"], "path.py": "class Path(:"},
        {"maze": 0, "path": 0},
    ),
    "truth-of-a-path": (
        changed(
            (LOOP, "path and"), ("class Path:", "class Path:\n    __len__ = lambda s: len(s.cells)")
        ),
        {},
    ),
    "a-path-that-is-a-list": (changed(("class Path:", "class Path(list):")), {}),
    "last-may-be-none": (
        changed((LOOP, "path.last() and"), ("cells[-1]", "cells[-1] if self.cells else None")),
        {},
    ),
    "lists-what-it-removed": (
        changed(('"Shorter:", path', '"Shorter:", path, "without", cells[-2:]')),
        {},
    ),
    "other-names": (changed(("Path", "Route"), ("search", "find_path")), {}, "right methods"),
    "copies-cells": (
        changed(("return neighbor", "return Cell(row, column)")),
        *({"maze": 20}, "returned a new Cell"),
    ),
    "marks-the-symbol": (
        changed(("cell.visited = True", "cell.visited, cell.symbol = True, '*'")),
        *({"maze": 25}, "changed a symbol"),
    ),
    "str-without-return": (changed(('return " ".join', '" ".join')), {"path": 22}, "must return"),
    "marks-as-it-looks": (
        changed(("return neighbor", "neighbor.visited = True; return neighbor")),
        *({"maze": 20}, "It should only look"),
    ),
    "needs-an-exit-to-exist": (
        changed(
            (
                "    def find_entrance",
                "    def __init__(self, text):\n        super().__init__(text)\n"
                "        self.exit = self.grid[0][text.index('E') * 0]\n    def find_entrance",
            ),
            (
                "maze.find_entrance()\n    maze.mark",
                "maze.exit and maze.find_entrance()\n    maze.mark",
            ),
        ),
        {},
    ),
    "main-uses-the-list": (changed(("path.add(cell)", "path.cells.append(cell)")), {}),
    "ignores-its-text": (
        changed(("search(Maze(text)", "search(Maze(EXAMPLE)")),
        *({"search": 38}, "from the text that your function is given"),
    ),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    write(folder / "class", {name: case[0] for name, case in CASES.items()})
    return grade(
        folder / "class",
        folder / "out",
        "--assignment",
        rubric(folder, "slip_costs: null", "path-lab"),
    )


@pytest.mark.parametrize("name", CASES)
def test_each_gets_the_right_row(results, name):
    _, losses, *phrases = CASES[name]
    assert scores(results[name]) == FULL | losses, said(results[name])
    assert all(phrase in said(results[name]) for phrase in phrases)


IN_JAVA = solution("path-lab-java")
JAVA_STARTER = files_of(ROOT / "reference/path-lab-java/starter")


def in_java(*edits):
    files = IN_JAVA
    for old, new in edits:
        assert any(old in code for code in files.values())
        files = {name: code.replace(old, new) for name, code in files.items()}
    return files


HELPER = "    boolean isEmpty2() { return cells.size() < 1; }\n    /** Puts"
JAVA_CASES = {
    "only-the-search": (
        JAVA_STARTER | {"Solver.java": IN_JAVA["Solver.java"]},
        *({"maze": 0, "path": 0}, "findEntrance is not written yet"),
    ),
    "no-other-files": ({"Solver.java": IN_JAVA["Solver.java"]}, {"maze": 0, "path": 0}),
    "own-helper": (in_java(("    /** Puts", HELPER), ("!path.isEmpty()", "!path.isEmpty2()")), {}),
    "last-may-be-null": (
        in_java(
            ("!path.isEmpty()", "path.last() != null"),
            ("return cells.get", "return cells.isEmpty() ? null : cells.get"),
        ),
        {},
    ),
    "other-names": (in_java(("Path", "Route"), ("search", "findPath")), {}, "right methods"),
    "own-package": ({name: f"package lab; {code}" for name, code in IN_JAVA.items()}, {}),
    "marks-the-cell-itself": (
        in_java(("maze.markVisited(neighbor)", "neighbor.setVisited(true)")),
        {},
    ),
    "copies-cells": (
        in_java(("return neighbor", "return new Cell(row, column)")),
        *({"maze": 20}, "openNeighbor returned a new Cell"),
    ),
    "ignores-its-text": (
        in_java(("search(new Maze(text)", "search(new Maze(MazeBase.EXAMPLE)")),
        *({"search": 38}, "from the text that your method is given"),
    ),
    "not-static": (
        in_java(
            ("static void pathMain", "void pathMain"),
            ("   pathMain(List.of", "   new Path().pathMain(List.of"),
        ),
        *({"path": 20}, "must be static"),
    ),
}


@pytest.mark.slow
def test_the_same_in_java(tmp_path, jdk):
    folder = write(tmp_path / "class", {name: case[0] for name, case in JAVA_CASES.items()})
    results = grade(folder, tmp_path / "out", "--assignment", "path-lab-java")
    for name, (_, losses, *phrases) in JAVA_CASES.items():
        assert scores(results[name]) == FULL | losses, f"{name}: {said(results[name])}"
        assert all(phrase in said(results[name]) for phrase in phrases), said(results[name])
    work, script = folder / "own-helper", tmp_path / "Debug.java"
    run("play", "search", work, "--assignment=path-lab-java", "--maze=bend", "--debug", script)
    given = ROOT.glob("reference/path-lab-java/given/*/*")
    shell([jdk_tool("javac"), "-d", tmp_path, script, *given, *work.iterdir()])
    assert "next.\n[(1, 1), (1, 2)" in shell([jdk_tool("java"), "-cp", tmp_path, "Replay"]).stdout
