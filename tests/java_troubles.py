"""Java projects as people hand them in. Each is (the files, items that lose points, what is said)."""

import re

from support import ROOT, files_of, solution, under, zipped

RIGHT = solution("maze-pset-java")
GIVEN = files_of(ROOT / "reference/maze-pset-java/given")
IN_MAZE = files_of(ROOT / "submissions/maze-pset-java/dig-in-maze-java/src")
MAZE, ENCHANTED = "maze/Maze.java", "maze/EnchantedMaze.java"
FOLLOWER, SOLVER = "solver/WallFollower.java", "solver/ImprovedSolver.java"
LINE, LOSES = "solver/WallFollower.java:13: `", {"wall_follower": 0}
ADD = "        rooms.add(room);\n"
NEW_ROOM = "neighbour = createRoom(x, y);"


def changed(files, name, *edits):
    text = files[name]
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return files | {name: text}


def in_visit(code, name=FOLLOWER):
    """Return the solution with this code first in a `visit`: on line 13 of the wall follower."""
    return changed(RIGHT, name, "visit(Room room) {\n", f"visit(Room room) {{\n{code}\n")


def in_packages(files, maze, solver):
    """Return the files with other names for the two packages."""
    names = {"maze": maze, "solver": solver}
    pattern = re.compile(r"(?<=package )\w+|(?<=import )maze")
    return {path: pattern.sub(lambda old: names[old[0]], text) for path, text in files.items()}


def eclipse(files):
    """Return the files as an Eclipse project under Subversion, saved on Windows."""
    files = GIVEN | files
    files = changed(files, "maze/MazeGame.java", "maze;", "maze; import solver.*; import a.Gui;")
    files["maze/MazeTest.java"] = "package maze;\nimport org.junit.Test;\nclass MazeTest {}"
    files["module-info.java"] = "module pset3 {}"
    saved = {
        name: f"{text}// caf\xe9".replace("\n", "\r\n").encode("cp1252")
        for name, text in files.items()
    }
    old = {f"src/solver/.svn/text-base/{name}": "class WallFollower {" for name in ("a.java", "b")}
    return under(
        "ps3/", under("src/", saved) | old | {"bin/maze/Maze.class": b"\xca\xfe", ".project": ""}
    )


CALLER_ADDS = changed(
    changed(IN_MAZE, ENCHANTED, ADD, ""), MAZE, NEW_ROOM, f"{NEW_ROOM} rooms.add(neighbour);"
)
LAYOUTS = {
    "eclipse.zip": (zipped(eclipse(IN_MAZE)), {}),
    "flat": ({name.split("/")[1]: text for name, text in (GIVEN | RIGHT).items()}, {}),
    "own-prefix": (in_packages(GIVEN | RIGHT, "edu.uni.ps3.maze", "edu.uni.ps3.solver"), {}),
    "own-prefix-and-no-given": (in_packages(RIGHT, "edu.uni.maze", "edu.uni"), {}),
    "one-package-of-its-own": (in_packages(GIVEN | RIGHT, "pset3", "pset3"), {}),
    "renamed-by-canvas": ({name.replace(".java", "-1.java"): t for name, t in RIGHT.items()}, {}),
    "no-packages": (
        {
            name.split("/")[1]: "".join(
                line for line in text.splitlines(True) if not line.startswith(("package", "import maze"))
            )
            for name, text in (GIVEN | RIGHT).items()
        },
        {},
    ),
    "other-names": (
        changed(RIGHT, FOLLOWER, "public class WallFollower", "class Lefty", "solver;", "a.b;"),
        *({}, "because it is a MazeSolver"),
    ),
    "with-a-backup": (
        RIGHT | {f"old/{FOLLOWER}": in_visit("not java")[FOLLOWER], "Scratch.java": "class {{{"},
        *({}, "backup"),
    ),
    "helper-in-another-file": (
        in_visit("Marks.touch();") | {"x/Util.java": "package solver; class Marks { static void touch() {} }"},
        {},
    ),
    "caller-adds": (CALLER_ADDS, {}),
    "factory-adds": (
        changed(
            RIGHT, ENCHANTED, "rooms.add(neighbour);", "", "return new EnchantedRoom(x, y);",
            "rooms.add(new EnchantedRoom(x, y)); return getRoom(x, y);",
        ),
        {},
    ),
    "both-add": (IN_MAZE | {MAZE: CALLER_ADDS[MAZE]}, {"dig": 22}, "in the maze twice"),
    "neither-adds": (changed(IN_MAZE, ENCHANTED, ADD, ""), {"dig": 16}, "not in the maze"),
    "final": (changed(RIGHT, ENCHANTED, "public class", "public final class", "protected", "protected final"), {}),
    "own-add-room": (
        changed(
            changed(IN_MAZE, ENCHANTED, "rooms.add", "addRoom"),
            *(MAZE, "    public Room getExit", "    void addRoom(Room r) { rooms.add(r); }\n    public Room getExit"),
        ),
        {},
    ),
    "own-records": (
        changed(
            RIGHT, ENCHANTED, "return new EnchantedRoom(x, y);",
            "Room r = new EnchantedRoom(x, y); KNOWN.put(x + \" \" + y, r); return r;",
            "= getRoom(x, y)", '= KNOWN.get(x + " " + y)',
            "Maze {", "Maze { static java.util.Map<String, Room> KNOWN = new java.util.HashMap<>();",
        ),
        {},
    ),
    "broken-dig-in-maze": (changed(IN_MAZE, MAZE, "int y = room", "int y = rom"), {"dig": 0}, "variable rom"),
    "broken-factory-beside-it": (changed(IN_MAZE, ENCHANTED, "return room;", ""), {"factory": 0}, "missing return"),
    "factory-throws": (changed(IN_MAZE, ENCHANTED, ADD, "x /= 0;"), {"factory": 0}, "ArithmeticException"),
    "their-direction-is-not-used": (
        RIGHT | changed(GIVEN, "maze/Direction.java", "turned(3)", "turned(1)"),
        {},
    ),
    "adds-to-room": (
        changed(GIVEN | in_visit("room.seen = true;"), "maze/Room.java", "Room {", "Room { public boolean seen;"),
        *(LOSES, LINE, "your copy of the given package is not used"),
    ),
    "unused-import": (changed(RIGHT, FOLLOWER, "solver;", "solver; import org.junit.*;"), {}, "org.junit"),
    "python": (solution(), None, "--assignment maze-pset."),
}  # fmt: skip
ACCIDENTS = {
    "exception": (in_visit("int[] none = {}; none[1]++;"), LOSES, LINE, "ArrayIndexOutOfBounds"),
    "null": (in_visit("if (room != null) return null;"), LOSES, "returned null", "`return null`"),
    "immutable": (in_visit("java.util.List.of().add(1);"), LOSES, LINE, "threw java.lang.Unsupp"),
    "loop": (in_visit("while (room != null) {\nheading = heading.left();\n}"), LOSES, LINE, "endless"),
    "exit": (in_visit("System.exit(0);"), LOSES, LINE, "calls System.exit"),
    "overflow": (in_visit("if (room != null) return visit(room);"), LOSES, LINE, "StackOverflow"),
    "heap": (
        in_visit("var all = new java.util.LinkedList<Object>(); while (room != null) all.add(new int[50]);"),
        *(LOSES, LINE, "ran out of memory"),
    ),
    "input": (in_visit("new java.util.Scanner(System.in).next();"), LOSES, LINE, "waits for input"),
    "pause": (in_visit("try { Thread.sleep(200); } catch (InterruptedException e) {}"), {}),
    "static-initializer": (
        changed(RIGHT, FOLLOWER, "MazeSolver {", "MazeSolver { static int zero, bad = 1 / zero;"),
        *(LOSES, "WallFollower.java:8:", "ArithmeticException"),
    ),
    "needs-an-argument": (
        changed(RIGHT, FOLLOWER, "MazeSolver {", "MazeSolver { WallFollower(int size) {}"),
        *(LOSES, "built with no arguments"),
    ),
    "prints": (
        in_visit(
            'System.out.println("[\\"N\\"]\\u00e9"); System.err.print("x".repeat(9999));'
            "new java.io.PrintStream(new java.io.FileOutputStream(java.io.FileDescriptor.out), true)"
            '.println("[\\"S\\"]");'
        ),
        {},
    ),
    "key-without-hashcode": (
        changed(
            RIGHT, SOLVER, "Map<List<Integer>,", "Map<Object,", "static List<Integer> passage", "static Object passage",
            "return List.of(2", "return new Key(List.of(2", "door.getDy());\n    }",
            "door.getDy()));\n    }\n    static class Key { Object at; Key(Object at) { this.at = at; }\n"
            "public boolean equals(Object other) { return at.equals(((Key) other).at); } }",
        ),
        {"tremaux": 0},
    ),
    "static-state": (
        changed(
            in_visit("if (++calls > 5000) return null;", SOLVER),
            *(SOLVER, "MazeSolver {", "MazeSolver { static int calls = 2500;"),
        ),
        {},
    ),
    "too-deep": (in_visit(f"int x = {'(' * 30_000}1{')' * 30_000};"), LOSES, "for the compiler"),
}  # fmt: skip
TROUBLES = LAYOUTS | ACCIDENTS
