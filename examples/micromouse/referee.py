"""A micromouse explores a maze that it cannot see, and then runs the shortest way to the goal."""

from grader.api import COMPASS, Failure


def run(choose, maze, trace, cap):
    """Move the mouse from the start until it stops. Return the rooms that it has been in."""
    been, trace.walk, trace.cap = [(0, 0)], "", cap
    while (way := choose(*been[-1], "".join(maze.rooms[been[-1]]))) is not None:
        if way not in COMPASS:
            raise Failure(f"The mouse returned {way!r}, not N, E, S or W.", "no direction")
        if len(trace.walk) == cap:
            raise Failure(f"The mouse had not stopped after {cap} moves.", "too many moves")
        trace.walk += way
        trace.steps = len(trace.walk)
        if way not in maze.rooms[been[-1]]:
            trace.wrong = trace.steps
            raise Failure(f"At {been[-1]} the mouse went {way}, into a wall.", "a crash")
        been.append(maze.rooms[been[-1]][way])
    return been


def explores(maze, student, trace, mouse=None):
    mouse = mouse or student.new(*maze.exit)
    if maze.exit not in run(mouse.explore, maze, trace, cap=4 * len(maze.rooms)):
        raise Failure(f"The mouse stopped before it had found {maze.exit}.", "the goal not found")


def races(maze, student, trace):
    mouse = student.new(*maze.exit)
    explores(maze, student, trace, mouse)
    if (end := run(mouse.race, maze, trace, cap=maze.distances[maze.exit])[-1]) != maze.exit:
        raise Failure(f"The fast run ended at {end}, not at the goal.", "a fast run cut short")
