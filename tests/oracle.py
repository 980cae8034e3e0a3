"""Tries a submission on every small maze. It shares no code with the grader.

Usage: oracle.py ASSIGNMENT FOLDER. It fails if the submission is wrong on any.
"""

import contextlib
import io
import itertools
import re
import sys
from collections import Counter
from pathlib import Path


def maze_pset():
    from enchanted_maze import EnchantedMaze
    from improved_solver import ImprovedSolver
    from maze import Direction, EnchantedRoom
    from wall_follower import WallFollower

    north, east, _, _ = Direction
    for walls in itertools.product((False, True), repeat=12):  # every 3 x 3 maze
        maze, doors = EnchantedMaze(), set()
        spots = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
        passages = [
            (x, y, d) for x, y in spots for d in (north, east) if max(x + d.dx, y + d.dy) < 2
        ]
        for x, y, d in itertools.compress(passages, walls):
            room = maze.get_room(x, y) or maze.create_room(x, y)
            other = maze.dig(room, d)
            assert other is maze.get_room(x + d.dx, y + d.dy)
            doors |= {(room, d), (other, d.inverse())}
        assert all(type(room) is EnchantedRoom for room in maze.rooms)
        assert doors == {(r, d) for r in maze.rooms for d in Direction if not r.has_wall(d)}
        for start in [room for room in maze.rooms if room.x <= room.y <= 0]:
            for solver in (WallFollower(), ImprovedSolver()):
                room, last, marks = start, None, Counter()
                for _ in range(30):
                    free = [d for d in Direction if (room, d) in doors]
                    if all(marks[room, d] >= 2 for d in free):
                        break
                    if isinstance(solver, WallFollower):
                        turns = last and [last.left(), last, last.right(), last.inverse()]
                        allowed = [d for d in turns if d in free][:1] if last else free
                    elif last and marks[room, last.inverse()] == 1 < sum(
                        marks[room, d] for d in free
                    ):
                        allowed = [last.inverse()]
                    else:
                        allowed = [
                            d for d in free if marks[room, d] == min(marks[room, e] for e in free)
                        ]
                    last = solver.visit(room)
                    assert last in allowed
                    marks[room, last] += 1
                    room = maze.get_room(room.x + last.dx, room.y + last.dy)
                    marks[room, last.inverse()] += 1


def printed(function, argument):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        function(argument)
    return [(int(r), int(c)) for r, c in re.findall(r"\((\d+), (\d+)\)", out.getvalue())]


def path_lab():
    from grid_maze import Maze, maze_main
    from path import Path, path_main
    from pathlab import Cell
    from solver import search, solver_main

    line = [(0, n) for n in range(4)]
    assert printed(path_main, [Cell(*at) for at in line]) == line + line[:2]
    for width in (2, 4):  # every maze of 8 cells in these shapes
        for start, end in itertools.permutations(range(8), 2):
            for floor in itertools.product(".#", repeat=6):
                rest = iter(floor)
                tiles = "".join(
                    "S" if n == start else "E" if n == end else next(rest) for n in range(8)
                )
                text = "\n".join(tiles[n : n + width] for n in range(0, 8, width))
                free = {divmod(n, width) for n in range(8) if tiles[n] != "#"}
                near = {
                    a: {b for b in free if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1} for a in free
                }
                first, last = divmod(start, width), divmod(end, width)
                reached = {first}
                for _ in range(8):
                    reached |= {b for a in reached for b in near[a]}
                route = [(cell.row, cell.column) for cell in search(Maze(text), Path()).cells]
                assert route[:1] + route[-1:] == ([first, last] if last in reached else [])
                assert len(set(route)) == len(route)
                assert all(b in near[a] for a, b in itertools.pairwise(route))
                assert printed(solver_main, text) == route
                shown = printed(maze_main, text)
                assert shown[0] == first and bool(near[first]) == bool(near[first] & set(shown))


if __name__ == "__main__":
    assignment, folder = sys.argv[1:]
    sys.path[:0] = [str(Path(__file__).parents[1] / "reference" / assignment / "given"), folder]
    {"maze-pset": maze_pset, "path-lab": path_lab}[assignment]()
