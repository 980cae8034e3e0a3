"""Sample: lists of untried doors and a stack give the same walk as marks."""

from maze import Direction, MazeSolver


class ImprovedSolver(MazeSolver):
    def __init__(self):
        self.untried = {}
        self.way_home = []
        self.exploring = False

    def visit(self, room):
        known = room in self.untried
        doors = self.untried.setdefault(room, [d for d in Direction if not room.has_wall(d)])
        if self.exploring:
            doors.remove(self.way_home[-1])
        if (known and self.exploring) or not doors:
            self.exploring = False
            return self.way_home.pop()
        choice = doors.pop(0)
        self.way_home.append(choice.inverse())
        self.exploring = True
        return choice
