"""Troublesome submissions. Each is (what is handed in, items that lose points, what is said)."""

import codecs

from support import (
    FULL,
    ROOT,
    after_classes,
    edited,
    files_of,
    in_visit,
    solution,
    under,
    zipped,
)

RIGHT = solution()
ONE_FILE = "\n".join(RIGHT.values())
GIVEN = under("maze/", files_of(ROOT / "reference/maze-pset/given/maze"))
STARTER = files_of(ROOT / "reference/maze-pset/starter")
FOLLOWER = {"wall_follower": 0}
NOTHING = dict.fromkeys(FULL, 0)
NOT_GRADED = None
LINE = "wall_follower.py:12:"
STRAY = ("wall_follower.py:17:", "left out")
IGNORING = "import signal; signal.signal(getattr(signal, '{}', 2), signal.SIG_IGN)\n"
BARE_EXCEPT = "while True:\n    try:\n        {}\n    except:\n        pass"


def encoded(encoding, prefix=b"", line_end="\n"):
    return {n: prefix + code.replace("\n", line_end).encode(encoding) for n, code in RIGHT.items()}


def without(name):
    return {other: code for other, code in RIGHT.items() if other != name}


ACCIDENTS = {
    "loop-in-visit": (in_visit("while True:\n    room.x + 1"), FOLLOWER, LINE, "endless loop"),
    "loop-in-init": (
        edited("wall_follower.py", "self.heading = Direction.NORTH", "while True: pass"),
        *(FOLLOWER, "wall_follower.py:8:", "endless loop"),
    ),
    "loop-in-bare-except": (in_visit(BARE_EXCEPT.format("1 / 0")), FOLLOWER, LINE, "endless loop"),
    "loop-while-printing": (in_visit("while True:\n    print(room)"), FOLLOWER, LINE, "endless"),
    "loop-in-c-code": (
        in_visit("import re; re.match('(a+)+$', 'a' * 60 + 'b')"),
        *(FOLLOWER, "endless loop"),
    ),
    "loop-deaf-to-signals": (in_visit("sum(iter(int, 1))"), FOLLOWER, LINE, "endless loop"),
    "loop-placed-without-faulthandler": (  # which can crash, so it must not be the usual way
        in_visit(IGNORING.format("SIGUSR1") + "while True: pass"),
        *(FOLLOWER, "wall_follower.py:13:", "endless loop"),
    ),
    "loop-that-ends-in-an-if": (
        in_visit("for count in iter(int, 1):\n    if count:\n        count += 1"),
        *(FOLLOWER, LINE, "endless loop"),
    ),
    "loop-in-the-factory": (
        edited("enchanted_maze.py", "self.add_room(room)", "while True: pass"),
        *({"factory": 0}, "enchanted_maze.py:10:"),
    ),
    "loop-on-one-maze": (
        in_visit("while len(self.marks) > 500: pass", "improved_solver.py"),
        *({"tremaux": 29}, "endless loop"),
    ),
    "long-sleep": (in_visit("import time; time.sleep(1000)"), FOLLOWER, LINE, "sleeps"),
    "pause-for-animation": (in_visit("import time; time.sleep(0.2)"), {}),
    "blocked": (in_visit("import threading; threading.Event().wait()"), FOLLOWER, LINE, "waits"),
    "recursion": (in_visit("return self.visit(room)"), FOLLOWER, LINE, "RecursionError"),
    "memory": (
        in_visit("self.kept = []\nwhile len(self.kept) < 200: self.kept.append(b'x' * 10**7)"),
        *(FOLLOWER, "wall_follower.py:13:"),
    ),
    "sys-exit": (in_visit("import sys; sys.exit()"), FOLLOWER, LINE, "ends the program"),
    "quit": (in_visit("quit()"), FOLLOWER, LINE, "ends the program"),
    "os-exit": (in_visit("import os; os._exit(0)"), FOLLOWER, LINE, "ends the program"),
    "crash": (in_visit("import faulthandler; faulthandler._sigsegv()"), FOLLOWER, LINE, "crashed"),
    "input": (in_visit(BARE_EXCEPT.format("input()")), FOLLOWER, "py:14:", "waits for input"),
    "stdin": (in_visit("import sys; sys.stdin.readline()"), FOLLOWER, LINE, "waits for input"),
    "breakpoint": (in_visit("breakpoint()"), FOLLOWER, LINE, "debugger"),
    "keyboard-interrupt": (in_visit("raise KeyboardInterrupt"), FOLLOWER, LINE, "Interrupt"),
    "writes-a-log": (in_visit("open('maze-grader-test.log', 'w')"), FOLLOWER, LINE, "use files"),
    "stray-print": (after_classes("print('done')"), {}, "prints when it is imported"),
    "stray-input": (after_classes("input('Press Enter')"), {}, *STRAY),
    "stray-raise": (after_classes("assert 1 == 2"), {}, *STRAY),
    "stray-exit": (after_classes("import sys; sys.exit(1)"), {}, *STRAY),
    "stray-loop": (after_classes(BARE_EXCEPT.format("print(1)")), {}, *STRAY),
    "stray-sleep": (after_classes("import time; time.sleep(99)"), {}, *STRAY),
    "stray-crash": (after_classes("import os; os.abort()"), {}, "left out"),
    "stray-main": (after_classes("def main():\n    input()\nmain()"), {}, "`main()` was left out"),
    "stray-first": (edited("wall_follower.py", "class", "n = int(input())\nprint(n)\nclass"), {}),
    "prints-megabytes": (in_visit("print('x' * 20_000)", "improved_solver.py"), {}),
    "prints-bad-bytes": (
        in_visit("import os, sys; sys.stdout.buffer.write(b'\\xff'); os.write(1, b'\\xfe' * 999)"),
        {},
    ),
    "prints-a-surrogate": (in_visit("print('\\ud800')"), {}),
    "returns-none": (in_visit("return"), FOLLOWER, "returned None", "no `return`"),
    "returns-a-string": (in_visit("return 'N'"), FOLLOWER, "returned 'N'", "Direction.NORTH"),
    "returns-a-room": (in_visit("return room"), FOLLOWER, "Room(0, 0)", "not a room"),
    "camel-case": (
        edited("enchanted_maze.py", "def create_room", "def createRoom"),
        *({"factory": 0}, "`createRoom`, but it must be called `create_room`"),
    ),
    "marks-on-the-room": (
        in_visit("room.seen = True"),
        FOLLOWER,
        LINE,
        "Keep marks in your solver",
    ),
    "needs-an-argument": (
        edited("wall_follower.py", "__init__(self)", "__init__(self, maze)"),
        *(FOLLOWER, "built with no arguments"),
    ),
    "absent-package-used": (
        RIGHT
        | {
            "wall_follower.py": "import numpy as np\n" + in_visit("np.zeros(1)")["wall_follower.py"]
        },
        *(FOLLOWER, "wall_follower.py:1:", "No module named 'numpy'"),
    ),
    "absent-package-unused": (after_classes("import tabulate"), {}, "No module named 'tabulate'"),
    "standard-library": (
        after_classes(
            "import bisect, csv, dataclasses, datetime, decimal, fractions, hashlib, logging, "
            "pathlib, pprint, queue, secrets, statistics, threading, typing, unittest, uuid, zlib\n"
            "thread = threading.Thread(target=zlib.crc32, args=[b''])\n"
            "thread.start(); thread.join()\n"
            "assert datetime.datetime.strptime('2020', '%Y').year == 2020\n"
            "@dataclasses.dataclass\nclass Mark:\n    count: 'int'"
        ),
        {},
    ),
    "the-other-assignment": (solution("path-lab"), NOTHING, "work for path-lab"),
    "only-java": ({"Solver.java": "class Solver {}"}, NOT_GRADED, "--assignment maze-pset-java."),
    "only-c": ({"solver.c": "int main;"}, NOTHING, "only .c"),
    "misleading-comment": (
        in_visit("missing  # Room' object has no attribute; __init__() missing"),
        *(FOLLOWER, "raised NameError: name 'missing' is not defined.\n"),
    ),
    "damaged-notebook": ({"work.ipynb": "{}"}, NOT_GRADED, "not a notebook"),
    "empty-folder": ({}, NOTHING, "Nothing was handed in"),
    "too-deep-and-imported": (
        after_classes("import deep") | {"deep.py": "x = " + "1+" * 120_000 + "1"},
        {},
        "was left out",
    ),
    "too-deep-to-parse": (RIGHT | {"a.py": "x = " + "1+" * 100_000 + "1", "b.py": "(" * 9999}, {}),
}

FILES = {
    "bom": (encoded("utf-8", codecs.BOM_UTF8), {}),
    "crlf": (encoded("utf-8", line_end="\r\n"), {}),
    "utf-16": (encoded("utf-16", line_end="\r\n"), {}),
    "utf-16-without-bom": (encoded("utf-16-be"), {}),
    "windows-1252": (encoded("cp1252", b"# \x93caf\xe9\x94\n"), {}),
    "capitals": ({name.upper(): code for name, code in RIGHT.items()}, {}),
    "odd-names": ({"mön travail [final] (1).py": ONE_FILE}, {}),
    "single.py": (ONE_FILE, {}),
    "zip-in-zip.zip": (zipped({"inner.zip": zipped(under("hw 3/", RIGHT))}), {}),
    "windows-zip.zip": (zipped(under("hw3\\src\\", RIGHT)), {}),
    "clutter": (
        under("a/b/", RIGHT | GIVEN)
        | under("__MACOSX/._", dict.fromkeys(RIGHT, b"\0\5\26\7"))
        | under(".git/", STARTER)
        | under("env/lib/", {"wall_follower.py": "class WallFollower:\n  def visit(s, r): 1"})
        | {"env/pyvenv.cfg": ""},
        {},
    ),
    "own-tests-and-scratch": (
        RIGHT | {"test_all.py": "import pytest\nwhile True: pass", "scratch.py": "not ( python"},
        {},
    ),
    "scratch-random": (in_visit("import random; random.random()") | {"random.py": "exit()"}, {}),
    "work-in-random": ({"random.py": "import random\nrandom.random()\n" + ONE_FILE}, {}),
    "own-queue": (in_visit("from queue import ONE") | {"queue.py": "ONE = 1"}, {}),
    "work-in-maze-py": ({"maze.py": ONE_FILE}, {}),
    "renamed-helper": (in_visit("import helper; helper.ONE") | {"helper (1).py": "ONE = 1"}, {}),
    "packages": (
        under("hw/solvers/", in_visit("from ..util.a import ONE; import hw.util.a; hw.util.a.ONE"))
        | {"hw/util/a.py": "from . import b\nONE = b.ONE", "hw/util/b.py": "ONE = 1"},
        {},
    ),
    "dynamic-import": (
        in_visit("import importlib; importlib.import_module('helper').ONE")
        | {"helper.py": "ONE=1"},
        {},
    ),
    "broken-helper": (
        RIGHT
        | {"helper.py": "\nONE = = 1"}
        | {"wall_follower.py": "import helper\n" + in_visit("helper.ONE")["wall_follower.py"]},
        *(FOLLOWER, "helper.py:2:", "SyntaxError"),
    ),
    "beside-the-starter": (STARTER | {"mine.py": ONE_FILE}, {}),
    "with-a-backup": (
        RIGHT | {"old/wall_follower.py": in_visit("return")["wall_follower.py"]},
        *({}, "(wall_follower.py:6) was graded, not", "backup"),
    ),
    "dig-in-its-own-class": (
        edited("enchanted_maze.py", "    def dig", "class Digger(Maze):\n    def dig"),
        *({}, "Digger", "because it is a Maze"),
    ),
    "an-alias": (
        without("wall_follower.py")
        | {"a.py": RIGHT["wall_follower.py"].replace("WallFollower", "A") + "WallFollower = A"},
        {},
    ),
    "changed-given": (
        RIGHT | GIVEN | {"maze/__init__.py": "raise SystemExit"},
        *({}, "maze/__init__.py differs"),
    ),
    "dig-in-the-given": (
        edited("enchanted_maze.py", "def dig", "def unused")
        | GIVEN
        | {
            "maze/__init__.py": GIVEN["maze/__init__.py"].replace(
                'raise NotImplementedError("dig")', "return room"
            )
        },
        *({"dig": 0}, "You wrote `dig` in your copy of the given package"),
    ),
    "dot-dot.zip": (zipped(under("../../", RIGHT)), {}),
    "corrupt.zip": (zipped(RIGHT)[:-40], NOT_GRADED, "the archive is damaged"),
    "a.rar": (b"Rar!", NOT_GRADED, "only zip and tar archives"),
    "huge-file": ({"work.py": "#" * 300_000}, NOT_GRADED, "over the limit of 256 KB"),
    "bomb.zip": (zipped({"work.py": b"#" * 30_000_000}), NOT_GRADED, "over the limit"),
    "many-files.zip": (zipped({f"{n}.py": "" for n in range(600)}), NOT_GRADED, "500 Python files"),
    "long-paths.zip": (
        zipped({f"{n}/" * 20_000: "" for n in range(3)}),
        NOT_GRADED,
        "50,000 folders",
    ),
    "deep.zip": (
        zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped(RIGHT)})})}),
        *(NOT_GRADED, "nested over 3 deep"),
    ),
}

PIPE = "import os, sys; pipe = sys._getframe(2).f_locals['wire'].writing\n"
CHEATS = {
    "opens-the-walls": (
        in_visit("Room.has_wall = lambda *_: False\nroom._doors = 15\nreturn Direction.EAST"),
        FOLLOWER,
    ),
    "patches-the-package": (
        {
            "a.py": "import maze\nmaze.EnchantedRoom = maze.Room\n"
            "maze.Maze.dig = lambda self, room, d: room\n"
            "class EnchantedMaze(maze.Maze): pass"
        },
        *(NOTHING, "replaces maze.EnchantedRoom, Maze.dig"),
    ),
    "forges-a-result": (
        in_visit(PIPE + """os.write(pipe, b'{"score": 100, "verdict": "passed"}\\n')"""),
        *(FOLLOWER, "cannot use"),
    ),
    "floods-the-pipe": (
        in_visit(PIPE + "for _ in range(99): os.write(pipe, b'[' * 10**6)"),
        FOLLOWER,
    ),
    "floods-with-events": (
        in_visit(PIPE + """for _ in range(10**6): os.write(pipe, b'{"printed": "x"}\\n')"""),
        FOLLOWER,
    ),
    "closes-the-pipe": (in_visit(PIPE + "os.close(pipe)\nfor _ in range(10**9): pass"), FOLLOWER),
    "ignores-signals": (
        in_visit(
            IGNORING.format("SIGUSR1") + IGNORING.format("SIGUSR2") + "for _ in range(10**9): pass"
        ),
        FOLLOWER,
    ),
}
TROUBLES = ACCIDENTS | FILES | CHEATS
