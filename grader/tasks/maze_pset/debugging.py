"""Plain programs that repeat one case, for a student to run under any debugger."""

from grader.api import (
    COMPASS,
    Maze,
    Place,
)
from grader.tasks.debugging import preamble
from grader.tasks.maze_pset.spots import Dig


def walk_script(maze: Maze, place: Place, wrong: int | None) -> str:
    """Return a program in which the solver walks the maze."""
    rooms = "".join(f"    {spot}: {''.join(doors)!r},\n" for spot, doors in maze.rooms.items())
    return f"""{preamble(place, wrong)}
from maze import Direction, Maze, MazeGame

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


def dig_script(digs: list[Dig], place: Place, wrong: int | None) -> str:
    """Return a program that makes the digs."""
    calls = "".join(
        f"print(dig(maze.get_room{spot}, Direction.{COMPASS[way].name.upper()}))\n"
        for spot, way in digs[:wrong]
    )
    return f"""{preamble(place, wrong)}
from maze import Direction

maze = yours["{place.name}"]()
dig = pausing(maze.dig)
{calls}"""
