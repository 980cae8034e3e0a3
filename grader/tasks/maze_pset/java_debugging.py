"""Java programs that repeat one case, for a student to run under any debugger."""

from grader.api import COMPASS, Maze, Place
from grader.tasks.debugging import OPENING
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
    return _program(body, wrong)


def dig_program(digs: list[Dig], place: Place, wrong: int | None) -> str:
    """Return a program that makes the digs."""
    calls = "".join(
        f"\n        pauseAt({number});\n        System.out.println("
        f"maze.dig(maze.getRoom{spot}, Direction.{COMPASS[way].name.upper()}));"
        for number, (spot, way) in enumerate(digs[:wrong], 1)
    )
    return _program(f"Maze maze = new {_name(place)}();{calls}", wrong)


def _name(place: Place) -> str:
    return place.name if place.package in ("", "maze") else f"{place.package}.{place.name}"


def _program(body: str, wrong: int | None) -> str:
    return f"""/* {OPENING}
 *
 * Put a breakpoint in `pause`, debug the class maze.Replay, and step on into your own code.
 * With no editor, in the folder that holds `maze`:
 *     javac -g -d build THIS_FILE
 *     jdb -classpath build maze.Replay
 * and then type: stop in maze.Replay.pause, run, step.
 */
package maze;

class Replay {{
    static void pause() {{
        System.out.println("Your code is called next.");
    }}

    static void pauseAt(int call) {{
        if (call == {wrong or 1}) {{
            pause();
        }}
    }}

    public static void main(String[] arguments) {{
        {body}
    }}
}}
"""
