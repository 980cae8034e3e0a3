"""Java programs that repeat one case, for a student to run under any debugger."""

from grader.api import COMPASS, Maze, Place
from grader.tasks.debugging import java_program
from grader.tasks.maze_pset.spots import Dig


def walk_program(maze: Maze, place: Place, wrong: int | None) -> str:
    """Return a program in which the solver walks the maze."""
    rooms = " ".join(f"{x},{y},{''.join(doors)}" for (x, y), doors in maze.rooms.items() if doors)
    exit = f"maze.getRoom{maze.exit}" if maze.exit else "null"
    most = max(wrong or 0, 2 * maze.passages)
    body = f"""Maze maze = new Maze();
        for (String written : "{rooms}".split(" ")) {{
            String[] parts = written.split(",");
            Room room = new Room(Integer.parseInt(parts[0]), Integer.parseInt(parts[1]));
            maze.rooms.remove(maze.getRoom(room));
            maze.rooms.add(room);
            for (char door : parts[2].toCharArray()) {{
                room.removeWall(Direction.values()["NESW".indexOf(door)]);
            }}
        }}
        MazeSolver solver = new {_name(place)}();
        Room room = maze.getRoom(0, 0);
        for (int step = 1; step <= {most} && room != {exit}; step++) {{
            pauseAt(step);
            Direction way = solver.visit(room);
            if (!room.hasWall(way)) {{
                room = maze.getRoom(room.getX() + way.getDx(), room.getY() + way.getDy());
            }}
            System.out.println("Step " + step + " -> " + room);
        }}"""
    return java_program("maze", body, wrong)


def dig_program(digs: list[Dig], place: Place, wrong: int | None) -> str:
    """Return a program that makes the digs."""
    calls = "".join(
        f"\n        pauseAt({number});\n        System.out.println("
        f"maze.dig(maze.getRoom{spot}, Direction.{COMPASS[way].name.upper()}));"
        for number, (spot, way) in enumerate(digs[:wrong], 1)
    )
    return java_program("maze", f"Maze maze = new {_name(place)}();{calls}", wrong)


def _name(place: Place) -> str:
    return place.name if place.package in ("", "maze") else f"{place.package}.{place.name}"
