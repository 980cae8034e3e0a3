"""Plain programs that repeat one case, for a student to run under any debugger."""

from grader.api import (
    COMPASS,
    Maze,
    Place,
)
from grader.tasks.debugging import is_java, java_program, python_script
from grader.tasks.maze_pset.spots import Dig


def walk_script(maze: Maze, place: Place, wrong: int | None) -> str:
    """Return a program in which the solver walks the maze."""
    if is_java(place):
        return _walk_in_java(maze, place, wrong)
    rooms = "".join(f"    {spot}: {''.join(doors)!r},\n" for spot, doors in maze.rooms.items())
    body = f"""from maze import Direction, Maze, MazeGame

DOORS = {{
{rooms}}}
maze = Maze()
for (x, y), doors in DOORS.items():
    room = maze.get_room(x, y) or maze.create_room(x, y)
    for direction in Direction:
        if direction.name[0] in doors:
            room.remove_wall(direction)
maze.exit = {f"maze.get_room{maze.exit}" if maze.exit else None}

random.seed(0)
solver = yours["{place.name}"]()
solver.visit = pausing(solver.visit)
game = MazeGame(maze, solver)
while game.steps < {max(wrong or 0, 2 * maze.passages)} and not game.step():
    print("Step", game.steps, "->", game.current_room)
print("Ended in", game.current_room, "after", game.steps, "steps.")
"""
    return python_script(place, body, wrong)


def dig_script(digs: list[Dig], place: Place, wrong: int | None) -> str:
    """Return a program that makes the digs."""
    if is_java(place):
        return _dig_in_java(digs, place, wrong)
    calls = "".join(
        f"print(dig(maze.get_room{spot}, Direction.{COMPASS[way].name.upper()}))\n"
        for spot, way in digs[:wrong]
    )
    body = f"""from maze import Direction

maze = yours["{place.name}"]()
dig = pausing(maze.dig)
{calls}"""
    return python_script(place, body, wrong)


def _walk_in_java(maze: Maze, place: Place, wrong: int | None) -> str:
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


def _dig_in_java(digs: list[Dig], place: Place, wrong: int | None) -> str:
    calls = "".join(
        f"\n        pauseAt({number});\n        System.out.println("
        f"maze.dig(maze.getRoom{spot}, Direction.{COMPASS[way].name.upper()}));"
        for number, (spot, way) in enumerate(digs[:wrong], 1)
    )
    return java_program("maze", f"Maze maze = new {_name(place)}();{calls}", wrong)


def _name(place: Place) -> str:
    return place.name if place.package in ("", "maze") else f"{place.package}.{place.name}"
